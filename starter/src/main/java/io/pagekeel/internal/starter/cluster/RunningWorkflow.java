package io.pagekeel.internal.starter.cluster;

import io.pagekeel.internal.activities.engine.history.StoredTime;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.temporal.client.WorkflowExecutionDescription;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** Asks the workers how far a job's running workflow has come. */
record RunningWorkflow(JobHandle handle, Workers workers, WorkflowExecutionDescription run) {
  private static final Duration BUSY_QUERY_TIMEOUT = Duration.ofMillis(500);

  /** Empty if no worker answers. */
  Optional<JobStatus> query() {
    if (hasRecentHeartbeat()) {
      workers.seen();
    }
    if (!workers.areListed()) {
      return Optional.empty();
    }
    Optional<JobStatus> answer = handle.query(BUSY_QUERY_TIMEOUT);
    if (answer.isEmpty() && !workers.wereSeenLately()) {
      answer = handle.query();
    }
    if (answer.isPresent()) {
      workers.seen();
    }
    return answer;
  }

  /** A worker that has served any job lately may just be too busy to answer about this one. */
  JobStatus unanswered(JobStatus stored) {
    return workers.wereSeenLately()
        ? stored.in(JobState.RUNNING, null)
        : stored.in(JobState.WAITING, workers.missing());
  }

  private boolean hasRecentHeartbeat() {
    Instant now = Instant.now();
    return run.getRawDescription().getPendingActivitiesList().stream()
        .flatMap(step -> Stream.of(step.getLastStartedTime(), step.getLastHeartbeatTime()))
        .map(time -> StoredTime.age(Instant.ofEpochSecond(time.getSeconds(), time.getNanos()), now))
        .anyMatch(age -> age.compareTo(JobActivities.HEARTBEAT_INTERVAL.plusSeconds(1)) < 0);
  }
}
