package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.engine.source.SnapshotSource;
import io.pagekeel.internal.activities.tables.schema.MigrationFence;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.StartRequest;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** An attempt at a mirror's step may go on after its retry, or be cut off just after a commit. */
class StalledAttemptsIT extends BankScenario {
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
  void aStalledAttemptCannotSwapTwoColumnsBack() {
    db.execute("alter table checking add overdraft int default 5");
    becomesEqual();
    db.execute(
        "alter table checking rename balance to aside",
        "alter table checking rename overdraft to balance",
        "alter table checking rename aside to overdraft");
    TableGroupJob stalled = wiredGroup();
    MigrationFence fence = MigrationFence.raise(stalled.ledger());
    CopyPreparer late = new CopyPreparer(stalled, stalled.outline(StartRequest.PLAIN), fence);
    becomesEqual();

    assertThatThrownBy(late::prepare).hasMessageContaining("overtaken");

    assertThat(warehouse.column("select distinct balance from checking")).containsExactly("5");
  }

  @Test
  void anAttemptThatIsCutOffJustAfterItPublishedLeavesNothingStaged() {
    becomesEqual();
    warehouse.execute(
        "create sequence pagekeel_ledger.drops",
        """
        create function pagekeel_ledger.cut_off() returns event_trigger language plpgsql as $$
        begin
          if current_query() like '%deletes%wanted%' and exists (select from pg_event_trigger_dropped_objects()) then
            if nextval('pagekeel_ledger.drops') = 1 then perform pg_terminate_backend(pg_backend_pid()); end if;
          end if;
        end $$
        """,
        "create event trigger cut_off on sql_drop execute function pagekeel_ledger.cut_off()");
    db.execute("update checking set balance = 1 where id = 1");

    becomesEqual();

    assertThat(warehouse.value("select is_called from pagekeel_ledger.drops")).isEqualTo("t");
    assertThat(warehouse.column("select relname from pg_class where relname like 'rows\\_%'"))
        .isEmpty();
    change(2);
    becomesEqual();
  }
}
