package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * When a run opens its pass again, and how. It does so once for a lost snapshot, and a few times
 * for a pass that a change of the source or the target has outdated.
 */
record ReopenPolicy(JobRun run) {
  private static final int MAX_OUTDATED = 3;

  private static final String SNAPSHOT_NOTE =
      "the snapshot of the unfinished pass was lost, so a new pass began at a new instant";

  /**
   * What a new history begins with after {@code error}. Empty if the run must stop.
   *
   * @param hadPass whether it was copying one pass, in which case {@code snapshot_lost} means a
   *     lost spool
   */
  Optional<JobRun.Carried> after(
      JobError error, boolean hadPass, boolean paused, @Nullable RunTrace trace) {
    if (error.code() == ErrorCode.SNAPSHOT_LOST && hadPass && !snapshotLost()) {
      return Optional.of(new JobRun.Carried(null, null, paused, 0, true, reasons(), trace));
    }
    if (error.code() == ErrorCode.PASS_OUTDATED && reasons().size() < MAX_OUTDATED) {
      List<String> reasons = new ArrayList<>(reasons());
      reasons.add(error.message());
      return Optional.of(new JobRun.Carried(null, null, paused, 0, snapshotLost(), reasons, trace));
    }
    return Optional.empty();
  }

  boolean isFirstOpening() {
    return !snapshotLost() && !wasOutdated();
  }

  boolean wasOutdated() {
    return !reasons().isEmpty();
  }

  /**
   * The id under which the run opens its pass. A ledger gives one pass to each id, so each opening
   * needs its own.
   */
  String runId(String firstRunId) {
    String id = firstRunId;
    if (snapshotLost()) {
      id += "/again";
    }
    if (wasOutdated()) {
      id += "/reopened-" + reasons().size();
    }
    return id;
  }

  StartRequest start() {
    if (snapshotLost()) {
      return run.start().restarting();
    }
    return wasOutdated() ? run.start().resuming() : run.start();
  }

  /** The pass, with a note for each time that it was opened again. */
  Pass explain(Pass opened) {
    Pass pass = snapshotLost() ? opened.noting(SNAPSHOT_NOTE) : opened;
    for (String reason : reasons()) {
      pass = pass.noting(reason);
    }
    return pass;
  }

  /** The same for the status of a batch. */
  JobStatus explain(JobStatus reading) {
    JobStatus status = reading;
    for (String reason : reasons()) {
      status = status.noting(reason);
    }
    return status;
  }

  private boolean snapshotLost() {
    return run.carried().snapshotLost();
  }

  private List<String> reasons() {
    return run.carried().reopenings();
  }
}
