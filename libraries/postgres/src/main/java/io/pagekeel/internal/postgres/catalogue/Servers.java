package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Asks a server which one it is, with nothing that an unprivileged role may not call. */
public final class Servers {

  private Servers() {}

  public static SourceFingerprint.Server identify(Connection connection) throws SQLException {
    String cluster =
        ifAllowed(connection, "select system_identifier from pg_control_system()").orElse("");
    boolean standby = Database.isStandby(connection);
    long timeline = standby ? standbyTimeline(connection) : timeline(connection);
    // Recovery from a crash resets every statistic, and these are the least likely to be reset by
    // hand.
    String recoveredAt =
        ifAllowed(
                connection,
                "select max(extract(epoch from stats_reset)) from pg_stat_archiver where"
                    + " stats_reset > pg_postmaster_start_time()")
            .orElse(null);
    return Sql.of(
            "select oid, extract(epoch from pg_postmaster_start_time()) from pg_database where"
                + " datname = current_database()")
        .list(
            connection,
            row ->
                new SourceFingerprint.Server(
                    cluster + "/" + row.getString(1),
                    row.getString(2),
                    standby,
                    timeline,
                    recoveredAt))
        .get(0);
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
    try {
      return Optional.ofNullable(
          Sql.textOfEach(
                  connection,
                  List.of(Sql.of("savepoint optional"), Sql.of(query), Sql.of("release optional")))
              .get(0));
    } catch (SQLException e) {
      if (!SqlErrors.isUnsupportedOrForbidden(e)) {
        throw e;
      }
      Sql.of("rollback to optional; release optional").run(connection);
      return Optional.empty();
    }
  }

  /** How much of the log a primary has written, or a standby has replayed, in bytes. */
  public static Optional<Long> walBytes(Connection connection, boolean standby)
      throws SQLException {
    String position = standby ? "pg_last_wal_replay_lsn()" : "pg_current_wal_lsn()";
    return ifAllowed(connection, "select coalesce(" + position + " - '0/0', 0)")
        .map(Long::parseLong);
  }
}
