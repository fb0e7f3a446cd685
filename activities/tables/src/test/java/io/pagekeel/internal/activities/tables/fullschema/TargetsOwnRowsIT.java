package io.pagekeel.internal.activities.tables.fullschema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.endpoint.fixture.TestDataset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a refresh does to the rows and values that only the target has. */
class TargetsOwnRowsIT extends FullSchemaScenario {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "select",
        "drop table events",
        "alter table events rename to history",
        "insert into events (day) values ('2030-02-02')"
      })
  void aPartitionIsDetachedWithItsRows(String migration) {
    becomesTheSame();
    asOwner(
        "create table events_2030 partition of events for values from ('2030-01-01') to"
            + " ('2031-01-01'); insert into events (id, day) values (900, '2030-05-05')");
    db.execute(migration);

    assertThat(notes(completes())).contains("keeps what only it has", "events_2030");

    assertThat(warehouse.rows("events_2030")).containsExactly("(900,2030-05-05,)");
    warehouse.execute("drop table events_2030");
    becomesTheSame();
  }

  @ParameterizedTest
  @CsvSource({"fixtures, cascade", "fixtures, set null", "orders, cascade"})
  void noDeleteCascadesIntoATableThatIsNotCopied(String table, String action) {
    serve(everyTable().withSchema().except("orders", "events"));
    runs();
    asOwner("create table fixtures (user_id int references users on delete " + action + ")");
    warehouse.execute("insert into " + table + " (user_id) values (7)");
    db.execute("delete from events where user_id = 7", "delete from users where id = 7");

    stops("row_rejected").contains("rows of public." + table);

    assertThat(warehouse.column("select user_id from " + table)).containsExactly("7");
    warehouse.execute("delete from " + table);
    runs();
    assertEqual("users");
  }

  @Test
  void norIntoACopyThatAPlainMirrorKeeps() {
    job(mirror());
    serve(TestDataset.tables("users", "orders"));
    runs();
    warehouse.execute(
        "alter table orders add foreign key (user_id) references users on delete cascade");
    db.execute("delete from events where user_id = 7", "delete from users where id = 7");
    serve(TestDataset.tables("users"));

    stops("row_rejected").contains("rows of public.orders");

    assertThat(warehouse.rows("orders")).hasSize(100);
  }

  @Test
  void emptyingATableThatIsLeftOutTakesNoOtherRows() {
    becomesTheSame();
    asOwner(
        "create table fixtures (order_id bigint references orders on delete cascade); insert into"
            + " fixtures values (1)");
    serve(everyTable().withSchema().except("orders"));

    assertThat(notes(leavesDifferences())).contains("public.orders", "public.fixtures");

    assertThat(warehouse.rows("fixtures")).hasSize(1);
    warehouse.execute("delete from fixtures");
    runs();
    assertThat(warehouse.rows("orders")).isEmpty();
  }

  @Test
  void anExcludedColumnKeepsWhatTheApplicationWrites() {
    serve(everyTable().withSchema().exclude("users.password_hash"));
    runs();
    warehouse.execute("update users set password_hash = 'for tests', name = 'own' where id = 1");
    db.execute("update users set password_hash = 'changed', mood = 'busy' where id = 1");

    runs();

    assertThat(warehouse.rows("(select name, mood, password_hash from users where id = 1)"))
        .containsExactly("(\"secret name 1\",busy,\"for tests\")");
  }
}
