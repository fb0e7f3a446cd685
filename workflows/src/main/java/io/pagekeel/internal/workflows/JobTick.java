package io.pagekeel.internal.workflows;

import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.common.SearchAttributeKey;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.Workflow;
import java.time.Instant;
import java.time.OffsetDateTime;

/** Starts a job under its fixed id, and ends as the job does. */
public class JobTick implements TickWorkflow {
  @Override
  public boolean tick(Tick tick) {
    try {
      child(tick.run()).run(tick.run().atTick(due()));
      return true;
    } catch (ChildWorkflowFailure e) {
      if (e.getCause() instanceof WorkflowExecutionAlreadyStarted) {
        return false;
      }
      throw e;
    }
  }

  /**
   * When the tick was due. That may be an earlier day than today, if it has waited for a worker.
   */
  private static Instant due() {
    OffsetDateTime scheduled =
        Workflow.getTypedSearchAttributes()
            .get(SearchAttributeKey.forOffsetDateTime("TemporalScheduledStartTime"));
    return scheduled == null
        ? Instant.ofEpochMilli(Workflow.currentTimeMillis())
        : scheduled.toInstant();
  }

  /** The run as a child of the workflow that calls this, on its task queue. */
  static JobWorkflow child(JobRun run) {
    String id =
        new WorkflowIds(Workflow.getInfo().getTaskQueue(), run.hidesArguments()).of(run.job());
    return Workflow.newChildWorkflowStub(
        JobWorkflow.class,
        ChildWorkflowOptions.newBuilder()
            .setWorkflowId(id)
            .setWorkflowTaskTimeout(JobWorkflow.TASK_TIMEOUT)
            .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_ABANDON)
            .build());
  }
}
