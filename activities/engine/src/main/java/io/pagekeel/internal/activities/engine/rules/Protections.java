package io.pagekeel.internal.activities.engine.rules;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RuleCoverage;
import io.pagekeel.internal.contract.SourceTables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a table from slipping out of its rules. Rules go by names, so a table, a partition or a
 * column would be copied as it is once it is renamed, detached or attached elsewhere. The ledger
 * therefore remembers by oid what was kept back. Under an unchanged name, less protection means
 * that the rules were changed, which is the user's to do.
 */
public final class Protections {
  public static final String KIND = "protections";

  private final SourceTables source;
  private final boolean isOfGroup;
  private final Map<Long, Protection> before;
  private final Set<RuleCoverage.WhereRule> formerWhereRules;

  /**
   * Has the relations of which anything is kept back, by their oids. It holds for one source
   * database.
   */
  public record Stored(int version, Map<Long, Protection> relations) {}

  /** The rules of a group name their table. */
  public Protections(Optional<Stored> stored, SourceTables source, boolean isOfGroup) {
    this.isOfGroup = isOfGroup;
    this.source = source;
    this.before = stored.map(Stored::relations).orElse(Map.of());
    this.formerWhereRules =
        before.values().stream()
            .flatMap(protection -> protection.where().stream())
            .collect(toSet());
  }

  /** Why the table must not be read, if it would show what was kept back under another name. */
  public Optional<PagekeelException> lostBy(SourceTables.Table table) {
    for (RuleCoverage.Partition relation : relationsOf(table)) {
      Protection former = before.get(relation.oid());
      Optional<PagekeelException> loss =
          former == null
              ? Optional.empty()
              : lostRows(table, relation, former).or(() -> lostColumns(table, relation, former));
      if (loss.isPresent()) {
        return loss;
      }
    }
    return lostDescendant(table);
  }

  private Optional<PagekeelException> lostDescendant(SourceTables.Table table) {
    for (Map.Entry<Long, String> descendant :
        source.coverage().descendants().getOrDefault(table.qualifiedName(), Map.of()).entrySet()) {
      Protection former = before.get(descendant.getKey());
      String name = descendant.getValue();
      if (former != null && wasExceptedUnderAnotherName(former, name)) {
        return Optional.of(
            error(
                name
                    + ", which inherits from the source's table "
                    + table.qualifiedName()
                    + ", was left out by \"except\" under its former name",
                "--except " + name + " (\"except\")"));
      }
    }
    return Optional.empty();
  }

  private static boolean wasExceptedUnderAnotherName(Protection former, String name) {
    return former.excepted() && !former.readAs().equals(RuleCoverage.digest(name));
  }

  private Optional<PagekeelException> lostRows(
      SourceTables.Table table, RuleCoverage.Partition relation, Protection former) {
    String name = table.qualifiedName();
    if (wasExceptedUnderAnotherName(former, name)) {
      return Optional.of(
          error(
              describe(table, relation)
                  + " was left out by \"except\" under its former name, or with its former parent",
              "--except " + name + " (\"except\")"));
    }
    if (former.readAs().equals(name) || keepsConditions(former, whereOf(table))) {
      return Optional.empty();
    }
    return Optional.of(
        error(
            describe(table, relation)
                + " had a \"where\" under its former name or parent, "
                + former.readAs(),
            "--where " + name + "=CONDITION (\"where\")"));
  }

  /** A rule that is new since then is the user's answer, however it spells the condition. */
  private boolean keepsConditions(Protection former, List<RuleCoverage.WhereRule> now) {
    Set<String> conditions = now.stream().map(RuleCoverage.WhereRule::condition).collect(toSet());
    return former.where().stream().allMatch(rule -> conditions.contains(rule.condition()))
        || !formerWhereRules.containsAll(now);
  }

