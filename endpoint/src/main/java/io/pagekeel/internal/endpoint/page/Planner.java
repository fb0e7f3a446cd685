package io.pagekeel.internal.endpoint.page;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.endpoint.cursor.KeyEncryption;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens passes over a table: takes the bound, and cuts what lies before it into ranges. */
final class Planner {
  /** After this long, whatever is still uncut becomes the last range. */
  private static final Duration CUTTING_TIME = Duration.ofSeconds(30);

  private static final long MIN_ROWS_TO_SAMPLE = 1_000_000;
  private static final long ROWS_IN_A_SAMPLE = 50_000;

  private Planner() {}

  static Plan plan(PlanRequest request, Selection selection, KeyRing keys, Database.Transaction tx)
      throws SQLException {
    Connection connection = tx.connection();
    SourceBaseline baseline = request.admit(selection, keys, connection);
    if (UnreachableRowsCheck.isForeign(selection)) {
      UnreachableRowsCheck.checkForeignKeyset(selection, connection);
    }
    long estimate = selection.estimate(connection);
    Optional<Plan> earlier =
        Optional.ofNullable(request.earlier())
            .map(keys.verifier()::plan)
            .filter(plan -> linesUp(plan, selection));
    if (earlier.isPresent()) {
      List<@Nullable Key> ends = extendedEnds(earlier.get(), request, selection, keys, connection);
      return request.answer(selection, ends, null, tx.asOf(), estimate, baseline);
    }
    boolean bounded = selection.scope().consistency() == Consistency.BOUNDED;
    boolean needsLastKey = bounded || request.lanes() > 1;
    Key last =
        needsLastKey ? selection.key(connection, selection.sql().lastKey()).orElse(null) : null;
    KeyEncryption encryption = new KeyEncryption(keys, selection.dataset());
    Cuts cuts;
    if (last == null || request.lanes() == 1) {
      cuts = Cuts.NONE;
    } else if (maySample(selection, estimate)) {
      cuts = sampledCuts(connection, selection, last, request, estimate);
    } else {
      cuts = cuts(connection, selection, last, request, estimate);
    }
    List<@Nullable Key> ends =
        new ArrayList<>(cuts.keys().stream().map(encryption::conceal).toList());
    if (!bounded) {
      ends.add(null);
    } else if (last != null) {
      ends.add(encryption.conceal(last));
    }
    long rows = Math.max(estimate, cuts.rowsPassed());
    return request.answer(selection, ends, null, bounded ? tx.asOf() : null, rows, baseline);
  }

  /** Whether the plan's keys still mean the same places in the same listing. */
  private static boolean linesUp(Plan earlier, Selection selection) {
    SourceFingerprint fingerprint = earlier.definition().pin();
    return earlier.scope().equals(selection.scope().hash())
        && selection.scope().consistency() == Consistency.BOUNDED
        && fingerprint != null
        && fingerprint.admits(selection.pin().digest())
        && !earlier.ranges().isEmpty();
  }

  /**
   * Where the plan's ranges end, with a later or a further end for any rows that now lie past its
   * bound.
   */
  private static List<@Nullable Key> extendedEnds(
      Plan earlier, PlanRequest request, Selection selection, KeyRing keys, Connection connection)
      throws SQLException {
    KeyEncryption encryption = new KeyEncryption(keys, selection.dataset());
    List<@Nullable Key> ends = new ArrayList<>();
    earlier.ranges().forEach(range -> ends.add(range.until()));
    Key bound = encryption.reveal(requireNonNull(ends.get(ends.size() - 1)));
    if (selection.key(connection, selection.sql().nthKey(bound, null, 1)).isEmpty()) {
      return ends;
    }
    if (request.extendsLastRange() || ends.size() >= PlanRequest.MAX_RANGES) {
      ends.remove(ends.size() - 1);
    }
    ends.add(
        encryption.conceal(selection.key(connection, selection.sql().lastKey()).orElseThrow()));
    return ends;
  }

  private record Cuts(List<Key> keys, long rowsPassed) {
    static final Cuts NONE = new Cuts(List.of(), 0);
  }

  private static boolean maySample(Selection selection, long estimate) {
    KeysetSql sql = selection.sql();
    Relation relation = selection.dataset().relation();
    return estimate >= MIN_ROWS_TO_SAMPLE
        && relation.kind() == 'r'
        && !relation.hasChildren()
        && sql.conditions().isEmpty()
        && sql.where() == null;
  }

  /**
   * For all of a large table. No page is read until it is cut, and skipping along its index is
   * slow, most of all if keys are UUIDs and it was written to since its last vacuum.
   */
  private static Cuts sampledCuts(
      Connection connection, Selection selection, Key last, PlanRequest request, long estimate)
      throws SQLException {
    double share = (double) ROWS_IN_A_SAMPLE / estimate;
    long every = Math.max(1, (long) (share * request.stride(estimate)));
    List<Key> keys =
        selection
            .sql()
            .keys(
                connection,
                selection.sql().sampledKeys(100 * share, every, last, PlanRequest.MAX_RANGES - 1));
    return new Cuts(keys.stream().distinct().filter(key -> !key.equals(last)).toList(), 0);
  }

  /**
   * Cuts the ranges by skipping along the index, which is exact under any filter. The skips grow
   * once they have passed more rows than were expected.
   */
  private static Cuts cuts(
      Connection connection, Selection selection, Key last, PlanRequest request, long estimate)
      throws SQLException {
    List<Key> keys = new ArrayList<>();
    long rowsPassed = 0;
    long deadline = System.nanoTime() + CUTTING_TIME.toNanos();
    Key after = null;
    while (keys.size() < PlanRequest.MAX_RANGES - 1 && System.nanoTime() < deadline) {
      long stride = request.stride(Math.max(estimate, rowsPassed));
      after = selection.key(connection, selection.sql().nthKey(after, last, stride)).orElse(last);
      if (after.equals(last)) {
        break;
      }
      keys.add(after);
      rowsPassed += stride;
    }
    return new Cuts(keys, rowsPassed);
  }
}
