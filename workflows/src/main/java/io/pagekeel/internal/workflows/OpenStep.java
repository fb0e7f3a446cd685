package io.pagekeel.internal.workflows;

import io.temporal.workflow.Workflow;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens a run's pass. It asks again until the commit barrier lets an incremental job begin, and
 * after each batch of pages that is read under a snapshot.
 */
final class OpenStep {
  /** A person at a terminal should soon hear of a wrong address. */
  private static final long ATTENDED_RETRY_MILLIS = 1_500;

  private static final long FIRST_BARRIER_POLL_MILLIS = 1_000;

  private final JobRun run;
  private final RunState state;
  private final StepCaller steps;
  private final ReopenPolicy reopening;

  OpenStep(JobRun run, RunState state, StepCaller steps) {
    this.run = run;
    this.state = state;
    this.steps = steps;
    this.reopening = new ReopenPolicy(run);
  }

  /** Returns the result with which the run ends, unless it has a pass to finish. */
  Optional<JobStatus> open() {
    if (run.start().unblock() && reopening.isFirstOpening()) {
      steps.call(
          "lift the block",
          ActivityDispatch.EAGER,
          firstRetryMillis(),
          job -> job.unblock(run.job()));
    }
    OpenOutcome outcome = askUntilAdmitted(null);
    while (outcome instanceof OpenOutcome.Reading reading) {
      state.reading(reopening.explain(reading.batch().status()));
      outcome = askUntilAdmitted(new BatchCopier(run, state, steps, reading.batch()).copyAll());
    }
    if (outcome instanceof OpenOutcome.Ended ended) {
      return Optional.of(ended.result().traced(state.trace()));
    }
    if (outcome instanceof OpenOutcome.AlreadyCompleted earlier) {
      return Optional.of(state.repeats(earlier.result()));
    }
    if (outcome instanceof OpenOutcome.Planned group) {
      state.planned(group.plan());
      return Optional.empty();
    }
    state.opened(reopening.explain(((OpenOutcome.Opened) outcome).pass()));
    return Optional.empty();
  }

  private OpenOutcome askUntilAdmitted(PageBatch.@Nullable Result lastBatch) {
    OpenOutcome outcome = ask(lastBatch);
    long since = Workflow.currentTimeMillis();
    while (outcome instanceof OpenOutcome.HeldBack barrier) {
      state.heldBack(barrier);
      steps.sleep(
          Backoff.atLeast(FIRST_BARRIER_POLL_MILLIS, Workflow.currentTimeMillis() - since),
          "waits for an open transaction");
      outcome = ask(lastBatch);
    }
    return outcome;
  }

  private OpenOutcome ask(PageBatch.@Nullable Result lastBatch) {
    String id = reopening.runId(run.id());
    String barrier = state.barrier();
    JobActivities.Opening opening =
        new JobActivities.Opening(run.job(), id, reopening.start(), barrier, lastBatch);
    boolean isFirstContact =
        barrier == null && lastBatch == null && run.id().equals(Workflow.getInfo().getRunId());
    long retryMillis = isFirstContact ? firstRetryMillis() : run.retryForMillis();
    return steps.call(
        lastBatch == null ? "open the pass" : "check what was read",
        ActivityDispatch.EAGER,
        retryMillis,
        job -> job.open(opening));
  }

  private long firstRetryMillis() {
    boolean impatient = run.attended() && !reopening.wasOutdated();
    return impatient ? ATTENDED_RETRY_MILLIS : run.retryForMillis();
  }
}
