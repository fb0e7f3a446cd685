package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The changes of a copy's partitions that have to mind the rows in them. */
record PartitionChanges(TargetSchema target) {
  private static final String DEFAULT_PARTITION =
      "select partdefid::regclass from pg_partitioned_table where partrelid = ?::regclass and"
          + " partdefid <> 0";

  /**
   * Detaches each partition that only the target has. Otherwise its rows would be deleted as those
   * of its parent, or dropped with it.
   */
  void detachTargetsOwn() {
    for (Definition present : target.definitions().all()) {
      if (present.is("TABLE ATTACH")
          && !target.isOwn(present)
          && takesSourcesPartitions(Statements.attachment(present).parent())) {
        detach(present);
      }
    }
    target.refresh();
  }

  private boolean takesSourcesPartitions(String parent) {
    Definitions source = target.source.definitions;
    Optional<Definition> wanted = source.table(parent).map(source::definition);
    if (wanted.isEmpty()) {
      return target
          .definitions()
          .table(parent)
          .map(target.definitions()::definition)
          .filter(target::isOwn)
          .isPresent();
    }
    return target.source.holdsCopiedRows(wanted.get())
        && wanted.get().create().contains("\nPARTITION BY ");
  }

  private void detach(Definition attachment) {
    if (!target.attempt(attachment, Statements.dropping(attachment).orElseThrow())) {
      Statements.Attachment names = Statements.attachment(attachment);
      throw ErrorCode.TARGET_MISMATCH.error(
          "only the target has the partition "
              + names.partition()
              + " of "
              + names.parent()
              + ", which would lose its rows, and it cannot be detached: "
              + target.failure(attachment).orElseThrow(),
          "Detach or drop it, then run the job again.");
    }
  }

  /**
   * Call it once the plain statements have been tried. It takes the job's foreign keys and rows out
   * of the way of the partitions that still differ. Returns whether there were any.
   */
  boolean clearTheWay() {
    Set<String> roots =
        Stream.concat(
                target.source.definitions.all().stream()
                    .filter(wanted -> wanted.is("TABLE ATTACH") && !target.isCurrent(wanted)),
                target.definitions().all().stream()
                    .filter(
                        present ->
                            present.is("TABLE ATTACH")
                                && target.isOwn(present)
                                && !target.source.definitions.has(present)))
            .flatMap(
                attachment ->
                    target.definitions().table(Statements.attachment(attachment).parent()).stream())
            .map(target.definitions()::rootOf)
            .collect(toSet());
    if (roots.isEmpty()) {
      return false;
    }
    Removals removals = new Removals(target);
    removals.drop(
        roots.stream().flatMap(root -> keysTo(root).stream()).filter(target::isOwn).toList());
    removals.run();
    for (Definition wanted : target.source.definitions.all()) {
      if (wanted.is("TABLE ATTACH") && !target.definitions().has(wanted)) {
        attach(wanted);
      }
    }
    target.refresh();
    return true;
  }

  private List<Definition> keysTo(String table) {
    return target.definitions().foreignKeysOf(table).stream()
        .filter(key -> key.create().contains(" REFERENCES " + table + "("))
        .toList();
  }

  /**
   * The default partition may hold rows that belong in the new one, and the new one rows that no
   * longer do. The former are moved. For the latter it is emptied, and the run compares the table.
   */
  private void attach(Definition wanted) {
    Statements.Attachment names = Statements.attachment(wanted);
    Optional<Schema.Table> parent = target.definitions().table(names.parent());
    Optional<Schema.Table> partition = target.definitions().table(names.partition());
    if (parent.isEmpty()
        || partition.isEmpty()
        || !target.record.ownsRows(parent.get())
        || isPointedTo(parent.get())) {
      return;
    }
    TableLedger.Action attaching =
        TargetSchema.onAllRowsOf(
            target.source.definitions.tablesCheckedBy(wanted),
            connection -> attachPastDefault(connection, parent.get(), wanted));
    if (target.attempt(wanted, attaching)
        || !target.record.ownsRows(partition.get())
        || isPointedTo(partition.get())) {
      return;
    }
    target.attempt(
        wanted,
        connection -> {
          TargetSchema.writing(List.of(names.partition()), "DELETE FROM " + names.partition())
              .run(connection);
          attaching.run(connection);
        });
  }

  /** A delete might then cascade into other rows. */
  private boolean isPointedTo(Schema.Table table) {
    String root = target.definitions().rootOf(table);
    return target.read(connection -> ForeignKey.around(connection, Set.of(root))).stream()
        .anyMatch(key -> key.parent().equals(root));
  }

  /** The rows of the default partition step aside, and each then finds its place again. */
  private static void attachPastDefault(
      Connection connection, Schema.Table parent, Definition attachment) throws SQLException {
    Optional<String> rest =
        Sql.of(DEFAULT_PARTITION, parent.name()).first(connection, row -> row.getString(1));
    if (rest.isEmpty()) {
      Sql.runScript(connection, attachment.create());
      return;
    }
    List<String> tables = List.of(parent.name());
    String columns =
        Sql.identifiers(
            parent.columns().stream()
                .filter(column -> column.generated().isEmpty())
                .map(Schema.Column::name)
                .toList());
    String takeOut =
        "CREATE TEMPORARY TABLE pagekeel_moved ON COMMIT DROP AS WITH moved AS (DELETE FROM %s"
            + " RETURNING %s) TABLE moved";
    TargetSchema.writing(tables, takeOut.formatted(rest.get(), columns)).run(connection);
    Sql.runScript(connection, attachment.create());
    String putBack = "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE TABLE pagekeel_moved";
    TargetSchema.writing(tables, putBack.formatted(parent.name(), columns)).run(connection);
  }
}
