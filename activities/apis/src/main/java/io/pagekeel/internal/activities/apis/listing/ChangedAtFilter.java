package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.contract.IsoTime;
import io.pagekeel.internal.web.ExactJson;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How an API is asked for the items that changed since some time.
 *
 * @param at where an item says when it last changed
 * @param overlap how long before the watermark the API is asked to begin
 */
public record ChangedAtFilter(
    JsonPointer at,
    String parameter,
    Format format,
    ParameterFormat parameterFormat,
    Duration overlap) {
  public static final Duration USUAL_OVERLAP = Duration.ofMinutes(5);

  /**
   * A number of seconds above this would be after the year 5000, and one of milliseconds below it
   * before 1974.
   */
  private static final BigDecimal BETWEEN_THE_UNITS = new BigDecimal("1e11");

  private static final ZoneOffset FIRST_ZONE = ZoneOffset.ofHours(14);
  private static final ZoneOffset LAST_ZONE = ZoneOffset.ofHours(-12);
  private static final Pattern ZONED = Pattern.compile("(?i).*:[\\d.]+ ?(z|utc|[+-][\\d:]+)");

  /** How the API spells a time, in its items. */
  public enum Format {
    ISO,
    UNIX,
    UNIX_MS;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How the API takes a time in the parameter. */
  public enum ParameterFormat {
    ISO,
    UNIX,
    UNIX_MS,
    DATE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The earliest time that the API may take the parameter for. */
  Instant start(String watermark) {
    Instant from = lessOverlap(watermark);
    return parameterFormat == ParameterFormat.DATE
        ? dateBefore(from).atStartOfDay().toInstant(FIRST_ZONE)
        : from;
  }

  /** The watermark less the overlap, rounded down to a second. */
  private Instant lessOverlap(String watermark) {
    return Instant.parse(watermark).minus(overlap).truncatedTo(ChronoUnit.SECONDS);
  }

  /**
   * The last date that has ended in every zone. An API may read it in its own, and may leave it
   * out.
   */
  private static LocalDate dateBefore(Instant from) {
    return LocalDate.ofInstant(from, LAST_ZONE).minusDays(1);
  }

  /** The request parameter that asks for the changes since {@link #start}. */
  Map<String, JsonNode> since(String watermark) {
    Instant from = lessOverlap(watermark);
    return Map.of(
        parameter,
        switch (parameterFormat) {
          case DATE -> TextNode.valueOf(dateBefore(from).toString());
          case ISO -> TextNode.valueOf(from.toString());
          case UNIX -> LongNode.valueOf(Math.max(0, from.getEpochSecond()));
          case UNIX_MS -> LongNode.valueOf(Math.max(0, from.toEpochMilli()));
        });
  }

  /** When the item last changed. Empty if it does not say. */
  Optional<Instant> of(JsonNode item, Object source) {
    JsonNode timestamp = item.at(at);
    if (ExactJson.isEmpty(timestamp)) {
      return Optional.empty();
    }
    String text = requireNonNull(ExactJson.text(timestamp)).strip();
    Optional<Instant> instant = format == Format.ISO ? IsoTime.parse(text) : since1970(text);
    return Optional.of(
        instant.orElseThrow(
            () ->
                ApiConventions.unexpected(
                    source,
                    "an item whose value at \"" + at + "\" is no time in the format " + format,
                    item,
                    "changed_at")));
  }

  /** False if the item's change time has no zone, and so may be a local time. */
  boolean hasZone(JsonNode item) {
    return format != Format.ISO || ZONED.matcher(item.at(at).asText().strip()).matches();
  }

  /**
   * Reads a Unix time. One that looks like the other unit is refused, since the request parameter
   * would have the wrong unit too.
   */
  private Optional<Instant> since1970(String text) {
    if (!text.matches("\\d{1,15}(\\.\\d{1,9})?")) {
      return Optional.empty();
    }
    BigDecimal number = new BigDecimal(text);
    boolean looksLikeMillis = number.compareTo(BETWEEN_THE_UNITS) > 0;
    boolean isNever = number.signum() == 0;
    boolean isEndOfTime = format == Format.UNIX && number.precision() - number.scale() == 12;
    if (looksLikeMillis != (format == Format.UNIX_MS) && !isNever && !isEndOfTime) {
      return Optional.empty();
    }
    return Optional.of(
        Instant.ofEpochMilli(
            (format == Format.UNIX ? number.movePointRight(3) : number).longValue()));
  }
}
