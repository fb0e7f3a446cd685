package io.pagekeel.internal.postgres.database;

import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection pool whose transactions have fixed settings, so that every value has one text form.
 * They are read-only, unless it is a sink's pool.
 */
public final class Database implements AutoCloseable {
  /** The driver gives up on a fetch past this size, before it can exhaust the heap. */
  public static final int MAX_FETCH_BYTES = SignedPage.MAX_BYTES;

  public static final String SNAPSHOT_DIGEST = "md5(pg_current_snapshot()::text)";

  private static final int WRITERS = 16;
  private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(10);

  private final DatabaseUrl url;
  private final boolean writable;
  private final ConnectionPool pool;
  private final TransactionSetup setup;

  /** Connects on first use. */
  public Database(DatabaseUrl url, int poolSize, Duration statementTimeout) {
    this(url, poolSize, statementTimeout, /* writable= */ false, /* skipsTriggers= */ false);
  }

  public static Database forWriting(DatabaseUrl url) {
    return new Database(
        url, WRITERS, WRITE_TIMEOUT, /* writable= */ true, /* skipsTriggers= */ false);
  }

  /**
   * Its writes fire no trigger or rule but those that are enabled for a replica, and check no
   * foreign key.
   */
  public static Database forWritingWithoutTriggers(DatabaseUrl url) {
    return new Database(
        url, WRITERS, WRITE_TIMEOUT, /* writable= */ true, /* skipsTriggers= */ true);
  }

  private Database(
      DatabaseUrl url,
      int poolSize,
      Duration statementTimeout,
      boolean writable,
      boolean skipsTriggers) {
    this.url = url;
    this.writable = writable;
    this.pool = new ConnectionPool(url, poolSize, statementTimeout, writable);
    this.setup = new TransactionSetup(statementTimeout, writable, skipsTriggers);
  }

  /**
   * An open transaction.
   *
   * @param asOf its start; on a standby, the time of the last commit replayed, if it tells of one
   */
  public record Transaction(Connection connection, @Nullable String asOf) {}

  /** What to do in a transaction. */
  public interface Work<T> {
    T run(Transaction transaction) throws SQLException;
  }

  /**
   * What a transaction needs beyond the fixed settings. All of it ends with the transaction, so
   * nothing leaks through a pooler.
   *
   * @param secrets settings in hexadecimal that must stay out of the server's log
   * @param schemas added to the search path, for the operators of their types
   * @param oneSnapshot whether it is REPEATABLE READ
   */
  public record Session(
      Map<String, String> settings,
      Map<String, String> secrets,
      List<String> schemas,
      boolean oneSnapshot,
      @Nullable ExportedSnapshot imported) {
    public static final Session PLAIN = new Session(Map.of(), List.of());

    public Session(Map<String, String> settings, List<String> schemas) {
      this(settings, Map.of(), schemas, false, null);
    }

    public Session withSecrets(Map<String, String> others) {
      return new Session(settings, others, schemas, oneSnapshot, imported);
    }

    public Session repeatable() {
      return new Session(settings, secrets, schemas, true, imported);
    }

    public Session importing(ExportedSnapshot snapshot) {
      return new Session(settings, secrets, schemas, true, snapshot);
    }
  }

  /**
   * A snapshot that another transaction has exported.
   *
   * @param digest the md5 of its {@code pg_current_snapshot()}. After a restart, another snapshot
   *     may have its name
   */
  public record ExportedSnapshot(String name, String digest) {}

  public <T> T transact(Session session, Work<T> work) {
    return withConnection(
        work,
        connection -> {
          T result = work.run(begin(connection, session));
          if (writable) {
            Cancellation.check();
            connection.commit();
          }
          return result;
        });
  }

  private interface ConnectionUse<T> {
    T run(Connection connection) throws SQLException;
  }

  private <T> T withConnection(Work<T> work, ConnectionUse<T> use) {
    try {
      return TransactionSpans.around(
          work,
          () -> {
            try (Connection connection = pool.borrow()) {
              return use.run(connection);
            }
          });
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /**
   * Like {@link #transact}, but never on a standby. The pool may have fallen back to one while the
   * URL's primary was down, so it chooses its server once more before it throws {@code refusal}.
   */
  public <T> T transactOnPrimary(
      Session session, Supplier<PagekeelException> refusal, Work<T> work) {
    Work<Optional<T>> unlessStandby =
        tx -> isStandby(tx.connection()) ? Optional.empty() : Optional.of(work.run(tx));
    Optional<T> result = transact(session, unlessStandby);
    if (result.isPresent()) {
      return result.get();
    }
    pool.evictAll();
    return transact(session, unlessStandby).orElseThrow(refusal);
  }

  /**
   * For queries of text that need no setting and no transaction. Each takes one round trip, in the
   * place of three.
   */
  public <T> T withAutocommit(Work<T> work) {
    return withConnection(
        work,
        connection -> {
          connection.setAutoCommit(true);
          return work.run(new Transaction(connection, null));
        });
  }

  /** A connection outside the pool, for a transaction that lasts. Its caller closes it. */
  public Connection connectAside() throws SQLException {
    return pool.connectAside();
  }

  public PagekeelException explain(SQLException failure) {
    return SqlErrors.explain(failure, url, writable);
  }

  /** Gives a transaction its settings in one round trip, and each secret in two more. */
  public Transaction begin(Connection connection, Session session) throws SQLException {
    return setup.begin(connection, session);
  }

  /** Whether a transaction would have to wait for others that are under way. */
  public boolean isBusy() {
    return pool.isBusy();
  }

  @Override
  public void close() {
    pool.close();
  }

  @Override
  public String toString() {
    return url.toString();
  }

  public static boolean isStandby(Connection connection) throws SQLException {
    return Sql.of("select where pg_is_in_recovery()").exists(connection);
  }

  public DatabaseUrl url() {
    return url;
  }

  /** Its name on its server. */
  public String name() {
    return url.database();
  }
}
