package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.tables.write.OwnTable;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.postgres.database.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/**
 * The rows whose keys a repair has staged as wanted.
 *
 * @param into gets those that the source has
 * @param keys how many are wanted
 */
record WantedRows(StagedTables staged, OwnTable into, long keys) {

  /** It asks the source between two transactions, and stops if a rival attempt has taken over. */
  void fetch(
      RowLookup source,
      Database database,
      TableMapping target,
      Function<Connection, RefusedRows> refused) {
    TargetTransactions transactions = new TargetTransactions(database, target);
    for (long done = 0; done < keys; done += BulkTools.MAX_KEYS) {
      long after = done;
      source.read(
          transactions.transact(connection -> keysAfter(connection, after)),
          RowFormat.CSV,
          rows ->
              transactions.run(
                  connection -> {
                    into.require(connection);
                    new RowStager(connection, target, refused.apply(connection))
                        .add(into.name(), rows);
                  }));
    }
  }

  private List<Key> keysAfter(Connection connection, long after) throws SQLException {
    into.require(connection);
    return staged.wantedKeys(connection, after);
  }
}
