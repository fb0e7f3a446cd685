package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.JobError;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.Promise;
import io.temporal.workflow.TimerOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Calls activities, and retries those that fail for passing reasons. The workflow retries, not
 * Temporal, so that each wait has a cause that status can show.
 */
final class StepCaller {
  private static final Duration LONGEST_STEP = Duration.ofHours(12);

  private static final long SHORTEST_RATE_TIMER_MILLIS = 1_000;

  private final JobRun run;
  private final RunState state;
  private final RetryBudget budget;
  private @Nullable RuntimeException stoppedBy;
  private int stepsTaken;
  private boolean mayContinueAsNew = true;

  /** Thrown in place of a step, which the next history must take. */
  static final class HistoryFull extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  StepCaller(JobRun run, RunState state) {
    this.run = run;
    this.state = state;
    this.budget = new RetryBudget(run.carried().failingSince());
  }

  /** Takes one step. Its retries go through the task queue, so that another worker may get them. */
  <T> T call(
      String summary,
      ActivityDispatch firstAttempt,
      long retryForMillis,
      Function<JobActivities, T> step) {
    Backoff backoff = new Backoff();
    ActivityDispatch dispatch = firstAttempt;
    JobError error = null;
    while (true) {
      awaitTurn();
      try {
        T result = step.apply(activities(summary, dispatch));
        budget.reset();
        state.endWait(error);
        return result;
      } catch (ActivityFailure e) {
        state.endWait(error);
        error = TemporalFailures.errorOf(e);
        if (!budget.allowsRetry(error, Workflow.currentTimeMillis(), retryForMillis)) {
          throw e;
        }
        state.beginWait(error);
        sleep(backoff.after(error), "waits after " + error.code().wireName());
        dispatch = ActivityDispatch.QUEUED;
      }
    }
  }

  private void awaitTurn() {
    Workflow.await(() -> !state.paused() || stoppedBy != null);
    throwIfStopped();
    boolean tookItsSteps = run.stepsPerHistory() > 0 && stepsTaken >= run.stepsPerHistory();
    if (mayContinueAsNew && (tookItsSteps || Workflow.getInfo().isContinueAsNewSuggested())) {
      throw new HistoryFull();
    }
    stepsTaken++;
  }

  private static JobActivities activities(String summary, ActivityDispatch dispatch) {
    ActivityOptions options =
        ActivityOptions.newBuilder()
            .setSummary(summary)
            .setStartToCloseTimeout(LONGEST_STEP)
            .setHeartbeatTimeout(JobActivities.HEARTBEAT_TIMEOUT)
            .setDisableEagerExecution(dispatch == ActivityDispatch.QUEUED)
            .setRetryOptions(RetryOptions.newBuilder().setMaximumAttempts(1).build())
            .build();
    return Workflow.newActivityStub(JobActivities.class, options);
  }

  /** A durable wait, cut short when another lane fails. The Web UI shows its summary. */
  void sleep(long millis, String summary) {
    if (millis <= 0) {
      return;
    }
    Promise<Void> timer =
        Workflow.newTimer(
            Duration.ofMillis(millis), TimerOptions.newBuilder().setSummary(summary).build());
    Workflow.await(() -> timer.isCompleted() || stoppedBy != null);
  }

  /**
   * Waits for the job's rate. A shared server bills each timer, so there a short wait is made
   * longer, and the next pages make up for it.
   */
  void throttle(long millis) {
    if (millis <= 0) {
      return;
    }
    boolean isOwnQueue = Workflow.getInfo().getTaskQueue().startsWith(JobWorkflow.OWN_QUEUE);
    sleep(
        isOwnQueue ? millis : Math.max(millis, SHORTEST_RATE_TIMER_MILLIS),
        "waits for max_rows_per_second");
  }

  /** Makes every later call throw {@code failure}, unless an earlier failure came first. */
  void stop(RuntimeException failure) {
    if (stoppedBy == null) {
      stoppedBy = failure;
    }
  }

  void throwIfStopped() {
    if (stoppedBy != null) {
      throw stoppedBy;
    }
  }

  /** Pauses or resumes the steps. Paused time does not count against {@code retry_for}. */
  void setPaused(boolean paused) {
    budget.reset();
    state.setPaused(paused);
  }

  long failingSince() {
    return budget.failingSince();
  }

  /**
   * Rules out continue-as-new. A group's history is bounded, and its child workflows would end with
   * it.
   */
  void stayInThisHistory() {
    mayContinueAsNew = false;
  }
}
