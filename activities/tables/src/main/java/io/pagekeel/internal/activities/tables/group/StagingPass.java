package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.SourceConclusion;
import io.pagekeel.internal.activities.tables.ledger.PassTransactions;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.PassRef;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.Totals;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The open pass of a table's step. The workflow reads its pages, and this takes what they have
 * staged.
 */
record StagingPass(SyncedTable table, SourceSnapshot snapshot) {
  /**
   * Where the open pass goes on. Empty once all its pages are committed, and then it has been
   * ended.
   */
  Optional<PageBatch.Ranges> goOn(String id) {
    LedgerHead head = table.ledger.headOrCreate();
    if (!id.equals(head.open())) {
      throw LedgerRecords.wentBack();
    }
    OpenPass pass = OpenPass.in(table.ledger, id);
    boolean readsKeys = pass.plan().reading().projection() != null;
    List<Position> positions =
        pass.positions((readsKeys ? table.group.comparing() : table.group.pace()).pageSize());
    table.openPass = Totals.of(positions);
    if (positions.stream().allMatch(Position::done)) {
      endPass(pass);
      return Optional.empty();
    }
    JobId job =
        table
            .group
            .id()
            .child(readsKeys ? TableMethod.CHANGES : TableMethod.LOAD, table.plan.member());
    String token = pass.plan().snapshot() == null ? snapshot.token() : null;
    return Optional.of(
        new PageBatch.Ranges(
            new PassRef(job, id, head.storage(), token),
            positions.stream().filter(position -> !position.done()).toList()));
  }

  private void endPass(OpenPass pass) {
    PassTransactions transactions = table.ledger.transactions(pass);
    Totals totals = Totals.of(transactions.verify(table.source().trust()));
    if (!snapshot.isHeld()) {
      table.source().checkAtEnd(pass.plan());
    }
    if (pass.plan().reading().projection() == null
        && pass.plan().reading().writtenSince() == null) {
      table.knows(pass.plan().definition());
    }
    table.scope();
    table.undoingOnFailure(
        () ->
            transactions.finish(
                SyncedTable.SESSION,
                totals,
                connection -> {
                  TableProgress progress = table.progress;
                  if (snapshot.isHeld()
                      && pass.plan().snapshot() == null
                      && !transactions.isOfSnapshot(connection, snapshot.id())) {
                    progress.stepSnapshot = "";
                  }
                  takeRows(connection, pass, totals.rows());
                  progress.pass = null;
                  boolean readRows = pass.plan().reading().projection() == null;
                  progress.totals =
                      progress.totals.plus(
                          readRows
                              ? totals
                              : new Totals(
                                  totals.pages(), 0, totals.bytes(), totals.expiries(), 0));
                  table.save(connection);
                  return pass.concluded(new SourceConclusion(null, null)).finished(totals, null);
                }));
    table.openPass = Totals.NONE;
    table.source().release(pass.plan());
  }

  private void takeRows(Connection connection, OpenPass pass, long delivered) throws SQLException {
    TableProgress progress = table.progress;
    long staged = StagedTables.count(connection, pass.stored().target()).orElse(-1L);
    if (staged > delivered
        || (staged < delivered
            && staged < delivered - table.ledger.held(connection).heldBy(progress.id))) {
      throw LedgerRecords.wentBack();
    }
    switch (requireNonNull(progress.step)) {
      case ALL_ROWS -> {
        progress.stagedRows = staged;
        progress.sourceRows = delivered;
        if (table.isNew()) {
          new NewTable(connection, table).addKey();
        }
      }
      case KEYS, HASHES ->
          table.progress.wanted =
              table
                  .group
                  .onAllRowsOf(table.target(), own -> compareKeys(own, delivered))
                  .run(connection);
      default -> {}
    }
  }

  /** Returns how many rows are wanted. */
  private long compareKeys(Connection connection, long sourceRows) throws SQLException {
    TableProgress progress = table.progress;
    StagedCopy copy = new StagedCopy(connection, table, table.mapping(connection));
    boolean withHashes = progress.step == TableProgress.Step.HASHES;
    if (withHashes && !progress.holdsAllRows) {
      // It comes first, so that whatever is written during the comparison shows when the changes
      // are applied.
      progress.base = table.fingerprint(connection, copy.mapping(), /* scans= */ true);
    }
    progress.sourceRows = sourceRows;
    long wanted = copy.compareKeys(withHashes);
    copy.createRowsTable(table.staged.pass());
    return wanted;
  }
}
