package io.pagekeel.internal.postgres.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import com.zaxxer.hikari.pool.HikariPool;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.postgres.connection.Connector;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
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

  private static final Map<String, String> FIXED_SETTINGS =
      Map.ofEntries(
          Map.entry("TimeZone", "UTC"),
          Map.entry("DateStyle", "ISO, YMD"),
          Map.entry("IntervalStyle", "postgres"),
          Map.entry("extra_float_digits", "1"),
          Map.entry("bytea_output", "hex"),
          Map.entry("array_nulls", "on"),
          Map.entry("quote_all_identifiers", "off"),
          // Above 0, a GIN index returns a random part of its matches.
          Map.entry("gin_fuzzy_search_limit", "0"),
          Map.entry("plan_cache_mode", "force_custom_plan"),
          Map.entry("jit", "off"));
  private static final Sql AS_OF = asOf("pg_last_xact_replay_timestamp()");
  private static final Sql AS_OF_WITHOUT_REPLAY = asOf("null");

  /**
   * A writer that stalls or vanishes must not hold its locks for long, nor wait long for another's.
   */
  private static final Map<String, String> WRITING =
      Map.of(
          "idle_in_transaction_session_timeout",
          "30s",
          "lock_timeout",
          "40s",
          "tcp_keepalives_idle",
          "15",
          "tcp_keepalives_interval",
          "5",
          "xmloption",
          "content",
          "client_min_messages",
          "error");

  public static final String SNAPSHOT_DIGEST = "md5(pg_current_snapshot()::text)";

  private static final int WRITERS = 16;
  private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(10);

  private final DatabaseUrl url;
  private final boolean writable;
  private final boolean skipsTriggers;
  private final int poolSize;
  private final Duration statementTimeout;
  private @Nullable HikariDataSource pool;

  /**
   * Whether the server has refused to say when it last replayed a commit, as an Aurora reader does.
   */
  private volatile boolean hidesReplayTime;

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
    this.skipsTriggers = skipsTriggers;
    this.writable = writable;
    this.url = url;
    this.poolSize = poolSize;
    this.statementTimeout = statementTimeout;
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
   * @param schemas added to the search path, for the operators of their types
   * @param oneSnapshot whether it is REPEATABLE READ
   */
  public record Session(
      Map<String, String> settings,
      List<String> schemas,
      boolean oneSnapshot,
      @Nullable ExportedSnapshot imported) {
    public static final Session PLAIN = new Session(Map.of(), List.of());

    public Session(Map<String, String> settings, List<String> schemas) {
      this(settings, schemas, false, null);
    }

    public Session repeatable() {
      return new Session(settings, schemas, true, imported);
    }

    public Session importing(ExportedSnapshot snapshot) {
      return new Session(settings, schemas, true, snapshot);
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
            try (Connection connection = pool().getConnection()) {
              return use.run(connection);
            }
          });
    } catch (SQLException e) {
      throw SqlErrors.explain(e, url, writable);
    }
  }

  /**
   * Like {@link #transact}, but never on a standby. The pool may have fallen back to one while the
   * URL's primary was down, so it chooses its server once more before it throws {@code refusal}.
   */
  public <T> T transactOnPrimary(
      Session session, Supplier<PagekeelException> refusal, Work<T> work) {
    Work<Optional<T>> unlessStandby =
        tx -> Database.isStandby(tx.connection()) ? Optional.empty() : Optional.of(work.run(tx));
    Optional<T> result = transact(session, unlessStandby);
    if (result.isPresent()) {
      return result.get();
    }
    pool().getHikariPoolMXBean().softEvictConnections();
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
    Connection connection = connector().getConnection();
    connection.setAutoCommit(false);
    connection.setReadOnly(!writable);
    return connection;
  }

  public PagekeelException explain(SQLException failure) {
    return SqlErrors.explain(failure, url, writable);
  }

  /** Gives a transaction its settings, in one round trip. */
  public Transaction begin(Connection connection, Session session) throws SQLException {
    if (hidesReplayTime) {
      return begin(connection, session, AS_OF_WITHOUT_REPLAY);
    }
    try {
      return begin(connection, session, AS_OF);
    } catch (SQLException e) {
      if (!SqlErrors.isUnsupportedOrForbidden(e)) {
        throw e;
      }
      connection.rollback();
      Transaction transaction = begin(connection, session, AS_OF_WITHOUT_REPLAY);
      hidesReplayTime = true;
      return transaction;
    }
  }

  private static Sql asOf(String onStandby) {
    return Sql.of(
        "to_char(case when pg_is_in_recovery() then "
            + onStandby
            + " else now() end at time zone 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')");
  }

  private Transaction begin(Connection connection, Session session, Sql asOf) throws SQLException {
    List<Sql> statements = new ArrayList<>();
    if (writable || session.oneSnapshot()) {
      statements.add(
          Sql.of(
              "set transaction isolation level "
                  + (session.oneSnapshot() ? "repeatable read" : "read committed")));
    }
    ExportedSnapshot imported = session.imported();
    if (imported != null) {
      statements.add(Sql.of("set transaction snapshot " + Sql.literal(imported.name())));
    }
    if (skipsTriggers) {
      // Supabase allows this setting through SET, and not through set_config().
      statements.add(Sql.of("set local session_replication_role = replica"));
    }
    statements.add(configuration(session, asOf));
    Sql all = Sql.join("; ", statements);
    try (PreparedStatement statement =
        imported == null ? all.prepareRepeated(connection) : all.prepare(connection)) {
      statement.execute();
      for (int i = 1; i < statements.size(); i++) {
        statement.getMoreResults();
      }
      ResultSet row = statement.getResultSet();
      row.next();
      if (imported != null && !imported.digest().equals(row.getString(2))) {
        throw new SQLException("another snapshot has that name now", SqlErrors.NO_SUCH_SNAPSHOT);
      }
      return new Transaction(connection, row.getString(1));
    }
  }

  /** Selects the transaction's time and, if it has imported a snapshot, the digest of that. */
  private Sql configuration(Session session, Sql asOf) {
    Map<String, String> settings = new HashMap<>(FIXED_SETTINGS);
    settings.put("statement_timeout", Long.toString(statementTimeout.toMillis()));
    if (writable) {
      settings.putAll(WRITING);
    }

    settings.putAll(session.settings());
    List<Sql> parts = new ArrayList<>(List.of(asOf));
    if (session.imported() != null) {
      parts.add(Sql.of(SNAPSHOT_DIGEST));
    }
    settings.forEach((name, value) -> parts.add(Sql.of("set_config(?, ?, true)", name, value)));
    if (!session.schemas().isEmpty()) {
      parts.add(SearchPath.extension(session.schemas()));
    }
    return Sql.join(", ", parts).wrap("select ", "");
  }

  /** Whether a transaction would have to wait for others that are under way. */
  public synchronized boolean isBusy() {
    return pool != null && pool.getHikariPoolMXBean().getActiveConnections() >= poolSize;
  }

  private synchronized HikariDataSource pool() {
    if (pool == null) {
      HikariConfig config = new HikariConfig();
      config.setDataSource(connector());
      config.setMaximumPoolSize(poolSize);
      config.setMinimumIdle(1);
      config.setConnectionTimeout(5_000);
      config.setExceptionOverride(new KeepAfterUnsupported());
      // Both are needed: under autocommit, the driver ignores read-only.
      config.setAutoCommit(false);
      config.setReadOnly(!writable);

      try {
        pool = new HikariDataSource(config);
      } catch (HikariPool.PoolInitializationException e) {
        throw SqlErrors.explain(
            e.getCause() instanceof SQLException cause ? cause : new SQLException(e),
            url,
            writable);
      }
    }
    return pool;
  }

  private Connector connector() {
    long socketTimeoutSeconds = writable ? 0 : statementTimeout.toSeconds() + 10;
    Map<String, String> defaults =
        Map.of(
            "ApplicationName", "pagekeel",
            // The driver then sends that name at login, and spares a round trip.
            "assumeMinServerVersion", "14",
            "connectTimeout", "4",
            "loginTimeout", "5",
            "tcpKeepAlive", "true",
            "prepareThreshold", "0",
            "socketTimeout", Long.toString(socketTimeoutSeconds));
    // A sink reads its stored pages back as hex, at twice their size.
    int maxResultBytes = writable ? 3 * MAX_FETCH_BYTES : MAX_FETCH_BYTES;
    // With binary transfer, a value's text changes from a statement's sixth execution.
    Map<String, String> forced =
        Map.of(
            "binaryTransfer", "false",
            "readOnlyMode", "transaction",
            "maxResultBuffer", Integer.toString(maxResultBytes));
    return new Connector(url, defaults, forced);
  }

  /** The pool would close a connection on which a function is not supported, as on Aurora. */
  private static final class KeepAfterUnsupported implements SQLExceptionOverride {
    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
      return SqlErrors.isUnsupportedOrForbidden(failure)
          ? SQLExceptionOverride.Override.DO_NOT_EVICT
          : SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
  }

  @Override
  public synchronized void close() {
    if (pool != null) {
      pool.close();
    }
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
