package io.pagekeel.internal.starter.jobtools;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A run's status as a caller of the job tools sees it. It has only the members that are listed
 * here, and none of the texts that are written for the operator.
 */
final class CallerStatus {
  private static final List<String> STATE =
      List.of(
          "job",
          "pass",
          "state",
          "last_success",
          "as_of",
          "watermark",
          "lag_seconds",
          "date",
          "table",
          "target",
          "method",
          "methods",
          "compared_at");

  private static final List<String> COUNTS =
      List.of(
          "rows",
          "resumed_at_rows",
          "cursor_expiries",
          "snapshots_lost",
          "formula_cells",
          "altered",
          "left_alone",
          "rejected",
          "parents_gone",
          "missing",
          "extra",
          "changed",
          "repaired",
          "unsettled");

  /**
   * The planner's statistics are of the whole table, and they decide where ranges and pages end.
   */
  private static final List<String> FROM_STATISTICS =
      List.of("pages", "rows_per_second", "estimated_rows", "estimated_seconds_left");

  /** Which figures a caller may see. */
  enum Visibility {
    /** The run reads other tenants' rows too. */
    STATE_ONLY,
    /** The run's table may hold rows that are not for the caller. */
    COUNTS,
    /** The caller could read every row of the table itself. */
    ESTIMATES
  }

  private final Visibility visibility;

  CallerStatus(Visibility visibility) {
    this.visibility = visibility;
  }

  /** The state is null for a run that never ran. */
  ObjectNode of(JobId run, Optional<JobStatus> status, Optional<RepairRequest> repair) {
    ObjectNode json = allowed(StatusJson.of(run, status));
    if (status.isPresent()) {
      addTexts(json, status.get());
      addTables(json, status.get());
    }
    if (visibility != Visibility.STATE_ONLY) {
      repair.ifPresent(request -> json.set("repair", describe(request)));
    }
    return StatusJson.naming(run, json);
  }

  private static ObjectNode describe(RepairRequest request) {
    ObjectNode json = StatusJson.of(request);
    JobError error = request.error();
    return error == null ? json : json.set("error", StatusJson.of(CallerErrors.ofRepair(error)));
  }

  private void addTables(ObjectNode json, JobStatus status) {
    if (status.tables() == null) {
      return;
    }
    ArrayNode tables = json.putArray(status.lastDate().isPresent() ? "dates" : "tables");
    for (TableStatus table : status.tables()) {
      ObjectNode member = allowed(StatusJson.of(table, status.job()));
      addTexts(member, table.asJob(status.job()));
      tables.add(member);
    }
  }

  private ObjectNode allowed(ObjectNode all) {
    List<String> names = new ArrayList<>(STATE);
    if (visibility != Visibility.STATE_ONLY) {
      names.addAll(COUNTS);
    }
    if (visibility == Visibility.ESTIMATES) {
      names.addAll(FROM_STATISTICS);
    }
    return all.retain(names);
  }

  private void addTexts(ObjectNode json, JobStatus status) {
    PassResult last = status.last();
    if (visibility != Visibility.STATE_ONLY
        && status.state() == JobState.COMPLETED
        && last != null
        && last.file() != null) {
      json.put("file", Location.parse(last.file(), Path.of("")).name());
    }
    if (status.error() != null) {
      json.set("error", StatusJson.of(CallerErrors.ofRun(status.error(), status.state())));
    }
  }
}
