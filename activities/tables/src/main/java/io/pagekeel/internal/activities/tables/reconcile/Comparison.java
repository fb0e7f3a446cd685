package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.ledger.ComparedKeys;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.ValueConversionCheck;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RangeChecksum;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Checksums;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one page of buckets with the target, and notes the keys that seem to differ as suspects.
 */
final class Comparison {
  private static final int MAX_FETCHED_ROWS = 10_000;
  private static final int STAGED_BYTES = 1 << 20;

  /** Neighbouring buckets of so many rows that all differ are repaired in bulk. */
  private static final int BULK_ROWS = 5_000;

  private final ComparisonContext context;
  private final String batch;
  private final boolean byRanges;
  private final List<Fetched> fetched = new ArrayList<>();
  private long unsettled;

  /** All the source's rows of an interval, waiting to be compared together with others. */
  private record Fetched(@Nullable Key after, @Nullable Key until, SignedPage page) {
    /** Takes the interval that was asked for, of which the page may be only the start. */
    static Fetched of(@Nullable Key after, @Nullable Key until, SignedPage page) {
      Evidence evidence = page.evidence();
      return new Fetched(after, evidence.hasMore() ? evidence.lastKey() : until, page);
    }
  }

  /** Takes the name under which it notes suspects. */
  Comparison(ComparisonContext context, String batch) {
    this.context = context;
    this.batch = batch;
    byRanges = ComparisonContext.rangesAgree(context.target());
  }

  /** Returns how many of the source's rows are too recent to be judged. */
  long compare(@Nullable Key start, List<RangeChecksum> buckets, String seed) {
    List<Checksums.Interval> intervals = new ArrayList<>();
    Key after = start;
    for (RangeChecksum bucket : buckets) {
      intervals.add(new Checksums.Interval(after, bucket.until()));
      after = bucket.until();
    }
    List<Checksums.Sum> sums = byRanges ? sums(intervals, buckets, seed) : List.of();
    IntPredicate agrees =
        i ->
            byRanges
                && sums.get(i).count() == buckets.get(i).count()
                && sums.get(i).sum().equals(buckets.get(i).sum());
    int next = 0;
    while (next < buckets.size()) {
      if (agrees.test(next)) {
        unsettled += sums.get(next).counted();
        next++;
        continue;
      }
      // Neighbours that all differ are fetched together.
      int first = next;
      long rows = 0;
      while (next < buckets.size() && !agrees.test(next)) {
        rows += buckets.get(next).count() + 1;
        next++;
      }
      fetch(
          intervals.get(first).after(),
          intervals.get(next - 1).until(),
          (int) Math.min(rows, MAX_FETCHED_ROWS));
    }
    compareFetched();
    return unsettled;
  }

  /** The target's side of each bucket. One row more than the largest bucket is enough to differ. */
  private List<Checksums.Sum> sums(
      List<Checksums.Interval> intervals, List<RangeChecksum> buckets, String seed) {
    long limit = buckets.stream().mapToLong(RangeChecksum::count).max().orElse(0) + 1;
    Checksums checksums = new Checksums(context.keyset(), context.target().columns(), seed);
    return context.transact(
        connection -> checksums.of(connection, intervals, limit, context::recent));
  }

  private void fetch(@Nullable Key start, @Nullable Key until, int pageSize) {
    Key after = start;
    boolean more = true;
    while (more) {
      Fetched next = fetchPage(after, until, pageSize);
      more = next.page().evidence().hasMore();
      after = next.until();
    }
  }

  private Fetched fetchPage(@Nullable Key after, @Nullable Key until, int pageSize) {
    Supplier<SignedPage> rows =
        () -> context.source().rows(context.pass().plan(), after, until, pageSize);
    boolean inBulk = pageSize >= BULK_ROWS && context.repairsInBulk();
    Optional<SignedPage> repaired =
        inBulk
            ? new BulkRepair(context)
                .attempt(
                    after,
                    until,
                    pageSize,
                    rows,
                    (connection, page) ->
                        suspectUnstaged(connection, Fetched.of(after, until, page)))
            : Optional.empty();
    if (repaired.isPresent()) {
      return Fetched.of(after, until, repaired.get());
    }
    Fetched page = Fetched.of(after, until, rows.get());
    fetched.add(page);
    if (total(Evidence::count) >= MAX_FETCHED_ROWS || total(Evidence::itemsBytes) >= STAGED_BYTES) {
      compareFetched();
    }
    return page;
  }

  private int total(ToIntFunction<Evidence> measure) {
    return fetched.stream().map(one -> one.page().evidence()).mapToInt(measure).sum();
  }

  private void compareFetched() {
    if (!fetched.isEmpty()) {
      unsettled += context.transact(this::compareStaged);
      fetched.clear();
    }
  }

