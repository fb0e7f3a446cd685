package io.pagekeel.internal.activities.iceberg.mirror;

import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.contract.TableLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The keys at which a pass's pages and ranges end. A pass that builds on it takes them over, into
 * its ledger and its proof, whether or not they are still those of rows.
 */
record PageEnds(OpenPass pass, DatasetSource dataset) {
  private static final int KEYS_IN_A_CALL = 500;

  /** A key of these is nearly always a serial number or the time of an event, and tells nothing. */
  private static final Pattern NUMBER_OR_TIME =
      Pattern.compile("smallint|integer|bigint|date|timestamp.*");

  /** Whether they still divide the table, and would keep no deleted value in the lake. */
  boolean mayBeTakenOver() {
    Plan plan = pass.plan();
    if (!plan.orderedByKey()
        || !pass.layout().servesKey()
        || !dataset.describe(plan.reading()).hash().equals(plan.scope())) {
      return false;
    }
    return haveTheirMeaning()
        && (keyColumns().allMatch(column -> NUMBER_OR_TIME.matcher(column.plainType()).matches())
            || areKeysOfRows());
  }

  /**
   * A key is kept as text. If it has a type such as an enum, a migration may make that text
   * invalid, or give it another place in the order.
   */
  boolean haveTheirMeaning() {
    SnapshotFacts then = pass.plan().instant();
    return then == null
        || keyColumns().allMatch(TableLayout.Shape::builtIn)
        || dataset.countChanges(null, null).version().equals(then.tableVersion());
  }

  private Stream<TableLayout.Shape> keyColumns() {
    TableLayout layout = pass.layout();
    return layout.columns().stream().filter(column -> layout.key().contains(column.name()));
  }

  private boolean areKeysOfRows() {
    Set<Key> ends = new HashSet<>();
    pass.forEachReceipt(
        receipt -> {
          Evidence page = receipt.evidence();
          Stream.of(page.after(), page.lastKey(), page.until())
              .filter(Objects::nonNull)
              .forEach(ends::add);
        });
    return Lists.partition(List.copyOf(ends), KEYS_IN_A_CALL).stream()
        .allMatch(keys -> dataset.countOf(pass.plan(), keys) == keys.size());
  }
}
