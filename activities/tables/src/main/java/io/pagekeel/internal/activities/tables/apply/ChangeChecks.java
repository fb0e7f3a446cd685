package io.pagekeel.internal.activities.tables.apply;

import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.tables.write.KeyCollisions;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What is checked of one table's change before any of it is written. */
record ChangeChecks(Connection connection, TableChanges changes) {
  /** Returns how many rows an append leaves alone, because the target has them. */
  long beforeWriting() throws SQLException {
    TableMapping target = changes.target();
    // Without statistics, the planner joins staged rows in nested loops. A deferred constraint
    // would fail at the commit, where no row can be named.
    String staged =
        changes.isKeyed() ? changes.rows() + Sql.columnList(changes.identity()) : changes.rows();
    Sql.format(
            "set constraints all immediate; analyze %s",
            target.traits().referenced() ? changes.rows() : staged)
        .run(connection);
    if (changes.isKeyed() ? !target.matching().byConflict() : !target.isPlain()) {
      // No index keeps two transactions from adding one key, or tells this one's rows from
      // another's.
      target.takeTurn(connection);
    }
    KeyCollisions collisions = new KeyCollisions(connection, target, changes.rows());
    if (target.matching().mayMerge()) {
      collisions.refuseMergedAmongStaged();
    }
    if (target.traits().heirs() && changes.mode() != WriteMode.APPEND) {
      collisions.refuseHeldByHeirs(changes.mode() == WriteMode.REPLACE);
    }
    if (changes.deletesAny()) {
      limitDeletes();
    }
    refuseTakenKeys();
    if (changes.mode() != WriteMode.APPEND || !changes.isKeyed()) {
      return 0;
    }
    return Sql.format(
            "delete from %s s where exists (select from %s t where %s)",
            changes.rows(), target.name(), changes.same("t", "s"))
        .run(connection);
  }

  private void limitDeletes() throws SQLException {
    TableMapping target = changes.target();
    if (!changes.deletesAll()) {
      Sql.format(
              "delete from %s d where %s; analyze %s",
              changes.deletes(), changes.isStaged("d"), changes.deletes())
          .run(connection);
    }
    long deleted = Sql.format("select count(*) from %s", changes.deletedRows()).number(connection);
    if (deleted == 0) {
      changes.deleteNothing();
      return;
    }
    TableChanges.DeleteGuard guard = changes.guard();
    if (guard.limit().equals(DeleteLimit.NONE)) {
      return;
    }
    long vanishing = changes.deletesAll() ? vanishingOfAll(deleted) : deleted;
    Long known = guard.rowsBefore();
    long before =
        known != null
            ? known
            : Sql.format("select count(*) from %s t where %s", target.ownName(), target.inScope())
                .number(connection);
    if (!guard
        .limit()
        .allows(vanishing, before, () -> guard.jobHasOtherRows() || target.hasGivenKeys())) {
      throw guard.limit().exceeded(guard.who(), vanishing, before, target.name());
    }
  }

  /** Without a key, a row that changed cannot be told from one that vanished. */
  private long vanishingOfAll(long deleted) throws SQLException {
    TableMapping target = changes.target();
    if (target.key().isEmpty()) {
      return Math.max(
          0, deleted - Sql.of("select count(*) from " + changes.rows()).number(connection));
    }
    return Sql.format(
            "select count(*) from (select %s from %s except select %s from %s s) k",
            target.keyText("t"), changes.deletedRows(), target.keyText("s"), changes.rows())
        .number(connection);
  }

  /** The row that the target has under a key may be another tenant's. */
  void refuseTakenKeys() throws SQLException {
    TableMapping target = changes.target();
    List<String> fixed = target.fixed();
    if (!changes.isKeyed() || fixed.isEmpty()) {
      return;
    }
    Optional<List<String>> taken =
        Sql.format(
                "select %s from %s s join %s t on %s where %s limit 1",
                target.keyText("s"),
                changes.rows(),
                target.name(),
                changes.same("t", "s"),
                TableMapping.differs(fixed, "s"))
            .first(connection, row -> Sql.texts(row, 1));
    if (taken.isPresent()) {
      throw ErrorCode.KEY_TAKEN.error(
          "in "
              + target.name()
              + " the key ("
              + String.join(", ", target.naming())
              + ") = "
              + Json.write(taken.get())
              + " is held by a row with another "
              + Sql.identifiers(fixed)
              + ", which this job may not change",
          "If tenants share keys, add their column to the target's unique key. Otherwise remove"
              + " that row. Then run the job again.");
    }
  }
}
