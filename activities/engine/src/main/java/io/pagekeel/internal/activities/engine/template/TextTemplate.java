package io.pagekeel.internal.activities.engine.template;

import io.pagekeel.internal.contract.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A text with placeholders, in which a doubled brace stands for a single one.
 *
 * @param literals the text before each placeholder, and then that after the last
 */
public record TextTemplate(List<String> literals, List<Placeholder> placeholders) {
  private static final Pattern BRACES = Pattern.compile("\\{([^{}]+)}|[{}]");
  private static final Pattern PIECE = Pattern.compile("\\{\\{|}}|\\{(?<name>[^{}]+)}|[{}]|[^{}]+");

  /** Its errors do not quote the text, which may hold a secret. */
  static TextTemplate parse(String text) {
    List<String> literals = new ArrayList<>();
    List<Placeholder> placeholders = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    Matcher piece = PIECE.matcher(text);
    while (piece.find()) {
      String name = piece.group("name");
      if (name == null) {
        literal.append(unescaped(piece.group()));
        continue;
      }
      literals.add(literal.toString());
      literal.setLength(0);
      placeholders.add(new Placeholder(name));
    }
    literals.add(literal.toString());
    return new TextTemplate(List.copyOf(literals), List.copyOf(placeholders));
  }

  /** Takes only these names for placeholders, and every other brace for text. */
  public static TextTemplate parse(String text, Set<String> names) {
    return parse(
        BRACES
            .matcher(text)
            .replaceAll(
                found -> {
                  String name = found.group(1);
                  boolean isPlaceholder = name != null && names.contains(name);
                  return Matcher.quoteReplacement(
                      isPlaceholder ? found.group() : found.group().replaceAll("[{}]", "$0$0"));
                }));
  }

  private static String unescaped(String piece) {
    return switch (piece) {
      case "{{" -> "{";
      case "}}" -> "}";
      case "{", "}" ->
          throw ErrorCode.INVALID_CONFIGURATION.error(
              "it has a brace that belongs to no placeholder",
              "Write a placeholder as {column}, and a brace that is meant as text as {{ or }}.");
      default -> piece;
    };
  }

  /** Whether the whole text is one placeholder. */
  boolean isPlaceholder() {
    return literals.equals(List.of("", ""));
  }

  public String fill(Function<Placeholder, String> values) {
    StringBuilder text = new StringBuilder(literals.get(0));
    for (int i = 0; i < placeholders.size(); i++) {
      text.append(values.apply(placeholders.get(i))).append(literals.get(i + 1));
    }
    return text.toString();
  }
}
