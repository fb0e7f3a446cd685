package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * A staging table that this attempt has made. A rival attempt makes its own under the same name,
 * and the rows that this one has staged are then gone.
 */
public record OwnTable(String name, long oid) {

  /** Call it in the transaction that has made the table. */
  public static OwnTable justMade(Connection connection, String name) throws SQLException {
    return new OwnTable(name, Sql.of("select ?::regclass::oid", name).number(connection));
  }

  /** False if it was replaced or dropped. Otherwise it stays until the transaction ends. */
  public boolean lock(Connection connection) throws SQLException {
    if (!hasItsName(connection)) {
      return false;
    }
    Sql.of("lock table " + name + " in access share mode").run(connection);
    return hasItsName(connection);
  }

  public void require(Connection connection) throws SQLException {
    if (!lock(connection)) {
      throw LedgerRecords.overtaken();
    }
  }

  private boolean hasItsName(Connection connection) throws SQLException {
    return Sql.of("select where to_regclass(?)::oid = ?::oid", name, Long.toString(oid))
        .exists(connection);
  }
}
