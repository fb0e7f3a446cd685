package io.pagekeel.internal.activities.tables.schema;

import com.google.common.base.Stopwatch;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs DDL on the target so that readers never queue behind it for long. They queue behind an ALTER
 * that waits for its lock, so it gives up soon, and tries again.
 *
 * @param session sets how soon
 */
public record ShortLocks(Database database, Database.Session session) {
  public static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
  private static final String LOCK_TIMEOUT = "100ms";
  private static final Database.Session IMPATIENT =
      new Database.Session(
          Map.of("lock_timeout", LOCK_TIMEOUT, "statement_timeout", "0"), List.of());
  private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(500);

  public ShortLocks(Database database) {
    this(database, IMPATIENT);
  }

  /** Takes how long to go on trying. */
  public <T> T transact(Duration patience, TableLedger.Work<T> work) {
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      try {
        return database.transact(session, tx -> work.run(tx.connection()));
      } catch (PagekeelException e) {
        if (!SqlErrors.hasState(e, SqlErrors.LOCK_NOT_AVAILABLE)
            || waited.elapsed().compareTo(patience) > 0) {
          throw e;
        }
      }
      pause();
    }
  }

  /**
   * Waits for the transactions that hold a snapshot now. Returns the process of one that outlasts
   * the wait.
   */
  public Optional<Integer> awaitOpenSnapshots(Duration patience) {
    Stopwatch waited = Stopwatch.createStarted();
    OpenSnapshots open = transact(patience, OpenSnapshots::now);
    while (true) {
      Optional<Integer> holder = transact(patience, open::stillOpen);
      if (holder.isEmpty() || waited.elapsed().compareTo(patience) > 0) {
        return holder;
      }
      pause();
    }
  }

  /** Locks all the tables or none, as the last thing that a longer transaction waits for. */
  public static void lockExclusively(Connection connection, List<String> tables)
      throws SQLException {
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      Savepoint before = connection.setSavepoint();
      try {
        Sql.format(
                "set local lock_timeout = '%s'; lock table %s",
                LOCK_TIMEOUT, String.join(", ", tables))
            .run(connection);
        return;
      } catch (SQLException e) {
        if (!SqlErrors.LOCK_NOT_AVAILABLE.equals(e.getSQLState())
            || waited.elapsed().compareTo(LONGEST_WAIT) > 0) {
          throw e;
        }
        connection.rollback(before);
      }
      pause();
    }
  }

  private static void pause() {
    Cancellation.check();
    LockSupport.parkNanos(BETWEEN_ATTEMPTS.toNanos());
  }
}
