package io.pagekeel.internal.activities.tables.ledger;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.contract.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's <em>footprint</em>: what it last saw of its target, by which it notices that the table
 * was emptied or put back. It is of a fixed size, apart from a number for each partition, and
 * commits with each page.
 *
 * @param columns the number, name and type of each of the table's columns
 * @param snapshot the transactions that had ended, as {@code pg_current_snapshot} spells them
 * @param files the file of each partition that held rows, or of the table, by name
 * @param spread a sample of all the rows that were delivered
 * @param recent a few of those that were written last, which any older state of the table lacks
 * @param tally the counts of the pass that wrote last
 * @param delivered those of the columns that the job writes, if that is known
 */
public record TargetSample(
    int version,
    List<String> columns,
    String snapshot,
    Map<String, Long> files,
    List<Row> spread,
    List<Row> recent,
    Tally tally,
    @Nullable List<String> delivered) {

  /** Before the first page of a pass over every row. */
  public static final TargetSample NONE =
      new TargetSample(
          LedgerRecords.VERSION, List.of(), "", Map.of(), List.of(), List.of(), Tally.NONE, null);

  /**
   * A delivered row.
   *
   * @param identity a digest of its key, or of its values if it has no key
   * @param key by which an index finds it; null if there is no such index
   * @param heap the name of its partition, or of the table
   * @param digest of the values that the target held
   * @param priority the rows with the highest stay in the sample
   */
  public record Row(
      String identity,
      @Nullable Key key,
      String heap,
      String ctid,
      String xmin,
      String digest,
      double priority) {

    public Row withPriority(double other) {
      return new Row(identity, key, heap, ctid, xmin, digest, other);
    }
  }

  /** The rows of one pass that a trigger altered, and that an append found there already. */
  public record Tally(String pass, long altered, long leftAlone) {
    public static final Tally NONE = new Tally("", 0, 0);

    /** The counts of an earlier pass are dropped. */
    public Tally plus(Tally more) {
      return pass.equals(more.pass)
          ? new Tally(pass, altered + more.altered, leftAlone + more.leftAlone)
          : more;
    }
  }

  /** For a new pass over every row. The table still holds the columns that were delivered. */
  TargetSample emptied() {
    return new TargetSample(
        version, List.of(), "", Map.of(), List.of(), List.of(), Tally.NONE, delivered);
  }

  public List<Row> sample() {
    Map<String, Row> rows = new LinkedHashMap<>();
    Stream.concat(spread.stream(), recent.stream())
        .forEach(row -> rows.putIfAbsent(row.identity(), row));
    return List.copyOf(rows.values());
  }
}
