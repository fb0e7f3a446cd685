package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/**
 * Refuses a snapshot that lacks more of the table's rows than {@code max_delete} allows.
 *
 * @param jobHasOtherRows whether any other table of the job has a row
 */
record DeleteGuard(DeleteLimit limit, BooleanSupplier jobHasOtherRows) {
  /**
   * Without {@code byKey}, as for another writer's table, only the rows by which it shrinks count.
   */
  void check(
      LakeTable table, Optional<TableVersion> current, Optional<DeletedRows> byKey, long rowsAfter)
      throws IOException {
    long rows =
        current
            .map(version -> version.metadata().currentSnapshot())
            .map(Snapshot::summary)
            .map(summary -> summary.get(SnapshotSummary.TOTAL_RECORDS_PROP))
            .map(Long::parseLong)
            .orElse(0L);
    long deleted = Math.max(0, rows - rowsAfter);
    // Keys are read only if the rows that are replaced could be too many.
    if (allows(deleted, rows) && byKey.isPresent() && !allows(byKey.get().atMost(), rows)) {
      deleted = Math.max(deleted, byKey.get().count());
    }
    if (!allows(deleted, rows)) {
      throw limit.exceeded("the mirror", deleted, rows, table.toString());
    }
  }

  private boolean allows(long deleted, long rows) {
    return limit.allows(deleted, rows, jobHasOtherRows);
  }
}
