package io.pagekeel.internal.postgres.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import com.zaxxer.hikari.pool.HikariPool;
import io.pagekeel.internal.postgres.connection.Connector;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The connections of a {@link Database}. It opens none until the first is asked for. */
final class ConnectionPool implements AutoCloseable {
  private final DatabaseUrl url;
  private final int poolSize;
  private final Duration statementTimeout;
  private final boolean writable;
  private @Nullable HikariDataSource pool;

  ConnectionPool(DatabaseUrl url, int poolSize, Duration statementTimeout, boolean writable) {
    this.url = url;
    this.poolSize = poolSize;
    this.statementTimeout = statementTimeout;
    this.writable = writable;
  }

  /** Closing the connection gives it back. */
  Connection borrow() throws SQLException {
    return pool().getConnection();
  }

  /** A connection that is set up like the pool's, and does not count towards its size. */
  Connection connectAside() throws SQLException {
    Connection connection = connector().getConnection();
    connection.setAutoCommit(false);
    connection.setReadOnly(!writable);
    return connection;
  }

  /** Closes the idle connections now, and the others when they are given back. */
  void evictAll() {
    pool().getHikariPoolMXBean().softEvictConnections();
  }

  synchronized boolean isBusy() {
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
    int maxResultBytes = writable ? 3 * Database.MAX_FETCH_BYTES : Database.MAX_FETCH_BYTES;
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
}
