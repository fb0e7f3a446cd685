package io.pagekeel.internal.activities.tables.apply;

import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.write.BadRowFinder;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RejectedRowErrors;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the changes of several tables with statements of their own, and so finds each row that the
 * target refuses.
 */
final class SeparateWrites {
  private static final String NUMBERED = "pg_temp.pagekeel_numbered";

  private final Connection connection;
  private final List<TableChanges> tables;
  private final boolean skipsConflicts;
  private final BadRowFinder finder;
  private final Map<String, RowChanges> written = new HashMap<>();
  private final Map<TableChanges, Map<String, RefusedRows.Row>> refusedByPlace =
      new LinkedHashMap<>();
  private boolean metConflict;

  /**
   * Takes the tables with their parents first.
   *
   * @param skipsConflicts whether to skip what fails only because of other rows, since one
   *     statement for all may yet write it
   */
  SeparateWrites(Connection connection, List<TableChanges> tables, boolean skipsConflicts) {
    this.connection = connection;
    this.tables = tables;
    this.skipsConflicts = skipsConflicts;
    this.finder = new BadRowFinder(connection);
  }

  /** Returns false if it has skipped a conflict. */
  boolean run() throws SQLException {
    List<TableChanges> postponed = new ArrayList<>();
    for (TableChanges table : Lists.reverse(tables)) {
      // A cascade would take children that are about to get another parent.
      boolean mustWait = table.isKeyed() && table.target().traits().cascade() != null;
      if (table.deletesAny()
          && (mustWait || finder.attempt(unused -> delete(table, Sql.of("true"))).isPresent())) {
        postponed.add(table);
      }
    }
    for (TableChanges table : postponed) {
      if (table.deletesAll()) {
        deleteOrName(table);
      }
    }
    for (TableChanges table : tables) {
      write(table);
    }
    for (TableChanges table : postponed) {
      if (!table.deletesAll()) {
        deleteOrName(table);
      }
    }
    return !metConflict;
  }

  Map<String, RowChanges> written() {
    return written;
  }

  /** Hands over the rows that it found refused, and takes them out of the change. */
  void giveUpRefusedRows() throws SQLException {
    for (TableChanges table : tables) {
      giveUp(table);
    }
  }

  private void giveUp(TableChanges table) throws SQLException {
    Map<String, RefusedRows.Row> refused = refusedByPlace.remove(table);
    if (refused == null) {
      return;
    }
    TableFailure.about(table, () -> table.refused().add(List.copyOf(refused.values())));
    Sql.of(
            "delete from "
                + table.rows()
                + " where ctid = any(array(select jsonb_array_elements_text(?::jsonb))::tid[])",
            Json.write(refused.keySet()))
        .run(connection);
  }

  private void write(TableChanges table) throws SQLException {
    TableMapping target = table.target();
    WriteStatements statements = new WriteStatements(table);
    // The flag is stored, because a rule would evaluate a condition of the insert again after the
    // rows were in.
    Sql isNew = table.isKeyed() ? statements.isNew(Sql.of("false")) : Sql.of("true");
    String isEqual =
        "exists (select from %s t where %s and not %s)"
            .formatted(
                target.name(), table.same("t", "s"), TableMapping.differs(target.written(), "s"));
    int rows =
        number(
            Sql.format(
                "select s.*, s.ctid as pagekeel_place, %s as pagekeel_is_new from %s s where not"
                    + " %s",
                isNew, table.rows(), isEqual));
    int next = 0;
    long mostToRefuse = table.refused().limit() + 1L;
    for (int suspect :
        LikelyViolations.among(connection, target, NUMBERED, "pagekeel_number", mostToRefuse)) {
      write(table, next, suspect);
      write(table, suspect, suspect + 1);
      next = suspect + 1;
    }
    write(table, next, rows);
    Sql.of("drop table " + NUMBERED).run(connection);
  }

