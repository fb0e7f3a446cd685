package io.pagekeel.internal.activities.engine.sink;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.util.function.BooleanSupplier;

/** The share of a job's rows in a table that one run may delete. */
public record DeleteLimit(int percent) {
  public static final DeleteLimit USUAL = new DeleteLimit(10);
  public static final DeleteLimit NONE = new DeleteLimit(100);

  /**
   * So many rows may be deleted whatever their share, unless they are all that the whole job has.
   */
  private static final int ALWAYS_DELETABLE = 10;

  /**
   * Takes a test of whether the job has rows beside these, in other tables or other runs' windows.
   */
  public boolean allows(long doomed, long rows, BooleanSupplier jobHasOtherRows) {
    if (doomed * 100 <= rows * percent) {
      return true;
    }
    return doomed <= ALWAYS_DELETABLE && (doomed < rows || jobHasOtherRows.getAsBoolean());
  }

  /** Takes what would delete them, such as "the repair". */
  public PagekeelException exceeded(String who, long doomed, long rows, String table) {
    return ErrorCode.TOO_MANY_DELETES.error(
        "%s would delete %d of the job's %d rows in %s, above its limit of %d%%, so nothing was deleted"
            .formatted(who, doomed, rows, table, percent),
        "Check the source. If those rows should go, raise the job's \"max_delete\" (--max-delete),"
            + " for all its tables or for this one, and run it again.");
  }
}
