package io.pagekeel.internal.starter.config;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.PathPattern;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.engine.location.Sidecar;
import io.pagekeel.internal.activities.files.proof.Manifest;
import io.pagekeel.internal.activities.files.proof.ProofFile;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.reconcile.ReportSummary;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.endpoint.DatasetConfig;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The paths that jobs can write to. No two jobs may have one in common. */
final class JobPaths {
  /** A placeholder for all of a run's arguments. No parameter can have this name. */
  private static final String ARGUMENTS = "all arguments";

  /** Links that lead to each other must not be followed for ever. */
  private static final int MAX_LINKS = 40;

  /** On macOS, file systems ignore letter case by default. */
  private static final boolean IS_MAC = System.getProperty("os.name").startsWith("Mac");

  /** The outputs of each configuration's jobs, which each job is compared with. */
  private static final Cache<Setting, List<Output>> OF_CONFIGURATIONS =
      CacheBuilder.newBuilder().weakKeys().build();

  private final JobEntry job;
  private final ParametersConfig parameters;

  /**
   * Something that a job writes.
   *
   * @param what such as "proof", for messages
   * @param name with its placeholders
   */
  private record Output(String job, String what, Location name, PathPattern paths) {}

  private JobPaths(JobEntry job) {
    this.job = job;
    this.parameters = new ParametersConfig(job);
  }

  /** Refuses a job that could write to a path of another job's. */
  static void refuseShared(JobEntry job) {
    String name = job.id().name();
    List<Output> all = OF_CONFIGURATIONS.asMap().computeIfAbsent(job.root(), root -> ofAll(job));
    for (Output own : all.stream().filter(output -> output.job().equals(name)).toList()) {
      for (Output other : all) {
        if (!other.job().equals(name) && own.paths().meets(other.paths())) {
          throw refusal(job, own, other);
        }
      }
    }
  }

  private static PagekeelException refusal(JobEntry job, Output own, Output other) {
    return job.setting()
        .error(
            "could overwrite what job \"%s\" writes: its %s %s and that job's %s %s can be the same path"
                .formatted(other.job(), own.what(), own.name(), other.what(), other.name()),
            "Give each of the two jobs a folder of its own, before any placeholder.");
  }

  private static List<Output> ofAll(JobEntry any) {
    List<Output> outputs = new ArrayList<>();
    any.root()
        .get("jobs")
        .entries()
        .forEach(
            (name, setting) -> {
              JobEntry job =
                  new JobEntry(JobId.of(name), setting, any.root(), any.endpoint(), any.home());
              outputs.addAll(new JobPaths(job).outputsIfReadable());
            });
    return outputs;
  }

  /** A job that has a mistake, or lacks a variable, cannot run here and stops no other. */
  private List<Output> outputsIfReadable() {
    try {
      return outputs();
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(JobPaths.class).debug("a job's paths are not known", e);
      return List.of();
    }
  }

  private List<Output> outputs() {
    Map<String, Location> names = job.to().get("file").isSet() ? ofExport() : ofReconciliation();
    List<Output> outputs = new ArrayList<>();
    names.forEach(
        (what, name) ->
            spellings(name)
                .map(path -> PathPattern.of(path, valuesOfRuns(), tables()))
                .forEach(paths -> outputs.add(new Output(job.id().name(), what, name, paths))));
    return outputs;
  }

  private Map<String, Location> ofExport() {
    String written = parameters.fileName(job.to().get("file").text());
    Location file = Location.parse(written, job.to().folder());
    if (written.contains(Placeholders.PART)) {
      Location manifest = file.folder().resolve(Manifest.NAME);
      return ImmutableMap.of(
          "file", file, "manifest", manifest, "proof", ProofFile.beside(manifest).plain());
    }
    Location proof = ProofFile.beside(file).usual(parameters.hasPlaceholders(written));
    return ImmutableMap.of("file", file, "proof", proof);
  }

  private Map<String, Location> ofReconciliation() {
    if (job.mode() != GroupSettings.Mode.RECONCILE) {
      return Map.of();
    }
    Setting own = job.get("report");
    Location report =
        own.isSet()
            ? Location.parse(parameters.reportName(own.text()), own.folder())
            : reportInStorage();
    Location summary =
        Sidecar.of(report, ReportSummary.ENDING).usual(parameters.hasPlaceholders(own.textSoFar()));
    return ImmutableMap.of("report", report, "summary", summary);
  }

