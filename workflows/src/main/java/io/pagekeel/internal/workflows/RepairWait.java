package io.pagekeel.internal.workflows;

import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;

/**
 * Looks at the stored request whenever it is signalled, and once an hour, until that waits no more.
 */
public class RepairWait implements RepairWorkflow {
  private static final Duration BETWEEN_LOOKS = Duration.ofHours(1);

  private final Activities worker =
      Workflow.newActivityStub(
          Activities.class,
          ActivityOptions.newBuilder()
              .setStartToCloseTimeout(Duration.ofHours(12))
              .setHeartbeatTimeout(JobActivities.HEARTBEAT_TIMEOUT)
              .setRetryOptions(
                  RetryOptions.newBuilder().setMaximumInterval(Duration.ofMinutes(1)).build())
              .build());

  private boolean isSignalled;

  @Override
  public void run(JobId job, String request) {
    while (true) {
      isSignalled = false;
      long millisLeft = worker.settleRepair(job, request);
      if (millisLeft == 0 && !isSignalled) {
        return;
      }
      Workflow.setCurrentDetails("Waits for `pagekeel approve` or `pagekeel deny`.");
      Workflow.await(
          Duration.ofMillis(Math.min(millisLeft, BETWEEN_LOOKS.toMillis())), () -> isSignalled);
    }
  }

  @Override
  public void decided() {
    isSignalled = true;
  }
}
