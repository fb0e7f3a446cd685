package io.pagekeel.internal.endpoint.group;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.RuleCoverage;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.contract.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The tables that a group's patterns choose.
 *
 * @param notes one for each pattern with a wildcard that matches nothing
 */
record TableSelection(List<MatchedTable> tables, RuleCoverage coverage, List<String> notes) {
  /** Refuses patterns that would copy what they seem to leave out, or miss what they name. */
  static TableSelection of(GroupSpec group, List<MatchedTable> all) {
    List<MatchedTable> tables = all.stream().filter(table -> !table.isPartition()).toList();
    List<MatchedTable> candidates = tables.stream().filter(table -> !table.neverCopied()).toList();
    Predicate<MatchedTable> included = anyOf(group.tables(), TableSelection::including);
    Predicate<MatchedTable> excluded = anyOf(group.except(), TableSelection::excluding);
    List<MatchedTable> chosen =
        candidates.stream().filter(included.and(excluded.negate())).toList();

    List<String> notes = new ArrayList<>();
    for (NamePattern pattern : group.tables()) {
      if (candidates.stream().noneMatch(including(pattern))) {
        notes.add(matchesNothing(pattern, "tables", candidates));
      }
    }
    for (NamePattern pattern : group.except()) {
      refuseExcludedPartition(pattern, all, chosen);
      if (tables.stream().noneMatch(excluding(pattern))) {
        notes.add(matchesNothing(pattern, "except", candidates));
      }
    }
    GroupRules rules = group.rules();
    refuseUnmatchedColumns("exclude", rules.exclude(), tables);
    refuseUnmatchedColumns("mask", rules.masks().keySet(), tables);
    for (NamePattern pattern : rules.where().keySet()) {
      if (chosen.stream().noneMatch(excluding(pattern))) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "\"where\" names "
                + pattern.written()
                + ", and no such table is copied; views and partitions never are",
            Suggestions.suggest(
                    pattern.written(), chosen.stream().map(MatchedTable::qualifiedName).toList())
                + " Correct the name or remove it.");
      }
    }
    InheritedRulesCheck rulesCheck = new InheritedRulesCheck(rules, all, chosen);
    rulesCheck.run();
    if (chosen.size() > SourceTables.MAX_TABLES) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \""
              + group.name()
              + "\" matches "
              + chosen.size()
              + " tables, and the limit is "
              + SourceTables.MAX_TABLES,
          "Split it with \"tables\" (--tables), such as by schema.");
    }
    Inheritance inheritance = new Inheritance(all, chosen, excluded);
    List<MatchedTable> copied = chosen.stream().map(inheritance::asCopied).toList();
    for (MatchedTable table : copied) {
      if (!table.only()) {
        rulesCheck.checkReadWith(table, inheritance.descendants(table));
      }
    }
    return new TableSelection(copied, coverage(rules, all, copied, excluded, inheritance), notes);
  }

  private static RuleCoverage coverage(
      GroupRules rules,
      List<MatchedTable> all,
      List<MatchedTable> chosen,
      Predicate<MatchedTable> isExcepted,
      Inheritance inheritance) {
    Map<String, MatchedTable> byName = Maps.uniqueIndex(all, MatchedTable::qualifiedName);
    Map<String, List<RuleCoverage.Partition>> partitions = new HashMap<>();
    Map<String, List<RuleCoverage.WhereRule>> where = new HashMap<>();
    Map<String, Map<Long, String>> descendants = new HashMap<>();
    for (MatchedTable table : chosen) {
      if (!table.only() && !table.heirs().isEmpty()) {
        descendants.put(
            table.qualifiedName(),
            inheritance.descendants(table).stream()
                .collect(toMap(MatchedTable::oid, MatchedTable::qualifiedName)));
      }
      partitions.put(table.qualifiedName(), new ArrayList<>());
      where.put(table.qualifiedName(), rules.whereRulesOf(table.names()));
    }
    Map<Long, String> excepted = new HashMap<>();
    for (MatchedTable table : all) {
      MatchedTable root = table.isPartition() ? byName.getOrDefault(table.root(), table) : table;
      List<RuleCoverage.Partition> siblings = partitions.get(root.qualifiedName());
      if (isExcepted.test(root)) {
        excepted.put(table.oid(), RuleCoverage.digest(root.qualifiedName()));
      } else if (table.isPartition() && siblings != null) {
        Map<String, Integer> columns =
            table.columns().equals(root.columns()) ? Map.of() : table.columns();
        siblings.add(new RuleCoverage.Partition(table.oid(), table.qualifiedName(), columns));
      }
    }
    partitions.values().removeIf(List::isEmpty);
    where.values().removeIf(List::isEmpty);
    return new RuleCoverage(
        all.stream().map(MatchedTable::oid).toList(), excepted, partitions, descendants, where);
  }

  /** Refuses a name, and returns the note for a pattern with a wildcard. */
  private static String matchesNothing(
      NamePattern pattern, String key, List<MatchedTable> candidates) {
    if (pattern.hasWildcard()) {
      return "the pattern "
          + pattern.written()
          + " matches no table; views and partitions never match";
    }
    List<String> names = candidates.stream().map(MatchedTable::qualifiedName).toList();
    throw ErrorCode.INVALID_CONFIGURATION.error(
        "\"%s\" (--%s) names %s, and there is no such table; views, partitions and the tables of extensions never match"
            .formatted(key, key, pattern.written()),
        Suggestions.suggest(pattern.written(), names)
            + " Correct the name or remove it. For a table that need not exist, end its name with"
            + " *.");
  }

  private static void refuseUnmatchedColumns(
      String key, Collection<NamePattern> patterns, List<MatchedTable> tables) {
    for (NamePattern pattern : patterns) {
      if (tables.stream().flatMap(MatchedTable::columnNames).noneMatch(pattern.matcher())) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "\"" + key + "\" names " + pattern.written() + ", and there is no such column",
            "If the column or its table was renamed, write the new name. If it was dropped, remove"
                + " it from the list.");
      }
    }
  }

  private static void refuseExcludedPartition(
      NamePattern pattern, List<MatchedTable> all, List<MatchedTable> chosen) {
    Set<String> copied = chosen.stream().map(MatchedTable::qualifiedName).collect(toSet());
    Optional<MatchedTable> partition =
        all.stream()
            .filter(table -> table.isPartition() && copied.contains(table.root()))
            .filter(excluding(pattern))
            .findFirst();
    if (partition.isPresent()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"except\" (--except) has "
              + pattern.written()
              + ", which matches the partition "
              + partition.get().qualifiedName()
              + ", whose rows would still be copied with "
              + partition.get().root(),
          "Leave out "
              + partition.get().root()
              + " too, or write a pattern that matches no partition.");
    }
  }

  /** Without a schema, a pattern includes the tables on the search path. */
  private static Predicate<MatchedTable> including(NamePattern pattern) {
    boolean hasSchema = pattern.partCount() > 1;
    return excluding(pattern).and(table -> hasSchema || table.onSearchPath());
  }

  /** Without a schema, a pattern leaves tables out in every schema. */
  private static Predicate<MatchedTable> excluding(NamePattern pattern) {
    Predicate<List<String>> matcher = pattern.matcher();
    return table -> matcher.test(table.names());
  }

  private static Predicate<MatchedTable> anyOf(
      List<NamePattern> patterns, Function<NamePattern, Predicate<MatchedTable>> matcher) {
    List<Predicate<MatchedTable>> matchers = patterns.stream().map(matcher).toList();
    return table -> matchers.stream().anyMatch(each -> each.test(table));
  }
}
