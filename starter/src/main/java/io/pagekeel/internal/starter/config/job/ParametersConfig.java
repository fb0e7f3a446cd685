package io.pagekeel.internal.starter.config.job;

import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.engine.location.RunPlaceholders;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.endpoint.group.GroupSpec;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.starter.config.endpoint.ClientsConfig;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.workflows.JobId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A job's {@code parameters} and {@code client: caller}. With either, it has a run for each set of
 * arguments.
 */
public record ParametersConfig(JobEntry job) {
  private static final String CALLER = "caller";

  /** These are placeholders of a file's name. */
  private static final Set<String> TAKEN = Set.of("time", "table", "part");

  public List<String> names() {
    return job.get("parameters").names().stream().distinct().toList();
  }

  /**
   * Whether the job has {@code client: caller}. False if a configured client is itself named
   * "caller".
   */
  public boolean runsAsCaller() {
    Setting client = job.from().get("client");
    return client.textSoFar().equals(CALLER)
        && !job.root().get("clients").entries().containsKey(CALLER);
  }

  public boolean hasRuns() {
    return runsAsCaller() || !names().isEmpty();
  }

  /** Whether the job's id has just the arguments that the job takes. */
  public boolean isComplete() {
    JobId id = job.id();
    boolean hasOwner = id.arguments().containsKey(JobId.TENANT);
    return hasOwner == runsAsCaller()
        && (hasOwner || id.environment() == null)
        && id.parameters().keySet().equals(Set.copyOf(names()));
  }

  /**
   * Refuses the job unless it has one run for each of {@code other}'s, which it names at {@code
   * reference}.
   */
  public void requireRunsOf(JobEntry other, Setting reference) {
    ParametersConfig theirs = new ParametersConfig(other);
    if (runsAsCaller() != theirs.runsAsCaller()
        || !Set.copyOf(names()).equals(Set.copyOf(theirs.names()))) {
      throw reference.error(
          "names a job with other \"parameters\" or another \"client: caller\" than this one's",
          "Give both jobs the same. Each run then goes with the other job's run that has its"
              + " arguments.");
    }
  }

  /** Returns the job's {@code file}, and refuses a placeholder that the job cannot fill. */
  public String fileName(String written) {
    return Placeholders.checked(
        written, Stream.concat(Placeholders.OF_FILES.stream(), inBraces().stream()).toList());
  }

  /** The same for its {@code report}. */
  public String reportName(String written) {
    return Placeholders.checked(written, inBraces());
  }

  public boolean hasPlaceholders(String written) {
    return Placeholders.hasAny(written) || fixedLength(written) < written.length();
  }

  /** The placeholders that a run's arguments and owner fill. */
  private List<String> inBraces() {
    // A job that names no client has no tenant.
    if (names().isEmpty() && !job.from().get("client").isSet()) {
      return List.of();
    }
    return placeholders().stream().map(name -> "{" + name + "}").toList();
  }

  /** The path of this run. It stays as it is written until all arguments are known. */
  public String fill(String path) {
    if (fixedLength(path) == path.length() || !isComplete()) {
      return path;
    }
    Map<String, Optional<String>> values = new HashMap<>();
    job.id()
        .parameters()
        .forEach(
            (name, value) ->
                values.put(
                    name, Optional.of(value.isArray() ? Json.write(value) : value.asText())));
    RowOwner owner = owner();
    values.put(JobId.TENANT, Optional.ofNullable(owner.tenant()));
    values.put(JobId.ENVIRONMENT, Optional.ofNullable(owner.environment()));
    return RunPlaceholders.fill(path, values);
  }

  /** How much of {@code path} is the same for every run. */
  public int fixedLength(String path) {
    return inBraces().stream()
        .mapToInt(path::indexOf)
        .filter(at -> at >= 0)
        .min()
        .orElse(path.length());
  }

  /** Whose rows the run reads, as far as the configuration shows that. */
  public RowOwner owner() {
    if (runsAsCaller()) {
      return new RowOwner(job.id().tenant(), job.id().environment());
    }
    Setting reference = job.from().get("client");
    if (!reference.isSet()) {
      return RowOwner.ANYONE;
    }
    Identity client = job.endpoint().clients().referredToBy(reference);
    return new RowOwner(client.tenant(), client.environment());
  }