  private long compareStaged(Connection connection) throws SQLException {
    TableMapping target = context.target();
    new RowStager(connection, target, context.refusedRows(connection))
        .fillPage(fetched.stream().map(one -> one.page().rows()).toList());
    refuseNullKeys(connection, target);
    String differs =
        target.columns().stream()
            .map(column -> new ColumnComparison(context.target()).differs(column, "s"))
            .collect(joining(" or "));
    // OFFSET keeps both sides' columns out of the grouping, whose rows can have only 1,664.
    String query =
        """
        select key from (select %s, %s from %s s %s offset 0) j (key, differs)
        group by 1 having count(*) > 1 or bool_or(differs)
        """;
    Sql differing =
        Sql.format(
            query, target.keyText("s"), differs, StagingTable.page(target), context.joinTarget());
    suspect(connection, differing);
    if (target.keysMayMerge() && differing.wrap("", " limit 1").exists(connection)) {
      refuseRespelledKeys(connection);
    }
    if (byRanges) {
      for (Fetched one : fetched) {
        suspectUnstaged(connection, one);
      }
    } else {
      comparedKeys(connection)
          .add(Sql.format("select %s from %s s", target.keyText("s"), StagingTable.page(target)));
    }
    Sql recent = context.recent(column -> column.expression("s"));
    return Sql.format("select count(*) from %s s where %s", StagingTable.page(target), recent)
        .number(connection);
  }

  static void refuseNullKeys(Connection connection, TableMapping target) throws SQLException {
    String key = Sql.identifiers(target.layout().key());
    if (Sql.format(
            "select from %s where not (%s) is not null limit 1", StagingTable.page(target), key)
        .exists(connection)) {
      throw ErrorCode.KEY_NOT_UNIQUE.error(
          "a row of the source has NULL in its key, so it cannot be matched with the target's",
          "Name a \"key\" that is never NULL.");
    }
  }

  /** A suspect is asked for by its key as the target spells it, which the source would not find. */
  private void refuseRespelledKeys(Connection connection) throws SQLException {
    for (Fetched one : fetched) {
      Optional<List<String>> key =
          new ValueConversionCheck(connection, context.target()).respelledKey(one.page().rows());
      if (key.isPresent()) {
        throw ErrorCode.TARGET_MISMATCH.error(
            "rows differ, and "
                + context.target().name()
                + " spells the key "
                + Json.write(key.get())
                + " otherwise than the source, so they cannot be read again by key",
            "Give the target's key columns the source's types, or serve the key through a view that"
                + " casts it to the target's. Then run the job with --restart.");
      }
    }
  }

  /** Two rows of the source that the target takes for one can each be repaired, but never both. */
  void refuseMergedKeys() {
    TableMapping target = context.target();
    if (byRanges || !target.keysMayMerge()) {
      return;
    }
    String typed =
        IntStream.range(0, target.key().size())
            .mapToObj(i -> target.key().get(i).cast("key[" + (i + 1) + "]"))
            .collect(joining(", "));

    Optional<List<String>> key =
        context.transact(
            TableLedger.UNHURRIED, connection -> comparedKeys(connection).firstThatMerges(typed));
    if (key.isPresent()) {
      throw target.merged(key.get());
    }
  }

  /** In steps, because a scan that is not limited would run on past the interval's end. */
  private void suspectUnstaged(Connection connection, Fetched interval) throws SQLException {
    TableMapping target = context.target();
    KeysetSql keyset = context.keyset();
    long step = 2L * interval.page().evidence().pageSize();
    Key after = interval.after();
    do {
      Sql keys = keyset.page(List.of(), after, interval.until(), step, false);
      suspectExtra(
          connection,
          Sql.format(
              "%s where not exists (select from %s s where %s)",
              asText(keys), StagingTable.page(target), target.same(target.layout().key())));
      after = keyset.key(connection, keyset.nthKey(after, interval.until(), step)).orElse(null);
    } while (after != null);
  }

  /**
   * Suspects the target's rows that no page covered: those past the plan's bound, or else all that
   * were not met.
   */
  void compareRest() {
    context.run(TableLedger.UNHURRIED, byRanges ? this::suspectPastTheBound : this::suspectUnmet);
  }

  private void suspectPastTheBound(Connection connection) throws SQLException {
    List<Plan.Range> ranges = context.pass().plan().ranges();
    Key bound = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1).until();
    boolean coveredEverything = !ranges.isEmpty() && bound == null;
    if (!coveredEverything) {
      suspectExtra(
          connection, asText(context.keyset().page(List.of(), bound, null, Long.MAX_VALUE, false)));
    }
  }

  private void suspectUnmet(Connection connection) throws SQLException {
    TableMapping target = context.target();
    ComparedKeys met = comparedKeys(connection);
    met.analyze();
    String key = target.keyText("t");
    suspect(
        connection,
        Sql.format(
            "select %s from %s t where %s and %s",
            key, target.name(), target.inScope(), met.lack(key)));
  }

  /** Selects each of the target's {@code keys}, which are then {@code t}, as an array of text. */
  private Sql asText(Sql keys) {
    TableMapping target = context.target();
    return Sql.format(
        "select %s from (%s) t (%s)",
        target.keyText("t"), keys, Sql.identifiers(target.layout().key()));
  }

  private ComparedKeys comparedKeys(Connection connection) {
    return new ComparedKeys(connection, context.pass().id());
  }

  private void suspect(Connection connection, Sql keys) throws SQLException {
    context.suspects(connection, batch).add(keys);
  }

  /**
   * A repair asks the source about each extra row before it deletes it, so it need not ask now too.
   * A row that has only left the run's window must be told apart now, since it counts as changed.
   */
  private void suspectExtra(Connection connection, Sql keys) throws SQLException {
    if (context.repairsInBulk() && context.source().window().isEmpty()) {
      context
          .findings(connection)
          .addInBulk(
              keys.wrap("select 'extra'::text, key, '{}'::text[], 1, false from (", ") k (key)"));
    } else {
      suspect(connection, keys);
    }
  }
}
