package io.pagekeel.internal.postgres.database;

import io.pagekeel.internal.postgres.database.Database.ExportedSnapshot;
import io.pagekeel.internal.postgres.database.Database.Session;
import io.pagekeel.internal.postgres.database.Database.Transaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Begins each transaction of a {@link Database} with the fixed settings and its session's. */
final class TransactionSetup {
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

  private final Duration statementTimeout;
  private final boolean writable;
  private final boolean skipsTriggers;

  /**
   * Whether the server has refused to say when it last replayed a commit, as an Aurora reader does.
   */
  private volatile boolean hidesReplayTime;

  TransactionSetup(Duration statementTimeout, boolean writable, boolean skipsTriggers) {
    this.statementTimeout = statementTimeout;
    this.writable = writable;
    this.skipsTriggers = skipsTriggers;
  }

  Transaction begin(Connection connection, Session session) throws SQLException {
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
      for (Map.Entry<String, String> secret : session.secrets().entrySet()) {
        SecretSettings.set(connection, secret.getKey(), secret.getValue());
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
      parts.add(Sql.of(Database.SNAPSHOT_DIGEST));
    }
    settings.forEach((name, value) -> parts.add(Sql.of("set_config(?, ?, true)", name, value)));
    if (!session.schemas().isEmpty()) {
      parts.add(SearchPath.extension(session.schemas()));
    }
    return Sql.join(", ", parts).wrap("select ", "");
  }
}
