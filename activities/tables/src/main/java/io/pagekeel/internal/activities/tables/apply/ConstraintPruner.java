package io.pagekeel.internal.activities.tables.apply;

import io.pagekeel.internal.activities.tables.write.RejectedRowErrors;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Takes out of a change the rows that would break a foreign key or a unique index, and refuses a
 * delete that would.
 *
 * @param keys the foreign keys that PostgreSQL enforces, and whose tables the role may read
 */
record ConstraintPruner(Connection connection, List<TableChanges> tables, List<ForeignKey> keys) {
  /**
   * Each round follows the foreign keys one step further. PostgreSQL refuses what is left after
   * them.
   */
  private static final int MAX_ROUNDS = 100;

  void prune() throws SQLException {
    boolean changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
      changed = false;
      for (ForeignKey key : keys) {
        changed |= refuseOrphans(key);
      }
      for (TableChanges table : tables) {
        for (UniqueIndex index : UniqueIndex.of(connection, table.target())) {
          changed |= !index.isExclusion() && refuseClashes(table, index);
        }
      }
    }
    for (ForeignKey key : keys) {
      // Other rows may come to cover the period of a deleted parent, which PostgreSQL checks.
      if (!key.cascades() && !key.temporal()) {
        refuseDeletedParents(key);
      }
    }
  }

  /**
   * Takes the tables into which no delete may cascade, because they are copies of the same source.
   */
  void refuseCascades(Set<String> copies) throws SQLException {
    for (ForeignKey key : keys) {
      if (key.cascades() && copies.contains(key.child())) {
        refuseDeletedParents(key);
      }
    }
  }

  private Optional<TableChanges> find(String table) {
    return tables.stream().filter(changes -> changes.target().name().equals(table)).findAny();
  }

  private boolean refuseOrphans(ForeignKey key) throws SQLException {
    Optional<TableChanges> child = find(key.child()).filter(table -> table.has(key.columns()));
    if (child.isEmpty()) {
      return false;
    }
    Optional<TableChanges> parent = find(key.parent()).filter(table -> table.has(key.referenced()));
    Sql parentStays = parent.map(table -> table.stays("p")).orElse(Sql.of("true"));
    String parentIsStaged =
        parent
            .map(
                table ->
                    "exists (select from %s p where %s)"
                        .formatted(table.rows(), key.joins("s", "p")))
            .orElse("false");
    Sql isOrphan =
        Sql.format(
            "(%s) and %s and not exists (select from %s p where %s and %s) and not %s",
            key.bound(),
            key.points("s"),
            key.parent(),
            key.joins("s", "p"),
            parentStays,
            parentIsStaged);
    return refuse(
        child.get(),
        isOrphan,
        "it violates the foreign key "
            + Sql.identifier(key.name())
            + ", as "
            + key.parent()
            + " has no such row",
        key.columns(),
        "");
  }

  private void refuseDeletedParents(ForeignKey key) throws SQLException {
    Optional<TableChanges> found =
        find(key.parent()).filter(table -> table.isKeyed() && table.deletesAny());
    if (found.isEmpty()) {
      return;
    }
    TableChanges parent = found.get();
    Sql childStays = find(key.child()).map(child -> child.stays("c")).orElse(Sql.of("true"));
    // Another row may take over the value that its children point to.
    boolean mayBeTakenOver = key.looksOnlyAtTheEnd() && parent.has(key.referenced());
    String isTakenOver =
        mayBeTakenOver
            ? "exists (select from %s s where %s)"
                .formatted(parent.rows(), parent.target().same(key.referenced()))
            : "false";
    String query =
        """
        select %s from %s
          and exists (select from %s c where %s and %s) and not %s
        limit 1
        """;
    Optional<List<String>> first =
        Sql.format(
                query,
                parent.target().keyText("t"),
                parent.deletedRows(),
                key.holder(),
                key.joins("c", "t"),
                childStays,
                isTakenOver)
            .first(connection, row -> Sql.texts(row, 1));
    if (first.isPresent()) {
      throw new TableFailure(
          parent, DeleteErrors.blocked(parent.target(), first.get(), key.child(), key.name()));
    }
  }

  /** Of several rows with one value, that which has it in the target keeps it. */
  private boolean refuseClashes(TableChanges table, UniqueIndex index) throws SQLException {
    Sql all = Sql.of("true");
    Sql staged = index.entries("t.*, t.ctid as pagekeel_place", table.rows(), all);
    String identity = table.isKeyed() ? Sql.identifiers(table.identity()) : "true";
    String name = table.target().name();
    Sql isTaken =
        Sql.format(
            "s.ctid in (select w.pagekeel_place from %s w join %s r using (%s))",
            staged, index.entries("true", name, table.stays("t")), index.values());
    String doubled =
        """
        s.ctid in (select pagekeel_place from (
          select pagekeel_place,
                 row_number() over (partition by %s order by (%s) is true desc, pagekeel_place) as turn
          from %s w left join %s r using (%s)) ranked where turn > 1)
        """;
    Sql isDoubled =
        Sql.format(
            doubled,
            index.values(),
            table.same("r", "w"),
            staged,
            index.entries(identity, name, all),
            index.values());
    String cause = "it violates the unique constraint " + Sql.identifier(index.name());
    String advice = RejectedRowErrors.adviceOnUnique(table.target(), index.name());
    return refuse(table, isTaken, cause, index.uses(), advice)
        || refuse(table, isDoubled, cause, index.uses(), advice);
  }

  private static boolean refuse(
      TableChanges table, Sql condition, String cause, List<String> columns, String advice)
      throws SQLException {
    try {
      return table.refuse(
          condition,
          row ->
              ErrorCode.ROW_REJECTED.error(
                  table.target().name()
                      + " rejects "
                      + row
                      + ", in column "
                      + Sql.identifiers(columns)
                      + ": "
                      + cause,
                  "Mend the target or that row, or set such rows aside with \"rejects\""
                      + " (--max-rejects). Then run the job again."
                      + advice),
          /* conflicts= */ true);
    } catch (PagekeelException e) {
      throw new TableFailure(table, e);
    }
  }
}
