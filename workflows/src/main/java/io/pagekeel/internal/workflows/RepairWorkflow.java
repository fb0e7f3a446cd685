package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.JobError;
import io.temporal.activity.ActivityInterface;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/**
 * Waits for a person's decision on one request for a repair, and has it applied if it is approved.
 */
@WorkflowInterface
public interface RepairWorkflow {

  static String id(WorkflowIds ids, JobId job, String request) {
    return ids.of(job) + "/repair/" + request;
  }

  @WorkflowMethod(name = "PagekeelRepair")
  void run(JobId job, String request);

  /** Says only that the stored request may have changed. No signal approves anything. */
  @SignalMethod
  void decided();

  /** It fails with a {@link JobError}, which is retried if it is transient. */
  @ActivityInterface(namePrefix = "Pagekeel")
  interface Activities {
    /**
     * Applies the request if it is approved, and voids it if it is outdated. Returns how many
     * milliseconds it may still wait, or 0 once it waits no more.
     */
    long settleRepair(JobId job, String request);
  }
}
