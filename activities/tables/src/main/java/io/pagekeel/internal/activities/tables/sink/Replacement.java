package io.pagekeel.internal.activities.tables.sink;

import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.RowCountCheck;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.ledger.PageRow;
import io.pagekeel.internal.activities.tables.ledger.PendingRows;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.Csv;
import io.pagekeel.internal.activities.tables.write.ListingWindow;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.SetAsideRows;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts the pages of a pass in the place of the job's rows. It is one transaction of plain writes,
 * so that readers never wait, and all that hangs on the table stays.
 */
final class Replacement {
  private final TableLedger ledger;
  private final OpenPass pass;
  private final List<Position> ends;
  private final WritePolicy policy;
  private final TargetUse use;

  /** The rows that have only left the run's window, with the source's values. */
  private final List<ByteBuffer> movedRows = new ArrayList<>();

  private @Nullable TableLayout wholeJob;
  private boolean jobHasOtherRows;

  Replacement(
      TableLedger ledger, OpenPass pass, List<Position> ends, WritePolicy policy, TargetUse use) {
    this.ledger = ledger;
    this.pass = pass;
    this.ends = ends;
    this.policy = policy;
    this.use = use;
  }

  /**
   * Asks the source what a run with a window must know. It comes before the transaction that
   * replaces.
   */
  void askSource(TableLedger.Work<TableMapping> mapping) {
    Optional<RowLookup> source = policy.rejects().lookup(pass).filter(RowLookup::hasWindow);
    if (source.isEmpty()) {
      return;
    }
    jobHasOtherRows = source.get().hasRowsOutsideWindow();
    if (!pass.layout().servesKey()) {
      return;
    }
    wholeJob = source.get().layoutOfWholeJob();
    List<Key> vanished =
        ledger
            .transactions(pass)
            .run(
                TableLedger.UNHURRIED,
                connection -> vanishedKeys(connection, mapping.run(connection)));
    for (List<Key> some : Lists.partition(vanished, BulkTools.MAX_KEYS)) {
      source.get().read(some, RowFormat.CSV, rows -> movedRows.add(Csv.copyOf(rows)));
    }
  }

  private List<Key> vanishedKeys(Connection connection, TableMapping target) throws SQLException {
    Savepoint before = connection.setSavepoint();
    stagePages(connection, target, refusedRows(connection, target));
    List<Key> keys =
        Sql.format(
                "select %s from %s t where %s except select %s from %s s",
                target.keyText("t"),
                target.ownName(),
                target.inScope(),
                target.keyText("s"),
                StagingTable.page(target))
            .list(connection, row -> new Key(Sql.texts(row, 1)));
    connection.rollback(before);
    return keys;
  }

  /** Returns how many rows the target altered. */
  long run(Connection connection, TableMapping target) throws SQLException {
    PendingRows setAside = ledger.held(connection);
    setAside.keepOnly(pass.id());
    RefusedRows refused = refusedRows(connection, target);
    stagePages(connection, target, refused);
    String staged = StagingTable.page(target);
    for (ByteBuffer rows : movedRows) {
      new RowStager(connection, target, refused).add(staged, rows);
    }
    deleteCopiesInOtherWindows(connection, target);
    long outsideWindow = ListingWindow.isIn(target.layout()) ? confineItems(connection, target) : 0;
    TableChanges.DeleteGuard guard =
        new TableChanges.DeleteGuard(policy.maxDelete(), "the replace", null, jobHasOtherRows);
    TableChanges changes =
        new TableChanges(connection, target, WriteMode.REPLACE, staged, refused)
            .deletingTheRest(setAside.keysOf(pass.id()), guard);
    long altered = ChangeApplier.apply(connection, changes).altered();
    new RowCountCheck(connection, target)
        .require(Totals.of(ends).rows() - outsideWindow, setAside.heldBy(pass.id()));
    return altered;
  }

  /**
   * Leaves the items of other windows to their runs. Returns how many items will not lie in this
   * one.
   */
  private static long confineItems(Connection connection, TableMapping target) throws SQLException {
    ListingWindow window = new ListingWindow(connection, target);
    String staged = StagingTable.page(target);
    window.refuseIfNoItemFits(staged);
    long removed = window.removeItemsOutside(staged);
    return removed + (target.matching().exists() ? window.countItemsOutside(staged) : 0);
  }

  private RefusedRows refusedRows(Connection connection, TableMapping target) {
    return SetAsideRows.of(target, ledger.held(connection), pass.id(), policy.rejects());
  }

  private void stagePages(Connection connection, TableMapping target, RefusedRows refused)
      throws SQLException {
    RowStager stager = new RowStager(connection, target, refused);
    stager.fillPage(List.of());
    for (Position end : ends) {
      for (long page = 0; page < end.page(); page++) {
        stager.add(
            StagingTable.page(target),
            new PageRow(connection, pass.id(), end.range(), page).keptRows());
      }
    }
  }

  /**
   * Without a unique index, nothing else removes the old copy of a row that has moved into the
   * window.
   */
  private void deleteCopiesInOtherWindows(Connection connection, TableMapping target)
      throws SQLException {
    if (wholeJob == null || target.matching().exists()) {
      return;
    }
    TableMapping allWindows = TableMapping.of(connection, target.name(), wholeJob, use);
    long rows =
        Sql.format(
                "delete from %s t where %s and (%s) is not true and exists (select from %s s where"
                    + " %s)",
                target.ownName(),
                allWindows.inScope(),
                target.inScope(),
                StagingTable.page(target),
                target.same(target.layout().key()))
            .run(connection);
    ChangeCounts.Change.DELETED.count(connection, rows);
  }
}
