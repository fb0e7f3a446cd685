package io.pagekeel.internal.starter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.StatusJson;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Standard output and error, and the one translation of an error into words and an exit status. */
final class Terminal {
  static final PrintStream OUT =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
  static final PrintStream ERR =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);

  /** The launcher says so, since Java cannot tell about standard error. */
  static final boolean INTERACTIVE = Boolean.getBoolean("pagekeel.terminal");

  private static final Set<String> NOTED = ConcurrentHashMap.newKeySet();

  private Terminal() {}

  static void noteOnce(String note) {
    if (NOTED.add(note)) {
      ERR.println("note: " + printable(note) + ".");
    }
  }

  static int fail(Throwable failure, boolean json) {
    LoggerFactory.getLogger(Terminal.class).debug("command failed", failure);
    JobError error = JobError.of(PagekeelException.from(failure));
    if (json) {
      OUT.println(Json.write(Map.of("error", StatusJson.of(error))));
    }
    return fail(error);
  }

  static int fail(JobError error) {
    int status = ExitStatus.of(error);
    String label =
        switch (status) {
          case ExitStatus.BLOCKED -> "blocked: ";
          case ExitStatus.INTERRUPTED -> "";
          default -> "error: ";
        };
    String sentence = printable(error.message()).replaceFirst("\\.?$", ".");
    ERR.println(label + sentence + "\n" + printable(error.nextStep()));
    return status;
  }

  /** Lines up the cells of rows that are equally long. */
  static String table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    StringJoiner lines = new StringJoiner("\n");
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(Strings.padEnd(printable(row.get(column)), widths[column], ' ')).append("  ");
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines.toString();
  }

  /** Names and keys come from the database, and must not steer the terminal. */
  static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }

  static String count(long n, String singular, String plural) {
    return number(n) + " " + (n == 1 ? singular : plural);
  }

  static String number(long n) {
    return Long.toString(n).replaceAll("(?<=\\d)(?=(\\d{3})+$)", ",");
  }
}
