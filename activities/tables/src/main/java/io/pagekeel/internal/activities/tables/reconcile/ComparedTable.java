package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.KeyCollisions;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetRowSecurity;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.TableLayout;
import java.util.List;

/** The target of a reconciliation, and whether it can be compared with the source. */
record ComparedTable(TargetTable table, ReconcileSettings settings, WritePolicy policy) {
  PageConsumer.Target prepare(Scope scope) {
    TableMapping target = fitting(scope);
    table.database().transact(TableLedger.UNHURRIED, tx -> target.analyzedIfNever(tx.connection()));
    if (ComparisonContext.rangesAgree(target)) {
      return new PageConsumer.Target(identity(target), false, List.of());
    }
    String note =
        target.name()
            + " has no index that sorts the key as the source does, so every row is fetched and"
            + " compared";
    return new PageConsumer.Target(identity(target), false, List.of(note));
  }

  TableMapping fitting(Scope scope) {
    TableLayout layout = scope.layout();
    if (settings.settled() != null
        && !layout.names().contains(requireNonNullElse(layout.changedAt(), ""))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"settled\" needs to know when each row changed",
          "Set the dataset's \"changed_at\", and serve that column.");
    }
    String name = table.name();
    return table
        .database()
        .transact(
            TableLedger.UNHURRIED,
            tx -> {
              TableMapping target =
                  TableMapping.of(tx.connection(), name, layout, use())
                      .reachingItsTypes(tx.connection());
              if (settings.repair()) {
                TargetTable.refuseOwnSource(tx.connection(), target, scope, /* deletes= */ true);
              }
              if (!policy.acceptsRowSecurity()) {
                TargetRowSecurity.refuseHiddenRows(tx.connection(), target.table(), scope);
              }
              KeyCollisions.refuseNullKeys(tx.connection(), target);
              return target;
            });
  }

  TargetUse use() {
    return settings.repair() ? TargetUse.REPAIR : TargetUse.COMPARE;
  }

  String identity(TableMapping target) {
    String method = ComparisonContext.rangesAgree(target) ? "/ranges" : "/rows";
    return target.table().oid() + method + (settings.repair() ? "/repair" : "");
  }
}
