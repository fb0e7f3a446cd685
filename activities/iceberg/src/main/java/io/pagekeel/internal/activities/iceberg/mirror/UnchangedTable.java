package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.TableStatus;
import io.pagekeel.internal.workflows.Totals;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * Finds out by one scan that a table has not changed since its last pass, so that it needs no
 * other.
 */
record UnchangedTable(LakeTable table, DatasetSource dataset, SourceSnapshot snapshot) {
  /** Empty unless it is unchanged. */
  Optional<TableStatus> status(TableStatus planned) {
    if (!table.ledger().owner().equals(Optional.ofNullable(table.settings().job()))) {
      return Optional.empty();
    }
    Ledger ledger = table.ledger().passes();
    Optional<LedgerHead.Finished> last =
        ledger
            .head()
            .filter(head -> head.open() == null)
            .map(LedgerHead::finished)
            .filter(finished -> finished.success().asOf() != null && table.intact().isPresent());
    boolean isUnchanged =
        last.flatMap(finished -> OpenPass.find(ledger, finished.pass()))
            .filter(pass -> hasTheSameRows(pass, last.get().totals().rows()))
            .isPresent();
    if (!isUnchanged) {
      return Optional.empty();
    }
    Totals rowsAlone = new Totals(0, last.get().totals().rows(), 0, 0, 0);
    return Optional.of(
        planned.foundUnchanged(rowsAlone, last.get().success().ofInstant(snapshot.asOf(), 0)));
  }

  /** A row that was not written since is one of the pass's, so equal counts mean equal rows. */
  private boolean hasTheSameRows(OpenPass last, long rows) {
    SnapshotFacts then = last.plan().instant();
    if (then == null
        || Instant.parse(requireNonNull(snapshot.asOf())).isBefore(Instant.parse(then.asOf()))) {
      return false;
    }
    boolean isSameListing =
        table.settings().types().equals(requireNonNullElse(last.stored().types(), Map.of()))
            && dataset.describe(last.plan().reading()).hash().equals(last.plan().scope());
    if (!isSameListing) {
      return false;
    }
    RowChangeCount now = dataset.countChanges(then.horizon(), then.tableVersion());
    return now.steady() && new RowChangeCount.Scan(rows, 0).equals(now.scan());
  }
}
