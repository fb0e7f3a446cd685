package io.pagekeel.internal.starter.jobtools;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobState;
import java.util.Set;

/**
 * Errors as a caller of the job tools gets them. A message is written for the operator, and may
 * name a path, a host, a session or another tenant's key. So a caller gets the code with a fixed
 * text, unless the error is about its own request.
 */
final class CallerErrors {
  private static final Set<ErrorCode> ABOUT_THE_REQUEST =
      Set.of(ErrorCode.INVALID_ARGUMENT, ErrorCode.CURSOR_INVALID, ErrorCode.SNAPSHOT_LOST);

  private CallerErrors() {}

  /** Carries an error of any other code whose text was written for the caller. */
  static final class WrittenForCaller extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final PagekeelException error;

    WrittenForCaller(PagekeelException error) {
      super(error);
      this.error = error;
    }
  }

  /** For a call that has failed. */
  static PagekeelException ofCall(RuntimeException failure) {
    if (failure instanceof WrittenForCaller own) {
      return own.error;
    }
    PagekeelException coded = PagekeelException.from(failure);
    if (ABOUT_THE_REQUEST.contains(coded.code())) {
      return coded;
    }
    return coded.redacted(message(coded.code()), "with \"pagekeel check\" or \"pagekeel status\"");
  }

  /** For a run that waits or has stopped. */
  static JobError ofRun(JobError error, JobState state) {

    String askOperator = "ask the operator, who can see the cause with \"pagekeel status\".";
    String nextStep =
        switch (state) {
          case RUNNING, WAITING ->
              "The job goes on by itself once that is over. If it lasts, " + askOperator;
          case BLOCKED, PAUSED -> "No tool lets the job go on, so " + askOperator;
          case CANCELLED -> "start_job goes on from its last page.";
          case FAILED, COMPLETED ->
              "start_job goes on from its last page. If it fails again, " + askOperator;
        };
    return JobError.of(error.code(), message(error.code()), nextStep);
  }

  /** For a repair that was approved, and could not be applied. */
  static JobError ofRepair(JobError error) {
    return JobError.of(
        error.code(),
        message(error.code()),
        "Ask the operator, who can see the cause with \"pagekeel status\", and approve it again.");
  }

  private static String message(ErrorCode code) {
    return switch (code) {
      case UNAVAILABLE -> "a server that the job needs cannot be reached, or has failed";
      case RATE_LIMITED -> "a server has asked for fewer calls";
      case OPEN_TRANSACTION -> "the job waits until the source has committed its latest changes";
      case NO_WORKER -> "no worker answers";
      case UNKNOWN_JOB, LEDGER_UNREACHABLE -> "a worker is not set up for this job";
      case UNAUTHORIZED -> "a server has refused the job's credentials";
      case INTERRUPTED -> "the job was cancelled or interrupted; every committed page is kept";
      case INVALID_CONFIGURATION -> "the configuration does not allow this, or is wrong";
      case JOB_CHANGED -> "the job was edited while it was under way";
      case ROW_REJECTED, KEY_TAKEN, TOO_MANY_REJECTS -> "the target has refused a row";
      case TOO_MANY_DELETES -> "the job would delete more rows than it may";
      case TARGET_MISMATCH -> "the target cannot hold the rows as they are";
      case SOURCE_CHANGED, SCHEMA_CHANGED, TARGET_CHANGED, PASS_OUTDATED ->
          "the source or the target was altered during the pass";
      case DISK_FULL, STORAGE_ERROR -> "the server cannot use its storage";
      default -> "the server has met the error " + code.wireName();
    };
  }
}
