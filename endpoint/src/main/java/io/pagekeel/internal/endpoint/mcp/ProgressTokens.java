package io.pagekeel.internal.endpoint.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import java.util.Optional;
import java.util.regex.Pattern;

/** A client asks for progress notifications by putting a token in its request. */
final class ProgressTokens {
  private static final Pattern TAKES_EVENTS =
      Pattern.compile("(?i)text/event-stream|text/\\*|\\*/\\*");

  private ProgressTokens() {}

  /** Empty unless it is a string or an integer, and the client accepts a stream of events. */
  static Optional<JsonNode> of(RequestContext context, JsonNode params) {
    String accept = context.header("Accept");
    if (accept != null && !TAKES_EVENTS.matcher(accept).find()) {
      return Optional.empty();
    }
    return Optional.of(params.at("/_meta/progressToken"))
        .filter(token -> token.isTextual() || token.isIntegralNumber());
  }
}
