package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Writes some of the staged rows, and deletes some of the target's, within its caller's
 * transaction.
 */
record Corrections(
    Connection connection, TableMapping target, StagedTables staged, WritePolicy policy) {

  /**
   * Takes a query for the {@code kind} and the {@code key} of each difference to repair. The other
   * staged rows are dropped.
   */
  RowChanges apply(Sql differences) throws SQLException {
    Sql.format(
            "delete from %s s where not exists (select from (%s) d where d.kind <> 'extra' and %s)",
            staged.rows(), differences, target.hasKey("s"))
        .run(connection);
    staged.create(
        connection,
        staged.deletes(),
        Sql.format(
            "select %s from (%s) d join %s t on %s where d.kind = 'extra' and %s",
            target.matchedColumns(),
            differences,
            target.name(),
            target.hasKey("t"),
            target.inScope()));
    TableChanges.DeleteGuard guard =
        new TableChanges.DeleteGuard(
            policy.maxDelete(), "the repair", null, /* jobHasOtherRows= */ false);
    TableChanges changes =
        new TableChanges(connection, target, WriteMode.UPSERT, staged.rows(), RefusedRows.FAIL)
            .toleratingDroppedRows()
            .deleting(staged.deletes(), guard);
    return ChangeApplier.apply(connection, changes).changes();
  }

  /**
   * Afterwards, true of a difference {@code d} that is gone. A trigger of the target may have kept
   * one.
   */
  Sql isRepaired() {
    return Sql.format("(d.kind = 'extra' and %s or d.kind <> 'extra' and %s)", isGone(), isEqual());
  }

  Sql isGone() {
    return Sql.format(
        "not exists (select from %s t where %s and %s)",
        target.name(), target.hasKey("t"), target.inScope());
  }

  Sql isEqual() {
    return Sql.format(
        "d.key in (select %s from %s s join %s t on %s and %s where not %s)",
        target.keyText("s"),
        staged.rows(),
        target.name(),
        target.same(target.layout().key()),
        Condition.all(target.tenancy()),
        new ColumnComparison(target).differInAny("s"));
  }
}
