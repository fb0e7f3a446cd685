package io.pagekeel.internal.activities.tables.fullschema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.testing.Application;
import io.pagekeel.internal.testing.Dumps;
import io.pagekeel.internal.workflows.JobStatus;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/**
 * A mirror of the {@link Application} with its full schema, by a role that only owns the target.
 */
abstract class FullSchemaScenario extends GroupScenario {
  String owner;

  @BeforeEach
  void application() {
    Dumps.need(db);
    db.execute(Application.SQL);
    owner = warehouse.owner();
    serve(everyTable().withSchema());
    job(fullSchema());
  }

  TestJob fullSchema() {
    return mirror().fullSchema().maxDelete(100).database(owner);
  }

  JobStatus becomesTheSame() {
    JobStatus status = completes();
    assertThat(status.leavesDifferences()).as("%s %s", status.notes(), status.tables()).isFalse();
    Dumps.assertSameSchema(db, warehouse);
    assertEqual();
    for (String view : db.column("select oid::regclass from pg_class where relkind = 'm'")) {
      db.execute("refresh materialized view " + view);
      assertEqual(view);
    }
    return status;
  }

  /** Runs statements in the target as the job's role. */
  void asOwner(String statements) {
    warehouse.execute("set role " + warehouse.name + "_owner", statements, "reset role");
  }

  /** Differs once an object of the target has been made anew or altered. */
  List<String> catalogue() {
    return warehouse.column(
        """
        select concat_ws(' ', oid, relname, relfilenode) from pg_class where relnamespace = 'public'::regnamespace
        union all select concat_ws(' ', oid, conname) from pg_constraint where connamespace = 'public'::regnamespace
        union all select concat_ws(' ', oid, xmin) from pg_proc where pronamespace = 'public'::regnamespace
        union all select oid::text from pg_attrdef
        order by 1
        """);
  }
}
