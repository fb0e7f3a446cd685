package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.engine.source.SnapshotSource;
import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableStatus;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A mirror is of one instant, whatever becomes of its snapshot. */
class InstantIT extends GroupScenario {
  private static final String TOTAL =
      "select (select sum(balance) from checking) + (select sum(balance) from savings)";

  @BeforeEach
  void makeBank() {
    db.execute(
        "create table checking (id int primary key, balance int not null)",
        "create table savings (id int primary key, balance int not null)",
        "create table orders (id int primary key)",
        "create table lines (id int primary key, of int not null references orders)",
        "create table log (note text)",
        "insert into checking select n, 100 from generate_series(1, 50) n",
        "insert into savings select n, 100 from generate_series(1, 50) n",
        "insert into orders select generate_series(1, 30)",
        "insert into lines select n, n from generate_series(1, 30) n",
        "insert into log values ('begun')");
    job(mirror().pageSize(10).maxDelete(100));
  }

  private void change(int n) {
    db.execute(
        ("begin; update checking set balance = balance - 7 where id = %1$d; savepoint s; update"
             + " savings set balance = balance + 7 where id = 51 - %1$d; insert into orders values"
             + " (1000 + %1$d); insert into lines values (-%1$d, 1000 + %1$d); delete from lines"
             + " where of = %1$d; delete from orders where id = %1$d; insert into log values"
             + " ('change %1$d'); commit")
            .formatted(n));
  }

  private void assertConsistent() {
    assertThat(warehouse.value(TOTAL)).isEqualTo("10000");
    assertThat(
            warehouse.column(
                "select l.id from lines l full join orders o on o.id = l.of where l.id is null or"
                    + " o.id is null"))
        .isEmpty();
    assertThat(warehouse.value("select count(*) - 1 from log"))
        .isEqualTo(warehouse.value("select count(*) from orders where id > 1000"));
  }

  private void loseSnapshot() {
    db.execute(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname ="
            + " current_database() and application_name like 'pagekeel snapshot %'");
  }

