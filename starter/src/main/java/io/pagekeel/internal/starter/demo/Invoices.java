package io.pagekeel.internal.starter.demo;

import io.pagekeel.internal.postgres.database.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.postgresql.PGConnection;

/** The demo's table, the writer that keeps it changing, and its comparison with a file. */
public final class Invoices {
  static final int COUNT = 40_000;

  private static final String INSERT =
      "insert into invoices select g, 'customer ' || g % 977, timestamptz '2026-01-01 00:00Z' + g *"
          + " interval '61.000007 s', g * 7919 % 1000000 / 100.0 from generate_series(?::bigint,"
          + " ?::bigint) g";

  private final DataSource database;
  private final SteadyWriter writer;

  /** How a file differs from the rows that were there for the whole export. */
  record Difference(long rows, long missing, long surplus) {}

  private Invoices(DataSource database) {
    this.database = database;
    this.writer = new SteadyWriter(database, Invoices::changes);
  }

  public static Invoices create(DataSource database) throws SQLException {
    try (Connection connection = database.getConnection()) {
      Sql.of(
              "create table invoices (id bigint primary key, customer text, created_at timestamptz,"
                  + " amount numeric(12,2))")
          .run(connection);
      Sql.of(INSERT, "1", Integer.toString(COUNT)).run(connection);
    }
    return new Invoices(database);
  }

  String version() throws SQLException {
    try (Connection connection = database.getConnection()) {
      return Integer.toString(connection.getMetaData().getDatabaseMajorVersion());
    }
  }

  SteadyWriter writer() {
    return writer;
  }

  /** Adds invoices at both ends, deletes some of those, and rewrites old ones in place. */
  private static List<Sql> changes(long round) {
    String last = Long.toString(COUNT + round);
    String first = Long.toString(-round);
    String old = Long.toString(1 + round * 7919 % COUNT);
    return List.of(
        Sql.of(INSERT, last, last),
        Sql.of(INSERT, first, first),
        Sql.of("delete from invoices where id = ?", first),
        Sql.of("update invoices set amount = amount where id = ?", old));
  }

  /** Has PostgreSQL load the file and compare every value. */
  Difference compareWith(Path csv) throws SQLException, IOException {
    try (Connection connection = database.getConnection();
        InputStream in = Files.newInputStream(csv)) {
      Sql.of("create temporary table file (like invoices)").run(connection);
      long rows =
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn("copy file from stdin csv header", in);
      String stable = "(select * from invoices where id between 1 and " + COUNT + ")";
      return Sql.of(
              "select (select count(*) from ("
                  + stable
                  + " except all table file) a), (select count(*) from (table file except all "
                  + stable
                  + ") b)")
          .list(connection, row -> new Difference(rows, row.getLong(1), row.getLong(2)))
          .get(0);
    }
  }
}
