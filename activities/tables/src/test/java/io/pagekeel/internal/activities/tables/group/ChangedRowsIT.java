package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A later run of a mirror moves only what has changed, and compares values when it cannot trust
 * that.
 */
class ChangedRowsIT extends GroupScenario {
  @BeforeEach
  void mirrorItems() {
    db.items(200);
    job(mirror());
  }

  private int rowsServedBy(Runnable run) {
    int before = endpoint.pagesServed().size();
    run.run();
    return endpoint.pagesServed().stream().skip(before).mapToInt(AuditEntry::rows).sum();
  }

  private List<String> versions(String table) {
    return warehouse.column("select ctid || ' ' || xmin from " + table + " order by ctid");
  }

  @Test
  void anUnchangedTableIsNeitherReadNorWritten() {
    db.execute("create table log as select * from items");
    becomesEqual();
    List<String> items = versions("items");
    List<String> log = versions("log");

    assertThat(
            rowsServedBy(
                () ->
                    assertThat(tableOf(becomesEqual(), "items").method())
                        .isEqualTo(TableMethod.CHANGES)))
        .isZero();
    job(mirror().compareEvery(Duration.ZERO));
    assertThat(tableOf(becomesEqual(), "items").method()).isEqualTo(TableMethod.COMPARE);

    assertThat(versions("items")).isEqualTo(items);
    assertThat(versions("log")).isEqualTo(log);
  }

  @Test
  void insertsUpdatesAndDeletesAreFoundByARoleThatMayOnlySelect() {
    serve(db.reader(), everyTable());
    becomesEqual();
    db.execute("update items set note = 'new' where id <= 30", "insert into items values (1), (2)");
    assertThat(rowsServedBy(this::becomesEqual)).isEqualTo(5);

    db.execute(
        "delete from items where id = 50",
        "insert into items values (3)",
        "vacuum full freeze items");
    TableStatus table = tableOf(becomesEqual(), "items");
    assertThat(table.methods()).containsExactly(TableMethod.CHANGES);
    assertThat(table.result().differences())
        .extracting(Differences::missing, Differences::extra, Differences::changed)
        .containsExactly(1L, 1L, 0L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "md5(id::text)::uuid", "'item ' || id", "id / 3.0"})
  void deletedRowsAreFoundWithoutReadingEveryKey(String key) {
    db.execute(
        "create table keyed as select " + key + " as key, id % 2 as part, id from items",
        "alter table keyed add primary key (part, key)",
        "create table single as select key, id from keyed",
        "alter table single add primary key (key)",
        "create table parts (id int primary key) partition by hash (id)",
        "create table part_0 partition of parts for values with (modulus 2, remainder 0)",
        "create table part_1 partition of parts for values with (modulus 2, remainder 1)",
        "insert into parts select id from items");
    becomesEqual();
    db.execute(
        "delete from keyed where id <= 70",
        "delete from single where id <= 70",
        "delete from parts where id <= 70",
        "insert into parts values (1)");
    assertThat(rowsServedBy(this::becomesEqual)).isEqualTo(1);
  }

  @Test
  void rowsThatJoinAndLeaveWithoutBeingWrittenAreFound() {
    String reader = db.reader();
    db.execute(
        "create table wanted as select id from items where id <= 1000",
        "grant select on wanted to " + db.readerName(),
        "alter table items enable row level security",
        "create policy wanted on items using (id in (select id from wanted))");
    serve(reader, TestDataset.table("items").acceptRowSecurity());
    job(TestJob.intoTable("items").mirror().acceptRowSecurity());
    runs();
    assertThat(rowsServedBy(this::runs)).isZero();
    db.execute("update wanted set id = 1010 where id = 10");
    runs();
    assertThat(warehouse.column("select id from items order by 1"))
        .isEqualTo(db.column("select id from wanted order by 1"));
  }

