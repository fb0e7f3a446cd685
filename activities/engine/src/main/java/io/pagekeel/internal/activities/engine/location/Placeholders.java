package io.pagekeel.internal.activities.engine.location;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The words in braces that a name may hold. No value that takes their place has a slash or a brace.
 */
public final class Placeholders {
  public static final String TIME = "{time}";
  public static final String TABLE = "{table}";
  public static final String PART = "{part}";

  /** The placeholders that any export's name may have, apart from dates. */
  public static final List<String> OF_FILES = List.of(TIME, TABLE, PART);

  private static final Pattern DATE = Pattern.compile("\\{date(?:([+-]\\d{1,5})d)?}");
  private static final Pattern ANY = Pattern.compile(DATE.pattern() + "|\\{(?:time|table|part)}");
  private static final Pattern DOUBLED_DATE = Pattern.compile("\\{(" + DATE.pattern() + ")}");
  private static final Pattern IN_BRACES = Pattern.compile("\\{\\{[^{}]*}}|\\{[^{}]*}");
  private static final Pattern IDENTIFIER = Pattern.compile("\"((?:[^\"]|\"\")++)\"|[^.\"]+");
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssSSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Placeholders() {}

  public static boolean hasDate(String text) {
    return DATE.matcher(text).find();
  }

  /** A filter's value without the dates in double braces, which stand for their own text. */
  public static String withoutDoubledDates(String value) {
    return DOUBLED_DATE.matcher(value).replaceAll("");
  }

  /** A filter's value in which each date in double braces has single ones. */
  public static String withSingleBraces(String value) {
    return DOUBLED_DATE.matcher(value).replaceAll("$1");
  }

  /** By how many days each date in the text follows the run's. */
  public static List<Integer> dateOffsets(String text) {
    return DATE.matcher(text)
        .results()
        .map(found -> Integer.parseInt(requireNonNullElse(found.group(1), "0")))
        .toList();
  }

  /** Where the first placeholder begins, or the text's length if it has none. */
  public static int first(String text) {
    Matcher found = ANY.matcher(text);
    return found.find() ? found.start() : text.length();
  }

  public static boolean hasAny(String text) {
    return first(text) < text.length();
  }

  /**
   * Refuses a name with a word in braces that is neither a date nor among {@code known}. Returns
   * the name, in which each such word in double braces has single ones.
   */
  public static String checked(String name, Collection<String> known) {
    return IN_BRACES
        .matcher(name)
        .replaceAll(found -> Matcher.quoteReplacement(checkedWord(found.group(), known)));
  }

  private static String checkedWord(String written, Collection<String> known) {
    boolean isDoubled = written.startsWith("{{");
    String word = isDoubled ? written.substring(1, written.length() - 1) : written;
    if (hasDate(word) || known.contains(word)) {
      return written;
    }
    if (isDoubled && !hasAny(word)) {
      return word;
    }
    throw ErrorCode.INVALID_CONFIGURATION.error(
        word + " is no placeholder that this name can have",
        "Choose from: "
            + Stream.concat(Stream.of("{date}", "{date-1d}"), known.stream()).collect(joining(", "))
            + "."
            + (hasAny(word) ? "" : " If the name really has these braces, write {" + word + "}."));
  }

  public static String withDate(String text, LocalDate date) {
    return DATE.matcher(text)
        .replaceAll(
            found ->
                date.plusDays(Long.parseLong(requireNonNullElse(found.group(1), "0"))).toString());
  }

  public static String withTime(String text, Instant time) {
    return text.replace(TIME, TIME_FORMAT.format(time));
  }

  /**
   * Takes the table as SQL spells it. Its schema and its name are percent-encoded, with a dot
   * between them.
   */
  public static String withTable(String text, String table) {
    String value =
        IDENTIFIER
            .matcher(table)
            .results()
            .map(
                found ->
                    found.group(1) == null ? found.group() : found.group(1).replace("\"\"", "\""))
            .map(Placeholders::encode)
            .collect(joining("."));
    return text.replace(TABLE, value);
  }

  public static String encode(String name) {
    return URLEncoder.encode(name, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace(".", "%2E");
  }
}
