package io.pagekeel.internal.starter.run;

import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.RepairWorkflow;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** The step of the workflow that waits for a decision on a repair. */
public record RepairSteps(Config config, Function<JobId, Job> jobs, TemporalActivities activities)
    implements RepairWorkflow.Activities {

  @Override
  public long settleRepair(JobId job, String request) {
    if (!config.jobs().repairsOnApproval(job)) {
      return 0;
    }
    Optional<RepairRequest> settled =
        activities.activity(
            job,
            () ->
                new Repairs(config)
                    .settle(jobs.apply(job).as(SingleJob.class), request, /* onServer= */ true));
    return settled
        .filter(RepairRequest::isOpen)
        .map(open -> Math.max(1, Duration.between(Instant.now(), open.expiresAt()).toMillis()))
        .orElse(0L);
  }
}
