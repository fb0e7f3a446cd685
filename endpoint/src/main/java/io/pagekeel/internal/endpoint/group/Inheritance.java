package io.pagekeel.internal.endpoint.group;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides with which table a group copies the rows of a child by inheritance, so that each arrives
 * once. A parent stands for its own rows if the group has or leaves out any of its descendants, and
 * otherwise for theirs too.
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
    if (descendants(table).stream().noneMatch(this::isChosenOrExcepted)) {
      return table;
    }
    refuseMissedHeirs(table, table);
    return table.ownRowsOnly();
  }

  /** Its children, and theirs at any depth. */
  Set<MatchedTable> descendants(MatchedTable table) {
    Set<MatchedTable> found = new LinkedHashSet<>();
    for (MatchedTable child : children(table)) {
      found.add(child);
      found.addAll(descendants(child));
    }
    return found;
  }

  private List<MatchedTable> children(MatchedTable table) {
    return table.heirs().stream().filter(all::containsKey).map(all::get).toList();
  }

  private boolean isChosenOrExcepted(MatchedTable table) {
    return chosen.contains(table.qualifiedName()) || isExcepted.test(table);
  }

  private void refuseMissedHeirs(MatchedTable parent, MatchedTable reached) {
    for (MatchedTable heir : children(reached)) {
      String name = heir.qualifiedName();
      if (chosen.contains(name)) {
        continue;
      }
      if (!isExcepted.test(heir)) {
        throw missed(parent.qualifiedName(), name, !heir.neverCopied());
      }
      refuseMissedHeirs(parent, heir);
    }
  }

  private static PagekeelException missed(String parent, String heir, boolean canBeChosen) {
    String nextStep =
        canBeChosen
            ? "Add %s to \"tables\" (--tables), or leave its rows out with \"except\" (--except)."
                .formatted(heir)
            : "Leave its rows out with \"except\" (--except). Or name no descendant of %s in \"tables\" or \"except\", and its copy holds the rows of all."
                .formatted(parent);
    return ErrorCode.INVALID_CONFIGURATION.error(
        "the rows of %s would be missing: it inherits from %s, which is copied without its children since some of them are copied on their own or left out"
            .formatted(heir, parent),
        nextStep);
  }
}
