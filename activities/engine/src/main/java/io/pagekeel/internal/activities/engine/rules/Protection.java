package io.pagekeel.internal.activities.engine.rules;

import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.RuleCoverage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the rules keep back of one table or partition.
 *
 * @param readAs the name of the table through which it is read. If it is excepted, only the {@link
 *     RuleCoverage#digest} of that name
 * @param columns those that are excluded or masked, by their numbers
 */
record Protection(
    String readAs,
    boolean excepted,
    Map<Integer, HiddenColumn> columns,
    List<RuleCoverage.WhereRule> where) {
  /**
   * A column whose values are not served.
   *
   * @param mask null if it is excluded
   */
  record HiddenColumn(String name, @Nullable Mask mask) {
    /** The rule that hides a column with this full name in the same way. */
    String ruleFor(String column) {
      return mask == null
          ? "--exclude " + column + " (\"exclude\")"
          : "--mask " + column + "=" + mask + " (\"mask\")";
    }
  }

  static Protection ofExcepted(String digest) {
    return new Protection(digest, true, Map.of(), List.of());
  }

  boolean hidesAnything() {
    return excepted || !columns.isEmpty() || !where.isEmpty();
  }
}
