package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the endpoint serves in the place of a column's values. NULL stays NULL.
 *
 * @param value null unless its kind is {@link Kind#VALUE}
 */
public record Mask(Kind kind, @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String value) {
  /** A hash has this many hexadecimal digits in every text column, so that joins hold. */
  public static final int HASH_LENGTH = 20;

  /** No mail can be delivered to this domain. */
  public static final String EMAIL_SUFFIX = "@example.invalid";

  private static final String VALUE_PREFIX = "value:";

  /** The kinds of mask. */
  public enum Kind {
    HASH,
    EMAIL,
    NULL,
    VALUE
  }

  public static Mask constant(String value) {
    return new Mask(Kind.VALUE, value);
  }

  /** Reads {@code hash}, {@code email}, {@code null} or {@code value:TEXT}. */
  public static Mask parse(String text) {
    if (text.startsWith(VALUE_PREFIX)) {
      return constant(text.substring(VALUE_PREFIX.length()));
    }
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "hash" -> new Mask(Kind.HASH, null);
      case "email" -> new Mask(Kind.EMAIL, null);
      case "null" -> new Mask(Kind.NULL, null);
      default ->
          throw ErrorCode.INVALID_CONFIGURATION.error(
              Json.write(text) + " is not a kind of mask",
              "Write hash, email, null or value:TEXT.");
    };
  }

  /** Whether its values depend on the endpoint's secret. */
  public boolean usesSecret() {
    return kind == Kind.HASH || kind == Kind.EMAIL;
  }

  /** As {@link #parse} reads it. */
  @Override
  public String toString() {
    return value == null ? kind.name().toLowerCase(Locale.ROOT) : VALUE_PREFIX + value;
  }
}
