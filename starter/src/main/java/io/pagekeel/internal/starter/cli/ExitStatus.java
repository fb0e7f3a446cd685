package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.starter.tracing.Traces;

/** The statuses with which commands end. Scripts rely on them. */
final class ExitStatus {
  static final int OK = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;

  /** A reconciliation left differences, a proof does not hold, or a job needs attention. */
  static final int DIFFERENCES = 3;

  static final int BLOCKED = 4;
  static final int INTERRUPTED = 130;

  private ExitStatus() {}

  static int of(JobError error) {
    ErrorCode code = error.code();
    if (code == ErrorCode.PROOF_INVALID) {
      return DIFFERENCES;
    }
    if (code == ErrorCode.INTERRUPTED) {
      return INTERRUPTED;
    }
    if (error.kind() == JobError.Kind.BLOCKED) {
      return BLOCKED;
    }
    return code.severity() == ErrorCode.Severity.USAGE ? USAGE : FAILED;
  }

  /** Ends the process from a shutdown hook, where nothing else can choose the status. */
  static void halt(int status) {
    Traces.end(status);
    Runtime.getRuntime().halt(status);
  }
}
