package io.pagekeel.internal.endpoint.group;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides with which table a group copies the rows of a child by inheritance, so that each arrives
 * once. A parent stands for its own rows if the group has any of its descendants, and otherwise for
 * theirs too.
 */
final class Inheritance {
  private final Map<String, MatchedTable> all;
  private final Set<String> chosen;
  private final Predicate<MatchedTable> isExcepted;

  Inheritance(
      List<MatchedTable> all, List<MatchedTable> chosen, Predicate<MatchedTable> isExcepted) {
    this.all = Maps.uniqueIndex(all, MatchedTable::qualifiedName);
    this.chosen = chosen.stream().map(MatchedTable::qualifiedName).collect(Collectors.toSet());
    this.isExcepted = isExcepted;
  }

  /** Refuses a parent if some of its rows would then be copied with no table. */
  MatchedTable asCopied(MatchedTable table) {
    if (!hasChosenDescendant(table)) {
      return table;
    }
    refuseMissedHeirs(table, table);
    return table.ownRowsOnly();
  }

  private boolean hasChosenDescendant(MatchedTable table) {
    for (String name : table.heirs()) {
      MatchedTable heir = all.get(name);
      if (chosen.contains(name) || (heir != null && hasChosenDescendant(heir))) {
        return true;
      }
    }
    return false;
  }

  private void refuseMissedHeirs(MatchedTable parent, MatchedTable reached) {
    for (String name : reached.heirs()) {
      if (chosen.contains(name)) {
        continue;
      }
      MatchedTable heir = all.get(name);
      if (heir == null || !isExcepted.test(heir)) {
        throw missed(parent.qualifiedName(), name, heir != null && !heir.ofExtension());
      }
      refuseMissedHeirs(parent, heir);
    }
  }

  private static PagekeelException missed(String parent, String heir, boolean canBeChosen) {
    String nextStep =
        canBeChosen
            ? "Add %s to \"tables\" (--tables), or leave its rows out with \"except\" (--except)."
                .formatted(heir)
            : "Leave out the other children with \"except\" (--except). The copy of %s then holds the rows of all."
                .formatted(parent);
    return ErrorCode.INVALID_CONFIGURATION.error(
        "the rows of %s would be missing: it inherits from %s, which is copied without its children since some of them are copied on their own"
            .formatted(heir, parent),
        nextStep);
  }
}
