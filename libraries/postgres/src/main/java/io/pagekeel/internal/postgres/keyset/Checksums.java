package io.pagekeel.internal.postgres.keyset;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Counts and hashes ranges of rows inside the database. Both sides of a reconciliation run this.
 *
 * @param seed another for each page, so that a collision does not repeat
 */
public record Checksums(KeysetSql table, List<Column> columns, String seed) {
  /** Keeps each statement well inside its timeout. */
  private static final int AT_ONCE = 100;

  /**
   * Takes the intervals as {@code b}, a row's hash, which rows to count apart, and an interval's
   * rows.
   */
  private static final String SUMS =
      """
      select s.* from %s, lateral (
        select count(*), coalesce(sum(%s), 0), count(*) filter (where %s) from (%s) r) s
      order by b.n
      """;

  /** The rows above {@code after}, up to and including {@code until}. */
  public record Interval(@Nullable Key after, @Nullable Key until) {}

  /** What an interval holds. Sums, unlike XOR, do not let two equal rows cancel out. */
  public record Sum(long count, String sum, long counted) {}

  /** An interval's ends, as columns of {@code b}. Intervals whose NULLs agree share a statement. */
  private record Ends(@Nullable ScanBoundary after, @Nullable ScanBoundary until) {}

  /**
   * Sums up to {@code limit} rows of each interval.
   *
   * @param counting which rows to count apart, given each column's name in the query
   */
  public List<Sum> of(
      Connection connection,
      List<Interval> intervals,
      long limit,
      Function<Function<Column, String>, Sql> counting)
      throws SQLException {
    List<Sum> sums = new ArrayList<>();
    int from = 0;
    while (from < intervals.size()) {
      List<Interval> batch = batchAt(intervals, from);
      Ends ends = ends(batch.get(0));
      Sql rows = table.between(columns, ends.after(), ends.until(), limit, /* ranked= */ false);
      Sql query =
          Sql.format(
              SUMS,
              asTable(batch),
              RowHash.of(columns, this::alias, seed),
              counting.apply(this::alias),
              rows);
      sums.addAll(
          query.list(connection, row -> new Sum(row.getLong(1), row.getString(2), row.getLong(3))));
      from += batch.size();
    }
    return sums;
  }

  /** The intervals from {@code from} on that one statement can sum. */
  private static List<Interval> batchAt(List<Interval> intervals, int from) {
    Ends ends = ends(intervals.get(from));
    return intervals.subList(from, intervals.size()).stream()
        .limit(AT_ONCE)
        .takeWhile(interval -> ends(interval).equals(ends))
        .toList();
  }

  private static Ends ends(Interval interval) {
    return new Ends(edge("after", interval.after()), edge("until", interval.until()));
  }

  private static @Nullable ScanBoundary edge(String end, @Nullable Key key) {
    return key == null ? null : ScanBoundary.of(key, (index, text) -> Sql.of("b." + end + index));
  }

  /** OFFSET keeps the casts here. Without it they would be repeated for every row. */
  private Sql asTable(List<Interval> intervals) {
    StringJoiner select = new StringJoiner(", ", "(select n, ", "");
    for (String end : List.of("after", "until")) {
      for (int i = 0; i < table.order().size(); i++) {
        String type = table.order().get(i).column().base().sql();
        select.add("(i -> '" + end + "' ->> " + i + ")::" + type + " as " + end + i);
      }
    }
    return Sql.of(
        select + " from jsonb_array_elements(?::jsonb) with ordinality e (i, n) offset 0) b",
        Json.write(intervals));
  }

  private String alias(Column column) {
    return "c" + columns.indexOf(column);
  }
}
