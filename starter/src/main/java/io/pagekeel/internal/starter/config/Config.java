package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.activities.engine.history.Notifications;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.check.Finding;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.ConfigFile;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.starter.wiring.JobSpec;
import io.pagekeel.internal.storage.DurableFiles;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A configuration file. A command needs only the environment variables of the parts that it uses.
 */
public final class Config {
  public static final Path DEFAULT_FILE = Path.of("pagekeel.yaml");

  private final Path home;
  private final EndpointConfig endpoint;
  private final JobsConfig jobs;
  private final TemporalConfig temporal;
  private final Setting root;

  Config(Setting root, Path home) {
    this.root = root;
    temporal = new TemporalConfig(root);

    this.home = home;
    this.endpoint = new EndpointConfig(root, home);
    this.jobs = new JobsConfig(root, endpoint, home);
  }

  /** Tells {@code notes} what its user should know about the values that are then read. */
  public static Config load(Path file, Map<String, String> environment, Consumer<String> notes) {
    Path home = home(file, environment);
    ConfigFile source =
        new ConfigFile(
            file.toString(),
            DurableFiles.folderOf(file),
            variables(home, environment),
            notes,
            /* isCommand= */ false);
    try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
      return source.read(reader, root -> checked(root, home));
    } catch (NoSuchFileException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              "there is no configuration at " + file,
              "Write one with \"pagekeel init URL\", or name yours with --config.")
          .causedBy(e);
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  /** Reads {@code yaml} as if it were a file in the working directory. */
  public static Config parse(String yaml, Map<String, String> environment, Consumer<String> notes) {
    Path home = home(DEFAULT_FILE, environment);
    ConfigFile source =
        new ConfigFile(
            "the configuration",
            DurableFiles.folderOf(DEFAULT_FILE),
            variables(home, environment),
            notes,
            /* isCommand= */ false);
    return source.read(yaml, root -> checked(root, home));
  }

  private static Config checked(Setting root, Path home) {
    ConfigKeys.check(root);
    return new Config(root, home);
  }

  private static Map<String, String> variables(Path home, Map<String, String> environment) {
    Map<String, String> variables = new Secrets(home).read();
    variables.putAll(environment);
    return variables;
  }

  /** The configuration of a command that can do without a file. */
  public static Config empty(Map<String, String> environment) {
    return parse("", environment, note -> {});
  }

  /** Where keys are kept for the configuration at {@code file}, whether or not that exists. */
  public static Path home(Path file, Map<String, String> environment) {
    String chosen = environment.getOrDefault("PAGEKEEL_HOME", "");
    return chosen.isEmpty()
        ? DurableFiles.folderOf(file).resolve(".pagekeel").normalize()
        : Path.of(chosen).toAbsolutePath();
  }

  public Path home() {
    return home;
  }

  public EndpointConfig endpoint() {
    return endpoint;
  }

  public TemporalConfig temporal() {
    return temporal;
  }

  public JobsConfig jobs() {
    return jobs;
  }

  public RunHistory history() {
    return jobs.history();
  }

  public Notifications notifications(Consumer<String> warnings) {
    return new Notifications(JobEntry.storage(root, home).resolve("notifications"), warnings);
  }

  /** These jobs, ready to run in this process. The caller closes it. */
  public JobCatalog catalog(List<JobSpec> specs, Extensions extensions) {
    return new JobCatalog(specs, endpoint::settings, extensions);
  }

  /** The findings that {@code check.accept} lists, as CODE or as SUBJECT.CODE. */
  public Predicate<Finding> accepted() {
    List<Predicate<Finding>> entries =
        root.get("check").get("accept").items().stream().map(Config::accepting).toList();
    return finding -> entries.stream().anyMatch(entry -> entry.test(finding));
  }

  private static Predicate<Finding> accepting(Setting entry) {
    int dot = entry.text().lastIndexOf('.');
    Finding.Code code =
        entry.as(text -> Parsers.oneOf(Finding.Code.class).apply(text.substring(dot + 1)));
    if (dot < 0) {
      return finding -> finding.code() == code;
    }
    String subject = entry.text().substring(0, dot);
    return finding -> finding.code() == code && finding.subject().equals(subject);
  }
}
