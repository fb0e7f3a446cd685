package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Sidecar;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.workflows.Differences;
import java.io.IOException;
import java.util.Optional;

/**
 * Which pass a report is of. It lies beside the report, whose lines are differences and nothing
 * else.
 *
 * @param job with the arguments of its run
 * @param at when the report was written
 * @param complete false if the pass then stopped, as a repair does above its {@code max_delete}
 * @param rows how many of the source's rows were compared
 * @param reportSha256 of the report, which is put in place a moment before its summary
 */
public record ReportSummary(
    int version,
    String job,
    String pass,
    String at,
    boolean complete,
    long rows,
    long missing,
    long extra,
    long changed,
    long repaired,
    long unsettled,
    String reportSha256) {

  /** What a summary's name adds to its report's. */
  public static final String ENDING = ".summary";

  private static final int VERSION = 1;

  static ReportSummary of(
      Report report, String at, boolean complete, long rows, Differences found) {
    return new ReportSummary(
        VERSION,
        report.job(),
        report.pass(),
        at,
        complete,
        rows,
        found.missing(),
        found.extra(),
        found.changed(),
        found.repaired(),
        found.unsettled(),
        report.file().sha256());
  }

  /** Empty for a report of release 0.1.0, which has none. */
  public static Optional<ReportSummary> beside(Location report) {
    Location file = fileOf(report);
    if (!file.exists()) {
      return Optional.empty();
    }
    ReportSummary summary = file.read(in -> Json.MAPPER.readValue(in, ReportSummary.class));
    return summary.version() == VERSION ? Optional.of(summary) : Optional.empty();
  }

  /** Deletes a report, its summary and its rows. */
  public static void deleteWith(Location report) {
    delete(report);
    delete(fileOf(report));
    delete(ReportRows.beside(report).file());
  }

  static void delete(Location file) {
    try {
      file.folder().store().delete(file.name());
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  /** Reads the whole report. */
  public boolean describes(Location report) {
    return reportSha256.equals(report.sha256());
  }

  void writeBeside(Location report, boolean nameHasPlaceholders) {
    Sidecar summary = Sidecar.of(report, ENDING);
    Location file = summary.toWrite(nameHasPlaceholders);
    try {
      file.write(Content.json(this));
      Optional<Location> earlier = summary.replacedBy(file);
      if (earlier.isPresent()) {
        report.folder().store().delete(earlier.get().name());
      }
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  private static Location fileOf(Location report) {
    return Sidecar.of(report, ENDING).find();
  }
}
