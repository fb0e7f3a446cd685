package io.pagekeel.internal.endpoint.tools;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.endpoint.identity.Identity;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One call of a tool.
 *
 * @param requestKey the caller's idempotency key
 * @param subject filled in by the tool, for the audit log
 */
public record Call(
    RequestContext exchange,
    String tool,
    JsonNode arguments,
    @Nullable String traceparent,
    String traceId,
    @Nullable String requestKey,
    boolean fromWorker,
    AuditSubject subject,
    ProgressListener progress) {
  private static final Pattern TRACEPARENT =
      Pattern.compile(
          "(?!ff)[0-9a-f]{2}-((?!0{32})[0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-.*)?");

  /** Reads the parameters of {@code tools/call}. Their {@code _meta} wins over HTTP headers. */
  public static Call of(RequestContext context, JsonNode params) {
    return of(context, params, ProgressListener.UNWANTED);
  }

  public static Call of(RequestContext context, JsonNode params, ProgressListener progress) {
    JsonNode meta = params.path("_meta");
    String traceparent = meta.path("traceparent").asText(context.header("traceparent"));
    return new Call(
        context,
        params.path("name").asText(),
        params.path("arguments"),
        traceparent,
        traceId(traceparent),
        meta.path(BulkTools.REQUEST_KEY).asText(context.header("Idempotency-Key")),
        meta.path("io.modelcontextprotocol/clientInfo").path("name").asText().equals("pagekeel"),
        new AuditSubject(),
        progress);
  }

  /** The trace that {@code traceparent} belongs to, or a new one if that is malformed. */
  static String traceId(@Nullable String traceparent) {
    Matcher trace = TRACEPARENT.matcher(requireNonNullElse(traceparent, ""));
    return trace.matches() ? trace.group(1) : Digests.randomHex(16);
  }

  public Identity caller() {
    return exchange.caller();
  }
}
