package io.pagekeel.internal.endpoint.page;

import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.value.Row;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Reads one dataset's pages as text. It remembers how wide the rows were, to size the next fetch.
 */
final class TableReader {
  private volatile int expectedWidth = 4096;
  private volatile int expectedBytesInARow = 256;

  PageRows read(Connection connection, PageQuery query) throws SQLException {
    return read(connection, query, /* rowByRow= */ false);
  }

  /** Reads one page. With {@code rowByRow}, only an oversized row makes an oversized fetch. */
  PageRows read(Connection connection, PageQuery query, boolean rowByRow) throws SQLException {
    KeysetSql keyset = query.selection().sql();
    boolean ambiguous = keyset.hasAmbiguousKeys();
    Sql sql = ambiguous ? keyset.withKeys(query.sql(), query.dataset().columns()) : query.sql();
    boolean ranked = query.ranked();

    KeyedPage page = new KeyedPage(query, expectedBytesInARow);
    Key exactKey = null;
    int width = rowByRow ? Database.MAX_FETCH_BYTES : expectedWidth;
    try (RowCursor rows = new RowCursor(connection, sql, query.selected(), width)) {
      while (rows.next()) {
        Row row = Row.of(rows.cells());
        if (ranked) {
          page.requireUnique(row, rows.rank());
        }
        if (!page.offer(row)) {
          break;
        }
        if (ambiguous) {
          exactKey = rows.lastColumns(keyset.order().size());
        }
      }
      expectedWidth = Math.min(rows.widest(), Database.MAX_FETCH_BYTES - 1);
    } catch (SQLException e) {
      if (SqlErrors.isOversizedFetch(e)) {
        // If the dropped connection held the job's snapshot, the retry comes as a new call, so
        // remember to fetch little.
        expectedWidth = Database.MAX_FETCH_BYTES - 1;
      }
      OversizedFetch.throwIf(e, page.count());
      throw e;
    }

    PageRows read = page.end();
    if (exactKey != null) {
      read.endAt(exactKey);
    }
    if (read.count() > 0) {
      expectedBytesInARow = read.bytesInARow();
    }
    return read;
  }
}
