package io.pagekeel.internal.workflows;

import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInfo;
import io.temporal.workflow.WorkflowLocal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Runs jobs for workflows that Temporal may retry. */
public final class ChildJobs {
  /** How often the current workflow has called each job. */
  private static final WorkflowLocal<Map<JobId, Integer>> CALLS =
      WorkflowLocal.withCachedInitial(HashMap::new);

  private ChildJobs() {}

  /** Runs the job as a child of the workflow that calls this. */
  public static JobStatus run(JobRun run) {
    WorkflowInfo caller = Workflow.getInfo();
    int call = CALLS.get().merge(run.job(), 1, Integer::sum);
    StartCondition once =
        new StartCondition.OncePerCall(
            caller.getWorkflowId(), caller.getRunId(), caller.getAttempt(), call);
    return JobTick.child(run).run(run.onlyIf(once));
  }

  /** The same for the run that this input of {@link RunWorkflow} stands for. */
  public static JobStatus run(String input, Duration retryFor) {
    return run(RunByName.identify(input).retryingFor(retryFor));
  }
}
