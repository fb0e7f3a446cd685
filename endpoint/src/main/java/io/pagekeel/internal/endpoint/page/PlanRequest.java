package io.pagekeel.internal.endpoint.page;

import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.Selection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a worker wants from a pass. */
public record PlanRequest(
    Query query, String pass, RowFormat format, int lanes, int pageSize, int minRangeRows) {
  static final int MAX_RANGES = 256;
  private static final int RANGES_PER_LANE = 4;

  /** Rounding ranges up by more would leave one lane to end the pass alone. */
  private static final int MAX_ROUNDING = 10_000;

  /** Keeps each hop along an index well inside the statement timeout. */
  private static final long MAX_STRIDE = 10_000_000;

  /** How many of {@code rows} go into each range: a whole number of pages, if those are small. */
  long stride(long rows) {
    long share = Math.min(MAX_STRIDE, rows / ((long) lanes * RANGES_PER_LANE));
    long unit = Math.min(pageSize, MAX_ROUNDING);
    return (Math.max(share, minRangeRows - 1) / unit + 1) * unit;
  }

  /**
   * The plan whose ranges end at {@code ends}, in turn. Only the last may be null, for no bound.
   */
  Plan answer(
      Selection selection,
      List<@Nullable Key> ends,
      @Nullable String snapshot,
      @Nullable String snapshotAt,
      long rows) {
    Dataset dataset = selection.dataset();
    List<Plan.Range> ranges =
        IntStream.range(0, ends.size())
            .mapToObj(i -> new Plan.Range(i == 0 ? null : ends.get(i - 1), ends.get(i)))
            .toList();
    return new Plan(
        Plan.KIND,
        Plan.VERSION,
        pass,
        selection.scope().hash(),
        selection.scope(),
        query.reading(),
        dataset.orderedByKey(),
        format,
        dataset.encoder(format).header(),
        ranges,
        snapshot,
        snapshotAt,
        rows,
        dataset.relation().rowSecurity());
  }
}
