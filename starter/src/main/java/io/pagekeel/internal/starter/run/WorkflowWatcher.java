package io.pagekeel.internal.starter.run;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.JobWorkflow;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.failure.TerminatedFailure;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Watches a job's workflow until it has ended. */
record WorkflowWatcher(JobHandle handle) {
  /**
   * The run has filled its history on a server inside this process, and must go on on a new one.
   */
  static final class ContinuesElsewhere extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient JobRun next;

    ContinuesElsewhere(JobRun next) {
      this.next = next;
    }
  }

  /**
   * Waits for the end, through continuations and outages. Meanwhile it queries once in each {@code
   * interval}.
   */
  JobStatus awaitEnd(Duration interval, Consumer<Optional<JobStatus>> progress)
      throws InterruptedException {
    CompletableFuture<JobStatus> end = handle.workflow().getResultAsync(JobStatus.class);
    while (true) {
      try {
        return end.get(interval.toMillis(), TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        progress.accept(handle.query());
      } catch (ExecutionException e) {
        Optional<JobStatus> stopped = stopped(e);
        if (stopped.isPresent()) {
          return stopped.get();
        }
        TimeUnit.SECONDS.sleep(1);
        end = handle.workflow().getResultAsync(JobStatus.class);
      }
    }
  }

  /**
   * The status of a run that ended with this failure. Empty if the server was only unreachable, and
   * the run may go on.
   */
  private Optional<JobStatus> stopped(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ApplicationFailure full
          && JobWorkflow.CONTINUES_ELSEWHERE.equals(full.getType())) {
        throw new ContinuesElsewhere(full.getDetails().get(0, JobRun.class));
      }
      if (cause instanceof ApplicationFailure ended && ended.getDetails().getSize() > 0) {
        return Optional.of(ended.getDetails().get(0, JobStatus.class));
      }
      if (cause instanceof CanceledFailure || cause instanceof TerminatedFailure) {
        return Optional.of(
            handle
                .describe()
                .flatMap(JobHandle::finalStatus)
                .orElse(JobStatus.unopened(handle.job()).stoppedBy(JobError.CANCELLED)));
      }
      if (cause instanceof StatusRuntimeException rpc
          && EnumSet.of(Status.Code.UNAVAILABLE, Status.Code.DEADLINE_EXCEEDED)
              .contains(rpc.getStatus().getCode())) {
        return Optional.empty();
      }
    }
    throw PayloadCodecs.errorIn(failure)
        .orElseGet(
            () ->
                ErrorCode.UNAVAILABLE
                    .error(
                        "lost sight of the job on the Temporal server",
                        "Run it again: the ledger has its progress.")
                    .causedBy(failure));
  }
}
