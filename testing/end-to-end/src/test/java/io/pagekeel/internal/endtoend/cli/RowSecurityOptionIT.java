package io.pagekeel.internal.endtoend.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.starter.fixture.WarehouseScenario;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A policy keeps rows from a job only if the job says that it means that. */
class RowSecurityOptionIT extends WarehouseScenario {
  private String reader;

  @BeforeEach
  void givenAPolicy() {
    db.items(4);
    db.execute(
        "update items set tenant = 'globex' where id > 20",
        "alter table items enable row level security",
        "create policy own on items using (tenant = current_setting('app.tenant', true))",
        "create table other as select generate_series(10, 40, 10) as id",
        "alter table other add primary key (id)",
        "create function all_items() returns setof items language plpgsql as 'begin return query"
            + " table items; end'",
        "create view through_function as select * from all_items()");
    reader = db.reader();
  }

  @Test
  void theCommandsRefuseUntilTheyAreToldToAccept() {
    assertThat(user.pagekeel("export", reader, "items", "-", "--format", "csv").exited(1).out())
        .isEmpty();
    assertThat(user.pagekeel("sync", reader, warehouse.url()).exited(1).err())
        .contains("--accept-row-security");
    assertThat(warehouse.column("select tablename from pg_tables where schemaname = 'public'"))
        .containsExactly("other");

    user.pagekeel("export", reader, "items", "out.csv", "--accept-row-security").succeeded();
    user.pagekeel("sync", reader, warehouse.url(), "--accept-row-security").succeeded();
  }

  @Test
  void theFlagDoesNotAcceptAPolicyOfTheTarget() {
    String owner = warehouse.owner();
    user.pagekeel("sync", reader, owner, "--accept-row-security").succeeded();
    warehouse.execute(
        "alter table other enable row level security, force row level security",
        "create policy small on other using (id < 100)",
        "insert into other values (999)");

    assertThat(user.pagekeel("sync", reader, owner, "--accept-row-security").exited(1).err())
        .contains("row-level security on the target public.other");
  }
}
