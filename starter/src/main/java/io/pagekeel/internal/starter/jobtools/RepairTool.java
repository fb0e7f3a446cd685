package io.pagekeel.internal.starter.jobtools;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.Arguments;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** {@code request_repair}: stores the request, starts the workflow that waits, and notifies. */
record RepairTool(Config config, Supplier<Cluster> cluster) {
  void request(JobId run, Identity caller, Arguments arguments) {
    Repairs repairs = new Repairs(config);
    repairs.refuseUnlessOnApproval(run);
    String pass = arguments.requiredText("pass");
    List<Key> keys = keys(Arguments.decoded(arguments.raw("keys"), JsonNode::isArray));
    requireLatest(run, pass);

    RepairRequest request = repairs.ask(run, pass, keys, caller.client());
    if (request.isOpen()) {
      cluster.get().wake(request);
    }
    if (request.state() == RepairRequest.State.WAITING) {
      notifyOf(request);
    }
  }

  private void requireLatest(JobId run, String pass) {
    boolean isLatest =
        cluster
            .get()
            .statuses()
            .status(run)
            .filter(status -> status.state() == JobState.COMPLETED && pass.equals(status.pass()))
            .isPresent();
    if (!isLatest) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the job's latest run is not the completed pass " + Json.write(pass),
          "Let the job complete, read its report again, and give that report's pass.");
    }
  }

  /** A notification that fails here stays stored, and a worker sends it. */
  private void notifyOf(RepairRequest request) {
    try (HistoryRecorder recorder =
        new HistoryRecorder(config, LoggerFactory.getLogger(RepairTool.class)::warn)) {
      recorder.notifyApproval(request);
      recorder.send();
    }
  }

  /** Null for every line. */
  private static @Nullable List<Key> keys(JsonNode given) {
    if (given.isMissingNode() || given.isNull()) {
      return null;
    }
    if (!given.isArray() || given.size() > JobSchemas.MAX_KEYS) {
      throw Arguments.wrong("keys", "an array of at most " + JobSchemas.MAX_KEYS + " keys");
    }
    return Json.elements(given).stream().map(RepairTool::key).distinct().toList();
  }

  /** A key of one column may be given without its array. */
  private static Key key(JsonNode given) {
    List<JsonNode> parts = given.isArray() ? Json.elements(given) : List.of(given);
    if (parts.stream().anyMatch(JsonNode::isContainerNode)) {
      throw Arguments.wrong("keys", "an array of keys as the report's lines have them");
    }
    return new Key(parts.stream().map(part -> part.asText(null)).toList());
  }
}
