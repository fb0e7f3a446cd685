package io.pagekeel.internal.activities.engine.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a receiver is told about one change in a job's health. An error's message may quote a row,
 * so it has only the code.
 *
 * @param key the same whenever this change is told
 */
public record NotificationMessage(String job, String key, String at, String body) {

  /** The message about a run that has ended. */
  public static NotificationMessage of(HealthEvent event, RunRecord run) {
    RunRecord.Outcome outcome = run.requireOutcome();
    JobId job = run.job();
    String code = outcome.error() == null ? null : outcome.error().code().wireName();
    String text = predicate(event, outcome, code) + ". See: pagekeel history " + job.forCommands();
    ObjectNode body =
        body(event, job, text, outcome.endedAt(), code)
            .put("pass", outcome.pass())
            .put("rows", outcome.totals().rows())
            .put("differences", outcome.differences())
            .put("rejected", outcome.rejected());
    return new NotificationMessage(
        job.name(), Digests.id(run.id(), event.toString()), outcome.endedAt(), Json.write(body));
  }

  /**
   * The message that a job was found overdue {@code at} that time, with its status if that is
   * known.
   */
  public static NotificationMessage overdue(JobId job, String at, Optional<JobStatus> status) {
    String code = status.map(JobStatus::error).map(error -> error.code().wireName()).orElse(null);
    String cause = code == null ? "" : ", and has met the error " + code;
    String text =
        "is overdue" + cause + ". See: pagekeel status " + JobId.of(job.name()).forCommands();
    Optional<JobStatus> unfinished = status.filter(known -> known.state() != JobState.COMPLETED);
    ObjectNode body =
        body(HealthEvent.OVERDUE, job, text, at, code)
            .put("pass", unfinished.map(JobStatus::pass).orElse(null))
            .put("rows", unfinished.map(known -> known.totals().rows()).orElse(0L))
            .put("differences", 0)
            .put("rejected", 0);
    return new NotificationMessage(
        job.name(),
        Digests.id(job.text(), at, HealthEvent.OVERDUE.toString()),
        at,
        Json.write(body));
  }

  /** The message that a repair waits for approval. It has none of the rows' keys. */
  public static NotificationMessage approval(RepairRequest request) {
    JobId job = request.job();
    ObjectNode body =
        body(
                HealthEvent.APPROVAL,
                job,
                "needs a decision: " + request.describe(),
                request.askedAt(),
                null)
            .put("pass", request.pass())
            .put("rows", 0)
            .put("differences", request.lines())
            .put("rejected", 0)
            .put("asked_by", request.askedBy());
    return new NotificationMessage(
        job.name(),
        Digests.id(request.id(), HealthEvent.APPROVAL.toString()),
        request.askedAt(),
        Json.write(body));
  }

  private static ObjectNode body(
      HealthEvent event, JobId job, String text, String at, @Nullable String errorCode) {
    ObjectNode body =
        Json.MAPPER
            .createObjectNode()
            .put("version", RunRecord.VERSION)
            .put("event", event.toString())
            .put("job", job.name())
            .put("text", "The Pagekeel job " + job + " " + text)
            .put("at", at);
    if (!job.arguments().isEmpty()) {
      body.put("run", job.text());
    }
    if (errorCode != null) {
      body.putObject("error").put("code", errorCode);
    }
    return body;
  }

  private static String predicate(
      HealthEvent event, RunRecord.Outcome outcome, @Nullable String code) {
    return switch (event) {
      case FAILED -> "has failed with the error " + code;
      case BLOCKED -> "is blocked by the error " + code + ", and waits for a person";
      case RECOVERED -> "has recovered, and its latest run is complete";
      case DIFFERENCES ->
          "has completed, but its target is not equal to its source (rows that differ: "
              + outcome.differences()
              + ", rows set aside: "
              + outcome.rejected()
              + ")";
      case OVERDUE, APPROVAL -> throw new IllegalArgumentException("no run ends with " + event);
    };
  }
}
