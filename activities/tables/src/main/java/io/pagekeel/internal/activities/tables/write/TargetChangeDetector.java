package io.pagekeel.internal.activities.tables.write;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TargetSample;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Heap;
import io.pagekeel.internal.postgres.catalogue.Snapshot;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Notices, at a fixed cost, that a job's target was emptied or put back. It compares the table's
 * files and a sample of delivered rows with the job's {@link TargetSample}, throws {@code
 * target_changed}, and otherwise brings the footprint up to date.
 */
public final class TargetChangeDetector {
  public static final int SPREAD_ROWS = 32;
  public static final int RECENT_ROWS = 8;

  private final Connection connection;
  private final TableLedger ledger;
  private final TableMapping target;
  private final Purpose purpose;
  private final TargetSampler sampler;

  /** What the job is about to rely on. */
  public enum Purpose {
    /** The rows of one pass over every row. */
    PASS,
    /** Those of earlier passes. A partition that was dropped since then was meant to go. */
    WATERMARK,
    /** Rows that were compared. A sync may rewrite them all meanwhile. */
    COMPARISON
  }

  /**
   * A page that this transaction has just written.
   *
   * @param sample some of its rows, as the target holds them
   * @param recent some that were new or changed
   * @param staged whether its rows are in {@link StagingTable#page}, and may have overwritten
   *     sampled ones
   */
  public record Delivery(
      long rows,
      List<TargetSample.Row> sample,
      List<TargetSample.Row> recent,
      boolean staged,
      TargetSample.Tally tally) {}

  public TargetChangeDetector(
      Connection connection, TableLedger ledger, TableMapping target, Purpose purpose) {
    this.connection = connection;
    this.ledger = ledger;
    this.target = target;
    this.purpose = purpose;
    this.sampler = new TargetSampler(connection, target);
  }

  /**
   * Returns the counts of the pass that wrote last.
   *
   * @param expectsRows whether rows were delivered, for a job that has no footprint yet
   */
  public TargetSample.Tally check(boolean expectsRows) throws SQLException {
    TargetSample before = footprint(expectsRows);
    return update(
            before,
            new Delivery(
                0,
                List.of(),
                List.of(),
                false,
                new TargetSample.Tally(before.tally().pass(), 0, 0)))
        .tally();
  }

  /**
   * The names of the table's columns that the job has written, and that {@code source} now
   * withholds.
   */
  public List<String> withheldColumns(Scope source) throws SQLException {
    List<Column> withheld =
        target.table().columns().stream()
            .filter(column -> source.withholds(column.name()))
            .toList();
    if (withheld.isEmpty() || !ledger.records(connection).areKept()) {
      return List.of();
    }
    List<TargetSample> footprints = ledger.footprintsOfAllRuns(connection);
    return withheld.stream()
        .filter(column -> footprints.stream().anyMatch(left -> wasWritten(column, left, source)))
        .map(Column::name)
        .toList();
  }

  /** A footprint that does not say may stand for a run that wrote any excluded column. */
  private static boolean wasWritten(Column column, TargetSample footprint, Scope source) {
    List<String> delivered = footprint.delivered();
    return delivered == null
        ? isAmong(column, footprint.columns()) && source.excludes(column.name())
        : isAmong(column, delivered);
  }

  /** Checks, and adds rows that a reconciliation has compared. */
  public void checkAndAdd(List<Key> keys, long rows) throws SQLException {
    boolean canSample =
        target.traits().selectable() && sampler.hasIndex() && !target.keysMayMerge();
    List<TargetSample.Row> sample = canSample ? sampler.byKey(keys) : List.of();
    checkAndAdd(new Delivery(rows, sample, List.of(), false, TargetSample.Tally.NONE));
  }

  public void checkAndAdd(Delivery page) throws SQLException {
    update(footprint(/* expectsRows= */ false), page);
  }

  /** A pass or a watermark that has none adopts the rows that are there. */
  private TargetSample footprint(boolean expectsRows) throws SQLException {
    Optional<TargetSample> stored = ledger.records(connection).lockFootprint();
    if (stored.isPresent() || !target.traits().selectable()) {
      return stored.orElse(TargetSample.NONE);
    }
    List<TargetSample.Row> rows = sampler.any(SPREAD_ROWS);
    if (rows.isEmpty() && expectsRows) {
      throw changed("holds none of the job's rows");
    }
    return new TargetSample(
        LedgerRecords.VERSION,
        declared(target.table().columns()),
        "",
        Map.of(),
        rows,
        List.of(),
        TargetSample.Tally.NONE,
        null);
  }

  private TargetSample update(TargetSample before, Delivery page) throws SQLException {
    List<Heap> heaps = Heap.of(connection, List.of(target.table().oid()));
    Map<String, TargetSample.Row> found = new HashMap<>();
    find(before, heaps).forEach(row -> found.put(row.identity(), row));
    List<TargetSample.Row> rewritten =
        before.sample().stream().filter(row -> !row.equals(found.get(row.identity()))).toList();
    judge(before, heaps, found, page.staged() ? sampler.staged(rewritten) : Set.of());

    Map<String, Long> files = new TreeMap<>();
    heaps.stream()
        .filter(heap -> heap.blocks() > 0)
        .forEach(heap -> files.put(heap.name(), heap.file()));
    TargetSample after =
        new TargetSample(
            LedgerRecords.VERSION,
            declared(target.table().columns()),
            Snapshot.now(connection).text(),
            files,
            spread(current(before.spread(), found), page),
            recent(current(before.recent(), found), page),
            before.tally().plus(page.tally()),
            declared(target.columns()));
    ledger.records(connection).storeFootprint(after);
    return after;
  }

