package io.pagekeel.internal.endpoint.page;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.copy.CopiedColumn;
import io.pagekeel.internal.postgres.copy.CopiedRows;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.value.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Reads a job's pages through a binary COPY, where rows are narrow enough for that to pay. Other
 * pages go to the {@link TableReader}, which gives the same bytes for the same rows.
 *
 * <p>A COPY cannot be stopped when its page is full. So it asks only for as many rows as should
 * fit, going by the page before.
 */
final class CopyReader {
  private static final int MAX_BYTES_IN_A_ROW = 4096;
  private static final int ROWS_IN_A_SAMPLE = 200;
  private static final double PLANNED_FULLNESS = 0.98;
  private static final int MAX_SHAPES = 100;

  /** How long COPY is left alone once it has proved unfit for this dataset. */
  private static final long PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final TableReader table;
  private final Cache<Shape, Integer> bytesInARow =
      CacheBuilder.newBuilder().maximumSize(MAX_SHAPES).build();
  private volatile long pausedUntil = System.nanoTime();

  /** What decides how wide a row is in its page. */
  private record Shape(PageFormat format, List<String> columns) {
    static Shape of(PageQuery query) {
      return new Shape(
          query.format(), query.dataset().columns().stream().map(Column::name).toList());
    }
  }

  CopyReader(TableReader table) {
    this.table = table;
  }

  PageRows read(Connection connection, PageQuery query) throws SQLException {
    if (query.selection().sql().hasAmbiguousKeys() || System.nanoTime() - pausedUntil < 0) {
      return table.read(connection, query);
    }
    Shape shape = Shape.of(query);
    Integer width = bytesInARow.getIfPresent(shape);
    PageRows page =
        width == null ? readUnmeasured(connection, query) : read(connection, query, width);
    if (page.count() > 0) {
      bytesInARow.put(shape, page.bytesInARow());
    }
    return page;
  }

  private PageRows readUnmeasured(Connection connection, PageQuery query) throws SQLException {
    PageRows sample = table.read(connection, query.atMost(ROWS_IN_A_SAMPLE));
    boolean isWholePage =
        !sample.hasMore()
            || sample.count() < ROWS_IN_A_SAMPLE
            || query.limits().rows() == ROWS_IN_A_SAMPLE;
    return isWholePage ? sample : read(connection, query, sample.bytesInARow());
  }

  private PageRows read(Connection connection, PageQuery query, int width) throws SQLException {
    if (width > MAX_BYTES_IN_A_ROW) {
      return table.read(connection, query);
    }
    int rowsThatFit = Math.max(1, (int) (PLANNED_FULLNESS * query.limits().bytes() / width));
    Optional<PageRows> page = copy(connection, query.atMost(rowsThatFit), width);
    if (page.isPresent()) {
      return page.get();
    }
    pause();
    return table.read(connection, query);
  }

  /** Empty if a row has a value that is too large for COPY. */
  private Optional<PageRows> copy(Connection connection, PageQuery query, int width)
      throws SQLException {
    // A COPY does not say what types it sends. This checks them, and its locks then keep them.
    new RowCursor(connection, query.sql().wrap("", " limit 0"), query.selected(), width).close();

    List<CopiedColumn> columns = columns(connection, query);
    Sql sql = query.sql(columns.stream().map(CopiedColumn::expression).toList());
    int rankColumn = columns.size();
    boolean ranked = query.ranked();
    if (ranked) {
      columns.add(CopiedColumn.bigint("rank"));
    }

    KeyedPage page =
        passesRowsOn(query)
            ? new KeyedPage(query, width, BinaryCopyBody::new)
            : new KeyedPage(query, width);
    try (CopiedRows rows = new CopiedRows(connection, sql, columns)) {
      for (Row row = rows.next(); row != null; row = rows.next()) {
        if (rows.lacksValue(row)) {
          return Optional.empty();
        }
        if (ranked) {
          page.requireUnique(row, row.number(rankColumn));
        }
        if (!page.offer(row)) {
          break;
        }
      }
    } catch (SQLException e) {
      // The timeout covers all of a COPY, and otherwise each fetch alone.
      if (SqlErrors.isStopped(e) || SqlErrors.isOversizedFetch(e)) {
        pause();
      }
      OversizedFetch.throwIf(e, page.count());
      throw e;
    }
    return Optional.of(page.end());
  }

  private static List<CopiedColumn> columns(Connection connection, PageQuery query)
      throws SQLException {
    boolean needGuards = CopiedColumn.needGuards(connection, query.dataset().relation());
    List<Column> selected = query.selected();
    Set<Column> neverSpelled = neverSpelled(query);
    List<CopiedColumn> columns = new ArrayList<>();
    for (Column column : selected) {
      String name = KeysetSql.alias(columns.size());
      CopiedColumn copied = CopiedColumn.of(column, name, neverSpelled.contains(column));
      columns.add(needGuards ? copied.withGuard(selected.size()) : copied);
    }
    return columns;
  }

  /**
   * Whether the server's rows are the page's: they have only served columns, each in its type's
   * binary form.
   */
  private static boolean passesRowsOn(PageQuery query) {
    Dataset dataset = query.dataset();
    return query.format().rows() == RowFormat.COPY
        && !query.ranked()
        && query.selected().equals(dataset.columns())
        && dataset.columns().stream()
            .allMatch(column -> CopiedColumn.hasBinaryForm(column, !isInKey(dataset, column)));
  }

  private static boolean isInKey(Dataset dataset, Column column) {
    return dataset.key().contains(column)
        || dataset.order().stream().anyMatch(sort -> sort.column().equals(column));
  }

  /** The columns whose text shows neither in the page nor in a key. */
  private static Set<Column> neverSpelled(PageQuery query) {
    Dataset dataset = query.dataset();
    Set<Column> columns = new HashSet<>();
    if (query.format().rows() == RowFormat.PARQUET) {
      columns.addAll(ParquetBody.ofUsualType(dataset, query.format().types()));
    } else if (passesRowsOn(query)) {
      columns.addAll(dataset.columns());
    }
    columns.removeIf(column -> isInKey(dataset, column));
    return columns;
  }

  private void pause() {
    pausedUntil = System.nanoTime() + PAUSE_NANOS;
  }
}
