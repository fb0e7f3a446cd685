package io.pagekeel.internal.activities.temporal;

import io.pagekeel.internal.workflows.FollowerWorkflow;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.RunTrace;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.api.enums.v1.WorkflowIdReusePolicy;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowOptions;
import org.slf4j.LoggerFactory;

/** Starts the jobs that run after another has completed. */
final class Followers {
  private Followers() {}

  /**
   * Call it from an activity. A repeat starts nothing more, since the workflow's id holds that of
   * the completed run.
   */
  static void start(RunTrace completed, JobRun next) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    String queue = context.getInfo().getActivityTaskQueue();
    WorkflowIds ids = WorkflowIds.of(context.getWorkflowClient(), queue);
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setTaskQueue(queue)
            .setWorkflowId(ids.of(next.job()) + "/after/" + completed.id())
            .setWorkflowIdReusePolicy(
                WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
            .build();
    try {
      WorkflowClient.start(
          context.getWorkflowClient().newWorkflowStub(FollowerWorkflow.class, options)::follow,
          next.under(ids));
    } catch (WorkflowExecutionAlreadyStarted e) {
      LoggerFactory.getLogger(Followers.class).debug("started by an earlier attempt", e);
    }
  }
}
