package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.JobError;
import io.temporal.failure.ApplicationFailure;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInit;
import java.util.Optional;

/**
 * The loop that every job runs: open a pass, copy each range page by page, finish. A job on a group
 * of tables runs it again for each table.
 */
public class JobLoop implements JobWorkflow {
  private final JobRun run;
  private final RunState state;
  private final StepCaller steps;
  private final RunRecorder recorder;

  @WorkflowInit
  public JobLoop(JobRun run) {
    this.run = run;
    this.state = new RunState(run);
    this.steps = new StepCaller(run, state);
    this.recorder = new RunRecorder(run, state);
  }

  @Override
  public JobStatus run(JobRun unused) {
    JobStatus ended;
    try {
      state.show();
      recorder.begin();
      ended = open().orElseGet(this::runPasses);
    } catch (StepCaller.HistoryFull e) {
      return inNextHistory(run.carrying(state.carried(steps.failingSince())));
    } catch (RuntimeException e) {
      return reopenOrStop(e);
    }
    return end(ended);
  }

  /** A history that continues an earlier one may have been handed its pass. */
  private Optional<JobStatus> open() {
    return state.hasPass() ? Optional.empty() : new OpenStep(run, state, steps).open();
  }

  private JobStatus runPasses() {
    return state.isGroup() ? new GroupLoop(run, state, steps).run() : copyAndFinish();
  }

  private JobStatus copyAndFinish() {
    new RangeCopier(run, state, steps).copyAll();
    PassResult success =
        steps.call(
            "check and publish",
            ActivityDispatch.EAGER,
            run.retryForMillis(),
            job -> job.finish(state.pass().ref()));
    return status().completed(success);
  }

  private JobStatus reopenOrStop(RuntimeException failure) {
    JobError error = TemporalFailures.errorOf(failure);
    Optional<JobRun.Carried> reopening =
        new ReopenPolicy(run).after(error, state.hasPass(), state.paused(), state.trace());
    if (reopening.isPresent()) {
      // The pass may seem outdated because the job was edited. The run then must not go on with the
      // edited job.
      return continueAsNew(run.keepingTo(status().definition()).carrying(reopening.get()));
    }
    if (error.equals(JobError.CANCELLED)) {
      record(status().stoppedBy(error));
      throw failure;
    }
    return end(status().stoppedBy(error));
  }

  private void record(JobStatus ended) {
    recorder.end(ended);
    state.end(ended);
  }

  private JobStatus end(JobStatus status) {
    record(status);
    JobError error = status.error();
    if (error == null) {
      return status;
    }
    // Temporal would retry any other exception for ever, in silence.
    throw ApplicationFailure.newNonRetryableFailure(
        error.message() + ". " + error.nextStep(), error.code().wireName(), status);
  }

  private JobStatus inNextHistory(JobRun next) {
    if (Workflow.getInfo().getTaskQueue().startsWith(EMBEDDED_QUEUE)
        && Workflow.getInfo().getParentWorkflowId().isEmpty()) {
      throw ApplicationFailure.newNonRetryableFailure(
          "its history is full", CONTINUES_ELSEWHERE, next.elsewhere());
    }
    return continueAsNew(next);
  }

  private JobStatus continueAsNew(JobRun next) {
    Workflow.continueAsNew(next);
    return status();
  }

  @Override
  public void pause() {
    steps.setPaused(true);
  }

  @Override
  public void resume() {
    steps.setPaused(false);
  }

  @Override
  public JobStatus status() {
    return state.status();
  }
}
