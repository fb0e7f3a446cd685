package io.pagekeel.internal.starter.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracer;
import io.pagekeel.internal.contract.Tracing;
import io.pagekeel.internal.workflows.JobRun;
import io.temporal.common.interceptors.WorkflowInboundCallsInterceptor;
import io.temporal.common.interceptors.WorkflowInboundCallsInterceptorBase;
import io.temporal.common.interceptors.WorkflowOutboundCallsInterceptor;
import io.temporal.common.interceptors.WorkflowOutboundCallsInterceptorBase;
import io.temporal.failure.TemporalFailure;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInfo;
import io.temporal.workflow.unsafe.WorkflowUnsafe;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The span of one run of a workflow. Its ids come from the run's id, so each worker that replays
 * the run starts the same span, and only the one that ends the run sends it.
 *
 * <p>It leaves out the workflow's id, which may hold a tenant and arguments.
 */
final class WorkflowSpan extends WorkflowInboundCallsInterceptorBase {
  /** The job of {@code export} is named after its file, which this leaves out. */
  private static final Pattern CONFIGURED_NAME = Pattern.compile("[\\w-]+");

  private Span span = Span.NONE;
  private @Nullable String parent;

  WorkflowSpan(WorkflowInboundCallsInterceptor next) {
    super(next);
  }

  @Override
  public void init(WorkflowOutboundCallsInterceptor calls) {
    super.init(new Outbound(calls));
  }

  @Override
  public WorkflowOutput execute(WorkflowInput input) {
    parent = TraceHeader.read(input.getHeader());
    start(Workflow.getInfo());
    for (Object argument : input.getArguments()) {
      if (argument instanceof JobRun run && CONFIGURED_NAME.matcher(run.job().name()).matches()) {
        span.set("pagekeel.job", run.job().name());
      }
    }
    // Any other throwable evicts the workflow or fails its task, and the run goes on.
    try {
      WorkflowOutput output = super.execute(input);
      end();
      return output;
    } catch (TemporalFailure e) {
      span.fail(TemporalTracing.codeOf(e));
      end();
      throw e;
    }
  }

  private void start(WorkflowInfo run) {
    String digest = Digests.sha256Hex(UTF_8.encode(run.getRunId()));
    String traceId = digest.substring(0, 32);
    String spanId = digest.substring(32, 48);
    Instant began = Instant.ofEpochMilli(run.getRunStartedTimestampMillis());
    span =
        Tracing.start(
            "RunWorkflow:" + run.getWorkflowType(),
            Tracer.Kind.SERVER,
            new Tracer.Start(parent, traceId, spanId, began));
    span.set("temporal.run_id", run.getRunId());
  }

  private void end() {
    if (!WorkflowUnsafe.isReplaying()) {
      span.close();
    }
  }

  private final class Outbound extends WorkflowOutboundCallsInterceptorBase {
    Outbound(WorkflowOutboundCallsInterceptor next) {
      super(next);
    }

    @Override
    public <R> ActivityOutput<R> executeActivity(ActivityInput<R> input) {
      TraceHeader.write(input.getHeader(), span.traceparent());
      return super.executeActivity(input);
    }

    @Override
    public <R> LocalActivityOutput<R> executeLocalActivity(LocalActivityInput<R> input) {
      TraceHeader.write(input.getHeader(), span.traceparent());
      return super.executeLocalActivity(input);
    }

    @Override
    public <R> ChildWorkflowOutput<R> executeChildWorkflow(ChildWorkflowInput<R> input) {
      TraceHeader.write(input.getHeader(), span.traceparent());
      return super.executeChildWorkflow(input);
    }

    /** The next run is a sibling if it can be, so that a long job does not make a deep trace. */
    @Override
    public void continueAsNew(ContinueAsNewInput input) {
      TraceHeader.write(input.getHeader(), parent != null ? parent : span.traceparent());
      end();
      super.continueAsNew(input);
    }
  }
}
