package io.pagekeel.internal.starter.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import io.pagekeel.internal.workflows.Totals;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A job's status, for programs and agents. */
public final class StatusJson {
  private StatusJson() {}

  /** The state is null for a job that never ran. */
  public static ObjectNode of(JobId job, Optional<JobStatus> status) {
    return status.map(StatusJson::of).orElseGet(() -> of(JobStatus.unopened(job)).putNull("state"));
  }

  /** Puts the name of the job in the place of its run's id, and adds that id and the arguments. */
  public static ObjectNode naming(JobId run, ObjectNode status) {
    if (run.arguments().isEmpty()) {
      return status;
    }
    status
        .put("job", run.name())
        .put("run", run.text())
        .putObject("arguments")
        .setAll(run.parameters());
    return status;
  }

  public static ObjectNode of(JobStatus status) {
    Totals totals = status.totals();
    PassResult last = status.last();
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("job", status.job().text())
            .put("pass", status.pass())
            .put("state", status.state().toString())
            .put("rows", totals.rows())
            .put("pages", totals.pages())
            .put("cursor_expiries", totals.expiries())
            .put("resumed_at_rows", status.resumedAtRows())
            .put("formula_cells", totals.formulaCells())
            .put("rows_per_second", status.rowsPerSecond())
            .put("last_success", last == null ? null : last.at());
    if (status.estimatedRows() > 0) {
      json.put("estimated_rows", status.estimatedRows());
    }
    if (status.rowsPerSecond() > 0 && status.estimatedRows() > totals.rows()) {
      json.put(
          "estimated_seconds_left",
          (status.estimatedRows() - totals.rows()) / status.rowsPerSecond() + 1);
    }
    status.notes().forEach(note -> json.withArray("notes").add(note));
    if (last != null && last.watermark() != null) {
      json.put("watermark", last.watermark()).put("lag_seconds", lagSeconds(last.watermark()));
    }
    if (last != null && status.state() == JobState.COMPLETED) {
      json.put("altered", last.altered())
          .put("left_alone", last.leftAlone())
          .put("rejected", last.rejected())
          .put("as_of", last.asOf())
          .put("snapshots_lost", last.snapshotsLost());
      if (last.remarks() != null && last.remarks().parentsGone() > 0) {
        json.put("parents_gone", last.remarks().parentsGone());
      }
      if (last.schemaDifferences() > 0) {
        json.put("schema_differences", last.schemaDifferences());
      }
      if (last.file() != null) {
        json.put("file", last.file());
      }
    }
    status
        .differences()
        .ifPresent(
            found ->
                json.put("missing", found.missing())
                    .put("extra", found.extra())
                    .put("changed", found.changed())
                    .put("repaired", found.repaired())
                    .put("unsettled", found.unsettled()));
    if (status.tables() != null) {
      ArrayNode tables = json.putArray(status.lastDate().isPresent() ? "dates" : "tables");
      status.tables().forEach(table -> tables.add(of(table, status.job())));
    }
    return status.error() == null ? json : json.set("error", of(status.error()));
  }

  public static ObjectNode of(TableStatus table, JobId job) {
    ObjectNode result = of(table.asJob(job)).remove(List.of("job", "pass"));
    if (table.isDate()) {
      return Json.MAPPER.createObjectNode().put("date", table.table()).setAll(result);
    }
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("table", table.table())
            .put("target", table.member().target());
    json.put("method", table.methods().isEmpty() ? null : table.methods().get(0).toString());
    json.putPOJO("methods", table.methods()).put("compared_at", table.comparedAt());
    json.setAll(result);
    // A table that has failed still shows an earlier instant.
    return json.put("as_of", table.asOf());
  }

  /** Without the texts and paths that are for the operator. */
  public static ObjectNode of(RepairRequest request) {
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("state", request.state().toString())
            .put("pass", request.pass())
            .put("lines", request.lines())
            .put("asked_by", request.askedBy())
            .put("asked_at", request.askedAt())
            .put("decided_by", request.decidedBy());
    if (request.state() == RepairRequest.State.WAITING) {
      json.put("waits_for", "approval").put("expires_at", request.expiresAt().toString());
    }
    RepairRequest.Result result = request.result();
    return result == null
        ? json
        : json.put("repaired", result.repaired())
            .put("moved", result.moved())
            .put("altered", result.altered());
  }

  /** With the keys, the file of the rows as they were, and any error. */
  public static ObjectNode inFull(RepairRequest request) {
    ObjectNode json = of(request).putPOJO("keys", request.keys());
    if (request.result() != null) {
      json.put("before", request.result().before());
    }
    return request.error() == null ? json : json.set("error", of(request.error()));
  }

  public static ObjectNode of(JobError error) {
    return Json.MAPPER
        .createObjectNode()
        .put("code", error.code().wireName())
        .put("message", error.message())
        .put("next_step", error.nextStep());
  }

  public static long lagSeconds(String watermark) {
    return Math.max(0, Duration.between(Instant.parse(watermark), Instant.now()).toSeconds());
  }
}
