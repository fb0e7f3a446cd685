package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.dump.TableProperties;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Replaces or drops the target's definitions that differ from the source's, and drops those that
 * the source has dropped.
 */
record Removals(TargetSchema target) {

  /** What is dropped because it differs is then missing, and is made anew like anything else. */
  void run() {
    run(definition -> true);
  }

  /** For after the rows, which must stay as they were published. */
  void runSparingPartitions() {
    run(
        definition ->
            !definition.is("TABLE ATTACH") && !(definition.is("TABLE") && isPartition(definition)));
  }

  private boolean isPartition(Definition table) {
    return target.definitions().table(table).root() != table.oid();
  }

  private void run(Predicate<Definition> mayGo) {
    Definitions source = target.source.definitions;
    List<Definition> outdated = new ArrayList<>();
    for (Definition present : target.definitions().all()) {
      Optional<Definition> wanted = source.counterpart(present);
      if (mayGo.test(present)
          && (wanted.isEmpty() ? isGone(present) : needsRemaking(wanted.get()))) {
        outdated.add(present);
      }
    }
    drop(outdated);
  }

  /** A table with rows that the job did not write stays. */
  private boolean isGone(Definition present) {
    if (!target.isOwn(present) || !present.is("TABLE")) {
      return target.isOwn(present);
    }
    Schema.Table table = target.definitions().table(present);
    return target.record.ownsRows(table) || !target.hasRows(table);
  }

  /** It first tries to replace the definition in place. */
  private boolean needsRemaking(Definition wanted) {
    if (target.isCurrent(wanted) || holdsValues(wanted)) {
      return false;
    }
    Optional<String> replacing = Statements.replacing(wanted);
    if (replacing.isEmpty() || !target.attempt(wanted, replacing.get())) {
      return true;
    }
    target.expect(wanted);
    return false;
  }

  /** These cannot be dropped and made anew without a loss. */
  private static boolean holdsValues(Definition definition) {
    return definition.is("TABLE", "TYPE", "DOMAIN", "EXTENSION", TableProperties.LAYOUT);
  }

  /**
   * Drops these, and whatever of the job's depends on them. It never cascades, so anything else
   * that depends on one keeps that one.
   */
  void drop(Collection<Definition> outdated) {
    Set<Definition> all = new HashSet<>();
    outdated.forEach(definition -> addWithDependents(definition, all));
    all.forEach(this::keepGrants);
    target.saveRecord();
    List<Definition> inOrder =
        Lists.reverse(target.definitions().all()).stream()
            .filter(definition -> all.contains(definition) && !goesWithItsTable(definition, all))
            // A column is NOT NULL for as long as it is in the primary key, or an identity.
            .sorted(Comparator.comparing(definition -> definition.is(TableProperties.NOT_NULL)))
            .toList();
    for (Definition definition : inOrder) {
      Statements.dropping(definition).ifPresent(statement -> target.attempt(definition, statement));
    }
    target.refresh();
  }

  private void addWithDependents(Definition definition, Set<Definition> all) {
    if (!all.add(definition)) {
      return;
    }
    for (Definition dependent : target.definitions().dependents(definition)) {
      if (!dependent.is("ACL") && !holdsValues(dependent) && target.isOwn(dependent)) {
        addWithDependents(dependent, all);
      }
    }
  }

  private boolean goesWithItsTable(Definition definition, Set<Definition> all) {
    return TableProperties.isOne(definition)
        && target.definitions().tableOf(definition).filter(all::contains).isPresent();
  }

  private void keepGrants(Definition definition) {
    String grants =
        target.definitions().dependents(definition).stream()
            .filter(dependent -> dependent.is("ACL"))
            .map(Definition::create)
            .collect(joining("\n"));
    if (!grants.isEmpty() && target.source.definitions.has(definition)) {
      target.record.grants().put(SchemaRecord.key(definition), grants);
    }
  }
}
