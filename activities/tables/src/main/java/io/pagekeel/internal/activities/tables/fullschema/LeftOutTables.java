package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.activities.tables.schema.StaleStatistics;
import io.pagekeel.internal.activities.tables.write.ForcedRowSecurity;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Empties each table whose rows the job has copied, and which it now leaves out. */
record LeftOutTables(TargetSchema target) {
  /** Returns a sentence for each that keeps its rows. */
  List<String> empty() {
    List<Schema.Table> tables = new ArrayList<>(newlyLeftOut());
    List<String> problems = new ArrayList<>();
    // A delete would cascade into the rows that point there, or be refused.
    for (Optional<ForeignKey> key = keyInTheWay(tables);
        key.isPresent();
        key = keyInTheWay(tables)) {
      String parent = key.get().parent();
      tables.removeIf(table -> target.definitions().rootOf(table).equals(parent));
      problems.add(
          problem(
              parent,
              "rows of "
                  + key.get().child()
                  + " point to them. Delete those, and run the job again"));
    }
    if (tables.isEmpty()) {
      return problems;
    }
    List<String> names = tables.stream().map(Schema.Table::name).toList();
    Optional<String> refusal = target.refusalOf(connection -> delete(connection, names));
    if (refusal.isPresent()) {
      problems.add(problem(String.join(", ", names), refusal.get()));
      return problems;
    }
    names.forEach(
        name -> target.record.tables().computeIfPresent(name, (unused, known) -> known.emptied()));
    target.saveRecord();
    return problems;
  }

  private static String problem(String table, String cause) {
    return table
        + " is left out, and the rows that were copied earlier could not be deleted: "
        + cause;
  }

  private List<Schema.Table> newlyLeftOut() {
    return target.definitions().schema().tables().stream()
        .filter(table -> target.record.ownsRows(table) && isLeftOut(table))
        .toList();
  }

  private boolean isLeftOut(Schema.Table present) {
    Definitions source = target.source.definitions;
    return source
        .table(present.name())
        .map(wanted -> target.source.copyOf(wanted).isEmpty())
        .orElseGet(() -> source.schema().unreadable().contains(present.name()));
  }

  /** A foreign key by which the rows of some other table point to one of these. */
  private Optional<ForeignKey> keyInTheWay(List<Schema.Table> tables) {
    if (tables.isEmpty()) {
      return Optional.empty();
    }
    Set<String> names = tables.stream().map(Schema.Table::name).collect(toSet());
    Set<String> roots = tables.stream().map(target.definitions()::rootOf).collect(toSet());
    for (ForeignKey key : target.read(connection -> ForeignKey.around(connection, roots))) {
      if (roots.contains(key.parent()) && !names.contains(key.holder()) && isUsed(key)) {
        return Optional.of(key);
      }
    }
    return Optional.empty();
  }

  private boolean isUsed(ForeignKey key) {
    Sql pointing = Sql.format("select from %s t where %s limit 1", key.holder(), key.points("t"));
    return !key.readable()
        || target.read(
            connection ->
                new ForcedRowSecurity(connection, List.of(key.holder()))
                    .liftedFor(pointing::exists));
  }

  /** One statement empties them all, since they may point to each other. */
  private void delete(Connection connection, List<String> tables) throws SQLException {
    String deletes =
        IntStream.range(0, tables.size())
            .mapToObj(i -> "d" + i + " AS (DELETE FROM ONLY " + tables.get(i) + ")")
            .collect(joining(", "));
    TargetSchema.writing(tables, "WITH " + deletes + " SELECT").run(connection);
    target.ledger.ofTables(connection).delete(CopyRecord.KIND, tables);
    MaterializedViews.markOutdated(target.ledger.records(connection));
    new StaleStatistics(target.database, target.ledger).mark(connection, tables);
  }
}