  private List<TargetSample.Row> find(TargetSample before, List<Heap> heaps) throws SQLException {
    List<TargetSample.Row> sample = before.sample();
    if (sample.isEmpty()) {
      return List.of();
    }
    Set<String> sameFile =
        heaps.stream()
            .filter(heap -> Objects.equals(before.files().get(heap.name()), heap.file()))
            .map(Heap::name)
            .collect(toSet());
    List<TargetSample.Row> found =
        new ArrayList<>(
            sampler.inPlace(sample.stream().filter(row -> sameFile.contains(row.heap())).toList()));
    List<TargetSample.Row> moved = sample.stream().filter(row -> !found.contains(row)).toList();

    boolean sameKeyTypes = before.columns().containsAll(declared(target.key()));
    if (sameKeyTypes && sampler.hasIndex() && moved.stream().allMatch(row -> row.key() != null)) {
      found.addAll(sampler.byKey(moved.stream().map(TargetSample.Row::key).toList()));
    } else if (6 * moved.size() >= sample.size()) {
      // The whole table is read only when the rows that have moved could decide the matter.
      found.addAll(sampler.byScan(moved));
    }
    return found;
  }

  private void judge(
      TargetSample before,
      List<Heap> heaps,
      Map<String, TargetSample.Row> found,
      Set<String> overwritten)
      throws SQLException {
    for (Column column : target.columns()) {
      if (wasReplaced(column, before)) {
        throw changed("has another column under the name " + Sql.identifier(column.name()));
      }
    }
    Set<String> names = heaps.stream().map(Heap::name).collect(toSet());
    List<TargetSample.Row> sampled = new ArrayList<>();
    for (TargetSample.Row row : before.sample()) {
      boolean dropped = !names.contains(row.heap()) && !found.containsKey(row.identity());
      if (dropped && purpose != Purpose.WATERMARK) {
        throw changed("has lost its partition " + row.heap());
      }
      if (!dropped && !overwritten.contains(row.identity())) {
        sampled.add(row);
      }
    }

    SampleComparison comparison =
        new SampleComparison(before, declared(target.table().columns()), sampled, found);
    for (Heap heap : heaps) {
      if (wasEmptied(heap, before, comparison)) {
        throw changed(
            heap.name().equals(target.name())
                ? "was emptied"
                : "had its partition " + heap.name() + " emptied");
      }
    }
    if (comparison.lostManyRows()) {
      throw changed("has lost many of the rows that it held");
    }
    if (purpose != Purpose.COMPARISON && comparison.wasPutBack(declared(target.columns()))) {
      throw changed("was put back to other rows than were delivered");
    }
  }

  /** Dropping or renaming a column changes no row's version, so the sample would not show it. */
  private static boolean wasReplaced(Column column, TargetSample before) {
    return !before.columns().isEmpty() && !isAmong(column, before.columns());
  }

  private static boolean isAmong(Column column, List<String> declared) {
    String numberAndName = column.number() + " " + column.name() + " ";
    return declared.stream().anyMatch(earlier -> earlier.startsWith(numberAndName));
  }

  /** After a crash, an unlogged table has its old file and no rows. */
  private boolean wasEmptied(Heap heap, TargetSample before, SampleComparison comparison)
      throws SQLException {
    Long file = before.files().get(heap.name());
    if (file == null
        || (file == heap.file() && heap.blocks() > 0)
        || comparison.keptRowsOf(heap.name())) {
      return false;
    }
    if (heap.blocks() > 0 && comparison.wasAltered()) {
      return false;
    }
    return mayHoldOwnRows(heap)
        && heap.wasEmptiedSince(new Snapshot(before.snapshot()), connection);
  }

  /** False of another tenant's partition, which the planner rules out. */
  private boolean mayHoldOwnRows(Heap heap) throws SQLException {
    Sql plan =
        Sql.format(
            "explain select from %s t where %s and %s",
            target.name(), heap.bound(), target.inScope());
    return plan.list(connection, row -> row.getString(1)).stream()
        .noneMatch(line -> line.strip().equals("One-Time Filter: false"));
  }

  private static List<TargetSample.Row> current(
      List<TargetSample.Row> rows, Map<String, TargetSample.Row> found) {
    return rows.stream()
        .filter(row -> found.containsKey(row.identity()))
        .map(row -> requireNonNull(found.get(row.identity())).withPriority(row.priority()))
        .toList();
  }

  /** A weighted reservoir: each sampled row of the page stands for its share of the page's rows. */
  private static List<TargetSample.Row> spread(List<TargetSample.Row> earlier, Delivery page) {
    Map<String, TargetSample.Row> rows = new HashMap<>();
    double weight = Math.max(1.0, (double) page.rows() / Math.max(1, page.sample().size()));
    for (TargetSample.Row row : page.sample()) {
      double priority = Math.log(1 - ThreadLocalRandom.current().nextDouble()) / weight;
      rows.put(row.identity(), row.withPriority(priority));
    }
    earlier.forEach(row -> rows.put(row.identity(), row));
    return rows.values().stream()
        .sorted(comparing(TargetSample.Row::priority).reversed())
        .limit(SPREAD_ROWS)
        .toList();
  }

  private static List<TargetSample.Row> recent(List<TargetSample.Row> earlier, Delivery page) {
    return Stream.concat(page.recent().stream(), earlier.stream()).limit(RECENT_ROWS).toList();
  }

  private static List<String> declared(List<Column> columns) {
    return columns.stream()
        .map(column -> column.number() + " " + column.name() + " " + column.declaredType())
        .toList();
  }

  private PagekeelException changed(String what) {
    return ErrorCode.TARGET_CHANGED.error(
        "the target " + target.name() + " " + what, "Run the job again.");
  }
}
