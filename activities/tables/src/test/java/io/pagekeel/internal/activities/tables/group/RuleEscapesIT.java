package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Dumps;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Migrations that take a table or a partition out of the rules that name it. */
class RuleEscapesIT extends GroupScenario {
  private static final String DETACH = "alter table events detach partition events_old";
  private static final String MOVE =
      DETACH + "; alter table archive attach partition events_old for values from (0) to (10)";
  private static final String RENAME =
      "alter table events rename to history; create table events (like history)";

  @BeforeEach
  void events() {
    db.execute(
        "create table events (id int primary key, note text) partition by range (id)",
        // Its columns have other numbers than its parent's.
        "create table events_old (gone int, note text, id int not null)",
        "alter table events_old drop gone",
        "alter table events attach partition events_old for values from (0) to (10)",
        "create table archive (id int primary key, note text) partition by range (id)",
        "create table other (id int primary key)",
        "insert into events values (1, 'secret'), (2, null)");
  }

  private static TestDataset withRule(TestDataset dataset, String rule, List<String> tables) {
    return switch (rule) {
      case "except" -> dataset.except(tables.toArray(String[]::new));
      case "exclude" ->
          dataset.exclude(tables.stream().map(table -> table + ".note").toArray(String[]::new));
      case "mask" -> {
        tables.forEach(table -> dataset.mask(table + ".note", "hash"));
        yield dataset;
      }
      default -> {
        tables.forEach(table -> dataset.where(table, "id > 1"));
        yield dataset;
      }
    };
  }

  static Stream<Arguments> escapes() {
    return Stream.of("mask", "exclude", "where", "except")
        .flatMap(
            rule ->
                Stream.of(
                    Arguments.of(rule, DETACH, "events_old", true),
                    Arguments.of(rule, MOVE, "archive", false),
                    Arguments.of(rule, RENAME, "history", true)));
  }

  @ParameterizedTest
  @MethodSource("escapes")
  void theTableStopsUntilARuleNamesIt(
      String rule, String migration, String table, boolean fullSchema) {
    Dumps.need(db);
    job(fullSchema ? mirror().fullSchema() : mirror());
    serve(withRule(everyTable().withSchema(), rule, List.of("events")));
    runs();
    db.execute(migration);

    stops("target_mismatch").contains("--" + rule + " public." + table);
    stops("target_mismatch");
    assertThat(Dumps.whole(warehouse)).doesNotContain("secret");

    job(fullSchema ? mirror().fullSchema().maxDelete(100) : mirror().maxDelete(100));
    serve(withRule(everyTable().withSchema(), rule, List.of("events", table)));
    runs();
    assertThat(Dumps.whole(warehouse)).doesNotContain("secret");

    serve(withRule(everyTable().withSchema(), rule, List.of("events")));
    runs();
    assertEqual(table);
  }

  @Test
  void anotherTablesConditionDoesNotStandInForItsOwn() {
    job(mirror().maxDelete(100));
    serve(everyTable().where("events", "id > 1").where("archive", "id > 0"));
    runs();
    db.execute(MOVE);

    stops("target_mismatch").contains("public.events_old", "--where public.archive");

    serve(everyTable().where("events", "id > 1").where("archive", "id >= 2"));
    runs();
    assertThat(warehouse.rows("archive")).containsExactly("(2,)");
  }

  @Test
  void aPatternThatStillMatchesKeepsTheTableGoing() {
    job(mirror().maxDelete(100));
    serve(everyTable().mask("*.note", "hash").where("events*", "id > 1"));
    runs();
    db.execute(DETACH);

    runs();

    assertThat(warehouse.rows("events_old")).containsExactly("(,2)");
  }
}
