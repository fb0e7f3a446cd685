package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Asks a server which one it is, with nothing that an unprivileged role may not call. */
public final class Servers {

  private static final String CLUSTER = "select system_identifier from pg_control_system()";
  private static final String DATABASE =
      "select oid from pg_database where datname = current_database()";
  private static final String STARTED_AT = "select extract(epoch from pg_postmaster_start_time())";
  private static final String IS_STANDBY = "select pg_is_in_recovery()";

  /**
   * Recovery from a crash resets every statistic, and these are the least likely to be reset by
   * hand.
   */
  private static final String RECOVERED_AT =
      "select max(extract(epoch from stats_reset)) from pg_stat_archiver where stats_reset >"
          + " pg_postmaster_start_time()";

  private Servers() {}

  public static SourceFingerprint.Server identify(Connection connection) throws SQLException {
    Iterator<Optional<String>> answers =
        eachIfAllowed(connection, List.of(CLUSTER, DATABASE, STARTED_AT, IS_STANDBY, RECOVERED_AT))
            .iterator();
    String cluster = answers.next().orElse("");
    String database = answers.next().orElseThrow();
    String startedAt = answers.next().orElseThrow();
    boolean standby = answers.next().orElseThrow().equals("t");
    String recoveredAt = answers.next().orElse(null);

    long timeline = standby ? standbyTimeline(connection) : timeline(connection);
    return new SourceFingerprint.Server(
        cluster + "/" + database, startedAt, standby, timeline, recoveredAt);
  }

  /**
   * A primary's timeline, or 0 if it cannot be asked. The control file would name the old timeline
   * until the next checkpoint.
   */
  public static long timeline(Connection connection) throws SQLException {
    return ifAllowed(connection, "select left(pg_walfile_name(pg_current_wal_lsn()), 8)")
        .map(hex -> Long.parseLong(hex, 16))
        .orElse(0L);
  }

  /** How far a primary has written its log. */
  public static Optional<String> walPosition(Connection connection) throws SQLException {
    return ifAllowed(connection, "select pg_current_wal_flush_lsn()");
  }

  private static long standbyTimeline(Connection connection) throws SQLException {
    String query =
        "select greatest(timeline_id, min_recovery_end_timeline) from pg_control_checkpoint(),"
            + " pg_control_recovery()";
    return ifAllowed(connection, query).map(Long::parseLong).orElse(0L);
  }

  private static Optional<String> ifAllowed(Connection connection, String query)
      throws SQLException {
    return eachIfAllowed(connection, List.of(query)).get(0);
  }

  /** Takes one round trip, unless the server refuses one of the queries. */
  private static List<Optional<String>> eachIfAllowed(Connection connection, List<String> queries)
      throws SQLException {
    List<Sql> statements = new ArrayList<>(List.of(Sql.of("savepoint optional")));
    queries.forEach(query -> statements.add(Sql.of(query)));
    statements.add(Sql.of("release optional"));
    try {
      return Sql.textOfEach(connection, statements).stream().map(Optional::ofNullable).toList();
    } catch (SQLException e) {
      if (!SqlErrors.isUnsupportedOrForbidden(e)) {
        throw e;
      }
      Sql.of("rollback to optional; release optional").run(connection);
    }
    if (queries.size() == 1) {
      return List.of(Optional.empty());
    }

    List<Optional<String>> answers = new ArrayList<>();
    for (String query : queries) {
      answers.add(ifAllowed(connection, query));
    }
    return answers;
  }

  /** How much of the log a primary has written, or a standby has replayed, in bytes. */
  public static Optional<Long> walBytes(Connection connection, boolean standby)
      throws SQLException {
    String position = standby ? "pg_last_wal_replay_lsn()" : "pg_current_wal_lsn()";
    return ifAllowed(connection, "select coalesce(" + position + " - '0/0', 0)")
        .map(Long::parseLong);
  }
}
