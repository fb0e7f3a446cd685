package io.pagekeel.internal.contract;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** The signed statement around a tool's result from which a worker makes DDL. */
public record SignedAnswer(
    String kind, int version, @Nullable String requestKey, JsonNode content) {
  public static final String KIND = "answer";
  public static final int VERSION = 1;

  public static SignedAnswer of(@Nullable String requestKey, Object content) {
    return new SignedAnswer(KIND, VERSION, requestKey, Json.MAPPER.valueToTree(content));
  }
}
