package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mirrors whose tables have a {@code where}. */
class SlicesIT extends GroupScenario {
  private static final String RECENT = "placed > now() - interval '90 days'";
  private static final String OF_RECENT =
      "order_id in (select id from orders where " + RECENT + ")";

  @BeforeEach
  void orders() {
    db.execute(
        "create table orders (id int primary key, placed timestamptz not null, updated_at"
            + " timestamptz default now())",
        "create table lines (id int primary key, order_id int references orders, updated_at"
            + " timestamptz default now())",
        "insert into orders select n, now() - n * interval '25 days' from generate_series(1, 6) n",
        "insert into lines select n, (n + 1) / 2 from generate_series(1, 12) n");
    job(mirror().maxDelete(100));
  }

  private void assertHolds(String orders) {
    assertThat(warehouse.rows("orders"))
        .isEqualTo(db.rows("(select * from orders where id in (" + orders + "))"));
    assertThat(warehouse.rows("lines"))
        .isEqualTo(db.rows("(select * from lines where order_id in (" + orders + "))"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowsJoinAndLeaveWithoutBeingWritten(boolean stamped) {
    TestDataset sliced = everyTable().where("orders", RECENT).where("lines", OF_RECENT);
    serve(stamped ? sliced.changedAt("updated_at") : sliced);
    runs();
    assertHolds("1, 2, 3");

    db.execute(
        "update orders set placed = now() - interval '1 year' where id = 1",
        "update orders set placed = now() where id = 6");
    runs();

    assertHolds("2, 3, 6");
  }

  @Test
  void allTablesHaveOneNow() {
    db.execute(
        "create table a (id int primary key, at timestamptz)",
        "insert into a select n, now() + n * interval '5 ms' from generate_series(-100, 5000) n",
        "create table b (like a including all)",
        "insert into b table a");
    serve(TestDataset.tables("a", "b").where("a", "at < now()").where("b", "at < now()"));
    job(mirror().pageSize(50));

    runs();

    assertThat(warehouse.rows("a")).hasSizeGreaterThan(100).isEqualTo(warehouse.rows("b"));
  }

  @Test
  void aNewOrChangedConditionTakesTheOtherRowsOutOfTheCopy() {
    runs();

    serve(everyTable().where("orders", "id < 3").where("lines", "order_id < 3"));
    runs();
    assertHolds("1, 2");

    serve(everyTable().where("orders", "id > 4").where("lines", "order_id > 4"));
    runs();
    assertHolds("5, 6");
  }

  @Test
  void aSingleTableFollowsAWindowOverAColumnThatItLeavesOut() {
    serve(TestDataset.table("orders").where(RECENT).exclude("placed"));
    job(TestJob.intoCopy().mirror().maxDelete(100));
    runs();
    db.execute("update orders set placed = now() - interval '1 year' where id = 1");

    runs();

    assertThat(warehouse.column("select id from copy order by id")).containsExactly("2", "3");
  }

  @Test
  void aBrokenForeignKeyIsNamed() {
    serve(everyTable().where("orders", RECENT));

    assertThat(notes(tableOf(runs(), "lines")))
        .contains("lines_order_id_fkey", "give public.lines a \"where\"");

    warehouse.execute("alter table lines add foreign key (order_id) references orders not valid");
    stops("invalid_configuration").contains("lines_order_id_fkey", "Give public.lines a \"where\"");
  }

  @ParameterizedTest
  @CsvSource({"ordrs, true, no such table", "orders, plcd > now(), plcd"})
  void aConditionThatFitsNothingIsRefused(String table, String where, String cause) {
    serve(everyTable().where(table, where));

    stops("invalid_configuration").contains(cause);

    assertThat(warehouse.column("select tablename from pg_tables where schemaname = 'public'"))
        .isEmpty();
  }
}
