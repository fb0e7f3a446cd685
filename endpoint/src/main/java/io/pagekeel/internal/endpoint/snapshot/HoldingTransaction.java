package io.pagekeel.internal.endpoint.snapshot;

import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.TransactionSpans;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A REPEATABLE READ transaction on a connection of its own, which keeps a snapshot alive. Between
 * calls it holds no lock on any table.
 */
final class HoldingTransaction implements AutoCloseable {
  /**
   * The server ends the transaction of an endpoint that has stopped answering. A role's own
   * timeouts do not apply.
   */
  private static final String IDLE_TIMEOUT = "50s";

  private static final String NO_TRANSACTION_TIMEOUT =
      "select set_config(name, '0', true) from pg_settings where name = 'transaction_timeout'";

  private final Database database;
  private final Connection connection;
  private final ReentrantLock turn = new ReentrantLock(true);

  private HoldingTransaction(Database database, Connection connection) {
    this.database = database;
    this.connection = connection;
  }

  static HoldingTransaction connect(Database database) {
    try {
      return new HoldingTransaction(database, database.connectAside());
    } catch (SQLException e) {
      throw database.explain(e);
    }
  }

  /** Its name in {@code pg_stat_activity}. */
  static String applicationName(String snapshotId) {
    return "pagekeel snapshot " + snapshotId;
  }

  /** Runs a transaction of its own, before the snapshot is taken. */
  <T> T before(Database.Work<T> work) throws SQLException {
    T result =
        TransactionSpans.around(
            work, () -> work.run(database.begin(connection, Database.Session.PLAIN)));
    connection.rollback();
    return result;
  }

  /** Takes a new snapshot, or with {@code exported} shares one. */
  Database.Transaction begin(String snapshotId, Database.@Nullable ExportedSnapshot exported)
      throws SQLException {
    Database.Session session =
        new Database.Session(
            Map.of(
                "idle_in_transaction_session_timeout",
                IDLE_TIMEOUT,
                "application_name",
                applicationName(snapshotId)),
            List.of());
    Database.Transaction transaction =
        database.begin(
            connection, exported == null ? session.repeatable() : session.importing(exported));
    Sql.of(NO_TRANSACTION_TIMEOUT).run(connection);
    return transaction;
  }

  /**
   * Reads through this connection, one call at a time. Rolling back to a savepoint frees the call's
   * locks and settings.
   */
  <T> T read(Database.Session session, Database.Work<T> work) throws SQLException {
    turn.lock();
    try {
      Savepoint before = connection.setSavepoint();
      try {
        return TransactionSpans.around(work, () -> work.run(database.begin(connection, session)));
      } finally {
        rollBack(before);
      }
    } finally {
      turn.unlock();
    }
  }

  private void rollBack(Savepoint savepoint) {
    try {
      connection.rollback(savepoint);
      connection.releaseSavepoint(savepoint);
    } catch (SQLException e) {
      close();
    }
  }

  /** Whether the transaction still exists. Asking also resets the server's idle timeout. */
  boolean isAlive() {
    if (!turn.tryLock()) {
      return true;
    }
    try {
      Sql.of("select").run(connection);
      return true;
    } catch (SQLException e) {
      return false;
    } finally {
      turn.unlock();
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(HoldingTransaction.class).debug("connection not closed", e);
    }
  }
}
