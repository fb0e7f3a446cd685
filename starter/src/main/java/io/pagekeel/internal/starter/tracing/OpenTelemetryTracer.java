package io.pagekeel.internal.starter.tracing;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Maps;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The only class that uses OpenTelemetry, so that none of that is loaded unless this one is. */
final class OpenTelemetryTracer implements Tracer {
  private static final String TRACEPARENT = "traceparent";

  /**
   * The JDK's HTTP client cannot speak gRPC. A job's pages make spans faster than the usual queue
   * of 2,048 allows for.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "otel.service.name",
          "pagekeel",
          "otel.exporter.otlp.protocol",
          "http/protobuf",
          "otel.bsp.max.queue.size",
          "16384");

  private static final Map<String, String> ONLY_TRACES =
      Map.of(
          "otel.metrics.exporter",
          "none",
          "otel.logs.exporter",
          "none",
          "otel.propagators",
          "tracecontext");

  /** The SDK asks its generator for ids, and offers no way to give it one. */
  private static final ThreadLocal<Start> STARTING =
      ThreadLocal.withInitial(() -> Start.below(null));

  private final SdkTracerProvider provider;
  private final io.opentelemetry.api.trace.Tracer tracer;

  OpenTelemetryTracer() {
    provider =
        AutoConfiguredOpenTelemetrySdk.builder()
            .addPropertiesSupplier(OpenTelemetryTracer::defaults)
            .addPropertiesCustomizer(given -> ONLY_TRACES)
            .addTracerProviderCustomizer(
                (builder, given) -> builder.setIdGenerator(new ChosenIds()))
            .disableShutdownHook()
            .build()
            .getOpenTelemetrySdk()
            .getSdkTracerProvider();
    tracer = provider.get("io.pagekeel");
  }

  /** A default name would win over one among the resource's attributes. */
  private static Map<String, String> defaults() {
    boolean isNamed =
        System.getenv().getOrDefault("OTEL_RESOURCE_ATTRIBUTES", "").contains("service.name=");
    return Maps.filterKeys(DEFAULTS, key -> !(isNamed && key.equals("otel.service.name")));
  }

  @Override
  public Span start(String name, Kind kind, Start start) {
    Context parent =
        W3CTraceContextPropagator.getInstance()
            .extract(Context.root(), start, new OnlyTraceparent());
    SpanBuilder builder =
        tracer.spanBuilder(name).setSpanKind(SpanKind.valueOf(kind.name())).setParent(parent);
    if (start.at() != null) {
      builder.setStartTimestamp(start.at());
    }
    STARTING.set(start);
    try {
      return new Recorded(builder.startSpan());
    } finally {
      STARTING.remove();
    }
  }

  /** Sends the spans that have ended. */
  void flush(Duration limit) {
    provider.forceFlush().join(limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static final class ChosenIds implements IdGenerator {
    @Override
    public String generateSpanId() {
      return requireNonNullElseGet(STARTING.get().spanId(), IdGenerator.random()::generateSpanId);
    }

    @Override
    public String generateTraceId() {
      return requireNonNullElseGet(STARTING.get().traceId(), IdGenerator.random()::generateTraceId);
    }
  }

  /** Baggage and {@code tracestate} are a caller's own text, and are not passed on. */
  private static final class OnlyTraceparent implements TextMapGetter<Start> {
    @Override
    public Iterable<String> keys(Start start) {
      return List.of(TRACEPARENT);
    }

    @Override
    public @Nullable String get(@Nullable Start start, String key) {
      return start != null && key.equals(TRACEPARENT) ? start.traceparent() : null;
    }
  }

  private record Recorded(io.opentelemetry.api.trace.Span span) implements Span {
    @Override
    public @Nullable String traceparent() {
      Map<String, String> headers = new HashMap<>();
      W3CTraceContextPropagator.getInstance()
          .inject(
              Context.root().with(span),
              headers,
              (unused, name, value) -> headers.put(name, value));
      return headers.get(TRACEPARENT);
    }

    @Override
    public void rename(String name) {
      span.updateName(name);
    }

    @Override
    public void set(String attribute, String value) {
      span.setAttribute(attribute, value);
    }

    @Override
    public void set(String attribute, long value) {
      span.setAttribute(attribute, value);
    }

    @Override
    public void fail(String code) {
      span.setStatus(StatusCode.ERROR).setAttribute("error.type", code);
    }

    @Override
    public void close() {
      span.end();
    }
  }
}
