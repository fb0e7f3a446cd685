package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.postgres.database.Database;

/** Transactions without a statement timeout, in which a table's types are on the search path. */
record TargetTransactions(Database database, TableMapping target) {
  <T> T transact(TableLedger.Work<T> work) {
    return database.transact(
        TableLedger.UNHURRIED,
        tx -> {
          target.reachingItsTypes(tx.connection());
          return work.run(tx.connection());
        });
  }

  void run(TableLedger.Action action) {
    transact(
        connection -> {
          action.run(connection);
          return true;
        });
  }
}
