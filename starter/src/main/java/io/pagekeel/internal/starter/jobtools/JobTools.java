package io.pagekeel.internal.starter.jobtools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.Endpoint;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.Arguments;
import io.pagekeel.internal.endpoint.tools.Call;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.Schemas;
import io.pagekeel.internal.endpoint.tools.ToolDefinition;
import io.pagekeel.internal.endpoint.tools.ToolResult;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.endpoint.tools.UnknownToolException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobOffer;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.RunTrace;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Lets agents run the jobs that they are granted. No tool lifts a pause or a block, discards a
 * pass, or approves a repair.
 */
public final class JobTools implements Tools {
  public static final String PATH = "/jobs/mcp";

  /**
   * How long to wait for a worker to confirm that a completed job is unchanged, so that the call
   * gets the earlier result.
   */
  private static final Duration TIME_TO_DECIDE = Duration.ofSeconds(10);

  private final JobsConfig jobs;
  private final Supplier<Cluster> cluster;
  private final Resources resources;
  private final JobPermissions permissions;
  private final JobStarts starts;
  private final Outputs outputs;
  private final Repairs repairs;
  private final BooleanSupplier isStopping;
  private final RepairTool repairTool;

  /** Connects to Temporal on first use, so that datasets are served while that is down. */
  JobTools(Config config, Endpoint endpoint, Supplier<Cluster> connector, FileLinks links) {
    jobs = config.jobs();
    isStopping = endpoint::isStopping;
    cluster = Suppliers.memoize(connector::get)::get;
    resources = Resources.beside(endpoint);
    permissions = new JobPermissions(config, endpoint.byName(), resources);
    starts =
        new JobStarts(jobs, cluster, new OpenRuns(jobs, config.endpoint().maxOpenRuns(), cluster));
    outputs = new Outputs(links);
    repairs = new Repairs(config);
    repairTool = new RepairTool(config, cluster);
    jobs.names().forEach(job -> jobs.identifier(job).checkJob());
  }

  Set<String> scopes() {
    return permissions.scopes();
  }

  static boolean has(String tool) {
    return definition(tool).isPresent();
  }

  private static Optional<ToolDefinition> definition(String tool) {
    return JobSchemas.all(false).stream().filter(known -> known.name().equals(tool)).findAny();
  }

  @Override
  public String instructions() {
    return JobSchemas.INSTRUCTIONS;
  }

  @Override
  public List<ToolDefinition> list(RequestContext context) {
    return JobSchemas.all(permissions.offersWriting(context.caller()));
  }

  @Override
  public ToolResult call(Call call) {
    ToolDefinition tool =
        definition(call.tool()).orElseThrow(() -> new UnknownToolException(call.tool()));
    try {
      return answer(tool, call);
    } catch (RuntimeException e) {
      throw CallerErrors.ofCall(e);
    }
  }

  private ToolResult answer(ToolDefinition tool, Call call) {
    Identity caller = call.caller();
    if (tool.name().equals("list_jobs")) {
      return ToolResult.of(
          Map.of(
              "jobs",
              permissions.jobsOf(caller).stream().map(job -> describe(job, caller)).toList()));
    }
    Arguments arguments = new Arguments(call.arguments(), Schemas.argumentNames(tool));
    RunWait wait =
        new RunWait(
            Duration.ofSeconds(arguments.fromZeroTo(JobSchemas.MAX_WAIT_SECONDS, "wait_seconds")),
            call.progress(),
            isStopping);
    JobId run = identify(call, arguments);
    return ToolResult.of(
        switch (tool.name()) {
          case "start_job" -> start(run, caller, arguments.text("after_pass"), wait);
          case "job_status" -> status(run, caller, wait);
          case "cancel_job" -> cancel(run, caller);
          case "read_job_report" -> report(run, caller, arguments);
          case "request_repair" -> requestRepair(run, caller, arguments);
          default -> output(run, call.exchange());
        });
  }

  /** The run's tenant and environment come from the caller's identity alone. */
  private JobId identify(Call call, Arguments arguments) {
    String job = arguments.requiredText("job");
    permissions.require(job, call.caller());
    call.subject().job(job, null);
    JobId run =
        jobs.identifier(job)
            .identify(jobArguments(job, call.caller(), arguments), call.caller(), resources);
    call.subject().job(job, run.parameters());
    return run;
  }

  /** A parameter that takes a list may come as the JSON text of one. */
  private Map<String, JsonNode> jobArguments(String job, Identity caller, Arguments arguments) {
    Map<String, JsonNode> values = new HashMap<>(arguments.object("arguments"));
    values.replaceAll(
        (name, value) -> {
          JsonNode list = Arguments.decoded(value, JsonNode::isArray);
          return !list.equals(value) && takesList(job, caller, name) ? list : value;
        });
    return values;
  }

  private boolean takesList(String job, Identity caller, String parameter) {
    JsonNode schema = Json.MAPPER.valueToTree(permissions.argumentsSchema(job, caller));
    return schema.path("properties").path(parameter).path("type").asText().equals("array");
  }

