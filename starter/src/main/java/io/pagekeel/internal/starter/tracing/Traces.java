package io.pagekeel.internal.starter.tracing;

import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracer;
import io.pagekeel.internal.contract.Tracing;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Turns tracing on if the environment asks for it, and sends the last spans when the program ends.
 */
public final class Traces {
  private static final Duration TIME_TO_FLUSH = Duration.ofSeconds(5);

  private static volatile Runnable flush = () -> {};
  private static volatile Span command = Span.NONE;

  private Traces() {}

  /** Settings that cannot be used cause a warning, and the program runs without traces. */
  public static void startIfAsked(Consumer<String> warnings) {
    if (!areAskedFor(System.getenv())) {
      return;
    }
    try {
      OpenTelemetryTracer tracer = new OpenTelemetryTracer();
      Tracing.use(tracer);
      flush = () -> tracer.flush(TIME_TO_FLUSH);

    } catch (RuntimeException e) {
      // Its message may quote a header that holds a secret.
      warnings.accept(
          "no traces are sent, because the OTEL_* variables cannot be used."
              + " OTEL_EXPORTER_OTLP_ENDPOINT must be an http or https URL,"
              + " OTEL_EXPORTER_OTLP_PROTOCOL http/protobuf (usually on port 4318),"
              + " OTEL_TRACES_EXPORTER otlp, and OTEL_EXPORTER_OTLP_HEADERS name=value pairs.");
    }
  }

  static boolean areAskedFor(Map<String, String> environment) {
    UnaryOperator<String> value = name -> environment.getOrDefault(name, "").strip();
    if (value.apply("OTEL_SDK_DISABLED").equalsIgnoreCase("true")
        || value.apply("OTEL_TRACES_EXPORTER").equals("none")) {
      return false;
    }
    return Stream.of(
            "OTEL_EXPORTER_OTLP_ENDPOINT",
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
            "OTEL_TRACES_EXPORTER")
        .anyMatch(name -> !value.apply(name).isEmpty());
  }

  /** Runs a command in a span, below the one that the variable {@code TRACEPARENT} names. */
  public static int ofCommand(String name, Supplier<Integer> work) {
    command =
        Tracing.start(name, Tracer.Kind.INTERNAL, Tracer.Start.below(System.getenv("TRACEPARENT")));
    return Tracing.within(command, work);
  }

  /** Call it last, since the process then ends with this status. */
  public static void end(int status) {
    command.set("process.exit.code", status);
    if (status != 0) {
      command.fail(Integer.toString(status));
    }
    command.close();
    flush.run();
  }

  /**
   * For a server that has no shutdown hook which calls {@link #end}. Two flushes must not race,
   * since the SDK answers both with the earlier one.
   */
  public static void flushOnSignal() {
    Runtime.getRuntime().addShutdownHook(new Thread(flush));
  }
}
