package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import java.util.EnumSet;
import java.util.Set;

/** Decides which tables stay as they were when one of a group fails. */
final class TableFailures {
  /** These come from a table's rows, definition or rights, and last until someone mends it. */
  private static final Set<ErrorCode> OF_ONE_TABLE =
      EnumSet.of(
          ErrorCode.INVALID_CONFIGURATION,
          ErrorCode.INVALID_ARGUMENT,
          ErrorCode.KEY_NOT_UNIQUE,
          ErrorCode.ROW_TOO_LARGE,
          ErrorCode.VALUE_DOES_NOT_FIT,
          ErrorCode.ROWS_UNREACHABLE,
          ErrorCode.DATABASE_ERROR,
          ErrorCode.SCHEMA_CHANGED,
          ErrorCode.SOURCE_CHANGED,
          ErrorCode.JOB_CHANGED,
          ErrorCode.TARGET_MISMATCH,
          ErrorCode.TARGET_NOT_EMPTY,
          ErrorCode.ROW_REJECTED,
          ErrorCode.KEY_TAKEN,
          ErrorCode.TOO_MANY_DELETES,
          ErrorCode.TOO_MANY_REJECTS,
          ErrorCode.PARENT_FAILED);

  private TableFailures() {}

  /**
   * Whether tables that no foreign key ties to the failed one may be published without it. Any
   * other failure, such as an outage or a full disk, has met that table only by chance, and must
   * not leave the copy at two instants.
   */
  static boolean sparesOtherTables(ErrorCode code) {
    return OF_ONE_TABLE.contains(code);
  }

  /** The error of a table that is held back by the failure of another. */
  static JobError heldBackBy(String table, ErrorCode code) {
    if (!sparesOtherTables(code)) {
      return JobError.of(
          ErrorCode.PARENT_FAILED,
          "it was left as it was, so that it stays of one instant with " + table,
          "Run the job again.");
    }
    return JobError.of(
        ErrorCode.PARENT_FAILED,
        "it was left as it was, because foreign keys tie it to " + table + ", which was not copied",
        "Mend that table first.");
  }
}
