package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which tables and columns a group copies. */
class SelectionIT extends GroupScenario {
  @BeforeEach
  void givenTables() {
    db.execute(
        """
        create schema auth;
        create table auth.users (id int primary key);
        create table users (id int primary key, name text, password_hash text not null);
        create table api_keys (key text primary key, name text);
        create table events (id int primary key) partition by range (id);
        create table events_old partition of events default;
        insert into users values (1, 'one', 'hush');
        insert into api_keys values ('hush', 'one')
        """);
  }

  private List<String> copies() {
    return warehouse.column(
        "select schemaname || '.' || tablename from pg_tables where schemaname in ('public',"
            + " 'auth') order by 1");
  }

  @Test
  void aBareExclusionMatchesInEverySchemaAndAWildcardNeedNotMatch() {
    serve(everyTable().except("users", "tmp_*"));
    job(mirror());

    assertThat(notes(runs())).contains("tmp_* matches no table");
    assertThat(copies()).containsExactly("public.api_keys", "public.events");
  }

  @Test
  void anExcludedColumnThatIsRenamedStopsTheRun() {
    serve(everyTable().exclude("public.users.password_hash"));
    job(mirror());
    runs();
    db.execute("alter table users rename password_hash to digest");

    stops("invalid_configuration")
        .contains("public.users.password_hash, and there is no such column");
    assertThat(warehouse.rows("users")).containsExactly("(1,one)");
  }

  @Test
  void aTableWhoseKeyIsExcludedIsReplaced() {
    serve(everyTable().exclude("api_keys.key"));
    job(mirror());

    runs();
    runs();

    assertThat(warehouse.rows("api_keys")).containsExactly("(one)");
  }

  @Test
  void aQueueMayDrainButAnEmptiedSourceEmptiesNothing() {
    db.execute(
        "create table queue (id int primary key)", "create table log (line text)",
        "insert into queue values (1), (2)", "insert into log values ('a'), ('b')");
    job(mirror());
    runs();
    db.execute("truncate queue, log");
    runs();
    assertEqual();

    db.execute("truncate users, api_keys");
    stops("too_many_deletes");
    assertThat(warehouse.rows("users")).hasSize(1);
    assertThat(warehouse.rows("api_keys")).hasSize(1);
  }

  @Test
  void oneTableMayHaveALimitOfItsOwn() {
    db.execute(
        "create table queue as select generate_series(1, 50) as id",
        "alter table queue add primary key (id)",
        "insert into events select generate_series(1, 50)");
    job(mirror());
    runs();
    db.execute("truncate queue, events");

    job(mirror().maxDelete("public.queue", 100));
    stops("too_many_deletes").contains("1 of 5 tables failed (public.events)");
    assertThat(warehouse.rows("queue")).isEmpty();
    assertThat(warehouse.rows("events")).hasSize(50);
  }

  @Test
  void rowsThatARunAddsDoNotDiluteItsDeletes() {
    db.execute("insert into events select generate_series(1, 100)");
    job(mirror());
    runs();
    db.execute("truncate events", "insert into events select generate_series(101, 1100)");

    stops("too_many_deletes").contains("100 of the job's 100 rows");
  }

  @Test
  void aComparisonInTheFutureIsNoReasonToSkipOne() {
    db.execute("alter table users add at timestamptz default now()");
    serve(everyTable().changedAt("at"));
    job(mirror());
    runs();
    warehouse.execute(
        "update pagekeel_ledger.marks set mark = regexp_replace(mark, '\"compared_at\":\"2',"
            + " '\"compared_at\":\"3') where kind = 'copy'");
    db.execute("update users set name = 'unstamped'");

    runs();

    assertEqual("users");
  }

  @ParameterizedTest
  @CsvSource({"people.ssn, public.admins", "admins.ssn, public.people"})
  void aColumnThatIsExcludedIsNotCopiedWithAParentOrAChild(String pattern, String other) {
    db.execute(
        "create table people (id int, ssn text)",
        "create table staff () inherits (people)",
        "create table admins () inherits (staff)",
        "insert into admins values (1, 'secret')",
        "insert into people values (2, 'secret')");
    job(mirror());
    serve(everyTable().except("staff").exclude(pattern));
    stops("invalid_configuration").contains("Add --exclude " + other + ".\"ssn\"");

    serve(everyTable().except("staff").exclude(pattern, other + ".\"ssn\""));
    runs();
    assertThat(warehouse.rows("people")).containsExactly("(2)");
    assertThat(warehouse.rows("admins")).containsExactly("(1)");
  }
}
