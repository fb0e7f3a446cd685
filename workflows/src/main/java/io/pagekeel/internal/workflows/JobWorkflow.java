package io.pagekeel.internal.workflows;

import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;

/** One run of a job: it opens or resumes a pass, copies each page, and finishes the pass. */
@WorkflowInterface
public interface JobWorkflow {
  /** How long a worker that dies in the middle of a workflow task holds up the job. */
  Duration TASK_TIMEOUT = Duration.ofSeconds(5);

  /** Begins the name of a task queue that one process in the foreground has to itself. */
  String OWN_QUEUE = "pagekeel-foreground-";

  /** Begins the name of such a queue on a server inside that process. */
  String EMBEDDED_QUEUE = OWN_QUEUE + "embedded-";

  /**
   * The type of the failure with which a run on an {@link #EMBEDDED_QUEUE} ends in place of
   * continuing as new, since that server never forgets a history. Its detail is the {@link JobRun}
   * to start on another.
   */
  String CONTINUES_ELSEWHERE = "continues_elsewhere";

  /** A run that fails or is blocked throws an application failure whose detail is its status. */
  @WorkflowMethod(name = "PagekeelJob")
  JobStatus run(JobRun run);

  /** Lets the steps under way end, and takes no other. */
  @SignalMethod
  void pause();

  @SignalMethod
  void resume();

  @QueryMethod
  JobStatus status();
}
