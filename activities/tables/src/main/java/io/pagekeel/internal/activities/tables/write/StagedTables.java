package io.pagekeel.internal.activities.tables.write;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The tables in {@code pagekeel_ledger} that hold one table's changes until they are applied. They
 * are unlogged, so a crash of the target empties them: their users count their rows.
 *
 * @param id that of the table's ledger
 */
public record StagedTables(String id) {
  /** The rows to write. For a table that the run creates, it is that table. */
  public String rows() {
    return named("rows");
  }

  /** The keys to delete. */
  public String deletes() {
    return named("deletes");
  }

  /** What the open pass has read. */
  public String pass() {
    return named("pass");
  }

  /** The keys of the rows to ask the source for, as text, numbered from 1. */
  public String wanted() {
    return named("wanted");
  }

  private String named(String purpose) {
    return "pagekeel_ledger." + purpose + "_" + id;
  }

  /**
   * Makes one of them from a query, in the place of any that is there. Returns how many rows it
   * has.
   */
  public long create(Connection connection, String table, Sql query) throws SQLException {
    drop(connection, table);
    return Sql.format(
            "create unlogged table %s with (autovacuum_enabled = false) as %s", table, query)
        .run(connection);
  }

  /** Makes one that has these expressions of the target's columns, and no rows. */
  public void createEmpty(Connection connection, String table, String columns, TableMapping target)
      throws SQLException {
    create(connection, table, Sql.format("select %s from %s with no data", columns, target.name()));
  }

  /** Takes a query whose first column is a key as an array of text. Returns how many there are. */
  public long want(Connection connection, Sql keys) throws SQLException {
    return create(
        connection,
        wanted(),
        Sql.format("select row_number() over () as number, * from (%s) k (key)", keys));
  }

  /** The wanted keys that follow the first {@code after}. */
  public List<Key> wantedKeys(Connection connection, long after) throws SQLException {
    return Sql.format(
            "select key from %s where number > %s and number <= %s",
            wanted(), after, after + BulkTools.MAX_KEYS)
        .list(connection, row -> new Key(Sql.texts(row, 1)));
  }

  /** Empty if there is no such table. */
  public static Optional<Long> count(Connection connection, String table) throws SQLException {
    boolean exists = Sql.of("select where to_regclass(?) is not null", table).exists(connection);
    return exists
        ? Optional.of(Sql.of("select count(*) from " + table).number(connection))
        : Optional.empty();
  }

  /** False if there is no such table, or if it has another number of rows, as after a crash. */
  public static boolean hasExactly(Connection connection, String table, long rows)
      throws SQLException {
    return count(connection, table).equals(Optional.of(rows));
  }

  public void drop(Connection connection, String table) throws SQLException {
    Sql.of("drop table if exists " + table).run(connection);
  }

  public void dropAll(Connection connection) throws SQLException {
    dropAll(connection, List.of(this));
  }

  public static void dropAll(Connection connection, List<StagedTables> all) throws SQLException {
    String names =
        all.stream()
            .flatMap(one -> Stream.of(one.rows(), one.deletes(), one.pass(), one.wanted()))
            .collect(joining(", "));
    Sql.of("drop table if exists " + names).run(connection);
  }
}
