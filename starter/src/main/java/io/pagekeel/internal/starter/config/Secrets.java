package io.pagekeel.internal.starter.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Lines of {@code NAME=value} beside the keys, for the variables that the environment lacks. */
public record Secrets(Path home) {
  private static final String EVERYTHING = "*";
  private static final List<String> SECRET_FILES = List.of("/secrets.env", "/keys.json");

  public Path file() {
    return home.resolve("secrets.env");
  }

  Map<String, String> read() {
    Map<String, String> values = new TreeMap<>();
    if (!Files.exists(file())) {
      return values;
    }
    try {
      for (String line : Files.readAllLines(file())) {
        String[] sides = line.replace("\uFEFF", "").split("=", 2);
        if (sides.length == 2) {
          values.put(sides[0].strip().replaceFirst("^export\\s+", ""), unquoted(sides[1].strip()));
        }
      }
    } catch (IOException e) {
      throw PagekeelException.storage(file(), e);
    }
    return values;
  }

  /**
   * Stores {@code value} in a file that only its owner can read, and that git ignores. Returns its
   * name, which is numbered if another configuration has {@code wanted} for something else.
   */
  public String add(String wanted, String value) {
    Map<String, String> values = read();
    String name = wanted;
    for (int n = 2; !values.getOrDefault(name, value).equals(value); n++) {
      name = wanted + "_" + n;
    }
    if (values.containsKey(name)) {
      return name;
    }
    try {
      String text = withLine(file(), name + "=" + value);
      keepOutOfGit();
      DurableFiles.replace(file(), Content.of(UTF_8.encode(text)), DurableFiles.OWNER_ONLY);
      return name;
    } catch (IOException e) {
      throw PagekeelException.storage(file(), e);
    }
  }

  /** A home folder that has a .gitignore of its own may be a project's folder, whose rules stay. */
  private void keepOutOfGit() throws IOException {
    Path rules = Files.createDirectories(home).resolve(".gitignore");
    if (!Files.exists(rules)) {
      Files.writeString(rules, EVERYTHING + "\n");
      return;
    }
    for (String secret : SECRET_FILES) {
      List<String> lines = Files.readAllLines(rules);
      if (!lines.contains(EVERYTHING) && !lines.contains(secret)) {
        Files.writeString(rules, withLine(rules, secret));
      }
    }
  }

  private static String withLine(Path file, String line) throws IOException {
    String before = Files.exists(file) ? Files.readString(file) : "";
    return (before.isEmpty() || before.endsWith("\n") ? before : before + "\n") + line + "\n";
  }

  /** Nothing between the quotes is an escape. */
  private static String unquoted(String value) {
    return value.matches("\"[^\"]*\"|'[^']*'") ? value.substring(1, value.length() - 1) : value;
  }
}