  /**
   * The default report. For a run, its name holds the run's id: the job's name, a question mark,
   * and the arguments.
   */
  private Location reportInStorage() {
    boolean hasArguments = parameters.hasRuns() || DatesConfig.runsByDate(job);
    return job.inStorage("reports", (hasArguments ? "%3F{" + ARGUMENTS + "}" : "") + ".jsonl");
  }

  /** The path as it is written, and as it is once symbolic links are followed. */
  private static Stream<String> spellings(Location name) {
    if (!(name instanceof Location.OnDisk disk)) {
      return Stream.of(name.toString());
    }
    // A link in the place of the file itself is replaced, and not followed.
    Path real = followed(disk.folder().path(), MAX_LINKS).resolve(disk.name());
    return Stream.of(disk.toString(), real.toString())
        .map(path -> IS_MAC ? lowerCaseOutsideBraces(path) : path)
        .distinct();
  }

  /** Unlike {@link Path#toRealPath}, it takes a folder that is not yet made. */
  private static Path followed(Path folder, int linksLeft) {
    Path parent = folder.getParent();
    if (parent == null) {
      return folder;
    }
    Path inRealParent = followed(parent, linksLeft).resolve(folder.getFileName()).normalize();
    if (linksLeft == 0 || !Files.isSymbolicLink(inRealParent)) {
      return inRealParent;
    }
    Path target = DurableFiles.using(inRealParent, () -> Files.readSymbolicLink(inRealParent));
    return followed(inRealParent.resolveSibling(target), linksLeft - 1);
  }

  private static String lowerCaseOutsideBraces(String path) {
    return Pattern.compile("\\p{Lu}(?![^{}]*})")
        .matcher(path)
        .replaceAll(letter -> letter.group().toLowerCase(Locale.ROOT));
  }

  /**
   * The values that each placeholder can take. Only the database knows a parameter's type, so a
   * parameter can take any.
   */
  private Map<String, List<Optional<String>>> valuesOfRuns() {
    Map<String, List<Optional<String>>> values = new HashMap<>();
    values.put(ARGUMENTS, List.of());
    parameters.names().forEach(name -> values.put(name, List.of()));
    values.put(JobId.TENANT, valuesOfOwners(RowOwner::tenant, "tenant_claim"));
    values.put(JobId.ENVIRONMENT, valuesOfOwners(RowOwner::environment, "environment_claim"));
    return values;
  }

  /**
   * The tenants or environments that runs can have. Empty if a token's claim can supply any value.
   */
  private List<Optional<String>> valuesOfOwners(
      Function<RowOwner, @Nullable String> value, String claim) {
    if (!parameters.runsAsCaller()) {
      return List.of(Optional.ofNullable(value.apply(parameters.owner())));
    }
    Setting issuer = job.root().get("endpoint").get("oidc");
    if (issuer.get(claim).isSet()) {
      return List.of();
    }
    Stream<RowOwner> clients =
        job.endpoint().clients().all().stream()
            .filter(new RunIdentifier(job)::mayRunAs)
            .map(client -> new RowOwner(client.tenant(), client.environment()));
    // A token's subject need not be a client's.
    Stream<RowOwner> strangers = issuer.isSet() ? Stream.of(RowOwner.ANYONE) : Stream.of();
    return Stream.concat(clients, strangers)
        .map(owner -> Optional.ofNullable(value.apply(owner)))
        .distinct()
        .toList();
  }

  private PathPattern.Tables tables() {
    if (!job.from().get("dataset").isSet() || job.from().get("url").isSet()) {
      return PathPattern.Tables.ANY;
    }
    Setting dataset = job.root().get("datasets").entries().get(job.from().get("dataset").text());
    if (dataset == null) {
      return PathPattern.Tables.ANY;
    }
    if (!DatasetConfig.isGroup(dataset)) {
      return new PathPattern.Tables(List.of(dataset.get("table").text().strip()), List.of());
    }
    return new PathPattern.Tables(patterns(dataset.get("tables")), patterns(dataset.get("except")));
  }

  private static List<String> patterns(Setting list) {
    return DatasetConfig.patterns(list).stream().map(NamePattern::written).toList();
  }
}
