package io.pagekeel.internal.starter.config.setting;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds, in a file that cannot be read, what typing or pasting has put there, and what YAML's own
 * errors do not name.
 */
final class YamlErrorHints {
  static final String NON_BREAKING_SPACE = "[\\u00A0\\u2007\\u202F]";

  private record Mistake(Pattern line, String problem, String nextStep) {
    Mistake(String line, String problem, String nextStep) {
      this(Pattern.compile(line), problem, nextStep);
    }
  }

  private static final List<Mistake> MISTAKES =
      List.of(
          new Mistake(
              "^(```|~~~)",
              "this is the fence of a Markdown code block",
              "Remove that line, and the one that closes the block."),
          new Mistake(
              "^[ -]*+([\\w.-]++:? *+)?" + NON_BREAKING_SPACE,
              "there is a non-breaking space, which YAML does not take for a space",
              "Type that line's spaces again. Text that was copied from a web page often has more"
                  + " of them."),
          new Mistake(
              "(?i)^[^#]*\\bschedule: +(@|\\*[^\\w-])",
              "a schedule that begins with * or @ is not valid YAML without quotes",
              "Write it as schedule: \"*/15 * * * *\"."));

  private YamlErrorHints() {}

  static Optional<PagekeelException> first(String file, String text) {
    List<String> lines = text.lines().toList();
    for (int index = 0; index < lines.size(); index++) {
      for (Mistake mistake : MISTAKES) {
        if (mistake.line().matcher(lines.get(index)).find()) {
          return Optional.of(
              ErrorCode.INVALID_CONFIGURATION.error(
                  file + ", line " + (index + 1) + ": " + mistake.problem(), mistake.nextStep()));
        }
      }
    }
    return Optional.empty();
  }
}
