package io.pagekeel.internal.endpoint.page;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgResultSet;

/** A result, row by row, as PostgreSQL's own bytes. It fetches fewer rows at once as they widen. */
final class RowCursor implements AutoCloseable {
  private static final int FETCH_BYTES = 1 << 20;
  private static final int CELL_OVERHEAD = 24;

  private final PreparedStatement statement;
  private final ResultSet rows;
  private final boolean[] binary;
  private final boolean rowByRow;
  private int widest;

  /**
   * Runs {@code sql}, whose first columns are {@code selected}.
   *
   * @param expectedWidth a guess at the bytes that a row takes in memory; from {@link
   *     Database#MAX_FETCH_BYTES} on, rows are fetched one by one
   */
  RowCursor(Connection connection, Sql sql, List<Column> selected, int expectedWidth)
      throws SQLException {
    rowByRow = expectedWidth >= Database.MAX_FETCH_BYTES;
    statement = sql.prepare(connection);
    statement.setFetchSize(fetchSize(expectedWidth));
    rows = statement.executeQuery().unwrap(PgResultSet.class);
    binary = new boolean[selected.size()];
    for (int i = 0; i < binary.length; i++) {
      Column column = selected.get(i);
      if (Integer.toUnsignedLong(((PgResultSet) rows).getColumnOID(i + 1)) != column.base().oid()) {
        throw ErrorCode.SCHEMA_CHANGED.error(
            "the type of " + Sql.identifier(column.name()) + " changed while it was being read",
            "Undo that change and go on, or begin again with --restart.");
      }
      binary[i] = column.valueType().is(ValueType.Kind.BYTES);
    }
  }

  boolean next() throws SQLException {
    return rows.next();
  }

  byte[] @Nullable [] cells() throws SQLException {
    byte[] @Nullable [] cells = new byte[binary.length][];
    int width = 0;
    for (int i = 0; i < cells.length; i++) {
      // For every type but bytea, getBytes gives the text as it came.
      byte[] cell = binary[i] ? text(rows.getString(i + 1)) : rows.getBytes(i + 1);
      cells[i] = cell;
      width += CELL_OVERHEAD + (cell == null ? 0 : cell.length);
    }
    if (width > widest) {
      widest = width;
      rows.setFetchSize(rowByRow ? 1 : fetchSize(widest));
    }
    return cells;
  }

  /** The column after the selected ones. */
  long rank() throws SQLException {
    return rows.getLong(binary.length + 1);
  }

  Key lastColumns(int count) throws SQLException {
    int all = rows.getMetaData().getColumnCount();
    List<@Nullable String> values = new ArrayList<>();
    for (int i = all - count + 1; i <= all; i++) {
      values.add(rows.getString(i));
    }
    return new Key(values);
  }

  int widest() {
    return widest;
  }

  private static int fetchSize(int width) {
    return Math.max(1, FETCH_BYTES / Math.max(CELL_OVERHEAD, width));
  }

  private static byte @Nullable [] text(@Nullable String value) {
    return value == null ? null : value.getBytes(US_ASCII);
  }

  @Override
  public void close() throws SQLException {
    statement.close();
  }
}
