package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.pagekeel.internal.activities.apis.hints.TotalHints;
import io.pagekeel.internal.web.ExactJson;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a reply says how many items or pages the whole listing has: in its body, or else in a
 * header.
 *
 * @param header its name, in lower case
 */
public record TotalLocation(@Nullable JsonPointer at, @Nullable String header) {
  private static final Pattern NUMBER = Pattern.compile("(\\d{1,18})(\\.0+)?");

  Optional<Long> in(Map<String, String> headers, JsonNode document) {
    String text = at == null ? headers.get(header) : ExactJson.text(document.at(at));
    Matcher number = NUMBER.matcher(requireNonNullElse(text, "").strip());
    return number.matches() ? Optional.of(Long.valueOf(number.group(1))) : Optional.empty();
  }

  /** Whether the reply says that its total is a guess. */
  boolean isEstimate(JsonNode document) {
    return TotalHints.isEstimate(owner(document));
  }

  /** Whether it says that there may be more. */
  boolean isLowerBound(JsonNode document) {
    return TotalHints.isLowerBound(owner(document));
  }

  private JsonNode owner(JsonNode document) {
    return at == null || at.matches() ? MissingNode.getInstance() : document.at(at.head());
  }

  @Override
  public String toString() {
    return at == null ? "in the header " + header : "at \"" + at + "\"";
  }
}
