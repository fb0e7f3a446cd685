package io.pagekeel.internal.activities.engine.job;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.Pass;
import java.util.List;

/**
 * Opens the pass of a job that may read under a snapshot. The run is given batches of pages until
 * it has them all, and all are of one instant. Only then is it given the pass to finish.
 */
record SnapshotOpener(SingleJob job, RunSnapshots snapshots, JobActivities.Opening opening) {
  private static final String LOST =
      "its snapshot was lost, so it went on by key, and its rows are of no one instant";

  private static final String WITHOUT_SNAPSHOT =
      "With --consistency bounded, it needs no snapshot, and is of no one instant.";

  OpenOutcome open() {
    job.consumer().check();
    if (job.ledger().headOrCreate().passOf(opening.run()).isPresent()) {
      SnapshotPass given =
          SnapshotPass.of(job, JobSteps.open(job, opening.again(opening.run(), opening.start())));
      if (!given.canHaveInstant() || (given.isRead() && given.snapshot().isPresent())) {
        snapshots.ofRun(opening.run()).ifPresent(snapshots::release);
        return new OpenOutcome.Opened(given.pass());
      }
      JobError loss = opening.lastBatchOrNothing().snapshotLost();
      if (loss != null && use() == PageConsumer.SnapshotUse.TO_THE_END) {
        throw ErrorCode.SNAPSHOT_LOST.error(
            loss.message(), loss.nextStep() + " " + WITHOUT_SNAPSHOT);
      }
    }
    return snapshots.under(opening.run(), opening.lastBatchOrNothing(), this::progress, this::next);
  }

  private RunSnapshots.Progress progress() {
    RunSnapshots.Progress progress = SnapshotPass.progress(job.ledger(), opening);
    return use() == PageConsumer.SnapshotUse.TO_THE_END
        ? new RunSnapshots.Progress(progress.pages(), true)
        : progress;
  }

  private OpenOutcome next(RunSnapshots.Current current) {
    SourceSnapshot snapshot = current.snapshot();
    SingleJob reader = job.under(snapshot.token());
    SnapshotPass given = SnapshotPass.of(job, JobSteps.open(reader, opening));
    if (!snapshot.isHeld() || !given.canHaveInstant()) {
      snapshots.release(current);
      return new OpenOutcome.Opened(
          snapshot.isHeld() && given.beganBounded()
              ? given.pass().noting(SnapshotPass.BEGAN_BOUNDED)
              : given.pass());
    }
    OpenPass open = requireNonNull(given.open());
    boolean needsClosing =
        !open.wasPlannedUnder(snapshot.id()) && !(given.isRead() && given.snapshot().isPresent());
    if (needsClosing && use() == PageConsumer.SnapshotUse.TO_THE_END) {
      throw ErrorCode.SOURCE_CHANGED.error(
          "the snapshot was lost before the export to " + job.consumer() + " had ended",
          WITHOUT_SNAPSHOT);
    }
    if (needsClosing && use() == PageConsumer.SnapshotUse.ON_REQUEST) {
      snapshots.release(current);
      return new OpenOutcome.Opened(given.pass().noting(LOST));
    }
    if (needsClosing && given.isRead()) {
      given = SnapshotPass.of(job, JobSteps.openClosing(reader, opening, open));
    }
    if (given.isRead()) {
      snapshots.release(current);
      return new OpenOutcome.Opened(given.pass());
    }
    Pass pass = given.pass();
    return new OpenOutcome.Reading(
        new PageBatch(
            List.of(given.rest(snapshot.token())),
            pass.lanes(),
            pass.maxRowsPerSecond(),
            JobStatus.of(job.id(), pass, 0)));
  }

  private PageConsumer.SnapshotUse use() {
    return job.consumer().snapshotUse();
  }
}
