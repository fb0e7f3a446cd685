package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.starter.config.CommandConfig;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.TemporalConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command takes. */
final class CommonOptions {
  private static final Path OTHER_SPELLING = Path.of("pagekeel.yml");

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The configuration. Default: ./pagekeel.yaml, or else ./pagekeel.yml.")
  private @Nullable Path file;

  @Option(names = "--json", description = "Print the result as one JSON object.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  Path file() {
    if (file != null) {
      return file;
    }
    return !Files.exists(Config.DEFAULT_FILE) && Files.exists(OTHER_SPELLING)
        ? OTHER_SPELLING
        : Config.DEFAULT_FILE;
  }

  Config config() {
    if (file == null && Files.exists(Config.DEFAULT_FILE) && Files.exists(OTHER_SPELLING)) {
      Terminal.noteOnce(OTHER_SPELLING + " is not read, because there is a " + Config.DEFAULT_FILE);
    }
    return Config.load(file(), System.getenv(), Terminal::noteOnce);
  }

  /** An empty configuration if there is no file. A file that {@code --config} names must exist. */
  Config configIfPresent() {
    boolean hasNone = file == null && !Files.exists(file());
    return hasNone ? Config.empty(System.getenv()) : config();
  }

  Path home() {
    return Config.home(file(), System.getenv());
  }

  /** The configuration that a command's flags make, with its keys in {@code home}. */
  static Config config(CommandConfig flags, Path home) {
    return flags.build(home, System.getenv(), Terminal::noteOnce);
  }

  /** A URL from the command line. */
  static DatabaseUrl databaseUrl(String text) {
    DatabaseUrl url = DatabaseUrl.parse(text, System.getenv());
    url.notes().forEach(Terminal::noteOnce);
    return url;
  }

  /** For a command that has no configuration. */
  TemporalConnection temporal() {
    return TemporalConnection.configured(home(), List.of())
        .orElseGet(TemporalConnection::inProcess);
  }
}
