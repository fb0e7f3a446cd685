package io.pagekeel.internal.starter.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.endpoint.tools.Arguments;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.RunWorkflow;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TemporalFailures;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.failure.ApplicationErrorCategory;
import io.temporal.failure.ApplicationFailure;
import java.util.List;
import java.util.function.Supplier;

/** The steps of {@code pagekeel.run}. */
public record RunRequests(JobsConfig jobs) implements RunWorkflow.Activities {
  private static final String SHAPE =
      "Give it one JSON object: {\"job\": NAME, \"arguments\": {...}, \"client\": NAME}, of which"
          + " only job is needed.";

  @Override
  public JobRun identify(String input) {
    return translating(
        () -> jobs.run(idOf(input), StartRequest.PLAIN, /* attended= */ false).under(ids()));
  }

  /** The run that an input of {@code pagekeel.run} stands for. */
  public JobId idOf(String input) {
    Arguments request = new Arguments(parse(input), List.of("job", "arguments", "client"));
    String name = request.requiredText("job");
    if (!jobs.names().contains(name)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the configuration has no job " + Json.write(name),
          Suggestions.suggest(name, jobs.names()));
    }
    return jobs.identifier(name).asClient(request.object("arguments"), request.text("client"));
  }

  private static WorkflowIds ids() {
    ActivityExecutionContext context = Activity.getExecutionContext();
    return WorkflowIds.of(context.getWorkflowClient(), context.getInfo().getActivityTaskQueue());
  }

  private static JsonNode parse(String input) {
    return ExactJson.read(input.getBytes(UTF_8))
        .filter(JsonNode::isObject)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_ARGUMENT.error(
                    "the input of pagekeel.run is not a JSON object", SHAPE));
  }

  @Override
  public JobStatus outcome(JobId job) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    String id = ids().of(job);
    WorkflowExecutionDescription run =
        context.getWorkflowClient().newUntypedWorkflowStub(id).describe();
    if (JobHandle.isRunning(run)) {
      throw ApplicationFailure.newBuilder()
          .setMessage("the run that was joined is still under way")
          .setType("running")
          .setCategory(ApplicationErrorCategory.BENIGN)
          .build();
    }
    return JobHandle.finalStatus(run)
        .orElseGet(() -> JobStatus.unopened(job).stoppedBy(JobError.CANCELLED));
  }

  private static <T> T translating(Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      JobError error = JobError.of(PagekeelException.from(e));
      ApplicationFailure failure = TemporalFailures.of(error);
      failure.setNonRetryable(error.kind() != JobError.Kind.TRANSIENT);
      throw failure;
    }
  }
}