  private Optional<PagekeelException> lostColumns(
      SourceTables.Table table, RuleCoverage.Partition relation, Protection former) {
    List<String> columns = new ArrayList<>();
    List<String> formerNames = new ArrayList<>();
    List<String> rules = new ArrayList<>();
    for (SourceTables.Field field : table.columns()) {
      Protection.HiddenColumn hidden =
          former.columns().get(relation.columns().getOrDefault(field.name(), field.number()));
      if (hidden == null || field.mask() != null) {
        continue;
      }
      if (!former.readAs().equals(table.qualifiedName()) || !hidden.name().equals(field.name())) {
        columns.add(NamePattern.exactly(field.name()));
        formerNames.add(former.readAs() + "." + NamePattern.exactly(hidden.name()));
        String prefix = isOfGroup ? table.qualifiedName() + "." : "";
        rules.add(hidden.ruleFor(prefix + NamePattern.exactly(field.name())));
      }
    }
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        error(
            describe(table, relation)
                + " had "
                + String.join(", ", columns)
                + " left out or masked under a former name, "
                + String.join(", ", formerNames),
            String.join(" and ", rules)));
  }

  private static String describe(SourceTables.Table table, RuleCoverage.Partition relation) {
    return relation.oid() == table.oid()
        ? "the source's table " + table.qualifiedName()
        : "the partition " + relation.name() + " of the source's table " + table.qualifiedName();
  }

  private static PagekeelException error(String problem, String rule) {
    return ErrorCode.TARGET_MISMATCH.error(
        problem + ", and no rule keeps that back now",
        "Add "
            + rule
            + ". If those values should be copied after all, run once with that rule, and then"
            + " remove it.");
  }

  /** Whether a rule for the table is new or has changed, so that its copy may hold too much. */
  public boolean areNewFor(SourceTables.Table table) {
    return relationsOf(table).stream()
        .anyMatch(
            relation -> {
              Protection now = protectionOf(table, relation);
              return now.hidesAnything() && !now.equals(before.get(relation.oid()));
            });
  }

  /**
   * What to store before any row is read, unless that is stored already. A table that is stopped or
   * not read keeps what it had.
   */
  public Optional<Stored> toStore() {
    Map<Long, Protection> now = new HashMap<>(before);
    now.keySet().retainAll(Set.copyOf(source.coverage().relations()));
    source
        .coverage()
        .excepted()
        .forEach((oid, digest) -> now.put(oid, Protection.ofExcepted(digest)));
    for (SourceTables.Table table : source.tables()) {
      if (lostBy(table).isEmpty()) {
        relationsOf(table)
            .forEach(relation -> now.put(relation.oid(), protectionOf(table, relation)));
      }
    }
    now.values().removeIf(protection -> !protection.hidesAnything());
    return now.equals(before)
        ? Optional.empty()
        : Optional.of(new Stored(LedgerRecords.VERSION, now));
  }

  private Protection protectionOf(SourceTables.Table table, RuleCoverage.Partition relation) {
    Map<Integer, Protection.HiddenColumn> columns = new HashMap<>();
    table
        .withheld()
        .forEach(
            (name, number) ->
                columns.put(
                    relation.columns().getOrDefault(name, number),
                    new Protection.HiddenColumn(name, null)));
    for (SourceTables.Field field : table.columns()) {
      if (field.mask() != null) {
        columns.put(
            relation.columns().getOrDefault(field.name(), field.number()),
            new Protection.HiddenColumn(field.name(), field.mask()));
      }
    }
    return new Protection(table.qualifiedName(), false, columns, whereOf(table));
  }

  /** The table itself and its partitions. A view, or a table that cannot be read, has no oid. */
  private List<RuleCoverage.Partition> relationsOf(SourceTables.Table table) {
    if (table.oid() == 0) {
      return List.of();
    }
    List<RuleCoverage.Partition> relations = new ArrayList<>();
    relations.add(new RuleCoverage.Partition(table.oid(), table.qualifiedName(), Map.of()));
    relations.addAll(source.coverage().partitions().getOrDefault(table.qualifiedName(), List.of()));
    return relations;
  }

  private List<RuleCoverage.WhereRule> whereOf(SourceTables.Table table) {
    return source.coverage().where().getOrDefault(table.qualifiedName(), List.of());
  }
}
