package io.pagekeel.internal.activities.files.export;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.ParentRecord;
import io.pagekeel.internal.activities.engine.group.TableFailures;
import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.engine.job.SnapshotPass;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One step of a run that exports a group's tables as of one instant. The run reads every table
 * once, brings those that are of an earlier snapshot to its latest, and only then publishes the
 * files.
 */
final class GroupExport {
  private final FileGroupJob job;
  private final JobActivities.Opening opening;
  private final JobStatus stored;
  private final RunSnapshots snapshots;
  private final Map<String, TableStatus> tables = new TreeMap<>();

  /** {@code stored} is the run's status, as its last step has stored it. */
  GroupExport(FileGroupJob job, JobActivities.Opening opening, JobStatus stored) {
    this.job = job;
    this.opening = opening;
    this.stored = stored;
    this.snapshots = job.snapshots();
    requireNonNull(stored.tables()).forEach(this::update);
  }

  OpenOutcome next() {
    if (stored.state() != JobState.RUNNING) {
      return new OpenOutcome.Ended(stored);
    }
    opening.lastBatchOrNothing().failures().forEach(this::takeFailure);
    if (isOfOneInstant()) {
      return publish();
    }
    return snapshots
        .under(opening.run(), opening.lastBatchOrNothing(), this::progress, this::nextBatch)
        .orElseGet(this::publish);
  }

  private void takeFailure(PageBatch.Failure failure) {
    JobError error = failure.error();
    if (error.kind() == JobError.Kind.BLOCKED) {
      throw error.toException();
    }
    // A table whose pass is outdated gets another.
    if (error.code() != ErrorCode.PASS_OUTDATED) {
      String name = requireNonNull(failure.job().tablePass()).member().table();
      update(requireNonNull(tables.get(name)).stoppedBy(error));
    }
  }

  /** Whether every table is read, and all that can have an instant have the same. */
  private boolean isOfOneInstant() {
    if (!pending().stream().allMatch(table -> exportOf(table, null).hasPass())) {
      return false;
    }
    Set<String> seen =
        unchanged().stream().map(TableStatus::asOf).collect(toCollection(HashSet::new));
    if (job.target().showsLatestInstant()) {
      snapshots.stored().map(current -> current.snapshot().asOf()).ifPresent(seen::add);
    }
    for (TableStatus table : pending()) {
      Optional<SnapshotPass> pass = attempt(table, () -> exportOf(table, null).given());
      if (pass.isPresent() && !pass.get().isRead()) {
        return false;
      }
      pass.flatMap(SnapshotPass::publishedAsOf).ifPresent(seen::add);
      if (pass.isPresent() && pass.get().canHaveInstant()) {
        Optional<String> instant = requireNonNull(pass.get().open()).asOf();
        instant.ifPresent(seen::add);
        if (instant.isEmpty() || seen.size() > 1) {
          return false;
        }
      }
    }
    return seen.size() <= 1;
  }

  private RunSnapshots.Progress progress() {
    List<RunSnapshots.Progress> all =
        pending().stream().map(table -> exportOf(table, null).progress()).toList();
    return new RunSnapshots.Progress(
        all.stream().mapToLong(RunSnapshots.Progress::pages).sum(),
        all.stream().allMatch(RunSnapshots.Progress::isClosing));
  }

  /** Empty once there is nothing left to read. */
  private Optional<OpenOutcome> nextBatch(RunSnapshots.Current current) {
    SourceSnapshot snapshot = current.snapshot();
    if (!snapshot.isHeld()) {
      return Optional.of(new OpenOutcome.Planned(plan()));
    }
    findUnchanged(snapshot);
    List<PageBatch.Ranges> batch = unread(snapshot, TableExport::open);
    if (batch.isEmpty() && !isOfOneInstant()) {
      batch = unread(snapshot, TableExport::close);
    }
    if (batch.isEmpty()) {
      return Optional.empty();
    }
    JobStatus status = status();
    new ParentRecord(job).store(status);
    ReadSettings pace = job.pace();
    int lanes =
        pace.maxRowsPerSecond() > 0
            ? pace.lanes()
            : Math.max(pace.lanes(), GroupPlan.TABLES_AT_ONCE);
    return Optional.of(
        new OpenOutcome.Reading(new PageBatch(batch, lanes, pace.maxRowsPerSecond(), status)));
  }

