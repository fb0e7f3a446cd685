package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.ReportReaders;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a job reconciles.
 *
 * @param report the file of differences
 * @param reportHasPlaceholders whether its name had any as the user wrote it
 * @param settled rows that changed within this time are left out
 * @param keepsRows whether the report has the values of missing and extra rows too, and each whole
 *     row beside it
 */
public record ReconcileSettings(
    Location report,
    boolean reportHasPlaceholders,
    boolean repair,
    @Nullable Duration settled,
    boolean keepsRows,
    ReportReaders readers) {
  public ReconcileSettings(Location report, boolean repair, @Nullable Duration settled) {
    this(report, false, repair, settled, false, ReportReaders.NONE);
  }

  public ReconcileSettings readBy(ReportReaders following) {
    return new ReconcileSettings(
        report, reportHasPlaceholders, repair, settled, keepsRows, following);
  }
}
