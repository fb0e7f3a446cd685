package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Records which of the source's tables and columns the target's stand for. On the way, it clears
 * each column that is newly left out.
 */
record KnownTables(TargetSchema target) {

  void run() {
    Map<String, SchemaRecord.Table> known = target.record.tables();
    known.keySet().removeIf(name -> target.definitions().table(name).isEmpty());
    for (Schema.Table wanted : target.source.definitions.schema().tables()) {
      target
          .definitions()
          .table(wanted.name())
          .ifPresent(
              present ->
                  known.put(wanted.name(), describe(wanted, present, known.get(wanted.name()))));
    }
    target.saveRecord();
  }

  private SchemaRecord.Table describe(
      Schema.Table wanted, Schema.Table present, SchemaRecord.@Nullable Table before) {
    Map<Integer, String> columns = new HashMap<>();
    if (before != null) {
      // One that could not be dropped is tried again, under a number that the source does not use.
      before.columns().values().stream()
          .filter(name -> wanted.column(name).isEmpty() && present.column(name).isPresent())
          .forEach(name -> columns.put(-1 - columns.size(), name));
    }
    wanted.columns().forEach(column -> columns.put(column.number(), column.name()));
    Optional<SourceTables.Table> copy = target.source.copyOf(wanted);
    Set<String> excluded =
        copy.filter(table -> table.oid() == wanted.oid())
            .map(table -> table.withheld().keySet())
            .orElse(Set.of());
    clear(present, Sets.difference(excluded, before == null ? Set.of() : before.cleared()));
    // The rows of a table that is newly left out stay the job's until they are deleted.
    boolean holdsCopiedRows =
        copy.isPresent()
            || (before == null ? wasCopiedWithoutSchema(present) : before.isCopy(present));
    return new SchemaRecord.Table(
        wanted.oid(), present.oid(), holdsCopiedRows, columns, new TreeSet<>(excluded));
  }

  private boolean wasCopiedWithoutSchema(Schema.Table present) {
    return target
        .ledger
        .of(target.definitions().rootOf(present))
        .record(CopyRecord.KIND, CopyRecord.class)
        .filter(copy -> copy.owned() && copy.targetOid() == present.root())
        .isPresent();
  }

  /** Gives those columns their defaults, or NULL. */
  private void clear(Schema.Table table, Set<String> names) {
    List<Schema.Column> columns =
        table.columns().stream()
            .filter(column -> names.contains(column.name()) && column.generated().isEmpty())
            .toList();
    if (columns.isEmpty()) {
      return;
    }
    String update =
        "UPDATE %s SET %s WHERE %s"
            .formatted(
                table.name(),
                columns.stream()
                    .map(column -> Sql.identifier(column.name()) + " = DEFAULT")
                    .collect(joining(", ")),
                columns.stream()
                    .map(
                        column ->
                            column.hasDefault()
                                ? "true"
                                : "num_nonnulls(" + Sql.identifier(column.name()) + ") > 0")
                    .collect(joining(" OR ")));
    target
        .refusalOf(TargetSchema.writing(List.of(table.name()), update))
        .ifPresent(
            cause -> {
              throw ErrorCode.TARGET_MISMATCH.error(
                  "the target "
                      + table.name()
                      + " still holds values of "
                      + Sql.identifiers(List.copyOf(names))
                      + ", which could not be cleared: "
                      + cause,
                  "Mask that instead of leaving it out. Or run: DROP TABLE "
                      + table.name()
                      + " CASCADE; then run the job again.");
            });
  }
}