  private ObjectNode describe(String job, Identity caller) {
    JobOffer offer = permissions.offer(job);
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("job", job)
            .put("description", offer.description())
            .put("writes", offer.writes())
            .putPOJO("parameters", offer.parameters())
            .put("needs_after_pass", jobs.repeatsRows(job))
            .put("needs_approval", jobs.repairsOnApproval(JobId.of(job)));
    if (!offer.parameters().isEmpty()) {
      return json.putPOJO("arguments_schema", permissions.argumentsSchema(job, caller));
    }
    return json.setAll(
        status(jobs.identifier(job).identify(Map.of(), caller, resources), caller, RunWait.NONE));
  }

  private ObjectNode start(JobId run, Identity caller, @Nullable String afterPass, RunWait wait) {
    JobStarts.Outcome outcome = starts.start(run, caller, afterPass);
    boolean wasAsked = outcome == JobStarts.Outcome.ASKED;
    Optional<JobStatus> status =
        statusAfter(run, caller, wasAsked ? wait.atLeast(TIME_TO_DECIDE) : wait);
    boolean isEarlierResult =
        outcome == JobStarts.Outcome.ANSWERED
            || status.map(JobStatus::trace).filter(RunTrace::repeated).isPresent();
    ObjectNode json =
        shown(run, caller, status)
            .put("started", outcome != JobStarts.Outcome.JOINED && !isEarlierResult);
    if (isEarlierResult) {
      json.withArray("notes").add(JobSchemas.EARLIER_RESULT);
    }
    return json;
  }

  private ObjectNode status(JobId run, Identity caller, RunWait wait) {
    return shown(run, caller, statusAfter(run, caller, wait));
  }

  private ObjectNode shown(JobId run, Identity caller, Optional<JobStatus> status) {
    return new CallerStatus(permissions.visibility(run, caller))
        .of(run, status, repairs.beside(run, status));
  }

  private Optional<JobStatus> statusAfter(JobId run, Identity caller, RunWait wait) {
    if (!wait.isZero() && !isPaused(run)) {
      wait.untilEnd(
          () -> cluster.get().isRunning(run) || awaitsRepair(run),
          () -> status(run, caller, RunWait.NONE));
    }
    return cluster.get().statuses().status(run);
  }

  private boolean awaitsRepair(JobId run) {
    return jobs.repairsOnApproval(run)
        && repairs
            .beside(run, cluster.get().statuses().status(run))
            .filter(request -> request.isOpen() && request.error() == null)
            .isPresent();
  }

  private boolean isPaused(JobId run) {
    return cluster
        .get()
        .statuses()
        .status(run)
        .filter(status -> status.state() == JobState.PAUSED)
        .isPresent();
  }

  private ObjectNode cancel(JobId run, Identity caller) {
    // Cancelling and starting would otherwise undo a person's pause.
    if (isPaused(run)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \"" + run.name() + "\" was paused by a person", "Ask them to resume or cancel it.");
    }
    cluster.get().cancel(run);
    return status(run, caller, RunWait.NONE);
  }

  private ObjectNode requestRepair(JobId run, Identity caller, Arguments arguments) {
    if (permissions.readsOthersRows(run, caller)) {
      throw Outputs.notReadable(run);
    }
    repairTool.request(run, caller, arguments);
    return status(run, caller, RunWait.NONE);
  }

  private ObjectNode report(JobId run, Identity caller, Arguments arguments) {
    if (permissions.readsOthersRows(run, caller)) {
      throw Outputs.notReadable(run);
    }
    Optional<JobStatus> latest = ifReachable(() -> cluster.get().statuses().status(run));
    Location report =
        jobs.report(run, latest)
            .orElseThrow(
                () ->
                    ErrorCode.INVALID_ARGUMENT.error(
                        "job \"" + run.name() + "\" is no reconciliation, so it has no report",
                        "Use job_status."));
    String kind = arguments.text("kind");
    if (kind != null && !JobSchemas.KINDS.contains(kind)) {
      throw Arguments.wrong("kind", "one of " + String.join(", ", JobSchemas.KINDS));
    }
    Predicate<String> readable =
        ifReachable(() -> permissions.readableColumns(run, caller)).orElse(column -> false);
    return Reports.page(
        run,
        new ReportLines(report, kind, readable),
        arguments.text("cursor"),
        latest,
        repairs.beside(run, latest));
  }

  /** A report can be read while Temporal or the source is down. */
  private static <T> Optional<T> ifReachable(Supplier<Optional<T>> asking) {
    try {
      return asking.get();
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(JobTools.class).debug("left out beside the report", e);
      return Optional.empty();
    }
  }

  private Outputs.Listing output(JobId run, RequestContext context) {
    Predicate<String> readable =
        permissions
            .readableColumns(run, context.caller())
            .orElseThrow(() -> Outputs.notReadable(run));
    return outputs.list(
        new Outputs.Request(run, permissions.ownerOf(run), readable, context),
        cluster.get().statuses().status(run));
  }
}
