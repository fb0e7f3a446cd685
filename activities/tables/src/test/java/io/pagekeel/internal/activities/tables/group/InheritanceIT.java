package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import org.junit.jupiter.api.Test;

/** Each row of a table with children by inheritance arrives once. */
class InheritanceIT extends GroupScenario {
  private void givenFamily() {
    db.execute(
        """
        create table people (id int primary key, name text, at timestamptz default now());
        create table staff (primary key (id)) inherits (people);
        create schema more;
        create table more.admins (level int) inherits (staff);
        insert into people values (1, 'person'), (2, 'person');
        insert into staff values (2, 'staff'), (3, 'staff');
        insert into more.admins values (4, 'admin')
        """);
  }

  private void assertOwnRowsCopied(String... tables) {
    for (String table : tables) {
      assertThat(warehouse.rows(table)).isEqualTo(db.rows("only " + table));
    }
  }

  @Test
  void eachTableIsCopiedWithItsOwnRowsAndItsKey() {
    givenFamily();
    job(mirror().maxDelete(100));
    assertThat(tableOf(runs(), "people").methods()).containsExactly(TableMethod.LOAD);
    assertOwnRowsCopied("people", "staff", "more.admins");

    db.execute(
        "update people set name = 'renamed' where id = 2",
        "with moved as (delete from only people where id = 1 returning *) insert into staff table"
            + " moved");

    assertThat(tableOf(runs(), "people").methods()).contains(TableMethod.CHANGES);
    assertOwnRowsCopied("people", "staff", "more.admins");
  }

  @Test
  void anIncrementalGroupReadsTheChangesOfEachTableAlone() {
    givenFamily();
    serve(everyTable().changedAt("at"));
    job(TestJob.intoDatabase().incremental());
    runs();
    db.execute("update people set name = 'renamed', at = now() where id = 2");

    assertThat(tableOf(runs(), "people").methods()).contains(TableMethod.INCREMENTAL);

    assertThat(warehouse.column("select id from people order by 1")).containsExactly("1", "2");
  }

  @Test
  void aParentHoldsTheRowsOfChildrenUntilTheyAreCopiedThemselves() {
    givenFamily();
    serve(TestDataset.tables("people"));
    job(mirror().maxDelete(100));
    runs();
    assertEqual("people");

    serve(everyTable());
    runs();

    assertOwnRowsCopied("people", "staff", "more.admins");
  }

  @Test
  void aTableThatGetsItsFirstChildKeepsItsOwnRows() {
    db.items(5);
    job(mirror());
    runs();
    db.execute("create table heir () inherits (items)", "insert into heir table items");

    runs();

    assertOwnRowsCopied("items", "heir");
  }

  @Test
  void aChildWhoseRowsNoCopyWouldHoldIsRefused() {
    givenFamily();
    db.execute("create table more.guests () inherits (people)");
    serve(TestDataset.tables("public.*"));
    job(mirror());
    stops("invalid_configuration").contains("Add more.guests to \"tables\"");

    serve(TestDataset.tables("public.*").except("guests"));
    runs();

    assertOwnRowsCopied("people");
    assertEqual("staff");
  }

  @Test
  void theRowsOfAnExceptedDescendantAreNotCopiedWithItsParent() {
    givenFamily();
    serve(everyTable().except("staff", "admins"));
    job(mirror());
    runs();
    assertOwnRowsCopied("people");

    serve(everyTable().except("admins"));
    runs();
    assertOwnRowsCopied("people", "staff");

    db.execute("alter table more.admins inherit people", "alter table staff no inherit people");
    runs();
    assertOwnRowsCopied("people", "staff");
  }

  @Test
  void anExceptedChildThatIsRenamedStopsItsParent() {
    givenFamily();
    serve(TestDataset.tables("people").except("staff*", "admins*"));
    job(mirror());
    runs();

    db.execute("drop table more.admins", "alter table staff rename to crew");

    assertThat(run().toString()).contains("--except public.crew");
    assertOwnRowsCopied("people");
  }

  @Test
  void aForeignChildMayBeLeftOut() {
    givenFamily();
    db.execute(
        "create foreign data wrapper nothing",
        "create server nowhere foreign data wrapper nothing",
        "create foreign table remote () inherits (people) server nowhere");
    job(mirror());
    stops("invalid_configuration").contains("the rows of public.remote would be missing");

    serve(everyTable().except("remote"));
    runs();

    assertOwnRowsCopied("people", "staff", "more.admins");
  }

  @Test
  void aRuleOfOneParentIsNotPassedByThroughAnother() {
    db.execute(
        "create table patients (id int, name text)",
        "create table guests (id int, name text)",
        "create table inpatients () inherits (patients, guests)",
        "insert into inpatients values (1, 'secret')");
    job(mirror());

    serve(TestDataset.tables("patients", "guests").exclude("patients.name"));
    stops("invalid_configuration").contains("Add --exclude public.guests.\"name\"");

    serve(TestDataset.tables("patients", "guests").where("patients", "id > 1"));
    stops("invalid_configuration").contains("Give public.guests a \"where\"");
  }

  @Test
  void aParentWhoseCopyHasChildrenTooIsRefused() {
    givenFamily();
    serve(everyTable().withSchema());
    job(mirror().fullSchema());

    assertThat(run().toString()).contains("both have children by inheritance");
    assertThat(run().toString()).contains("both have children by inheritance");
  }

  @Test
  void aCopyWithoutAKeyWhoseRowsMovedIntoAChildDoesNotGetThemAgain() {
    db.execute("create table log as select generate_series(1, 5) n");
    job(mirror());
    runs();
    warehouse.execute(
        "create table archive () inherits (log)",
        "with moved as (delete from only log returning *) insert into archive table moved");
    db.execute("insert into log values (6)");

    assertThat(run().toString()).contains("key_taken", "archive");

    assertThat(warehouse.rows("log")).hasSize(5);
  }

  /** The catalogue and the storage are laid out as TimescaleDB lays them out. */
  @Test
  void aHypertableIsCopiedByItsKeyAndItsChunksAreNot() {
    db.execute(
        """
        create extension citext;
        create schema _timescaledb_catalog;
        create table _timescaledb_catalog.hypertable (schema_name name, table_name name);
        alter extension citext add table _timescaledb_catalog.hypertable;
        insert into _timescaledb_catalog.hypertable values ('public', 'readings');
        create table readings (at int primary key, value text);
        create schema _timescaledb_internal;
        create table _timescaledb_internal._hyper_1_1_chunk (primary key (at)) inherits (readings);
        create table _timescaledb_internal.compress_hyper_2_3_chunk (value bytea);
        create table own_schema_chunk (primary key (at)) inherits (readings);
        insert into _timescaledb_internal._hyper_1_1_chunk values (1, 'a'), (2, 'b');
        insert into own_schema_chunk values (3, 'c')
        """);
    serve(everyTable().except("_timescaledb_internal.*"));
    job(mirror());
    assertThat(runs().tables()).map(TableStatus::table).containsExactly("public.readings");
    db.execute("update readings set value = 'new' where at = 2");

    // A compressed chunk would refuse the xmin by which changes are counted.
    assertThat(tableOf(runs(), "readings").methods()).contains(TableMethod.COMPARE);
    assertEqual("readings");
  }
}
