package io.pagekeel.internal.activities.engine.source;

/**
 * How a job reads.
 *
 * @param minRangeRows a listing is not cut into ranges smaller than this
 * @param maxRowsPerSecond 0 for no limit
 */
public record ReadSettings(int pageSize, int lanes, int minRangeRows, int maxRowsPerSecond) {
  public static final int MAX_PAGE_SIZE = 1_000_000;
  public static final int MAX_LANES = 64;

  /** A comparison reads only checksums, so its pages cover more rows. */
  public static final int ROWS_IN_A_COMPARISON = 400_000;

  private static final int DEFAULT_PAGE_SIZE = 100_000;
  private static final int DEFAULT_LANES = 3;

  /** Applies unless the job has chosen its number of lanes. */
  private static final int DEFAULT_MIN_RANGE_ROWS = 50_000;

  /**
   * The longest that a rate may keep a run from calling its source, which renews a snapshot's
   * lease.
   */
  private static final int MAX_IDLE_SECONDS = 10;

  /**
   * These settings, with pages so small that a snapshot's lease outlasts the wait that the rate
   * puts after each.
   */
  public ReadSettings underSnapshot() {
    if (maxRowsPerSecond == 0) {
      return this;
    }
    long largest = Math.max(1, (long) maxRowsPerSecond * MAX_IDLE_SECONDS / lanes);
    return new ReadSettings(
        (int) Math.min(pageSize, largest), lanes, minRangeRows, maxRowsPerSecond);
  }

  /** Fills in the default for each argument that is 0. */
  public static ReadSettings of(int pageSize, int lanes, int maxRowsPerSecond) {
    boolean limited = maxRowsPerSecond > 0;
    int defaultLanes = limited ? 1 : DEFAULT_LANES;
    int count = lanes > 0 ? lanes : defaultLanes;
    // Under a rate, the lanes' pages together hold at most one second of rows.
    int usual =
        limited
            ? Math.max(1, Math.min(maxRowsPerSecond / count, DEFAULT_PAGE_SIZE))
            : DEFAULT_PAGE_SIZE;
    return new ReadSettings(
        pageSize > 0 ? pageSize : usual,
        count,
        lanes > 0 ? 1 : DEFAULT_MIN_RANGE_ROWS,
        maxRowsPerSecond);
  }
}
