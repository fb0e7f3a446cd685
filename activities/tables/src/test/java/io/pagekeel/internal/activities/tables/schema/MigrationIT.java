package io.pagekeel.internal.activities.tables.schema;

import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoCopy;
import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoDatabase;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationIT extends MigrationScenario {
  @BeforeEach
  void givenTables() {
    db.execute(
        "create type mood as enum ('low', 'high')",
        "create table t (id int primary key, a varchar(5) not null, b text not null, n"
            + " numeric(6,2), m mood, at timestamptz not null default now())",
        "insert into t select n, 'a' || n, 'b' || n, n, 'low' from generate_series(1, 20) n",
        "create table other (id int primary key)");
  }

  static Stream<Arguments> safeChanges() {
    return Stream.of(
        Arguments.of("alter table t add c int not null default 7", "\"c\" is added"),
        Arguments.of(
            "alter table t alter id type bigint; insert into t values (5000000000, 'a', 'b')",
            "widened to bigint"),
        Arguments.of(
            "alter table t alter n type numeric(9,4) using n * 2", "widened to numeric(9,4)"),
        Arguments.of(
            "alter table t alter a type text; insert into t values (99, 'longer than five', 'b')",
            "widened to text"),
        Arguments.of(
            "alter table t alter b drop not null; insert into t values (99, 'a')",
            "may now be NULL"),
        Arguments.of("alter table t rename a to z", "renamed to \"z\""),
        Arguments.of(
            "alter table t rename a to x; alter table t rename b to a; alter table t rename x to b",
            "renamed to \"b\""),
        Arguments.of(
            "alter table t rename b to old; alter table t add b text default 'new'",
            "renamed to \"old\""),
        Arguments.of("alter table t drop b; insert into t values (99, 'a')", "\"b\" is dropped"),
        Arguments.of(
            "alter table t drop b; alter table t add b text",
            "another column under the name \"b\""));
  }

  @ParameterizedTest
  @MethodSource("safeChanges")
  void aSafeChangeIsFollowedAndNotedAlsoWhenNoStampMoves(String migration, String note) {
    serve(everyTable().changedAt("at"));
    job(mirror());
    completes();
    db.execute(migration);

    assertThat(notes(tableOf(becomesEqual(), "t"))).contains(note);
  }

  @Test
  void aNewLabelTakesItsPlace() {
    job(mirror());
    completes();
    db.execute(
        "alter type mood add value 'it''s ok' after 'low'",
        "alter type mood add value 'lowest' before 'low'",
        "update t set m = 'it''s ok' where id = 1");

    becomesEqual();
    String labels = "select enum_range(null::mood)";
    assertThat(warehouse.value(labels)).isEqualTo(db.value(labels));
  }

  @Test
  void outsideAMirrorADroppedColumnKeepsItsValuesUntilAnotherTakesItsName() {
    job(intoDatabase());
    completes();
    db.execute("alter table t drop b");
    completes();
    assertThat(warehouse.value("select b from t where id = 1")).isEqualTo("b1");

    db.execute("alter table t add b int");
    becomesEqual();
  }

  @Test
  void aMirrorLosesAColumnThatIsDroppedOrExcluded() {
    job(mirror());
    completes();
    db.execute("alter table t drop b");
    serve(everyTable().exclude("t.a"));
    job(mirror());

    runs();

    assertThat(warehouse.rows("t")).isEqualTo(db.rows("(select id, n, m, at from t)"));
  }

  @Test
  void aMirrorStopsAtAColumnThatAnEarlierRunSaidItWouldKeep() {
    job(intoDatabase());
    completes();
    db.execute("alter table t drop b");
    completes();
    job(mirror());

    JobError error = run().error();

    assertThat(error.message()).contains("still holds values of \"b\"");
    assertThat(warehouse.value("select b from t where id = 1")).isEqualTo("b1");
    warehouse.execute("alter table t drop b");
    becomesEqual();
  }

  @Test
  void aMirrorDropsNoColumnThatATriggerMayUse() {
    job(mirror());
    runs();
    warehouse.execute(
        "create function touch() returns trigger language plpgsql as 'begin new.at = now(); return"
            + " new; end'",
        "create trigger touch before update on t for each row execute function touch()");
    serve(everyTable().exclude("t.at"));
    job(mirror());
    db.execute("update t set a = 'new'");

    stops("target_mismatch").contains("still holds values of \"at\"", "add it anew");
    warehouse.execute("alter table t drop at", "alter table t add at timestamptz");
    runs();
  }

  @Test
  void aMirrorAdoptsNoTableThatHoldsAnExcludedColumn() {
    inBoth(
        "create table users (id int primary key, ssn text)", "insert into users values (1, 'x')");
    serve(everyTable().exclude("users.ssn"));
    job(mirror().adopt());

    stops("target_mismatch").contains("still holds values of \"ssn\"");
    warehouse.execute("update users set ssn = null");
    runs();
  }

  @Test
  void anyOtherChangeStopsThatTableAloneWithAStatementThatWorks() {
    job(mirror());
    completes();
    db.execute("alter table t alter n type int", "insert into other values (1)");

    JobError error = run().error();
    assertThat(error.message()).contains("1 of 2 tables failed (public.t)", "not a wider type");
    assertEqual("other");
    warehouse.execute(statements(error));
    becomesEqual();
  }

  @Test
  void withStopNothingIsAlteredAndTheStatementsWork() {
    job(mirror().stopAtSchemaChanges());
    completes();
    db.execute(
        "alter table t rename a to z", "alter table t drop b", "alter table t add b int default 3");

    JobError error = run().error();
    assertThat(error.code()).isEqualTo(ErrorCode.TARGET_MISMATCH);
    assertThat(warehouse.value("select a from t where id = 1")).isEqualTo("a1");
    warehouse.execute(statements(error));
    becomesEqual();
  }

  @Test
  void aSingleTableFollowsOnlyWhenToldTo() {
    serve(table("t"));
    job(intoCopy());
    completes();
    db.execute("alter table t add c int default 1");
    stops("target_mismatch");

    job(intoCopy().applySchemaChanges());
    completes();
    assertThat(warehouse.rows("copy")).isEqualTo(db.rows("t"));
  }

  private static String statements(JobError error) {
    return error.nextStep().replaceFirst("Run: (.*) then run the job.*", "$1");
  }

  @Test
  void aCopyLosesItsPrimaryKeyWithTheSourcesKey() {
    db.execute("create table u (k int not null unique, v text)", "insert into u values (1), (2)");
    job(mirror());
    completes();

    db.execute("alter table u alter k drop not null", "insert into u values (null), (null)");

    assertThat(notes(tableOf(becomesEqual(), "u"))).contains("primary key is dropped");
  }

  @Test
  void aCopyThatLosesAColumnEarlyClaimsNoInstant() {
    db.execute(
        "create table kept (id int primary key, old text)",
        "insert into kept select n, 'old' from generate_series(1, 200) n");
    job(mirror());
    becomesEqual();
    warehouse.execute("create index on kept (old)");
    db.execute("alter table kept drop old", "delete from kept where id > 10");

    TableStatus failed = tableOf(run(), "kept");

    assertThat(failed.error().code()).isEqualTo(ErrorCode.TOO_MANY_DELETES);
    assertThat(failed.asOf()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop old", "drop old, add old text"})
  void aDroppedColumnKeepsItsValuesUntilTheNewRowsArePublished(String change) {
    db.execute(
        "create table kept (id int primary key, n int, old text not null)",
        "insert into kept select n, n, 'old' from generate_series(1, 200) n");
    job(mirror());
    becomesEqual();
    List<String> lastInstant = warehouse.rows("kept");
    db.execute(
        "alter table kept " + change,
        "delete from kept where id > 10",
        "insert into kept values (0, 0)");

    stops("too_many_deletes");
    assertThat(warehouse.rows("kept")).isEqualTo(lastInstant);

    job(mirror().maxDelete(100));
    becomesEqual();
    assertThat(tableOf(becomesEqual(), "kept").methods()).containsExactly(TableMethod.CHANGES);
  }

  @Test
  void aWithheldColumnThatIsRenamedOutOfItsPatternIsNotCopiedUnasked() {
    db.execute(
        "create table one (id int primary key, password_hash text)",
        "create table two (like one including all)",
        "insert into one values (1, 'secret')");
    serve(everyTable().exclude("*.password_hash"));
    job(mirror());
    runs();
    db.execute("alter table one rename password_hash to hash");

    stops("target_mismatch").contains("former name", "--exclude");
    assertThat(warehouse.rows("one")).containsExactly("(1)");

    serve(everyTable().exclude("*.password_hash", "one.hash"));
    runs();
    assertThat(warehouse.rows("one")).containsExactly("(1)");
    serve(everyTable().exclude("*.password_hash"));
    runs();
    assertThat(warehouse.rows("one")).containsExactly("(1,secret)");
  }
}
