package io.pagekeel.internal.starter.config.setting;

import com.google.common.base.Strings;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A <code>${NAME}</code> or <code>${NAME:-default}</code> in a value. A second dollar sign escapes
 * it.
 */
record VariableReference(MatchResult match) {
  private static final Pattern PATTERN = Pattern.compile("\\$(\\$?)\\{(\\w+)(?::-([^}]*))?}");

  static boolean isIn(String text) {
    return PATTERN.matcher(text).find();
  }

  static Stream<VariableReference> allIn(String text) {
    return PATTERN.matcher(text).results().map(VariableReference::new);
  }

  static String replaceAll(String text, Function<VariableReference, String> values) {
    return PATTERN
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(values.apply(new VariableReference(match))));
  }

  boolean isEscaped() {
    return !match.group(1).isEmpty();
  }

  /** The text that an escaped reference stands for. */
  String unescaped() {
    return match.group().substring(1);
  }

  String name() {
    return match.group(2);
  }

  /** As in a shell, a default stands in for a variable that is empty too. */
  Optional<String> valueIn(Map<String, String> variables) {
    String value = variables.get(name());
    String fallback = match.group(3);
    return Optional.ofNullable(Strings.isNullOrEmpty(value) && fallback != null ? fallback : value);
  }
}
