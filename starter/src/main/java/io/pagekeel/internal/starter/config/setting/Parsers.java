package io.pagekeel.internal.starter.config.setting;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonPointer;
import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.IsoTime;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.web.Urls;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for what people type, in the configuration and on the command line. */
public final class Parsers {
  private static final Pattern DURATION = Pattern.compile("(?i)(\\d{1,9}) ?(ms|s|m|h|d)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);

  private Parsers() {}

  public static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text.strip());
    if (!parts.matches() || Long.parseLong(parts.group(1)) == 0) {
      throw wrong(
          text, "a duration", "Write a whole number and a unit: 500ms, 2s, 15m, 12h or 31d.");
    }
    return Duration.of(
        Long.parseLong(parts.group(1)),
        requireNonNull(UNITS.get(parts.group(2).toLowerCase(Locale.ROOT))));
  }

  /** A parser of whole numbers from 1 to {@code max}. */
  public static Function<String, Integer> upTo(int max) {
    return text -> {
      String digits = text.strip().replace("_", "");
      if (!digits.matches("\\d{1,10}")
          || Long.parseLong(digits) < 1
          || Long.parseLong(digits) > max) {
        throw wrong(
            text,
            "a whole number from 1 to " + max,
            "Write a number in that range, in digits alone.");
      }
      return Integer.valueOf(digits);
    };
  }

  public static boolean flag(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw wrong(text, "true or false", "Write one of the two.");
    };
  }

  /** A parser of an enum's constants, as they print, in any letter case. */
  public static <E extends Enum<E>> Function<String, E> oneOf(Class<E> type) {
    List<E> choices = List.of(type.getEnumConstants());
    return text ->
        choices.stream()
            .filter(choice -> choice.toString().equalsIgnoreCase(text.strip()))
            .findAny()
            .orElseThrow(
                () ->
                    wrong(
                        text,
                        "a known choice",
                        "Choose from: "
                            + choices.stream().map(Object::toString).collect(joining(", "))
                            + "."));
  }

  /** Splits at the commas that stand outside double quotes. */
  public static List<String> commaSeparated(String text) {
    List<String> parts = new ArrayList<>();
    boolean quoted = false;
    int from = 0;
    for (int i = 0; i <= text.length(); i++) {
      if (i == text.length() || (text.charAt(i) == ',' && !quoted)) {
        parts.add(text.substring(from, i).strip());
        from = i + 1;
      } else if (text.charAt(i) == '"') {
        quoted = !quoted;
      }
    }
    return parts.stream().filter(part -> !part.isEmpty()).toList();
  }

  /** The parts of all these texts, as of a flag that may be repeated. */
  public static List<String> commaSeparated(List<String> texts) {
    return texts.stream().flatMap(text -> commaSeparated(text).stream()).toList();
  }

  public static List<NamePattern> columnPatterns(String text) {
    return commaSeparated(text).stream().map(NamePattern::ofColumns).toList();
  }

  public static List<NamePattern> tablePatterns(String text) {
    return commaSeparated(text).stream().map(NamePattern::ofTables).toList();
  }

  /**
   * A zone by its name. PostgreSQL would read an offset such as +02 with the other sign, and CET
   * without its summer time.
   */
  public static String zone(String text) {
    String wanted = text.strip();
    return ZoneId.getAvailableZoneIds().stream()
        .filter(name -> name.equalsIgnoreCase(wanted))
        .filter(name -> name.equals("UTC") || name.equals("GMT") || name.contains("/"))
        .findAny()
        .orElseThrow(
            () ->
                wrong(
                    text,
                    "the name of a time zone",
                    "Write UTC, or a name such as Europe/Berlin."));
  }

  /** A day or a time, in UTC unless it has an offset. */
  public static Instant instant(String text) {
    String advice = "Write the year first, as in 2026-01-31 or 2026-01-31T09:30:00Z.";
    return IsoTime.parse(text).orElseThrow(() -> wrong(text, "a time", advice));
  }

  public static JsonPointer pointer(String text) {
    if (!text.strip().matches("(?s)(/.{0,1000})?")) {
      throw wrong(
          text,
          "a JSON Pointer",
          "Begin it with a slash, as in /data/id, or write \"\" for the whole value.");
    }
    return JsonPointer.compile(text.strip());
  }

  /** The time between calls at a rate of so many a second. */
  public static Duration interval(String text) {
    if (!text.strip().matches("\\d{1,6}(\\.\\d{1,3})?") || Double.parseDouble(text) == 0) {
      throw wrong(text, "a rate", "Write a number above 0, such as 10 or 0.5.");
    }
    return Duration.ofMillis((long) Math.ceil(1000 / Double.parseDouble(text)));
  }

  public static DeleteLimit deleteLimit(String text) {
    Matcher parts = Pattern.compile("(100|\\d\\d?) ?%").matcher(text.strip());
    if (!parts.matches()) {
      throw wrong(text, "a share", "Write a whole percentage from 0% to 100%, such as 25%.");
    }
    return new DeleteLimit(Integer.parseInt(parts.group(1)));
  }

  public static long bytes(String text) {
    Matcher parts = Pattern.compile("(?i)(\\d{1,6}) ?(?:([kmgt])(i?))?b").matcher(text.strip());
    if (!parts.matches() || Long.parseLong(parts.group(1)) == 0) {
      throw wrong(text, "a size", "Write a whole number and a unit, such as 500MB or 10GiB.");
    }
    String prefix = requireNonNullElse(parts.group(2), "").toLowerCase(Locale.ROOT);
    int power = List.of("", "k", "m", "g", "t").indexOf(prefix);
    int base = "i".equalsIgnoreCase(parts.group(3)) ? 1024 : 1000;
    return Long.parseLong(parts.group(1)) * (long) Math.pow(base, power);
  }

  /** The size of a file's parts, which must have room for a header, a footer and some rows. */
  public static long fileSize(String text) {
    long bytes = bytes(text);
    if (bytes < 1000) {
      throw wrong(text, "a size of 1kB or more", "Write a larger one, such as 256MB.");
    }
    return bytes;
  }

  /** A day, with the year first. */
  public static LocalDate date(String text) {
    Matcher parts = Pattern.compile("(\\d{4})([-/.]?)(\\d\\d?)\\2(\\d\\d?)").matcher(text.strip());
    try {
      if (parts.matches()
          && (!parts.group(2).isEmpty() || parts.group().length() == "20260131".length())) {
        return LocalDate.of(
            Integer.parseInt(parts.group(1)),
            Integer.parseInt(parts.group(3)),
            Integer.parseInt(parts.group(4)));
      }
    } catch (DateTimeException e) {
      // A date that does not exist, such as a 13th month, gets the error below.
    }
    throw wrong(text, "a date", "Write the year first, as in 2026-01-31.");
  }

  public static ListenerSettings.Listen listen(String text) {
    Matcher parts =
        Pattern.compile("(?:([\\w.-]+|\\[[\\w:.]+]):)?(\\d{1,5})").matcher(text.strip());
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65535) {
      throw wrong(text, "an address", "Write a host and a port, such as 127.0.0.1:8765.");
    }
    return new ListenerSettings.Listen(
        requireNonNullElse(parts.group(1), "127.0.0.1"), Integer.parseInt(parts.group(2)));
  }

  /** Its error does not repeat the text, which may hold a secret. */
  public static URI httpUrl(String text) {
    PagekeelException wrong =
        ErrorCode.INVALID_CONFIGURATION.error(
            "it is not an http or https URL", "Write it as https://host:port/path.");
    try {
      URI url = new URI(text.strip());
      if (!Urls.isHttp(url)) {
        throw wrong;
      }
      return url;
    } catch (URISyntaxException e) {
      throw wrong;
    }
  }

  public static String token(String text) {
    if (!text.strip().matches("[!-~]+")) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "a token must be printable ASCII without spaces, and not empty",
          "Make one with \"openssl rand -hex 32\".");
    }
    return text.strip();
  }

  private static PagekeelException wrong(String text, String expected, String nextStep) {
    return ErrorCode.INVALID_CONFIGURATION.error("\"" + text + "\" is not " + expected, nextStep);
  }
}
