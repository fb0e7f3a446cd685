package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.groupingBy;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.schema.SideBySide;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.dump.TableProperties;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Makes the source's definitions that the target lacks, each in a transaction of its own, once it
 * has all that they need.
 */
final class Creations {
  private final TargetSchema target;
  private final Definitions source;
  private final Predicate<Definition> wanted;
  private final Set<Definition> tried = ConcurrentHashMap.newKeySet();

  /** Those that were made since the target was last read. */
  private final Set<Definition> made = ConcurrentHashMap.newKeySet();

  /** Takes which of them to make now. */
  Creations(TargetSchema target, Predicate<Definition> wanted) {
    this.target = target;
    this.source = target.source.definitions;
    this.wanted = wanted;
  }

  void run() {
    do {
      made.clear();
      // What a comment is on may have been made since it was tried.
      tried.removeIf(definition -> definition.is("COMMENT"));
      // An identity and a primary key need their columns to be NOT NULL.
      missing(definition -> definition.is(TableProperties.NOT_NULL)).forEach(this::make);
      missing(definition -> !definition.afterRows() && !definition.is("COMMENT"))
          .forEach(this::make);
      makeConstraints();
      SideBySide.map(missing(definition -> definition.is("INDEX")), this::make);
      missing(definition -> !definition.is("COMMENT")).forEach(this::make);
      // A comment on a CHECK says only that it needs the table.
      missing(definition -> definition.is("COMMENT")).forEach(this::make);
      target.refresh();
    } while (!made.isEmpty());
  }

  /** Each locks its table, so only those of different tables are made side by side. */
  private void makeConstraints() {
    Map<Optional<Definition>, List<Definition>> byTable =
        missing(definition -> definition.is("CONSTRAINT")).stream()
            .collect(groupingBy(source::tableOf));
    SideBySide.map(
        List.copyOf(byTable.values()),
        constraints -> constraints.stream().map(this::make).toList());
  }

  private List<Definition> missing(Predicate<Definition> kind) {
    return source.all().stream()
        .filter(kind)
        .filter(wanted)
        .filter(definition -> !exists(definition))
        .toList();
  }

  private boolean exists(Definition definition) {
    return target.definitions().has(definition) || made.contains(definition);
  }

  private boolean make(Definition definition) {
    // CREATE TABLE has made most of a table's properties, and only reading it again shows which.
    boolean mayExist =
        TableProperties.isOne(definition)
            && source.tableOf(definition).filter(made::contains).isPresent();
    if (mayExist
        || definition.is(TableProperties.LAYOUT)
        || !source.needs(definition).stream().allMatch(this::exists)) {
      return false;
    }
    if (definition.is("TABLE ATTACH")) {
      indexNewPartition(definition);
    }
    return attempt(definition);
  }

  /**
   * Otherwise a parent that has its indexes would give the partition its own, under other names
   * than the source's.
   */
  private void indexNewPartition(Definition attachment) {
    Map<Boolean, List<Definition>> tables =
        source.needs(attachment).stream()
            .filter(needed -> needed.is("TABLE"))
            .collect(
                groupingBy(
                    table ->
                        Definitions.qualifiedName(table)
                            .equals(Definitions.qualifiedName(attachment))));
    if (tables.getOrDefault(false, List.of()).stream().anyMatch(made::contains)) {
      return;
    }
    tables.getOrDefault(true, List.of()).stream()
        .flatMap(partition -> source.dependents(partition).stream())
        .filter(dependent -> dependent.is("INDEX", "CONSTRAINT") && !exists(dependent))
        .forEach(this::attempt);
  }

  private boolean attempt(Definition definition) {
    TableLedger.Action create =
        TargetSchema.onAllRowsOf(
            source.tablesCheckedBy(definition),
            connection -> Sql.runScript(connection, definition.create()));
    if (!tried.add(definition) || !target.attempt(definition, create)) {
      return false;
    }
    made.add(definition);
    String grants = target.record.grants().remove(SchemaRecord.key(definition));
    if (grants != null) {
      target.attempt(definition, grants);
    }
    return true;
  }
}
