package io.pagekeel.internal.endpoint.group;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A child's rows are its parent's too. So what a rule keeps out of the copy of one must not be
 * copied with the other.
 */
final class InheritedRulesCheck {
  private final Map<String, MatchedTable> all;
  private final Set<MatchedTable> chosen;
  private final GroupRules rules;

  InheritedRulesCheck(GroupRules rules, List<MatchedTable> all, List<MatchedTable> chosen) {
    this.all = Maps.uniqueIndex(all, MatchedTable::qualifiedName);
    this.chosen = Set.copyOf(chosen);
    this.rules = rules;
  }

  void run() {
    all.values().forEach(table -> checkAncestors(table, table));
  }

  /** A descendant's rows are also those of its other ancestors, whose rules must hold for them. */
  void checkReadWith(MatchedTable copied, Set<MatchedTable> descendants) {
    descendants.forEach(descendant -> checkOtherAncestors(copied, descendant));
  }

  private void checkOtherAncestors(MatchedTable copied, MatchedTable reached) {
    for (String name : reached.parents()) {
      MatchedTable other = all.get(name);
      if (other == null) {
        continue;
      }
      copied.columns().keySet().stream()
          .filter(other.columns()::containsKey)
          .forEach(column -> refuseColumn(column, other, copied));
      refuseRows(other, copied);
      checkOtherAncestors(copied, other);
    }
  }

  private void checkAncestors(MatchedTable child, MatchedTable reached) {
    for (String name : reached.parents()) {
      MatchedTable parent = all.get(name);
      if (parent == null) {
        continue;
      }
      for (String column : parent.columns().keySet()) {
        refuseColumn(column, child, parent);
        refuseColumn(column, parent, child);
      }
      refuseRows(child, parent);
      refuseRows(parent, child);
      checkAncestors(child, parent);
    }
  }

  private void refuseColumn(String column, MatchedTable hiddenIn, MatchedTable copied) {
    if (!chosen.contains(copied) || !hides(hiddenIn, column) || hides(copied, column)) {
      return;
    }
    boolean isExcluded = rules.excludes(hiddenIn.names(), column);
    String key = isExcluded ? "exclude" : "mask";
    String name = Sql.identifier(column);
    throw ErrorCode.INVALID_CONFIGURATION.error(
        "\"%s\" %s %s of %s, whose values would still be copied with %s, since they share rows by inheritance"
            .formatted(
                key,
                isExcluded ? "leaves out" : "hides",
                name,
                hiddenIn.qualifiedName(),
                copied.qualifiedName()),
        "Add --%s %s.%s%s (\"%1$s\")."
            .formatted(
                key,
                copied.qualifiedName(),
                name,
                isExcluded ? "" : "=" + rules.maskOf(hiddenIn.names(), column).orElseThrow()));
  }

  private boolean hides(MatchedTable table, String column) {
    return rules.excludes(table.names(), column) || rules.maskOf(table.names(), column).isPresent();
  }

  private void refuseRows(MatchedTable sliced, MatchedTable copied) {
    if (chosen.contains(copied)
        && rules.whereOf(sliced.names()).isPresent()
        && rules.whereOf(copied.names()).isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"where\" leaves out rows of "
              + sliced.qualifiedName()
              + " that would still be copied with "
              + copied.qualifiedName()
              + ", since they share rows by inheritance",
          "Give " + copied.qualifiedName() + " a \"where\" (--where) too.");
    }
  }
}