  @Test
  void writesDuringARunAreInNoTable() {
    afterPages(3, () -> change(1));

    JobStatus status = runs();

    assertConsistent();
    assertThat(warehouse.column("select id from orders where id > 1000")).isEmpty();
    assertThat(status.last().asOf()).isNotNull();
    assertThat(status.last().snapshotsLost()).isZero();
    assertThat(status.tables()).extracting(TableStatus::asOf).containsOnly(status.last().asOf());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6, 15})
  void afterALostSnapshotOnlyWhatChangedIsReadAgain(int pages) {
    afterPages(
        pages,
        () -> {
          change(1);
          change(30);
          loseSnapshot();
        });

    JobStatus status = becomesEqual();

    assertThat(status.last().snapshotsLost()).isEqualTo(1);
    int wholeRows =
        endpoint.pagesServed().stream()
            .filter(page -> page.dataset().endsWith("checking"))
            .mapToInt(AuditEntry::rows)
            .sum();
    assertThat(wholeRows).isBetween(50, 65);
  }

  @Test
  void aLaterRunThatLosesItsSnapshotIsOfOneInstantToo() {
    becomesEqual();
    change(1);
    afterPages(
        1,
        () -> {
          change(2);
          loseSnapshot();
        });

    assertThat(becomesEqual().last().snapshotsLost()).isEqualTo(1);
  }

  @Test
  void readersSeeNothingOfARunUntilItsEnd() {
    List<String> seen = new CopyOnWriteArrayList<>();
    endpoint.afterEachPage(
        page ->
            seen.addAll(
                warehouse.column(
                    "select relname from pg_class where relnamespace = 'public'::regnamespace")));
    becomesEqual();
    assertThat(seen).isEmpty();

    change(1);
    endpoint.afterEachPage(
        page ->
            seen.add(warehouse.value("select count(*) from log") + " " + warehouse.value(TOTAL)));
    becomesEqual();
    assertThat(seen).containsOnly("1 10000");
    assertThat(
            warehouse.column(
                "select relname from pg_class where relnamespace = 'pagekeel_ledger'::regnamespace"
                    + " and relname ~ '_[0-9a-f]{32}'"))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "begin; create temporary table kept on commit drop as table checking; truncate checking;"
            + " insert into checking table kept; commit",
        "alter table checking alter balance type bigint",
        "alter table checking drop balance, add balance int not null default 100"
      })
  void aTableThatIsRewrittenUnderTheSnapshotIsNeverShort(String statement) {
    afterPages(1, () -> db.execute(statement));

    assertThat(becomesEqual().last().snapshotsLost()).isPositive();
  }

  @Test
  void aClosingStepThatKeepsLosingItsSnapshotFailsAndBoundedFinishesFromItsPages() {
    AtomicInteger changes = new AtomicInteger();
    endpoint.afterEachPage(
        page -> {
          if (page >= 17) {
            change(changes.incrementAndGet());
            loseSnapshot();
          }
        });

    stops("snapshot_lost").contains("3 attempts", "--consistency bounded");
    assertThat(
            warehouse.column(
                "select relname from pg_class where relnamespace = 'public'::regnamespace"))
        .isEmpty();

    serve(everyTable().consistency(Consistency.BOUNDED));
    JobStatus status = becomesEqual();
    assertThat(status.last().asOf()).isNull();
    assertThat(
            endpoint.pagesServed().stream()
                .filter(page -> page.dataset().endsWith("checking"))
                .mapToInt(AuditEntry::rows)
                .sum())
        .isLessThan(100);
  }

  @Test
  void aTableThatFailsKeepsItsInstantWithThoseThatTheSourcesForeignKeysTieToIt() {
    String before = becomesEqual().last().asOf();
    warehouse.execute("alter table lines add check (id > 0)");
    change(1);

    JobStatus status = run();

    assertThat(status.state()).isEqualTo(JobState.FAILED);
    assertThat(tableOf(status, "lines").asOf()).isEqualTo(before);
    assertThat(tableOf(status, "orders").asOf()).isEqualTo(before);
    assertThat(tableOf(status, "orders").error().code()).isEqualTo(ErrorCode.PARENT_FAILED);
    assertThat(tableOf(status, "checking").asOf()).isGreaterThan(before);
    assertThat(warehouse.column("select id from orders where id > 1000")).isEmpty();
    assertEqual("checking");

    warehouse.execute("alter table lines drop constraint lines_id_check");
    change(2);
    becomesEqual();
  }

  @Test
  void aFailureThatIsNotTheTablesOwnKeepsEveryTableAtItsInstant() {
    String before = becomesEqual().last().asOf();
    change(1);
    endpoint.afterEachPageOf(
        "savings",
        () -> {
          throw new IllegalStateException("the page cannot be sent");
        });

    JobStatus status = run();

    assertConsistent();
    assertThat(status.error().code()).isEqualTo(ErrorCode.INTERNAL);
    assertThat(status.tables()).extracting(TableStatus::asOf).containsOnly(before);

    endpoint.afterEachCall(() -> {});
    becomesEqual();
  }

  @Test
  void aStalledAttemptCannotTakeARunBackToItsOlderSnapshot() throws SQLException {
    becomesEqual();
    // With an open transaction, both snapshots have the same horizon.
    closedAtEnd(db.connect()).createStatement().execute("begin; select pg_current_xact_id()");
    change(1);
    TableGroupJob job = wiredGroup();
    StallingSource stalling = new StallingSource(job.source().snapshots().orElseThrow());
    RunSnapshots stalled = new RunSnapshots(stalling, job.ledger(), true);
    FutureTask<RunSnapshots.Current> attempt =
        new FutureTask<>(
            () ->
                stalled.current(
                    stalled.stored().orElseThrow().run(),
                    JobError.of(ErrorCode.SNAPSHOT_LOST, "it has expired", ""),
                    () -> new RunSnapshots.Progress(1, false)));
    AtomicReference<String> lost = new AtomicReference<>();
    endpoint.afterEachPageOf(
        "checking",
        () -> {
          String now = stalled.stored().orElseThrow().snapshot().id();
          if (lost.compareAndSet(null, now)) {
            new Thread(attempt).start();
            stalling.hasSnapshot.join();
            change(2);
          } else if (!now.equals(lost.get())) {
            stalling.mayGoOn.complete(true);
            Program.until(attempt::isDone);
          }
        });

    runs();

    assertConsistent();
    assertEqual();
    assertThatThrownBy(attempt::get).hasMessageContaining("overtaken");
  }

  /** Stalls between taking a snapshot and returning it. */
  private static final class StallingSource implements SnapshotSource {
    final CompletableFuture<Boolean> hasSnapshot = new CompletableFuture<>();
    final CompletableFuture<Boolean> mayGoOn = new CompletableFuture<>();
    private final SnapshotSource source;

    StallingSource(SnapshotSource source) {
      this.source = source;
    }

    @Override
    public SourceSnapshot open(boolean wanted, boolean closing) {
      SourceSnapshot snapshot = source.open(wanted, closing);
      hasSnapshot.complete(true);
      mayGoOn.join();
      return snapshot;
    }

    @Override
    public void renew(String token) {
      source.renew(token);
    }

    @Override
    public Renewal keepRenewing(String token) {
      return source.keepRenewing(token);
    }

    @Override
    public void release(String token) {
      source.release(token);
    }
  }

  @Test
  void stagedRowsThatTheTargetHasLostAreReadAgain() {
    becomesEqual();
    db.execute("update checking set balance = balance + 1");
    afterPages(
        4,
        () ->
            warehouse
                .column(
                    "select oid::regclass from pg_class where relpersistence = 'u' and relkind ="
                        + " 'r'")
                .forEach(table -> warehouse.execute("truncate " + table)));

    becomesEqual();
  }

  @Test
  void aNewTableGetsTheDefaultPrivilegesOfItsSchema() {
    warehouse.reader();
    warehouse.execute(
        "alter default privileges in schema public grant select on tables to "
            + warehouse.readerName());

    becomesEqual();

    assertThat(
            warehouse.value(
                "select has_table_privilege('" + warehouse.readerName() + "', 'orders', 'select')"))
        .isEqualTo("t");
    assertThat(
            warehouse.column(
                "select conname from pg_constraint where conrelid = 'orders'::regclass and contype"
                    + " = 'p'"))
        .containsExactly("orders_pkey");
  }
}
