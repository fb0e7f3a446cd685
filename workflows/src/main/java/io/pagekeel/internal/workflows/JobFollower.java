package io.pagekeel.internal.workflows;

import com.google.common.collect.Comparators;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.Workflow;
import java.time.Duration;

/** Starts a job under its fixed id, as soon as that is free. */
public class JobFollower implements FollowerWorkflow {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  @Override
  public void follow(JobRun run) {
    for (Duration pause = FIRST_PAUSE;
        !start(run);
        pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
      if (Workflow.getInfo().isContinueAsNewSuggested()) {
        Workflow.continueAsNew(run);
      }
      Workflow.sleep(pause);
    }
  }

  private static boolean start(JobRun run) {
    JobWorkflow child = JobTick.child(run);
    // The job records its own end, so a failure of it is no failure here.
    var unused = Async.function(child::run, run).exceptionally(failure -> null);
    try {
      Workflow.getWorkflowExecution(child).get();
      return true;
    } catch (ChildWorkflowFailure e) {
      if (e.getCause() instanceof WorkflowExecutionAlreadyStarted) {
        return false;
      }
      throw e;
    }
  }
}
