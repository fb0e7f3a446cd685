package io.pagekeel.internal.contract;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The process's tracer, and each thread's current span. Without a tracer, it does nothing. */
public final class Tracing {
  private static final ThreadLocal<@Nullable String> CURRENT = new ThreadLocal<>();
  private static volatile @Nullable Tracer tracer;

  private Tracing() {}

  public static void use(Tracer chosen) {
    tracer = chosen;
  }

  public static boolean isOn() {
    return tracer != null;
  }

  public static Span start(String name, Tracer.Kind kind, Tracer.Start start) {
    Tracer recording = tracer;
    return recording == null ? Span.NONE : recording.start(name, kind, start);
  }

  /**
   * A span for a call to another server. Outside a trace there is none, so that a probe or a gauge
   * begins no trace.
   */
  public static Span call(String name) {
    String parent = traceparent();
    return parent == null ? Span.NONE : start(name, Tracer.Kind.CLIENT, Tracer.Start.below(parent));
  }

  /** That of this thread's current span. */
  public static @Nullable String traceparent() {
    return isOn() ? CURRENT.get() : null;
  }

  /** Does {@code work} with this span as the current one. It does not end the span. */
  public static <T> T within(Span span, Supplier<T> work) {
    return below(span.traceparent(), work);
  }

  /** Wraps work for another thread, so that its spans are children of this thread's. */
  public static <T> Supplier<T> carried(Supplier<T> work) {
    String parent = traceparent();
    return () -> below(parent, work);
  }

  private static <T> T below(@Nullable String parent, Supplier<T> work) {
    if (parent == null) {
      return work.get();
    }
    String before = CURRENT.get();
    CURRENT.set(parent);
    try {
      return work.get();
    } finally {
      CURRENT.set(before);
    }
  }
}
