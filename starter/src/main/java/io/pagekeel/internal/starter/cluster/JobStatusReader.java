package io.pagekeel.internal.starter.cluster;

import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.DevServer;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.temporal.client.WorkflowExecutionDescription;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The one source of a job's status, for {@code status}, the job tools, the gauges and the overdue
 * monitor.
 *
 * <p>A run under way shows live progress, from its worker or else from the ledger. For a run that
 * has ended, its record says how: the workflow's memo on a server, or else the job's history.
 * {@link RunOrder} says which ended run is the latest.
 *
 * @param server empty if the jobs run without a Temporal server
 */
public record JobStatusReader(
    Config config, Function<JobId, Ledger> ledgers, Optional<Cluster> server) {

  /** The caller closes the resources. */
  public static JobStatusReader withoutServer(Config config, Resources resources) {
    return new JobStatusReader(
        config, job -> config.jobs().ledger(job).open(resources), Optional.empty());
  }

  /** Empty if the job never ran. A history that cannot be read counts as empty. */
  public Optional<JobStatus> status(JobId job) {
    RunOrder order = new RunOrder(config.history(), job);
    Optional<JobStatus> status =
        server
            .flatMap(cluster -> onServer(cluster, job, order))
            .or(() -> withoutWorkflow(job, order));
    if (isPaused(job, status, order)) {
      return Optional.of(status.orElse(JobStatus.unopened(job)).in(JobState.PAUSED, null));
    }
    return status;
  }

  /** The job's last run that completed, failed or was blocked, and its last failure. */
  public Optional<RunHistory.Health> health(JobId job) {
    return config.history().health(job);
  }

  /** Whether the ledger holds a block, which only {@code resume} lifts. */
  boolean isBlocked(JobId job) {
    return new StoredErrors(ledgers.apply(job)).block().isPresent();
  }

  /** From the ledger, which also knows the passes of releases that kept no history. */
  Optional<PassResult> lastSuccess(JobId job) {
    return new LedgerStatus(job, ledgers.apply(job)).lastSuccess();
  }

  /** Empty if the server has no run of the job, or if a run without a server has followed it. */
  private Optional<JobStatus> onServer(Cluster cluster, JobId job, RunOrder order) {
    cluster.requireWorkersIdOf(job);
    JobHandle handle = cluster.handle(job);
    return handle
        .describe()
        .flatMap(
            run ->
                JobHandle.isRunning(run)
                    ? Optional.of(running(job, new RunningWorkflow(handle, cluster.workers(), run)))
                    : ended(job, run, order))
        .map(status -> notingOtherDefinition(status, job));
  }

  private JobStatus running(JobId job, RunningWorkflow workflow) {
    Optional<JobStatus> answer = workflow.query();
    if (answer.isEmpty()) {
      return workflow.unanswered(ledgerIfReachable(job));
    }
    return answer.get().pass() == null
        ? withEarlierPasses(answer.get(), ledgerIfReachable(job))
        : answer.get();
  }

  private Optional<JobStatus> ended(JobId job, WorkflowExecutionDescription run, RunOrder order) {
    JobStatus stored = ledgerIfReachable(job);
    Optional<JobStatus> memo = JobHandle.finalStatus(run);
    if (order.isFollowedByLocalRun(memo, run.getCloseTime(), stored)) {
      return Optional.empty();
    }
    // A workflow that was terminated leaves no memo.
    JobStatus status =
        withEarlierPasses(memo.orElseGet(() -> stored.stoppedBy(JobError.CANCELLED)), stored);
    return Optional.of(order.failureAfter(status).map(status::stoppedBy).orElse(status));
  }

  /** A run that has not opened its pass does not know the job's progress or its last success. */
  private static JobStatus withEarlierPasses(JobStatus run, JobStatus stored) {
    if (run.pass() == null && stored.state() != JobState.COMPLETED) {
      return stored.in(run.state(), run.error()).after(run.last());
    }
    return run.last() == null ? run.after(stored.last()) : run;
  }

  private JobStatus notingOtherDefinition(JobStatus status, JobId job) {
    List<String> differences =
        status.differencesFrom(config.jobs().definition(job, /* withFolders= */ false));
    if (differences.isEmpty()) {
      return status;
    }
    return status.noting(
        "this run's definition of the job differs from this configuration's, in "
            + String.join(", ", differences));
  }

  /**
   * The ledger's status, with what only the history knows: a cancellation, or a failure to reach
   * the ledger.
   */
  private Optional<JobStatus> withoutWorkflow(JobId job, RunOrder order) {
    Optional<JobStatus> stored = ledgerUnlessUnreachable(job, order);
    if (stored.isEmpty()) {
      return order.lastFailure().map(JobStatus.unopened(job)::stoppedBy);
    }
    JobStatus status = stored.get();
    boolean wasInterrupted =
        status.state() == JobState.FAILED
            && status.error() != null
            && status.error().code() == ErrorCode.INTERRUPTED;
    if (wasInterrupted && order.wasCancelled()) {
      return Optional.of(status.stoppedBy(JobError.CANCELLED));
    }
    return Optional.of(order.failureAfter(status).map(status::stoppedBy).orElse(status));
  }

  /**
   * Throws if the ledger cannot be read, unless a server or a recorded failure can answer in its
   * place.
   */
  private Optional<JobStatus> ledgerUnlessUnreachable(JobId job, RunOrder order) {
    try {
      return new LedgerStatus(job, ledgers.apply(job)).read();
    } catch (PagekeelException e) {
      if (server.isEmpty() && order.lastFailure().isEmpty()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** With a server, it may be that only the workers can reach the ledger. */
  private JobStatus ledgerIfReachable(JobId job) {
    try {
      return new LedgerStatus(job, ledgers.apply(job)).read().orElse(JobStatus.unopened(job));
    } catch (PagekeelException unreachable) {
      return JobStatus.unopened(job);
    }
  }

  /** A pause outlasts {@code dev}, until the job is run without a server. */
  private boolean isPaused(JobId job, Optional<JobStatus> status, RunOrder order) {
    if (server.isPresent()) {
      return server.get().isPaused(job);
    }
    boolean isUnderWay =
        status
            .map(JobStatus::state)
            .filter(state -> state == JobState.RUNNING || state == JobState.WAITING)
            .isPresent();
    return !isUnderWay
        && DevServer.pausedAt(config.home(), job).filter(order::hasNotRunSince).isPresent();
  }
}
