package io.pagekeel.internal.workflows;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Starts a job because another has completed. */
@WorkflowInterface
public interface FollowerWorkflow {

  /**
   * If the job is running, it waits for that run to end, since that one began too early. It ends
   * once it has started the job.
   */
  @WorkflowMethod(name = "PagekeelAfter")
  void follow(JobRun run);
}
