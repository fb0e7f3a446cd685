package io.pagekeel.internal.contract;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names tables as {@code schema.table}, or columns as {@code schema.table.column}. The schema may
 * be left out, and {@code *} stands for any text. Letter case counts only inside double quotes.
 */
public record NamePattern(String written) {
  private static final int MAX_LENGTH = 300;
  private static final String PART_REGEX = "(?:\"(?:[^\"]|\"\")++\"|[^\".\\s,]++)++";
  private static final Pattern PART = Pattern.compile(PART_REGEX);
  private static final Pattern WHOLE = Pattern.compile(PART_REGEX + "(?:\\." + PART_REGEX + ")*+");
  private static final Pattern PIECE = Pattern.compile("\"((?:[^\"]|\"\")++)\"|(\\*++)|[^\"*]++");

  public static NamePattern ofTables(String text) {
    return parse(text, 1, "tables", "public.*, sales.orders, audit_* or \"Sales Ops\".\"order\"");
  }

  public static NamePattern ofColumns(String text) {
    return parse(text, 2, "columns", "users.ssn, sales.orders.note or *.password_hash");
  }

  private static NamePattern parse(
      String text, int partsWithoutSchema, String what, String examples) {
    String written = text.strip();
    boolean wellFormed = written.length() <= MAX_LENGTH && WHOLE.matcher(written).matches();
    int parts = wellFormed ? parts(written).size() : 0;
    if (parts != partsWithoutSchema && parts != partsWithoutSchema + 1) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          Json.write(written) + " is not a pattern of " + what, "Write it as " + examples + ".");
    }
    return new NamePattern(written);
  }

  /** The names in a name that SQL spells, such as {@code "Sales Ops".orders}. */
  public static List<String> namesIn(String qualified) {
    return parts(qualified).stream()
        .map(
            part ->
                part.startsWith("\"")
                    ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
                    : part.toLowerCase(Locale.ROOT))
        .toList();
  }

  /** The part of a pattern that matches this name. */
  public static String exactly(String name) {
    return name.matches("[a-z_][a-z0-9_]*") ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  private static List<String> parts(String written) {
    return PART.matcher(written).results().map(MatchResult::group).toList();
  }

  public int partCount() {
    return parts(written).size();
  }

  /** Without a wildcard, it names something that is expected to exist. */
  public boolean hasWildcard() {
    return PIECE.matcher(written).results().anyMatch(piece -> piece.group(2) != null);
  }

  /** Tests names such as a schema and a table. A schema that either side lacks is not compared. */
  public Predicate<List<String>> matcher() {
    List<Pattern> patterns = parts(written).stream().map(NamePattern::regex).toList();
    return names -> {
      for (int back = 1; back <= Math.min(patterns.size(), names.size()); back++) {
        Pattern pattern = patterns.get(patterns.size() - back);
        String name = names.get(names.size() - back);
        if (!pattern.matcher(name).matches()) {
          return false;
        }
      }
      return true;
    };
  }

  private static Pattern regex(String part) {
    StringBuilder regex = new StringBuilder();
    Matcher piece = PIECE.matcher(part);
    while (piece.find()) {
      if (piece.group(1) != null) {
        regex.append(Pattern.quote(piece.group(1).replace("\"\"", "\"")));
      } else if (piece.group(2) != null) {
        regex.append(".*");
      } else {
        regex.append("(?iu:").append(Pattern.quote(piece.group())).append(')');
      }
    }
    return Pattern.compile(regex.toString(), Pattern.DOTALL);
  }

  @Override
  public String toString() {
    return written;
  }
}
