package io.pagekeel.internal.endpoint.page;

import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.parquet.ParquetFooter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a worker wants from a pass.
 *
 * @param since the source at the watermark from which an incremental pass would read
 * @param earlier the plan of a pass whose ranges this one should have too
 * @param extendsLastRange whether the rows past that plan's bound join its last range
 */
public record PlanRequest(
    Query query,
    String pass,
    PageFormat format,
    int lanes,
    int pageSize,
    int minRangeRows,
    @Nullable SourceBaseline since,
    @Nullable Signed earlier,
    boolean extendsLastRange) {
  static final int MAX_RANGES = 256;
  private static final int RANGES_PER_LANE = 4;

  /** Rounding ranges up by more would leave one lane to end the pass alone. */
  private static final int MAX_ROUNDING = 10_000;

  /** Keeps each hop along an index well inside the statement timeout. */
  private static final long MAX_STRIDE = 10_000_000;

  /**
   * How many of {@code rows} go into each range: a whole number of pages, unless that is less than
   * one.
   */
  long stride(long rows) {
    long share = Math.min(MAX_STRIDE, rows / ((long) lanes * RANGES_PER_LANE));
    if (pageSize > MAX_ROUNDING && share >= Math.max(pageSize, minRangeRows)) {
      // Round down, because a range's short last page would scan as many rows as a full one.
      return share / pageSize * pageSize;
    }
    long unit = Math.min(pageSize, MAX_ROUNDING);
    return (Math.max(share, minRangeRows - 1) / unit + 1) * unit;
  }

  /**
   * Refuses a pass that could not deliver every row. Returns the baseline of an incremental one,
   * which is taken before any of its rows is read.
   */
  @Nullable SourceBaseline admit(Selection selection, KeyRing keys, Connection connection)
      throws SQLException {
    UnreachableRowsCheck.refuseHiddenRows(selection, connection);
    UnreachableRowsCheck.refuseAllHidden(selection, connection);
    // A column that the role may not read fails here, before there is a pass to discard.
    selection.sql().unordered(selection.dataset().columns()).wrap("", " limit 0").run(connection);
    ReadMode reading = query.reading();
    if (reading.byKey()) {
      UnreachableRowsCheck.refuseAmbiguousKeys(
          selection, format.rows() == RowFormat.CHECKSUMS, connection);
    }
    if (reading.changedBefore() == null) {
      return null;
    }
    WatermarkValidator watermarks = new WatermarkValidator(selection, keys, connection);
    // Taken first, so that whatever happens during the check is left for the next one to see.
    SourceBaseline baseline = watermarks.baseline(reading.changedBefore());
    if (reading.changedFrom() != null) {
      watermarks.require(since, reading.changedFrom());
    }
    return baseline;
  }

  /**
   * The plan whose ranges end at {@code ends}, in turn. Only the last may be null, for no bound.
   */
  Plan answer(
      Selection selection,
      List<@Nullable Key> ends,
      @Nullable String snapshot,
      @Nullable String snapshotAt,
      long rows,
      @Nullable SourceBaseline baseline) {
    Dataset dataset = selection.dataset();
    List<Plan.Range> ranges =
        IntStream.range(0, ends.size())
            .mapToObj(i -> new Plan.Range(i == 0 ? null : ends.get(i - 1), ends.get(i)))
            .toList();
    boolean isParquet = format.rows() == RowFormat.PARQUET;
    return new Plan(
        Plan.KIND,
        Plan.VERSION,
        pass,
        selection.scope().hash(),
        selection.scope(),
        query.reading(),
        dataset.orderedByKey(),
        format.rows(),
        isParquet ? ParquetFooter.MAGIC : dataset.encoder(format.rows()).header(),
        ranges,
        snapshot,
        snapshotAt,
        rows,
        dataset.relation().rowSecurity(),
        baseline,
        isParquet ? ParquetBody.columns(dataset, format.types()) : null,
        selection.instant(),
        asOf(selection, snapshot == null ? null : snapshotAt));
  }

  /**
   * The plan's instant. It has none if it reads only changes, or if its rows come from another
   * server.
   */
  private @Nullable String asOf(Selection selection, @Nullable String spooledAt) {
    if (query.reading().changedFrom() != null || UnreachableRowsCheck.isForeign(selection)) {
      return null;
    }
    return selection.instant() == null ? spooledAt : selection.instant().asOf();
  }
}
