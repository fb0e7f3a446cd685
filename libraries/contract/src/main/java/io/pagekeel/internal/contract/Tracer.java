package io.pagekeel.internal.contract;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Records spans. {@link Tracing} has one only if the program was asked for traces. */
public interface Tracer {
  /** As OpenTelemetry names them. */
  enum Kind {
    INTERNAL,
    SERVER,
    CLIENT
  }

  /**
   * Where and when a span begins.
   *
   * @param traceparent its parent, in the W3C's form. Without a valid one, it begins a trace
   * @param traceId the id of the trace that it begins, if it begins one
   * @param spanId null for a random one
   * @param at null for now
   */
  record Start(
      @Nullable String traceparent,
      @Nullable String traceId,
      @Nullable String spanId,
      @Nullable Instant at) {
    public static Start below(@Nullable String traceparent) {
      return new Start(traceparent, null, null, null);
    }
  }

  Span start(String name, Kind kind, Start start);
}
