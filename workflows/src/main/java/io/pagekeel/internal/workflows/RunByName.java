package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.JobError;
import io.temporal.activity.ActivityOptions;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.common.RetryOptions;
import io.temporal.common.converter.RawValue;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Starts the run that its input stands for, or joins it, and ends as that run does. */
public class RunByName implements RunWorkflow {
  private static final Duration LONGEST_OUTAGE = Duration.ofDays(1);

  /** Its calls are retried without a deadline, since a run that is joined may take any time. */
  private final Activities worker = Workflow.newActivityStub(Activities.class, options().build());

  private static ActivityOptions.Builder options() {
    return ActivityOptions.newBuilder()
        .setStartToCloseTimeout(Duration.ofMinutes(1))
        .setRetryOptions(
            RetryOptions.newBuilder().setMaximumInterval(Duration.ofSeconds(5)).build());
  }

  @Override
  public Result run(@Nullable RawValue input) {
    // As text, so that no number passes through a double, and no input fails to be read.
    String text = input == null ? "" : input.getPayload().getData().toStringUtf8();
    JobStatus ended;
    try {
      ended = runOrJoin(identify(text));
    } catch (ActivityFailure e) {
      if (e.getCause() instanceof CanceledFailure) {
        throw e;
      }
      throw failure(TemporalFailures.errorOf(e));
    }
    if (ended.error() != null) {
      throw failure(ended.error());
    }
    return Result.of(ended);
  }

  static JobRun identify(String input) {
    return Workflow.newActivityStub(
            Activities.class, options().setScheduleToCloseTimeout(LONGEST_OUTAGE).build())
        .identify(input);
  }

  private JobStatus runOrJoin(JobRun run) {
    try {
      return ChildJobs.run(run);
    } catch (ChildWorkflowFailure e) {
      if (e.getCause() instanceof WorkflowExecutionAlreadyStarted) {
        return worker.outcome(run.job());
      }
      if (CancellationScope.current().isCancelRequested()) {
        throw e;
      }
      return TablePassRunner.statusOf(run, e);
    }
  }

  private static ApplicationFailure failure(JobError error) {
    return ApplicationFailure.newNonRetryableFailure(
        error.message() + ". " + error.nextStep(), error.code().wireName());
  }
}
