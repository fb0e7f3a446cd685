package io.pagekeel.internal.activities.engine.group;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.SourceTables;
import java.util.List;

/**
 * Outside their database, the values that point to large objects point to nothing, or to other
 * objects.
 */
public final class LargeObjects {
  private LargeObjects() {}

  public static void refuse(SourceTables.Table table) {
    List<String> columns = table.largeObjects().stream().map(NamePattern::exactly).toList();
    if (columns.isEmpty()) {
      return;
    }
    throw ErrorCode.INVALID_CONFIGURATION.error(
        "the values of "
            + String.join(", ", columns)
            + " in "
            + table.qualifiedName()
            + " point to large objects, which are not copied",
        "Leave that out with --exclude "
            + table.qualifiedName()
            + "."
            + columns.get(0)
            + " (\"exclude\"). To copy the contents, mirror a view that has lo_get(column) in its"
            + " place.");
  }
}
