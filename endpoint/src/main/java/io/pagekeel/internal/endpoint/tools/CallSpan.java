package io.pagekeel.internal.endpoint.tools;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracer;
import io.pagekeel.internal.contract.Tracing;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The span of one call. It has the trace id that the audit log and the signed reply have. */
final class CallSpan {
  private static final String METHOD = "tools/call";

  /** A group's table may be named after a tenant, so a dataset's name is left out of its tool's. */
  private static final Pattern OF_A_DATASET =
      Pattern.compile("(list|aggregate)_(?!jobs$|rows$).*", Pattern.DOTALL);

  private CallSpan() {}

  static Span start(Call call) {
    return Tracing.start(
        METHOD,
        Tracer.Kind.SERVER,
        new Tracer.Start(call.traceparent(), call.traceId(), null, null));
  }

  static void describe(Span span, AuditEntry call) {
    if (!Tracing.isOn()) {
      return;
    }
    toolName(call).ifPresent(tool -> span.rename(METHOD + " " + tool));
    span.set("pagekeel.rows", call.rows());
    if (!call.outcome().equals("ok")) {
      span.fail(call.outcome());
    }
  }

  /** Empty unless the call has shown that the tool exists, since the name is the caller's text. */
  private static Optional<String> toolName(AuditEntry call) {
    String tool = requireNonNull(call.tool());
    Matcher ofADataset = OF_A_DATASET.matcher(tool);
    if (ofADataset.matches()) {
      return Optional.of(ofADataset.group(1) + "_{dataset}");
    }
    boolean exists = call.outcome().equals("ok") || call.job() != null;
    return exists ? Optional.of(tool) : Optional.empty();
  }
}
