package io.pagekeel.internal.activities.engine.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.web.ExactJson;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A URL with placeholders in its path and query. No value can lead a request elsewhere. */
public final class UrlTemplate {
  /** No hexadecimal digit, so that a placeholder after a percent sign makes the sample invalid. */
  private static final String SAMPLE_VALUE = "x";

  private static final Pattern PAST_THE_HOST = Pattern.compile("[^/?]*//[^/?]*[/?]");

  /** Some servers drop spaces, or a semicolon and what follows it, before they resolve the dots. */
  private static final Pattern DOTS = Pattern.compile("\\s*\\.{1,2}\\s*(;.*)?");

  /**
   * Encoding these is not enough, since proxies and servers may decode a path before they route it.
   */
  private static final Pattern DELIMITER = Pattern.compile("[/\\\\?#\\p{Cntrl}]|%\\p{XDigit}{2}");

  private final String written;

  /** The URL up to the first placeholder of its query. */
  private final TextTemplate path;

  /** The rest. */
  private final TextTemplate query;

  private UrlTemplate(String written, TextTemplate path, TextTemplate query) {
    this.written = written;
    this.path = path;
    this.query = query;
  }

  /** It checks only the placeholders. The caller checks that the {@link #sample} is a URL. */
  public static UrlTemplate parse(String text) {
    TextTemplate whole = TextTemplate.parse(text.strip());
    List<String> literals =
        whole.literals().stream()
            .map(part -> part.replace("{", "%7B").replace("}", "%7D"))
            .toList();
    List<Placeholder> placeholders = whole.placeholders();
    if (!placeholders.isEmpty()) {
      checkPlaces(literals);
    }
    int inPath = 0;
    while (inPath < placeholders.size() && !literals.get(inPath).contains("?")) {
      inPath++;
    }
    return new UrlTemplate(
        text.strip(),
        new TextTemplate(literals.subList(0, inPath + 1), placeholders.subList(0, inPath)),
        new TextTemplate(
            Stream.concat(Stream.of(""), literals.stream().skip(inPath + 1L)).toList(),
            placeholders.subList(inPath, placeholders.size())));
  }

  private static void checkPlaces(List<String> literals) {
    boolean inFragment =
        literals.stream().limit(literals.size() - 1L).anyMatch(part -> part.contains("#"));
    if (inFragment || !PAST_THE_HOST.matcher(literals.get(0)).lookingAt()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "it has a placeholder in its scheme, host, port or fragment",
          "Keep placeholders to the path and the query, as in https://host/invoices/{id}.");
    }
  }

  /** Whether a text would have a placeholder, if it is otherwise right. */
  public static boolean hasPlaceholder(String text) {
    return text.replace("{{", "").contains("{");
  }

  /** Whether a server that decodes this part of a path could take it to mean a folder above. */
  public static boolean hasDotSegment(String text) {
    return Stream.of(text.split("[/\\\\?#]", -1))
        .anyMatch(segment -> DOTS.matcher(segment.replaceAll("(?i)%2e", ".")).matches());
  }

  /** The URL for some row. Every other has the same origin. */
  public String sample() {
    return path.fill(unused -> SAMPLE_VALUE) + query.fill(unused -> SAMPLE_VALUE);
  }

  public String written() {
    return written;
  }

  public List<Placeholder> placeholders() {
    return Stream.concat(path.placeholders().stream(), query.placeholders().stream()).toList();
  }

  /** Throws {@code row_rejected}, without the value, if one cannot stand in its place. */
  public URI fill(Function<Placeholder, JsonNode> values) {
    return URI.create(
        path.fill(name -> encoded(inPath(name, text(name, values.apply(name)))))
            + query.fill(name -> encoded(text(name, values.apply(name)))));
  }

  private static String text(Placeholder name, JsonNode value) {
    String text = ExactJson.text(value);
    if (text == null) {
      throw refused(name, "is null");
    }
    if (value.isContainerNode()) {
      throw refused(name, "is an object or an array");
    }
    if (text.isBlank()) {
      throw refused(name, "is empty or blank");
    }
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw refused(name, "is not valid Unicode");
    }
    return text;
  }

  private static String inPath(Placeholder name, String text) {
    if (DOTS.matcher(text).matches()) {
      throw refused(name, "is a dot segment, which would lead to another path");
    }
    if (DELIMITER.matcher(text).find()) {
      throw refused(
          name,
          "holds a slash, a backslash, ?, #, a percent escape or a control character, which could"
              + " lead to another path");
    }
    return text;
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A");
  }

  private static PagekeelException refused(Placeholder name, String problem) {
    return ErrorCode.ROW_REJECTED.error(
        "its value for " + name + " in the URL " + problem,
        "Mend the row, and begin again with --restart.");
  }
}
