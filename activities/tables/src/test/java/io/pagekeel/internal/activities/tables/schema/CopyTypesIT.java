package io.pagekeel.internal.activities.tables.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a copy's rows depend on, without the full schema. */
class CopyTypesIT extends MigrationScenario {
  private static final String BLIND =
      "create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)";

  @BeforeEach
  void mirrorEverything() {
    job(mirror());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          create extension citext                                           | citext  | 'Ab'     | 'aB'
          create extension citext; create domain mail as citext             | mail    | 'Ab'     | 'aB'
          create extension citext; create type pair as (a citext, b numeric) | pair   | '(A,1.0)' | '(a,1)'::pair
          create type span as range (subtype = numeric)                     | span    | '[1.0,2)' | '[1,2)'
          create type span as range (subtype = numeric)                     | span_multirange | '{[1.0,2)}' | '{[1,2)}'
          """)
  void aTypeComparesAsInTheSource(String setUp, String type, String value, String equal) {
    db.execute(
        setUp,
        "create table t (id int primary key, v " + type + ")",
        "insert into t values (1, " + value + ")");

    becomesEqual();

    assertThat(warehouse.column("select id from t where v = " + equal)).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]"})
  void aJsonbColumnTakesJsonUnlessItWouldDropAMember(String brackets) {
    String value = brackets.isEmpty() ? "$$%s$$" : "array[$$%s$$::json]";
    db.execute(
        "create table t (id int primary key, v json" + brackets + ")",
        "insert into t values (1, "
            + value.formatted("{\"b\\\":\": \"\\u003a\",  \"a\": [{\"a\": 1}]}")
            + "), (2, null)");
    warehouse.execute("create table t (id int primary key, v jsonb" + brackets + ")");
    runs();

    db.execute("insert into t values (3, " + value.formatted("[{\"a\": 1, \"a\": 2}]") + ")");

    assertThat(followsAdvice()).contains("would cut");
    runs();
    assertThat(warehouse.value("select v from t where id = 3")).contains("1", "2");
  }

  @Test
  void aCollationIsCreated() {
    db.execute(
        BLIND,
        "create table t (id int primary key, v text collate blind)",
        "insert into t values (1, 'Ab')");

    becomesEqual();

    assertThat(warehouse.column("select id from t where v = 'aB'")).containsExactly("1");
  }

  @Test
  void aCollationOfTheSameNameThatComparesOtherwiseStopsItsTable() {
    db.execute(
        BLIND,
        "create table t (id int primary key, v text collate blind)",
        "insert into t values (1, 'Ab')");
    warehouse.execute("create collation blind (locale = 'C')");

    assertThat(followsAdvice()).contains("not defined as the source's");
    becomesEqual();

    assertThat(warehouse.column("select id from t where v = 'aB'")).containsExactly("1");
  }

  @Test
  void anExtensionInAnotherSchemaIsUsed() {
    db.execute(
        "create extension citext",
        "create table t (id int primary key, v citext)",
        "insert into t values (1, 'Ab')");
    warehouse.execute("create schema extensions", "create extension citext schema extensions");

    becomesEqual();

    assertThat(warehouse.value("select pg_typeof(v) from t")).isEqualTo("extensions.citext");
  }

  @Test
  void aJobOnOneTableCreatesAnExtensionAndStopsAtAMissingCollation() {
    db.execute(
        "create extension citext",
        BLIND,
        "create table items (id int primary key, v citext, w text collate blind)",
        "insert into items values (1, 'Ab', 'Ab')");
    serve(TestDataset.table("items"));
    job(TestJob.intoCopy());

    warehouse.execute(statementsIn(stop("target_mismatch")));
    runs();

    assertThat(warehouse.column("select id from copy where v = 'aB' and w = 'aB'"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          oid   | lo_from_bytea(0, 'x')
          lo    | lo_from_bytea(0, 'x')
          oid[] | array[1, lo_from_bytea(0, 'x')]
          lo[]  | array[lo_from_bytea(0, 'x')::lo]
          """)
  void aColumnThatPointsToLargeObjectsStopsItsTable(String type, String value) {
    db.execute(
        "create extension lo",
        "create table t (id int primary key, v " + type + ")",
        "create table plain (id int primary key, v oid)",
        "insert into plain values (1, 23)");
    becomesEqual();
    db.execute("insert into t values (1, " + value + ")");

    stops("invalid_configuration").contains("1 of 2", "large objects", "--exclude public.t.v");

    serve(everyTable().exclude("public.t.v"));
    runs();
  }
}
