package io.pagekeel.internal.activities.tables.fullschema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Dumps;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left of the values in a copy, once a rule for them is added. */
class NewRulesIT extends FullSchemaScenario {
  private static final String STATISTICS =
      "select concat(tablename, most_common_vals, histogram_bounds) from pg_stats where schemaname"
          + " = 'public' union all select most_common_vals::text from pg_stats_ext";

  @BeforeEach
  void secrets() {
    db.execute(
        "create table visits (id int, place text not null, primary key (id)) partition by range"
            + " (id)",
        "create table visits_old partition of visits for values from (0) to (10)",
        "create table visits_new partition of visits default",
        "insert into visits select n, 'hidden ' || n % 3 from generate_series(1, 30) n",
        "update visits set place = 'open' where id >= 10",
        "create index on visits (upper(place))",
        "create statistics pairs (mcv) on id, place from visits",
        "create view places as select place from visits",
        "create materialized view old_places as select place from places where place <> 'open'",
        "create table letters (id int primary key, body text)",
        "insert into letters select n, 'hidden ' || n from generate_series(1, 30) n");
  }

  private void assertNothingHidden() {
    assertThat(String.join("\n", warehouse.column(STATISTICS)))
        .doesNotContainIgnoringCase("hidden");
    assertThat(Dumps.whole(warehouse)).doesNotContain("hidden");
  }

  static Stream<TestDataset> rules() {
    return Stream.of(
        everyTable().mask("visits.place", "hash").exclude("letters.body"),
        everyTable().where("visits", "id >= 10").where("letters", "false"),
        everyTable().except("visits", "letters"));
  }

  @ParameterizedTest
  @MethodSource("rules")
  void theStatisticsKeepNoValue(TestDataset rules) {
    becomesTheSame();
    asOwner("grant select on letters, places to public");
    warehouse.execute("analyze");

    serve(rules.withSchema());
    runs();

    assertNothingHidden();
    Dumps.assertSameSchema(db, warehouse);
    assertThat(
            warehouse.value(
                "select has_table_privilege('public', 'letters', 'select') and"
                    + " has_table_privilege('public', 'places', 'select')"))
        .isEqualTo("t");
    String relations =
        "select oid from pg_class where relnamespace = 'public'::regnamespace order by 1";
    List<String> settled = warehouse.column(relations);
    runs();
    assertThat(warehouse.column(relations)).isEqualTo(settled);
    serve(everyTable().withSchema());
    becomesTheSame();
  }

  @Test
  void neitherDoThoseOfAPlainMirror() {
    serve(TestDataset.tables("visits", "letters"));
    job(mirror().maxDelete(100));
    runs();
    warehouse.execute("analyze");

    serve(
        TestDataset.tables("visits", "letters")
            .mask("visits.place", "hash")
            .where("letters", "false"));
    runs();

    assertNothingHidden();
  }

  @Test
  void aTableThatAPlainMirrorHasCopiedIsEmptiedToo() {
    serve(TestDataset.tables("letters"));
    job(mirror());
    runs();

    serve(everyTable().withSchema().except("letters"));
    job(mirror().fullSchema());
    runs();

    assertThat(warehouse.rows("letters")).isEmpty();
  }

  @Test
  void norThoseOfASingleTable() {
    serve(TestDataset.table("letters"));
    job(TestJob.intoTable("letters"));
    runs();
    warehouse.execute("analyze");

    serve(TestDataset.table("letters").mask("body", "hash"));
    runs();

    assertNothingHidden();
  }

  @Test
  void statisticsThatCannotBeRemovedAreNamedUntilTheyAre() {
    becomesTheSame();
    asOwner("create index own_index on letters (body)");
    warehouse.execute("analyze letters");
    serve(everyTable().withSchema().where("letters", "false"));

    leavesDifferences();
    String advice = notes(leavesDifferences());

    assertThat(warehouse.value("select to_regclass('own_index')")).isNotNull();
    warehouse.execute(advice.replaceFirst("(?s).*run: (.*?;).*", "$1"));
    runs();
  }

  @Test
  void aMaterializedViewThatCannotBeFilledIsEmptied() {
    db.execute(
        "create materialized view bodies as select body from letters",
        "create unique index on bodies (body)",
        "create materialized view more_bodies as table bodies");
    becomesTheSame();
    warehouse.execute("analyze");

    serve(everyTable().withSchema().mask("letters.body", "value:x").mask("visits.place", "hash"));

    assertThat(notes(leavesDifferences())).contains("bodies", "could not be filled");
    assertNothingHidden();
    assertThat(warehouse.column("select matviewname from pg_matviews where not ispopulated"))
        .containsExactlyInAnyOrder("bodies", "more_bodies");
  }

  @Test
  void aTableThatIsLeftOutLaterIsEmptiedOnce() {
    becomesTheSame();
    db.execute("delete from events where user_id = 7", "delete from users where id = 7");
    serve(everyTable().withSchema().except("orders", "events"));

    assertThat(notes(runs())).doesNotContain("is kept");
    assertThat(warehouse.rows("orders")).isEmpty();
    assertThat(warehouse.rows("events")).isEmpty();

    warehouse.execute("insert into orders (user_id, total) values (1, 60)");
    runs();
    assertThat(warehouse.rows("orders")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select",
        "create table letters (id int primary key)",
        "create table letters (id int constraint other primary key)"
      })
  void soIsOneThatWasRenamed(String successor) {
    becomesTheSame();
    db.execute("alter table letters rename to mail", successor);
    serve(everyTable().withSchema().except("mail"));

    runs();

    assertThat(warehouse.rows("mail")).isEmpty();
    Dumps.assertSameSchema(db, warehouse);
  }

  @Test
  void aTableThatTheRoleMayNotReadIsNamedWithTheGrant() {
    db.execute("alter table orders disable row level security");
    String reader = db.reader();
    db.execute(
        "grant usage on schema \"Back Office\" to public",
        "grant select on all tables in schema \"Back Office\" to public",
        "grant select on all sequences in schema public to public",
        "revoke select on letters from " + db.readerName());
    serve(reader, everyTable().withSchema().except("letters"));

    assertThat(notes(leavesDifferences())).contains("GRANT SELECT ON public.letters");

    db.execute("grant select on letters to " + db.readerName());
    serve(reader, everyTable().withSchema());
    becomesTheSame();

    db.execute("revoke select on letters from " + db.readerName());
    serve(reader, everyTable().withSchema().except("letters"));
    runs();
    Dumps.assertSameSchema(db, warehouse);
    assertThat(warehouse.rows("letters")).isEmpty();
  }
}
