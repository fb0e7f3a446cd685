package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.schema.MigrationFence;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.contract.SequenceValues;
import io.pagekeel.internal.postgres.database.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes the target's definitions those of the source, in two halves around the rows. Each half
 * begins from what the target has now, so it goes on wherever an earlier attempt has stopped.
 */
public final class SchemaMigration {
  private final TargetSchema target;

  /**
   * What is left at the end.
   *
   * @param differences a sentence for each definition that could not be followed
   */
  public record Outcome(List<String> differences, List<String> notes) {
    public static final Outcome NOTHING = new Outcome(List.of(), List.of());
  }

  /** Takes the target's schema as it was just read, with its grants. */
  public SchemaMigration(
      SourceSchema source,
      Database database,
      TableLedger ledger,
      Schema present,
      MigrationFence fence) {
    this.target = new TargetSchema(source, database, ledger, present, fence);
  }

  /** For a dry run. */
  public List<String> statements() {
    return new SchemaDifferences(target).statements();
  }

  /**
   * Makes all that the rows need, and removes all that might refuse them. Returns whether it has
   * changed anything.
   */
  public boolean beforeRows() {
    new Renames(target).run();
    target.refresh();
    PartitionChanges partitions = new PartitionChanges(target);
    partitions.detachTargetsOwn();
    new TypeChanges(target).run();
    new Removals(target).run();
    new Creations(target, definition -> comesBeforeRows(definition) && !isOrNeedsTable(definition))
        .run();
    new ColumnChanges(target).run();
    // The columns have now let go of their former types.
    new Removals(target).run();
    new Creations(target, this::comesBeforeRows).run();
    if (partitions.clearTheWay()) {
      new Creations(target, this::comesBeforeRows).run();
    }
    new KnownTables(target).run();
    // Their rows might keep others from being deleted. What cannot go yet goes after the rows.
    new LeftOutTables(target).empty();
    if (target.hasChanged()) {
      target.read(
          connection -> {
            MaterializedViews.markOutdated(target.ledger.records(connection));
            return true;
          });
    }
    return target.hasChanged();
  }

  /** A table that is in its place takes changed rows by its primary key. */
  private boolean comesBeforeRows(Definition definition) {
    if (definition.is("INDEX ATTACH")
        || (definition.is("CONSTRAINT") && definition.create().contains(" PRIMARY KEY ("))) {
      return true;
    }
    return !definition.afterRows() && !target.source.isLoadedAside(definition);
  }

  private boolean isOrNeedsTable(Definition definition) {
    return definition.is("TABLE") || target.source.definitions.tableOf(definition).isPresent();
  }

  /**
   * Makes the rest, and fills the materialized views and the sequences.
   *
   * @param failed the copies that still have their former rows
   * @param advanced the sequences that are moved past the values of a copied column anyway
   */
  public Outcome afterRows(
      Set<String> failed, SequenceValues sequences, Supplier<Set<String>> advanced) {
    target.refresh();
    new Removals(target).runSparingPartitions();
    new Creations(target, definition -> !target.source.holdsCopiedRows(definition)).run();
    new KnownTables(target).run();
    new NotNullNames(target).run();
    List<String> keptRows = new LeftOutTables(target).empty();
    List<String> unfilled = MaterializedViews.refresh(target);
    Outcome statistics = new StatisticsReplacement(target).run(failed);
    SchemaDifferences left = new SchemaDifferences(target);
    List<String> differences = new ArrayList<>(keptRows);
    differences.addAll(statistics.differences());
    differences.addAll(left.remaining());
    differences.addAll(unfilled);
    differences.addAll(new SequenceCopier(target).run(sequences, advanced.get()));
    forgetAbsent();
    return new Outcome(
        differences, Stream.concat(statistics.notes().stream(), left.notes().stream()).toList());
  }

  /** An object that somebody else makes under one of those names later is not the job's. */
  private void forgetAbsent() {
    target
        .record
        .objects()
        .keySet()
        .retainAll(target.definitions().all().stream().map(SchemaRecord::key).collect(toSet()));
    target.saveRecord();
  }
}