  @Test
  void aWriteInASavepointThatCommitsAfterTheSnapshotIsFoundByTheNextRun() throws SQLException {
    try (Connection slow = db.connect()) {
      slow.setAutoCommit(false);
      Sql.of("savepoint s; update items set note = 'slow' where id = 10; release s").run(slow);
      db.execute("update items set note = 'quick' where id = 20");
      runs();
      slow.commit();
    }

    assertThat(tableOf(becomesEqual(), "items").methods()).containsExactly(TableMethod.CHANGES);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update items set note = 'meddled' where id = 70",
        "delete from items where id = 70",
        "insert into items values (5, 'acme', null)",
        "delete from items where id = 70; insert into items values (5, 'acme', null)",
        "alter table items drop note, add note text"
      })
  void whatOthersChangeInTheCopyIsFound(String statement) {
    becomesEqual();
    warehouse.execute(statement);
    assertThat(tableOf(becomesEqual(), "items").method()).isEqualTo(TableMethod.COMPARE);

    db.execute("update items set note = 'new' where id = 10");
    warehouse.execute(statement);
    assertThat(tableOf(becomesEqual(), "items").method()).isEqualTo(TableMethod.COMPARE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter table items add extra int default 7",
        "alter type mood rename value 'calm' to 'quiet'",
        "alter type pair add attribute c int",
        "alter table parts detach partition part_1; alter table parts attach partition spare for"
            + " values in (1)",
        "alter table items rename to old; alter table twin rename to items; alter table old rename"
            + " to twin"
      })
  void rowsThatChangeWithoutBeingWrittenAreCompared(String statement) {
    db.execute(
        "create type mood as enum ('calm')",
        "create type pair as (a int, b int)",
        "create table typed (id int primary key, mood mood, pair pair)",
        "insert into typed values (1, 'calm', '(1,2)')",
        "create table parts (id int primary key, note text) partition by list (id)",
        "create table part_1 partition of parts for values in (1)",
        "insert into parts values (1, 'first')",
        "create table spare (like parts including all)",
        "insert into spare values (1, 'other')",
        "create table twin (like items including all)",
        "insert into twin select id, tenant, 'twin' from items");
    becomesEqual();
    db.execute(statement);

    becomesEqual();
  }

  @ParameterizedTest
  @ValueSource(strings = {"primary key", ""})
  void aColumnThatTheCopyComputesOtherwiseIsADifference(String key) {
    db.execute(
        "create table made (id int " + key + ", twice int)",
        "insert into made values (1, 2), (2, 4)");
    warehouse.execute(
        "create table made (id int " + key + ", twice int generated always as (2 * id) stored)");
    assertThat(becomesEqual().leavesDifferences()).isFalse();

    db.execute("update made set twice = 77 where id = 1");
    for (int again = 0; again < 2; again++) {
      JobStatus status = run();
      assertThat(status.leavesDifferences()).isTrue();
      assertThat(tableOf(status, "made").result().altered()).isEqualTo(1);
    }
  }

  @Test
  void uniqueValuesThatChangePlacesCountAsChangedRows() {
    String table = "create table ranked (id int primary key, rank int unique)";
    warehouse.execute(table);
    db.execute(table, "insert into ranked select n, n from generate_series(1, 9) n");
    becomesEqual();
    db.execute("update ranked set rank = -rank", "update ranked set rank = 1 - rank");

    assertThat(tableOf(becomesEqual(), "ranked").result().differences())
        .extracting(Differences::missing, Differences::extra, Differences::changed)
        .containsExactly(0L, 0L, 9L);
  }

  @Test
  void aRoleThatCannotSeeXminComparesEachTime() {
    String reader = db.reader();
    db.execute(
        "revoke select on items from " + db.readerName(),
        "grant select (id, tenant, note) on items to " + db.readerName());
    serve(reader, TestDataset.table("items"));
    job(TestJob.intoTable("items").mirror());
    becomesEqual();
    db.execute("update items set note = 'new' where id = 10");

    assertThat(tableOf(becomesEqual(), "items").method()).isEqualTo(TableMethod.COMPARE);
  }

  @Test
  void newRowsDoNotDiluteTheLimitOnDeletes() {
    becomesEqual();
    db.execute(
        "delete from items", "insert into items (id) select -n from generate_series(1, 1800) n");

    stops("too_many_deletes").contains("200 of the job's 200 rows");
    assertThat(warehouse.rows("items")).hasSize(200);
  }

  @Test
  void anOpenTransactionHoldsBackAWatermarkAndNotTheRun() throws SQLException {
    db.execute("alter table items add at timestamptz not null default now()");
    serve(everyTable().changedAt("at"));
    String watermark = becomesEqual().last().watermark();
    try (Connection slow = db.connect()) {
      slow.setAutoCommit(false);
      Sql.of("insert into items (id) values (1)").run(slow);
      db.execute("insert into items (id) values (2)");

      JobStatus status = becomesEqual();
      assertThat(status.last().watermark()).isEqualTo(watermark);
      assertThat(status.last().asOf()).isNull();
      slow.commit();
    }

    assertThat(tableOf(becomesEqual(), "items").methods()).containsExactly(TableMethod.INCREMENTAL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncate day_1", "drop table day_1"})
  void aTableWithAStampIsComparedOnceItLosesAPartition(String statement) {
    db.execute(
        "create table days (id int primary key, at timestamptz not null default now()) partition by"
            + " range (id)",
        "create table day_1 partition of days for values from (1) to (3)",
        "create table day_2 partition of days for values from (3) to (9)",
        "insert into days select generate_series(1, 8)");
    serve(everyTable().changedAt("at"));
    becomesEqual();
    db.execute(statement);

    assertThat(tableOf(becomesEqual(), "days").method()).isEqualTo(TableMethod.COMPARE);
  }

  @Test
  void readersDoNotQueueBehindANewColumn() throws Exception {
    becomesEqual();
    db.execute("alter table items add extra int");
    try (Connection report = warehouse.connect()) {
      report.setAutoCommit(false);
      Sql.of("select count(*) from items").run(report);
      CompletableFuture<JobStatus> run =
          CompletableFuture.supplyAsync(this::run, Program.OWN_THREAD);
      Program.until(
          () ->
              !warehouse
                  .column(
                      "select 1 from pg_locks where not granted and relation = 'items'::regclass")
                  .isEmpty());
      warehouse.execute("set lock_timeout = '20s'", "select count(*) from items");
      report.commit();
      assertThat(run.get().state()).isEqualTo(JobState.COMPLETED);
    }
    assertEqual();
  }

  @Test
  void onlyItsOwnDatabasesPreparedTransactionHoldsAHorizonBack() throws SQLException {
    String name = "'" + warehouse.name + "'";
    warehouse.execute("begin; create table held (); prepare transaction " + name);
    try (Connection other = db.connect();
        Connection own = warehouse.connect()) {
      long prepared =
          Long.parseLong(db.value("select transaction from pg_prepared_xacts where gid = " + name));
      db.execute("create table later ()");

      assertThat(horizonOf(other)).isGreaterThan(prepared);
      assertThat(horizonOf(own)).isEqualTo(prepared);
    } finally {
      warehouse.execute("rollback prepared " + name);
    }
  }

  private static long horizonOf(Connection connection) throws SQLException {
    return XminHorizon.ofSnapshot(connection, XminHorizon.transactionsOfOtherDatabases(connection))
        .xid();
  }
}
