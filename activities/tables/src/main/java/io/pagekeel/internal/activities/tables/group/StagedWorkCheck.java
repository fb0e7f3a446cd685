package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.ledger.StoredPlan;
import io.pagekeel.internal.activities.tables.schema.CopyFingerprint;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SignedPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;

/** Checks that what was staged for a table still counts. */
record StagedWorkCheck(SyncedTable table) {
  /**
   * Work from before the source's snapshot counts only if neither table was altered since, and the
   * target has kept it.
   */
  boolean isUsable(DatasetSource source) {
    TableProgress progress = table.progress;
    RowChangeCount before = requireNonNull(progress.source);
    boolean needsOneSnapshot =
        progress.fetchedMovedRows
            || progress.step == TableProgress.Step.MOVED_ROWS
            || progress.byStamps
            || (table.isSpooled() && progress.step != null && !before.showsXmin());
    return !needsOneSnapshot
        && source.countChanges(null, null).version().equals(before.version())
        && table.read(this::fitsCopy)
        && goesOnWithPass();
  }

  private boolean goesOnWithPass() {
    String id = table.progress.pass;
    Optional<StoredPlan> stored = id == null ? Optional.empty() : table.ledger.plan(id);
    if (stored.isEmpty()) {
      return id == null;
    }
    try {
      table
          .source()
          .checkUnchanged(
              new SignedPlan(stored.get().statement(), stored.get().plan()),
              stored.get().plan().format());
      return true;
    } catch (PagekeelException e) {
      if (!ChildJob.concernsOneChild(e)) {
        throw e;
      }
      return false;
    }
  }

  private boolean fitsCopy(Connection connection) throws SQLException {
    TableProgress progress = table.progress;
    String shape =
        table.isNew()
            ? NewTable.shape(table)
            : CopyFingerprint.read(connection, table.target(), null, /* scans= */ false)
                .definition()
                .shape();
    return Objects.equals(shape, progress.copyShape) && hasAllRows(connection);
  }

  /** A crash of the target empties the staging tables. */
  boolean hasAllRows(Connection connection) throws SQLException {
    TableProgress progress = table.progress;
    return (progress.stagedRows == null
            || StagedTables.hasExactly(connection, table.staged.rows(), progress.stagedRows))
        && (progress.stagedDeletes == null
            || StagedTables.hasExactly(connection, table.staged.deletes(), progress.stagedDeletes));
  }
}
