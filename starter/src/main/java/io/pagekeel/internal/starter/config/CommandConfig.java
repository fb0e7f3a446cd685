package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.starter.config.setting.ConfigFile;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the configuration of {@code export} or {@code sync} in memory: one dataset, and one job
 * that reads it. A flag sets the key that a file would have, and null leaves a key unset.
 */
public final class CommandConfig {
  /** The name of the database that the dataset is in. */
  static final String SOURCE = "source";

  /** The name of the database that a job on tables writes to. */
  static final String TARGET = "target";

  private final String command;
  private final JobId jobId;
  private final String datasetName;
  private final Map<String, Object> databases = new LinkedHashMap<>();
  private final Map<String, Object> endpoint = new LinkedHashMap<>();
  private final Map<String, Object> dataset = new LinkedHashMap<>();
  private final Map<String, Object> job = new LinkedHashMap<>();
  private final Map<String, Object> to = new LinkedHashMap<>();

  public CommandConfig(String command, JobId jobId, String datasetName, String sourceUrl) {
    this.command = command;
    this.jobId = jobId;
    this.datasetName = datasetName;
    databases.put(SOURCE, sourceUrl);
    dataset.put("database", SOURCE);
    job.put("from", Map.of("dataset", datasetName));
    job.put("to", to);
  }

  public CommandConfig targetDatabase(String url) {
    databases.put(TARGET, url);
    return to("database", TARGET);
  }

  /** Sets a key of the endpoint. */
  public CommandConfig endpoint(String key, @Nullable Object value) {
    return set(endpoint, key, value);
  }

  /** Sets a key of the dataset. */
  public CommandConfig dataset(String key, @Nullable Object value) {
    return set(dataset, key, value);
  }

  /** Sets a key of the job. */
  public CommandConfig job(String key, @Nullable Object value) {
    return set(job, key, value);
  }

  /** Sets a key of the job's {@code to}. */
  public CommandConfig to(String key, @Nullable Object value) {
    return set(to, key, value);
  }

  private CommandConfig set(Map<String, Object> section, String key, @Nullable Object value) {
    if (value != null) {
      section.put(key, value);
    }
    return this;
  }

  /** Throws any mistake in a URL or in the dataset now, before the job has begun. */
  public Config build(Path home, Map<String, String> environment, Consumer<String> notes) {
    Setting root =
        new ConfigFile(command, Path.of(""), environment, notes, /* isCommand= */ true)
            .root(
                Map.of(
                    "databases",
                    databases,
                    "endpoint",
                    endpoint,
                    "datasets",
                    Map.of(datasetName, dataset),
                    "jobs",
                    Map.of(jobId.text(), job)));
    root.get("databases").entries().values().forEach(Setting::databaseUrl);
    Config config = new Config(root, home);
    config.endpoint().settings();
    return config;
  }

  /**
   * The ledger of a {@code sync}. {@code selection} tells it from others into the same database.
   */
  public static LedgerSpec.OfGroup syncLedger(DatabaseUrl target, String selection, Path home) {
    String lock = "sync-" + Digests.id(target.place(), target.database(), selection) + ".lock";
    return new LedgerSpec.OfGroup(
        JobId.of("sync"), TARGET, target, selection, home.resolve("runners").resolve(lock));
  }
}