  /**
   * Completes the tables that need no pass under this snapshot, and looks again at those that
   * needed none under an earlier one.
   */
  private void findUnchanged(SourceSnapshot snapshot) {
    unchanged().stream()
        .filter(table -> !Objects.equals(table.asOf(), snapshot.asOf()))
        .forEach(
            table ->
                update(TableStatus.planned(table.member(), table.methods(), null, table.notes())));
    for (TableStatus table : pending()) {
      if (table.state() == JobState.WAITING) {
        Cancellation.check();
        DatasetSource dataset = job.under(snapshot.token()).datasetOf(table);
        attempt(
                table,
                () ->
                    job.target()
                        .ifUnchanged(table, dataset, snapshot)
                        .orElseGet(
                            () ->
                                table.as(JobStatus.unopened(job.id()).in(JobState.RUNNING, null))))
            .ifPresent(this::update);
      }
    }
  }

  /**
   * What is left to read of the passes that {@code step} gives the tables, as far as it fits a
   * batch.
   */
  private List<PageBatch.Ranges> unread(
      SourceSnapshot snapshot, BiFunction<TableExport, SourceSnapshot, SnapshotPass> step) {
    List<PageBatch.Ranges> batch = new ArrayList<>();
    for (TableStatus table : pending()) {
      if (batch.size() == PageBatch.MAX_PASSES) {
        break;
      }
      Cancellation.check();
      Optional<SnapshotPass> pass =
          attempt(table, () -> step.apply(exportOf(table, snapshot.token()), snapshot));
      if (pass.isEmpty()) {
        continue;
      }
      TableStatus now = table.as(JobStatus.of(job.id(), pass.get().pass(), 0));
      update(pass.get().beganBounded() ? now.noting(List.of(SnapshotPass.BEGAN_BOUNDED)) : now);
      if (!pass.get().isRead()) {
        batch.add(pass.get().rest(snapshot.token()));
      }
    }
    return batch;
  }

  private OpenOutcome publish() {
    snapshots.stored().ifPresent(snapshots::release);
    holdBackAfterFailureByChance();
    new ParentRecord(job).store(status());
    for (TableStatus table : pending()) {
      Cancellation.check();
      attempt(table, () -> exportOf(table, null).stage());
    }
    holdBackAfterFailureByChance();
    for (TableStatus table : pending()) {
      Cancellation.check();
      attempt(table, () -> exportOf(table, null).finish()).map(table::as).ifPresent(this::update);
    }
    return new OpenOutcome.Ended(job.settle(status(), /* mayRepeat= */ false).status());
  }

  /** The other tables keep their passes, which the next run goes on with. */
  private void holdBackAfterFailureByChance() {
    tables.values().stream()
        .filter(table -> table.error() != null && !TableFailures.mayBeOwn(table.error().code()))
        .findFirst()
        .map(failed -> TableFailures.heldBackBy(failed.table()))
        .ifPresent(reason -> pending().forEach(table -> update(table.stoppedBy(reason))));
  }

  /**
   * Empty if the step has failed for a reason of the table's own, which does not stop the others.
   */
  private <T> Optional<T> attempt(TableStatus table, Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (PagekeelException e) {
      if (!ChildJob.concernsOneChild(e)
          || e.code() == ErrorCode.SNAPSHOT_LOST
          || e.code() == ErrorCode.INTERRUPTED) {
        throw e;
      }
      update(table.stoppedBy(JobError.of(e)));
      return Optional.empty();
    }
  }

  private TableExport exportOf(TableStatus table, @Nullable String token) {
    ChildJob child = job.under(token).child(job.id().child(table.method(), table.member()));
    // Two tables share a ledger if the file system ignores the case in which their names differ.
    return new TableExport(
        child, opening.again(opening.run() + "/" + table.member().dataset(), opening.start()));
  }

  /** The tables that need a pass, and have not failed. */
  private List<TableStatus> pending() {
    return tables.values().stream()
        .filter(table -> table.error() == null && table.state() != JobState.COMPLETED)
        .toList();
  }

  /** The tables that need no pass. Until the run publishes, no others have completed. */
  private List<TableStatus> unchanged() {
    return tables.values().stream().filter(table -> table.state() == JobState.COMPLETED).toList();
  }

  private void update(TableStatus table) {
    tables.put(table.table(), table);
  }

  private GroupPlan plan() {
    return new GroupPlan(
        requireNonNull(stored.pass()),
        FileGroupJob.unitsOf(List.copyOf(tables.values())),
        GroupPlan.TABLES_AT_ONCE,
        null,
        stored.notes(),
        stored.last(),
        job.definition());
  }

  private JobStatus status() {
    return JobStatus.ofGroup(job.id(), plan(), List.copyOf(tables.values()));
  }
}
