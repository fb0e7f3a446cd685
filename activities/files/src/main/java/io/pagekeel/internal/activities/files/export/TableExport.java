package io.pagekeel.internal.activities.files.export;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.job.JobSteps;
import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.job.SnapshotPass;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.Pass;
import io.pagekeel.internal.workflows.StartRequest;

/** The passes of one table in a {@link GroupExport}. */
record TableExport(ChildJob child, JobActivities.Opening opening) {

  /**
   * Whether the run has opened a pass for this table. False if its ledger cannot be read, which
   * opening a pass then reports.
   */
  boolean hasPass() {
    try {
      return child.ledger().head().flatMap(head -> head.passOf(opening.run())).isPresent();
    } catch (PagekeelException unreadable) {
      return false;
    }
  }

  RunSnapshots.Progress progress() {
    return SnapshotPass.progress(child.ledger(), opening);
  }

  /** The pass that the run has given it, or else its unfinished one, or else a new one. */
  SnapshotPass given() {
    return SnapshotPass.of(job(), child.open(opening));
  }

  /**
   * Like {@link #given}, but a pass that cannot or need not go on under that snapshot is replaced.
   */
  SnapshotPass open(SourceSnapshot snapshot) {
    SnapshotPass given = given();
    OpenPass pass = given.open();
    if (pass == null) {
      return given;
    }
    if (pass.stored().outdated() != null) {
      return reopen(opening.start().resuming());
    }
    if (given.isRead()) {
      // Free the spool now, or those of all the tables without a key would need room at once.
      job().source().release(pass.plan());
      return given;
    }
    boolean isOldSpool = pass.plan().snapshot() != null && !pass.wasPlannedUnder(snapshot.id());
    return isOldSpool ? reopen(opening.start().restarting()) : given;
  }

  /**
   * Opens a closing pass for a table that has been read, unless its pages are of that snapshot
   * already, or can be of none.
   */
  SnapshotPass close(SourceSnapshot snapshot) {
    SnapshotPass given = given();
    if (given.publishedAsOf().filter(asOf -> !asOf.equals(snapshot.asOf())).isPresent()) {
      return reopen(opening.start().resuming());
    }
    if (!given.canHaveInstant() || requireNonNull(given.open()).wasPlannedUnder(snapshot.id())) {
      return given;
    }
    return SnapshotPass.of(
        job(), JobSteps.openClosing(job(), opening, requireNonNull(given.open())));
  }

  /** Returns the pass that it has staged. */
  Pass stage() {
    Pass pass = given().pass();
    JobSteps.stage(job(), pass.ref());
    return pass;
  }

  /** Publishes its file, and returns its status. */
  JobStatus finish() {
    Pass pass = given().pass();
    return JobStatus.of(child.id(), pass, 0).completed(JobSteps.finish(job(), pass.ref()));
  }

  private SnapshotPass reopen(StartRequest start) {
    return SnapshotPass.of(job(), JobSteps.reopen(job(), opening.again(opening.run(), start)));
  }

  private SingleJob job() {
    return child.as(SingleJob.class);
  }
}
