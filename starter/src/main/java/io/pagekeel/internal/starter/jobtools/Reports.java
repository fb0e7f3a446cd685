package io.pagekeel.internal.starter.jobtools;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.tables.reconcile.ReportSummary;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says beside each page of a report which pass it is of. */
final class Reports {

  private static final List<String> SHOWN =
      List.of(
          "pass", "at", "complete", "rows", "missing", "extra", "changed", "repaired", "unsettled");

  private static final String REPAIRED =
      "A repair of lines of this report was approved. Run the job again to see what still differs.";

  private Reports() {}

  /**
   * A page that says first which pass the report is of, and whether that is the job's latest.
   *
   * @param latest the job's status; empty if it cannot be had
   */
  static ObjectNode page(
      JobId run,
      ReportLines source,
      @Nullable String cursor,
      Optional<JobStatus> latest,
      Optional<RepairRequest> repair) {
    Location report = source.report();
    ObjectNode lines = source.page(cursor);
    // Later pages are of the same edition as the first, and so need not read the whole file again.
    Optional<ReportSummary> summary =
        ReportSummary.beside(report).filter(found -> cursor != null || found.describes(report));
    // Where the file system ignores letter case, two runs can have one file.
    if (!run.arguments().isEmpty()
        && summary.filter(found -> JobId.parse(found.job()).undated().equals(run)).isEmpty()) {
      throw ReportLines.none();
    }
    boolean isRepaired =
        summary.isPresent()
            && repair
                .filter(
                    request ->
                        request.pass().equals(summary.get().pass()) && request.mayHaveWritten())
                .isPresent();
    boolean current =
        !isRepaired
            && summary.isPresent()
            && latest.filter(status -> isOf(summary.get(), status)).isPresent();

    ObjectNode page = Json.MAPPER.createObjectNode().put("current", current);
    if (!current) {
      page.put("note", isRepaired ? REPAIRED : whyNotCurrent(summary, latest));
    }
    if (summary.isPresent()) {
      ObjectNode fields = Json.MAPPER.valueToTree(summary.get());
      page.setAll(fields.retain(SHOWN));
    } else {
      page.putNull("pass").putNull("at");
    }
    return page.setAll(lines);
  }

  private static boolean isOf(ReportSummary summary, JobStatus status) {
    // The status of a run by dates has the end of each date's pass, and not its id.
    boolean ofThisRun =
        summary.pass().equals(status.pass())
            || status
                .lastDate()
                .map(TableStatus::result)
                .filter(result -> result.at().equals(summary.at()))
                .isPresent();
    return summary.complete() && status.state() == JobState.COMPLETED && ofThisRun;
  }

  private static String whyNotCurrent(Optional<ReportSummary> summary, Optional<JobStatus> latest) {
    if (summary.isEmpty()) {
      return "Nothing says which pass this report is of. Run the job again for one that does.";
    }
    if (latest.isEmpty()) {
      return "The job's state is not known here, so a later run may have failed.";
    }
    if (!summary.get().complete() && summary.get().pass().equals(latest.get().pass())) {
      return "The pass stopped after it wrote this report. See job_status.";
    }
    return "This report is of an earlier pass. The job's latest run is "
        + latest.get().state()
        + ": see job_status.";
  }
}
