package io.pagekeel.internal.activities.temporal;

import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.OpenOutcome;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Keeps the steps of a blocked job from running, and stores in its ledger what a step has met. */
final class StepErrors {
  /** These are about another ledger, or about a pass or a run that is over. */
  private static final Set<ErrorCode> NOT_STORED =
      Set.of(
          ErrorCode.LEDGER_UNREACHABLE,
          ErrorCode.PASS_CLOSED,
          ErrorCode.PASS_OUTDATED,
          ErrorCode.INTERRUPTED);

  private StepErrors() {}

  /** Runs the step unless the job is blocked, and stores or clears the job's last error. */
  static <T> T around(Job job, Function<Job, T> step) {
    return around(job, /* checksErrors= */ true, step);
  }

  /**
   * The same. Without {@code checksErrors}, it neither reads the block nor clears the last error.
   */
  static <T> T around(Job job, boolean checksErrors, Function<Job, T> step) {
    if (job instanceof ChildJob) {
      // Its parent records what its members have met.
      return step.apply(job);
    }
    StoredErrors storedErrors = job.storedErrors();
    if (checksErrors) {
      refuseIfBlocked(storedErrors);
    }

    try {
      T result = step.apply(job);
      if (result instanceof OpenOutcome.HeldBack wait) {
        storedErrors.record(wait.cause());
      } else if (checksErrors) {
        storedErrors.clearLast();
      }
      return result;
    } catch (RuntimeException | OutOfMemoryError e) {
      PagekeelException failure = withRestartAdvice(job, PagekeelException.from(e));
      if (NOT_STORED.contains(failure.code())) {
        throw failure;
      }
      throw storedErrors.record(JobError.of(failure)) ? failure : StoredErrors.unstored(failure);
    }
  }

  private static void refuseIfBlocked(StoredErrors storedErrors) {
    Optional<JobError> block;
    try {
      block = storedErrors.block();
    } catch (PagekeelException e) {
      throw StoredErrors.unstored(e);
    }
    if (block.isPresent()) {
      throw block.get().toException();
    }
  }

  /** Advice to restart must work when it is followed, and some sinks refuse a restart. */
  private static PagekeelException withRestartAdvice(Job job, PagekeelException failure) {
    Optional<String> first = job.beforeRestart();
    if (first.isEmpty()
        || failure.code() == ErrorCode.INVALID_ARGUMENT
        || failure.code() == ErrorCode.TARGET_CHANGED
        || !failure.nextStep().contains("--restart")) {
      return failure;
    }
    return failure
        .code()
        .error(failure.getMessage(), failure.nextStep() + " " + first.get())
        .causedBy(failure);
  }
}