  /** Refuses a job that could not be given its arguments, or whose runs would share a file. */
  public void check() {
    if (!hasRuns()) {
      job.setting()
          .refuse("has no effect without \"parameters\" or \"client: caller\"", "keep_runs");
      return;
    }

    if (job.get("schedule").isSet()) {
      throw job.get("schedule")
          .error(
              "cannot give the job its parameters or its caller",
              "Remove it, or schedule another job that has \"filters\" and a named client.");
    }
    names().forEach(this::checkName);
    checkPath(job.to().get("file"));
    checkPath(job.get("report"));
  }

  private void checkName(String name) {
    Setting parameters = job.get("parameters");
    if (JobId.RESERVED.contains(name) || TAKEN.contains(name) || !name.matches("[\\w.-]{1,64}")) {
      throw parameters.error(
          "has \"" + name + "\", which cannot name a parameter",
          "Give it another name than "
              + String.join(", ", new TreeSet<>(Sets.union(JobId.RESERVED, TAKEN)))
              + ".");
    }
    if (job.from().get("filters").entries().containsKey(name)) {
      throw parameters.error(
          "has \"" + name + "\", which has a value under \"filters\" too", "Remove one of them.");
    }
    if (job.from().get("url").isSet() || !readsDataset()) {
      return;
    }
    Set<String> filters = dataset().get("filters").entries().keySet();
    if (!filters.contains(name)) {
      throw parameters.error(
          "has \"" + name + "\", which is no filter of the dataset",
          Suggestions.suggest(name, filters));
    }
  }

  private void checkPath(Setting setting) {
    if (!setting.isSet()) {
      return;
    }
    String path = setting.text();
    // The parts in a folder share one manifest, so the folder must tell runs apart. A placeholder
    // before ".." does not.
    String own =
        path.contains(Placeholders.PART) ? path.substring(0, path.lastIndexOf('/') + 1) : path;
    String telling = own.replaceFirst("(?s).*(^|/)\\.\\./", "");
    List<String> missing =
        varying().stream()
            .map(name -> "{" + name + "}")
            .filter(word -> !telling.contains(word))
            .toList();
    if (!missing.isEmpty()) {
      throw setting.error(
          "would be the same for different runs",
          "Put "
              + String.join(" and ", missing)
              + (own.equals(path) ? " in it." : " in its folder's name."));
    }
    if (path.matches("(?is)\\s*s3://[^/]*\\{.*")) {
      throw setting.error(
          "lets a run choose its bucket", "Put the placeholders after the bucket's name.");
    }
    List<String> unseparated = RunPlaceholders.unseparated(path, placeholders());
    if (!unseparated.isEmpty()) {
      throw setting.error(
          "does not show where {" + unseparated.get(0) + "} ends and another placeholder begins",
          "Put a /, a - or a _ between them.");
    }
  }

  /** What two runs may differ in. */
  public List<String> varying() {
    List<String> varying = new ArrayList<>(names());
    ClientsConfig clients = job.endpoint().clients();
    if (runsAsCaller() && clients.hasTenants()) {
      varying.add(JobId.TENANT);
    }
    if (runsAsCaller() && clients.oneTenantHasSeveralEnvironments()) {
      varying.add(JobId.ENVIRONMENT);
    }
    return varying;
  }

  private List<String> placeholders() {
    return Stream.concat(names().stream(), Stream.of(JobId.TENANT, JobId.ENVIRONMENT)).toList();
  }

  /** False for an API or a report. */
  public boolean readsDataset() {
    return job.from().get("dataset").isSet();
  }

  /** The entry of the dataset, which must be one of this configuration. */
  public Setting dataset() {
    return job.root().get("datasets").referredToBy(job.from().get("dataset"));
  }

  /**
   * Every {@code sync} has the same job name, so what it copies and to where identifies its ledger.
   */
  public String selectionOfSync() {
    GroupSpec group = job.endpoint().settings().groups().get(0);
    DatabaseUrl source = job.database(dataset().get("database")).databaseUrl();
    if (group.servesSchema()) {
      // It is about the whole target, so it stays the same job whichever tables it leaves out.
      return Digests.id(source.database(), "full schema");
    }
    return Digests.id(
        source.database(), group.tables(), group.except(), job.to().get("schema").optionalText());
  }
}
