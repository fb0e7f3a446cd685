package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The oldest transaction that may still write to this database. No row that is written later has an
 * older {@code xmin}.
 */
public record XminHorizon(long xid) {
  // The snapshot's own xmin would also wait for the transactions of other databases.
  private static final String NOW =
      """
      select coalesce(min(running), pg_snapshot_xmax(pg_current_snapshot())::text::bigint)
      from (select pg_snapshot_xip(pg_current_snapshot())::text::bigint) s (running)
      where (running % 4294967296)::text::xid in (
        select backend_xid from pg_stat_activity where datname = current_database()
        union all
        select transaction from pg_prepared_xacts where database = current_database())
      """;

  // A standby lists no running transaction, and so has only its xmin to go by.
  private static final String OF_SNAPSHOT =
      """
      select case when pg_is_in_recovery() then pg_snapshot_xmin(pg_current_snapshot())::text::bigint
                  else coalesce(min(running), pg_snapshot_xmax(pg_current_snapshot())::text::bigint) end
      from (select pg_snapshot_xip(pg_current_snapshot())::text::bigint) s (running)
      where not exists (
        select from pg_stat_activity
        where backend_xid = (running % 4294967296)::text::xid and datname <> current_database())
        and running % 4294967296 <> all(?::bigint[])
      """;

  private static final String OF_OTHER_DATABASES =
      """
      select backend_xid::text::bigint from pg_stat_activity
      where backend_xid is not null and datname <> current_database()
      union all
      select transaction::text::bigint from pg_prepared_xacts where database <> current_database()
      """;

  /**
   * Rows keep 32 bits of an id, so an older horizon would lie in their future. This leaves a
   * margin.
   */
  private static final long MAX_AGE = 2_000_000_000L;

  /** No row that this transaction's snapshot cannot see has an older {@code xmin}. */
  public static XminHorizon ofSnapshot(Connection connection) throws SQLException {
    return ofSnapshot(connection, List.of());
  }

  /**
   * The same, given what {@link #transactionsOfOtherDatabases} found just before the snapshot. One
   * that is prepared or has ended since would otherwise hold the horizon back, as no session has
   * it.
   */
  public static XminHorizon ofSnapshot(Connection connection, List<Long> ofOtherDatabases)
      throws SQLException {
    return new XminHorizon(Sql.of(OF_SNAPSHOT, Sql.array(ofOtherDatabases)).number(connection));
  }

  public static List<Long> transactionsOfOtherDatabases(Connection connection) throws SQLException {
    return Sql.of(OF_OTHER_DATABASES).list(connection, row -> row.getLong(1));
  }

  /**
   * False if it lies in the future, as after a restore, or too far back for {@link #writtenSince}.
   */
  public boolean isUsable(Connection connection) throws SQLException {
    long age = Sql.of("select pg_snapshot_xmax(pg_current_snapshot())").number(connection) - xid;
    return age >= 0 && age < MAX_AGE;
  }

  /**
   * The current horizon. A transaction that ends during the call is seen by every later statement.
   */
  public static XminHorizon now(Connection connection) throws SQLException {
    return new XminHorizon(Sql.of(NOW).number(connection));
  }

  /**
   * True of each row of {@code t} that was written since, and of a few that were written just
   * before.
   */
  public String writtenSince() {
    return "age(t.xmin) between 1 and (select age('"
        + Integer.toUnsignedString((int) xid)
        + "'::xid))";
  }
}
