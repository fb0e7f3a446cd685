package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the repeated flags that have the form {@code NAME=VALUE}. */
final class Assignments {
  /** A name in double quotes may hold an equals sign, and so may the value. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile("((?:\"[^\"]*+\"|[^\"=]++)++)=(.*)", Pattern.DOTALL);

  private Assignments() {}

  /** Null if the flag is not given. */
  static @Nullable Map<String, String> read(String flag, String example, List<String> written) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String text : written) {
      Matcher assignment = ASSIGNMENT.matcher(text);
      if (!assignment.matches()) {
        throw ErrorCode.INVALID_ARGUMENT.error(
            flag + " has " + Json.write(text) + ", which is no name with a value",
            "Write it as " + flag + " " + example + ".");
      }
      String name = assignment.group(1).strip();
      if (values.put(name, assignment.group(2)) != null) {
        throw ErrorCode.INVALID_ARGUMENT.error(flag + " names " + name + " twice", "Name it once.");
      }
    }
    return values.isEmpty() ? null : values;
  }
}
