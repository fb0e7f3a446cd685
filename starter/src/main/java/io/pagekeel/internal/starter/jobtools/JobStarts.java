package io.pagekeel.internal.starter.jobtools;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartCondition;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.time.LocalDate;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts runs so that a call which is repeated delivers no row a second time. */
record JobStarts(JobsConfig jobs, Supplier<Cluster> cluster, OpenRuns openRuns) {

  /** What a call to {@code start_job} did. */
  enum Outcome {
    STARTED,
    JOINED,
    /** Its pass was complete already, and nothing was started. */
    ANSWERED,
    /**
     * Its pass was complete already. A run was started, whose worker repeats the result unless the
     * job was edited.
     */
    ASKED
  }

  /**
   * A worker checks the condition again, against the ledger. This process may not see that, and
   * another call may complete a pass between this look and the start.
   */
  Outcome start(JobId run, Identity caller, @Nullable String afterPass) {
    if (afterPass == null && !jobs.repeatsRows(run.name())) {
      return openRuns.start(run, caller, StartRequest.PLAIN) ? Outcome.STARTED : Outcome.JOINED;
    }
    Optional<JobStatus> latest = cluster.get().statuses().status(run);
    if (afterPass != null) {
      refuseUnlessCompleted(run, afterPass, latest);
    }
    Optional<JobStatus> result =
        latest.filter(status -> isResult(run, status) && !Objects.equals(status.pass(), afterPass));
    if (result.isPresent()
        && jobs.definition(run, /* withFolders= */ true).equals(result.get().definition())) {
      return Outcome.ANSWERED;
    }
    if (!openRuns.start(
        run, caller, StartRequest.PLAIN.onlyIf(new StartCondition.AfterPass(afterPass)))) {
      return Outcome.JOINED;
    }
    return result.isPresent() ? Outcome.ASKED : Outcome.STARTED;
  }

  /**
   * Whether the status is a completed result that can answer the call. For a dated job, only
   * today's can.
   */
  private boolean isResult(JobId run, JobStatus status) {
    Optional<String> today = jobs.traits(run.name()).today().map(LocalDate::toString);
    return status.state() == JobState.COMPLETED
        && today.equals(status.lastDate().map(TableStatus::table));
  }

  /** A call that named an unfinished pass would start another when it is repeated later. */
  private void refuseUnlessCompleted(JobId run, String afterPass, Optional<JobStatus> latest) {
    // A later run that was paused, or failed early, may still show the last complete pass.
    boolean isUnfinished =
        latest
                .filter(status -> afterPass.equals(status.pass()))
                .filter(status -> status.state() != JobState.COMPLETED)
                .isPresent()
            && !cluster.get().lastCompleted(run, afterPass);
    if (isUnfinished || cluster.get().neverHad(run, afterPass)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"after_pass\" names no completed pass of this run",
          "Give the \"pass\" that job_status shows once the state is \"completed\". To join or"
              + " resume a pass, leave it out.");
    }
  }
}
