package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.tables.schema.StaleStatistics;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces the {@link StaleStatistics}, with those of the materialized views. An empty relation
 * loses its statistics only by being made anew.
 */
final class StatisticsReplacement {
  private final TargetSchema target;
  private final StaleStatistics statistics;
  private final List<String> notes = new ArrayList<>();

  StatisticsReplacement(TargetSchema target) {
    this.target = target;
    this.statistics = new StaleStatistics(target.database, target.ledger);
  }

  /**
   * Call it once the materialized views are filled. Takes the copies that have their former rows.
   */
  SchemaMigration.Outcome run(Set<String> failed) {
    List<String> marked = statistics.marked();
    if (marked.isEmpty()) {
      return SchemaMigration.Outcome.NOTHING;
    }
    Map<String, Definition> relations = relations();
    Set<String> stale = new TreeSet<>(Sets.difference(Set.copyOf(marked), failed));
    stale.addAll(
        Maps.filterValues(relations, relation -> relation.is("MATERIALIZED VIEW")).keySet());
    Set<String> left = statistics.analyze(stale, notes);
    List<Definition> empty =
        left.stream()
            .map(relations::get)
            .filter(Objects::nonNull)
            .filter(this::mayBeMadeAnew)
            .toList();
    if (!empty.isEmpty()) {
      makeAnew(empty);
      left = statistics.analyze(left, notes);
    }
    statistics.markOnly(
        Stream.concat(left.stream(), marked.stream().filter(failed::contains)).toList());
    return new SchemaMigration.Outcome(
        left.stream().map(StaleStatistics::difference).toList(), notes);
  }

  /** The target's tables and materialized views that the source has too, by their names. */
  private Map<String, Definition> relations() {
    Map<Long, Definition> byOid =
        target.definitions().all().stream()
            .filter(
                present ->
                    present.is("TABLE", "MATERIALIZED VIEW")
                        && target.source.definitions.has(present))
            .collect(Collectors.toMap(Definition::oid, present -> present));
    Sql names =
        Sql.of(
            "select format('%s.%I', relnamespace::regnamespace, relname), oid from pg_class where"
                + " oid = any(?::oid[])",
            Sql.array(byOid.keySet()));
    return target.read(
        connection -> {
          Map<String, Definition> byName = new HashMap<>();
          names.forEach(
              connection,
              row -> byName.put(row.getString(1), requireNonNull(byOid.get(row.getLong(2)))));
          return byName;
        });
  }

  /** Nothing that only the target has may go with it. */
  private boolean mayBeMadeAnew(Definition relation) {
    return target.definitions().dependents(relation).stream()
        .allMatch(dependent -> dependent.is("ACL") || target.isOwn(dependent));
  }

  private void makeAnew(List<Definition> empty) {
    Set<String> dropped = empty.stream().map(Definition::identity).collect(toSet());
    new Removals(target).drop(empty);
    new Creations(
            target,
            definition ->
                !target.source.holdsCopiedRows(definition)
                    || dropped.contains(definition.identity()))
        .run();
    new KnownTables(target).run();
    MaterializedViews.refresh(target);
  }
}