  /** Writes the numbered rows from {@code first} up to, but without, {@code end}. */
  private void write(TableChanges table, int first, int end) throws SQLException {
    WriteStatements statements = new WriteStatements(table);
    finder.search(
        end - first,
        (from, to) -> {
          String among = among(first + from, first + to);
          long updated =
              table.overwrites()
                  ? statements
                      .update(NUMBERED, Sql.of("not s.pagekeel_is_new and " + among))
                      .run(connection)
                  : 0;
          long inserted =
              statements.insert(NUMBERED, Sql.of("s.pagekeel_is_new and " + among)).run(connection);
          written.merge(
              table.target().name(), new RowChanges(inserted, updated, 0), RowChanges::plus);
        },
        this::skipsRun,
        (row, failure) -> refuse(table, first + row, failure));
  }

  private boolean skipsRun(BadRowFinder.Failure failure) {
    boolean skips = skipsConflicts && failure.breaksForeignKey();
    metConflict |= skips;
    return skips;
  }

  private void refuse(TableChanges table, int row, BadRowFinder.Failure failure)
      throws SQLException {
    if (skipsConflicts && failure.isConflict()) {
      metConflict = true;
      return;
    }
    Map.Entry<String, List<@Nullable String>> found =
        Sql.format(
                "select pagekeel_place, %s from %s s where %s",
                table.target().values("s"), NUMBERED, among(row, row + 1))
            .<Map.Entry<String, List<@Nullable String>>>list(
                connection,
                result -> Map.entry(result.getString(1), new ArrayList<>(Sql.texts(result, 2))))
            .get(0);
    Map<String, RefusedRows.Row> refused =
        refusedByPlace.computeIfAbsent(table, unused -> new LinkedHashMap<>());
    refused.put(
        found.getKey(),
        new RejectedRowErrors(connection, table.target()).refused(found.getValue(), failure));
    if (!failure.isConflict() && refused.size() > table.refused().limit()) {
      giveUp(table);
    }
  }

  private void delete(TableChanges table, Sql condition) throws SQLException {
    long rows = Sql.format("delete from %s and %s", table.deletedRows(), condition).run(connection);
    written.merge(table.target().name(), ChangeCounts.Change.DELETED.of(rows), RowChanges::plus);
  }

  /** Fails with the first row that the target will not let go. */
  private void deleteOrName(TableChanges table) throws SQLException {
    Sql leaving = Sql.format("%s and not %s", table.deletedRows(), table.isStaged("t"));
    int rows =
        number(
            Sql.format(
                "select t.tableoid as pagekeel_table, t.ctid as pagekeel_place, %s as key from %s",
                table.target().keyText("t"), leaving));
    finder.search(
        rows,
        (from, to) ->
            delete(
                table,
                Sql.format(
                    "(t.tableoid, t.ctid) in (select pagekeel_table, pagekeel_place from %s s where"
                        + " %s)",
                    NUMBERED, among(from, to))),
        this::skipsRun,
        (row, failure) -> {
          List<String> key =
              Sql.format("select key from %s s where %s", NUMBERED, among(row, row + 1))
                  .list(connection, result -> Sql.texts(result, 1))
                  .get(0);
          throw new TableFailure(table, DeleteErrors.refused(table.target(), key, failure));
        });
    Sql.of("drop table " + NUMBERED).run(connection);
  }

  /** Stores the query's rows with numbers from 0, and returns how many there are. */
  private int number(Sql query) throws SQLException {
    long rows =
        Sql.format(
                "create temporary table %s on commit drop as select *, row_number() over () - 1 as"
                    + " pagekeel_number from (%s) q",
                NUMBERED, query)
            .run(connection);
    Sql.format("create index on %s (pagekeel_number); analyze %s", NUMBERED, NUMBERED)
        .run(connection);
    return Math.toIntExact(rows);
  }

  private static String among(int from, int to) {
    return "s.pagekeel_number >= " + from + " and s.pagekeel_number < " + to;
  }
}
