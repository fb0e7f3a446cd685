package io.pagekeel.internal.starter.tracing;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracer;
import io.pagekeel.internal.contract.Tracing;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptor;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptorBase;
import io.temporal.common.interceptors.WorkerInterceptorBase;
import io.temporal.common.interceptors.WorkflowClientCallsInterceptor;
import io.temporal.common.interceptors.WorkflowClientCallsInterceptorBase;
import io.temporal.common.interceptors.WorkflowClientInterceptorBase;
import io.temporal.common.interceptors.WorkflowInboundCallsInterceptor;
import io.temporal.failure.ApplicationFailure;
import io.temporal.worker.WorkerFactoryOptions;
import java.util.stream.Stream;

/**
 * The interceptors that carry a trace from a client to its workflow's activities. None is installed
 * while tracing is off.
 */
public final class TemporalTracing {
  private TemporalTracing() {}

  public static WorkflowClientOptions.Builder traced(WorkflowClientOptions.Builder options) {
    return Tracing.isOn() ? options.setInterceptors(new OfClient()) : options;
  }

  public static WorkerFactoryOptions workerOptions() {
    WorkerFactoryOptions.Builder options = WorkerFactoryOptions.newBuilder();
    if (Tracing.isOn()) {
      options.setWorkerInterceptors(new OfWorker());
    }
    return options.build();
  }

  /** The code of one of our errors, or else the name of the failure's class. */
  static String codeOf(RuntimeException failure) {
    String type = failure instanceof ApplicationFailure coded ? coded.getType() : "";
    return Stream.of(ErrorCode.values())
        .map(ErrorCode::wireName)
        .filter(code -> code.equals(type))
        .findAny()
        .orElse(failure.getClass().getSimpleName());
  }

  private static final class OfClient extends WorkflowClientInterceptorBase {
    @Override
    public WorkflowClientCallsInterceptor workflowClientCallsInterceptor(
        WorkflowClientCallsInterceptor next) {
      return new WorkflowClientCallsInterceptorBase(next) {
        @Override
        public WorkflowStartOutput start(WorkflowStartInput input) {
          TraceHeader.write(input.getHeader(), Tracing.traceparent());
          return super.start(input);
        }

        @Override
        public WorkflowSignalWithStartOutput signalWithStart(WorkflowSignalWithStartInput input) {
          TraceHeader.write(input.getWorkflowStartInput().getHeader(), Tracing.traceparent());
          return super.signalWithStart(input);
        }
      };
    }
  }

  private static final class OfWorker extends WorkerInterceptorBase {
    @Override
    public WorkflowInboundCallsInterceptor interceptWorkflow(WorkflowInboundCallsInterceptor next) {
      return new WorkflowSpan(next);
    }

    @Override
    public ActivityInboundCallsInterceptor interceptActivity(ActivityInboundCallsInterceptor next) {
      return new ActivitySpan(next);
    }
  }

  private static final class ActivitySpan extends ActivityInboundCallsInterceptorBase {
    private String name = "";

    ActivitySpan(ActivityInboundCallsInterceptor next) {
      super(next);
    }

    @Override
    public void init(ActivityExecutionContext context) {
      name = "RunActivity:" + context.getInfo().getActivityType();
      super.init(context);
    }

    @Override
    public ActivityOutput execute(ActivityInput input) {

      Tracer.Start start = Tracer.Start.below(TraceHeader.read(input.getHeader()));
      try (Span span = Tracing.start(name, Tracer.Kind.SERVER, start)) {
        try {
          return Tracing.within(span, () -> super.execute(input));
        } catch (RuntimeException e) {
          span.fail(codeOf(e));
          throw e;
        }
      }
    }
  }
}
