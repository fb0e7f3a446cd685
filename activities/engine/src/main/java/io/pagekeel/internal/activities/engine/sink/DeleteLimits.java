package io.pagekeel.internal.activities.engine.sink;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.Suggestions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * A job's {@code max_delete}.
 *
 * @param byTable in the order that they were written
 */
public record DeleteLimits(DeleteLimit usual, Map<NamePattern, DeleteLimit> byTable) {
  /**
   * Takes the table's names as SQL spells them: the source's, and its copy's. A name comes before a
   * wildcard.
   */
  public DeleteLimit of(List<String> tableNames) {
    return byTable.entrySet().stream()
        .filter(entry -> matchesAny(entry.getKey(), tableNames))
        .min(Comparator.comparing(entry -> entry.getKey().hasWildcard()))
        .map(Map.Entry::getValue)
        .orElse(usual);
  }

  /** A mistyped name would leave its table with another limit than was meant. */
  public void refuseUnknownTables(List<String> tableNames) {
    for (NamePattern pattern : byTable.keySet()) {
      if (!pattern.hasWildcard() && !matchesAny(pattern, tableNames)) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "\"max_delete\" (--max-delete) names " + pattern + ", which is not a table of this job",
            Suggestions.suggest(pattern.written(), new TreeSet<>(tableNames)));
      }
    }
  }

  private static boolean matchesAny(NamePattern pattern, List<String> tableNames) {
    return tableNames.stream().map(NamePattern::namesIn).anyMatch(pattern.matcher());
  }
}
