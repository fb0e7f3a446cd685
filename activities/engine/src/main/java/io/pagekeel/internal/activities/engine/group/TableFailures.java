package io.pagekeel.internal.activities.engine.group;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import java.util.EnumSet;
import java.util.Set;

/**
 * Tells a table's own failure, after which the rest of its group is published, from one that has
 * met the table by chance. An outage or a full disk must not leave a group at two instants.
 */
public final class TableFailures {
  /** These come from a table's rows, definition or ledger, and last until someone mends it. */
  private static final Set<ErrorCode> OWN =
      EnumSet.of(
          ErrorCode.INVALID_ARGUMENT,
          ErrorCode.KEY_NOT_UNIQUE,
          ErrorCode.ROW_TOO_LARGE,
          ErrorCode.VALUE_DOES_NOT_FIT,
          ErrorCode.ROWS_UNREACHABLE,
          ErrorCode.SCHEMA_CHANGED,
          ErrorCode.SOURCE_CHANGED,
          ErrorCode.JOB_CHANGED,
          ErrorCode.TARGET_MISMATCH,
          ErrorCode.TARGET_NOT_EMPTY,
          ErrorCode.ROW_REJECTED,
          ErrorCode.KEY_TAKEN,
          ErrorCode.TOO_MANY_DELETES,
          ErrorCode.TOO_MANY_REJECTS,
          ErrorCode.LEDGER_DAMAGED,
          ErrorCode.PARENT_FAILED);

  /** These stand for a missing right on one table, but also for a refused login. */
  private static final Set<ErrorCode> PERHAPS_OWN =
      EnumSet.of(ErrorCode.INVALID_CONFIGURATION, ErrorCode.DATABASE_ERROR);

  private TableFailures() {}

  public static boolean isSurelyOwn(ErrorCode code) {
    return OWN.contains(code);
  }

  public static boolean mayBeOwn(ErrorCode code) {
    return OWN.contains(code) || PERHAPS_OWN.contains(code);
  }

  /** The error of each other table, once this one has failed by chance. */
  public static JobError heldBackBy(String table) {
    return JobError.of(
        ErrorCode.PARENT_FAILED,
        "it was left as it was, so that it stays of one instant with " + table,
        "Go by that table's error.");
  }
}
