package io.pagekeel.internal.starter.cluster;

import com.google.common.base.Stopwatch;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.pagekeel.internal.activities.engine.history.StoredTime;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.starter.run.CallDeadline;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowException;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is known of the workers of one task queue. */
public final class Workers {
  /** A worker polls anew each minute. */
  private static final Duration LONGEST_POLL = Duration.ofSeconds(90);

  private static final Duration TIME_TO_ANSWER = Duration.ofSeconds(6);

  private final TemporalConnection temporal;
  private final String queue;
  private volatile @Nullable Stopwatch sinceSeen;

  Workers(TemporalConnection temporal, String queue) {
    this.temporal = temporal;
    this.queue = queue;
  }

  /** Whether the server lists a worker. A worker that died stays listed for minutes. */
  public boolean areListed() {
    return wereSeenLately() || temporal.listsWorkers(queue);
  }

  /**
   * Whether one is alive now. Only a worker can answer a query, so this asks about the first of
   * these workflows that the server still has. If it has none, the time of the last poll decides.
   */
  public boolean areAlive(List<String> workflows) {
    if (wereSeenLately()) {
      return true;
    }
    List<Instant> polls = temporal.lastPolls(queue);
    if (polls.isEmpty()) {
      return false;
    }
    for (String workflow : workflows) {
      Optional<Boolean> answered = answerAbout(workflow);
      if (answered.isPresent()) {
        return answered.get() || wereSeenLately();
      }
    }
    return polls.stream()
        .anyMatch(poll -> StoredTime.age(poll, Instant.now()).compareTo(LONGEST_POLL) < 0);
  }

  /**
   * Whether a worker answers a query of this workflow. Empty if the server did not pass the query
   * on.
   */
  private Optional<Boolean> answerAbout(String workflow) {
    WorkflowStub stub = temporal.client().newUntypedWorkflowStub(workflow);
    try {
      CallDeadline.within(
          TIME_TO_ANSWER, () -> stub.query(WorkflowClient.QUERY_TYPE_STACK_TRACE, String.class));
      seen();
      return Optional.of(true);
    } catch (WorkflowException | StatusRuntimeException e) {
      boolean timedOut = Status.fromThrowable(e).getCode() == Status.Code.DEADLINE_EXCEEDED;
      return timedOut ? Optional.of(false) : Optional.empty();
    }
  }

  /** Records that a worker has just answered a query, or taken a step of any job. */
  void seen() {
    sinceSeen = Stopwatch.createStarted();
  }

  boolean wereSeenLately() {
    Stopwatch since = sinceSeen;
    return since != null && since.elapsed().compareTo(JobHandle.QUERY_TIMEOUT) < 0;
  }

  public JobError missing() {
    return JobError.of(
        ErrorCode.NO_WORKER.error(
            "no worker answers on the task queue \"" + queue + "\"",
            "Start one with \"pagekeel worker\"."));
  }
}
