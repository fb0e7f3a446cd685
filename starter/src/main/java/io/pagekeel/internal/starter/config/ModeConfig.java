package io.pagekeel.internal.starter.config;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.ReportReaders;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.reconcile.ReconcileSettings;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.job.Repair;
import io.pagekeel.internal.starter.config.job.ReportConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.sink.IcebergKind;
import io.pagekeel.internal.starter.config.sink.SinkKind;
import io.pagekeel.internal.starter.config.sink.Sinks;
import io.pagekeel.internal.starter.config.sink.TableKind;
import io.pagekeel.internal.starter.config.source.DatasetKind;
import io.pagekeel.internal.starter.config.source.Sources;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Mode;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job's {@code mode}, and the keys that only some modes take. */
final class ModeConfig {
  private ModeConfig() {}

  /** {@code comparing} says how the job reads when it compares. */
  static Mode read(JobEntry job, ReadSettings comparing) {
    refuseKeysOfOtherModes(job);
    if (Sinks.of(job) instanceof IcebergKind iceberg) {
      return iceberg.mode(job);
    }
    Path base = reportBase(job);
    if (TablesConfig.isChosenIn(job)) {
      return new Mode.Tables(
          new DatasetKind().reference(job),
          TablesConfig.ledger(job),
          TablesConfig.read(job),
          comparing,
          base);
    }
    Optional<ReconcileSettings> settings = reconciliation(job);
    if (settings.isPresent() && !job.from().get("dataset").isSet()) {
      return new Mode.ReconcileListing(
          new TableKind().ledger(job),
          job.to().get("match").names(),
          settings.get(),
          waitedForReaders(job),
          TableKind.maxDelete(job),
          TableKind.acceptsRowSecurity(job),
          base);
    }
    if (settings.isPresent()) {
      return new Mode.Reconcile(
          new DatasetKind().reference(job),
          new TableKind().ledger(job),
          settings.get(),
          waitedForReaders(job),
          TableKind.maxDelete(job),
          TableKind.acceptsRowSecurity(job),
          base);
    }
    SinkKind sink = Sinks.of(job);
    boolean incremental = job.mode() != GroupSettings.Mode.FULL;
    if (incremental
        && (!Sources.KINDS.of(job.from()).findsChanges(job) || !sink.takesRowsAgain(job))) {
      throw job.get("mode")
          .error(
              "needs a dataset or an API with \"changed_at\", and a sink that takes a row again"
                  + " when it changes",
              "Use \"write: upsert\", a webhook, or a file with {time} in its name. Or use \"mode:"
                  + " full\".");
    }
    return sink.forEachTable(job, incremental)
        .orElseGet(
            () ->
                incremental ? new Mode.Incremental(sink.read(job)) : new Mode.Full(sink.read(job)));
  }

  /** The folder on this machine below which the report's folder may be made. */
  private static Path reportBase(JobEntry job) {
    if (!ReportConfig.isNamed(job)) {
      return job.inStorage("reports", "").folder() instanceof Location.OnDisk disk
          ? disk.path()
          : job.home();
    }
    Setting report = job.get("report");
    String written = report.text();
    String fixed =
        written.substring(
            0, written.lastIndexOf('/', new ParametersConfig(job).fixedLength(written)) + 1);
    if (Location.parse(fixed, report.folder()) instanceof Location.OnDisk disk
        && Files.isDirectory(disk.path())) {
      return disk.path();
    }
    return report.folder();
  }

  private static void refuseKeysOfOtherModes(JobEntry job) {
    GroupSettings.Mode mode = job.mode();
    if (mode != GroupSettings.Mode.RECONCILE) {
      job.setting()
          .refuse("has no effect without \"mode: reconcile\"", "report", "repair", "settled");
    }
    if (mode != GroupSettings.Mode.RECONCILE || job.from().get("dataset").isSet()) {
      job.to().refuse("is for \"mode: reconcile\" of an API", "match");
    } else {
      job.setting().refuse("is not for the reconciliation of an API", "settled", "rejects");
    }
    if (job.repair() == Repair.APPROVE
        && (TablesConfig.isChosenIn(job)
            || DatesConfig.runsByDate(job)
            || job.get("rejects").isSet())) {
      throw job.get("repair")
          .error(
              "can wait for approval only in a job on one table, without {date} or \"rejects\"",
              "Use true or false, or give the table a job of its own.");
    }
    if (mode != GroupSettings.Mode.MIRROR) {
      job.setting().refuse("has no effect without \"mode: mirror\"", "compare_every", "adopt");
    }
    if (!deletes(job)) {
      job.setting()
          .refuse(
              "has no effect without \"mode: reconcile\", \"mode: mirror\" or \"write: replace\"",
              "max_delete");
    }
  }

  /** A group replaces those of its tables that have no key. */
  private static boolean deletes(JobEntry job) {
    return job.mode() == GroupSettings.Mode.RECONCILE
        || job.mode() == GroupSettings.Mode.MIRROR
        || TablesConfig.isChosenIn(job)
        || job.write() == WriteMode.REPLACE;
  }

  /** Empty unless the job reconciles. It needs no secrets. */
  static Optional<ReconcileSettings> reconciliation(JobEntry job) {
    if (job.mode() != GroupSettings.Mode.RECONCILE) {
      return Optional.empty();
    }
    boolean isOfApi = !job.from().get("dataset").isSet();
    if (!new TableKind().isChosenIn(job.to())
        || job.from().get("report").isSet()
        || (isOfApi && !job.to().get("table").isSet())) {
      throw job.get("mode")
          .error(
              "compares a dataset or an API with a table",
              "Give \"from\" a dataset or an API, and \"to\" a table.");
    }
    job.to().refuse("has no effect on a reconciliation", "write");
    return Optional.of(
        new ReconcileSettings(
            ReportConfig.location(job),
            new ParametersConfig(job).hasPlaceholders(job.get("report").textSoFar()),
            job.repair() == Repair.AT_ONCE,
            job.get("settled").optional(Parsers::duration).orElse(null),
            isOfApi || job.repair() == Repair.APPROVE || !readers(job).isEmpty(),
            ReportReaders.NONE));
  }

  /** The jobs that read this one's report, with the arguments of its run. */
  private static List<JobEntry> readers(JobEntry job) {
    return job.root().get("jobs").entries().entrySet().stream()
        .map(
            other ->
                new JobEntry(
                    job.id().renamed(other.getKey()),
                    other.getValue(),
                    job.root(),
                    job.endpoint(),
                    job.home()))
        .filter(other -> other.from().get("report").textSoFar().equals(job.id().name()))
        .toList();
  }

  /**
   * The ledgers of the jobs that must deliver each report. Without repairs, the next report has
   * every line that still holds.
   */
  private static Map<JobId, LedgerSpec> waitedForReaders(JobEntry job) {
    if (job.repair() == Repair.NEVER) {
      return Map.of();
    }
    return readers(job).stream().collect(toMap(JobEntry::id, JobsConfig::ledger));
  }

  /** 0 unless the job sets rows aside. */
  static int maxRejects(JobEntry job) {
    Setting rejects = job.get("rejects");
    if (!rejects.isSet()) {
      return 0;
    }
    if (!Sinks.of(job).setsRowsAside(job)) {
      throw rejects.error(
          "needs a sink that refuses single rows, and a file or a webhook with \"per: page\" is"
              + " none",
          "Use a table, a handler or \"per: row\". Or remove it.");
    }
    if (DatesConfig.runsByDate(job)) {
      throw rejects.error(
          "does not go with {date}, since no later run would try those rows again", "Remove it.");
    }
    if (reconciliation(job).filter(settings -> !settings.repair()).isPresent()) {
      throw rejects.error("has no effect on a reconciliation without \"repair\"", "Remove it.");
    }
    return rejects.get("max").as(Parsers.upTo(RejectPolicy.HIGHEST_MAX));
  }

  static void define(JobEntry job, JobDefinition definition) {
    definition.addValues(
        "its mode",
        job.setting(),
        "mode",
        "repair",
        "settled",
        "max_delete",
        "report",
        "rejects",
        "adopt",
        "compare_every");
    definition.add(
        "the zone of its dates", () -> DatesConfig.mentionsDate(job) ? job.zone().getId() : "");
    definition.add(
        "its storage",
        () -> job.root().get("storage").readsVariables() ? "" : job.root().values("storage"));
    definition.addFolder("the folder of its report", job.get("report"));
  }
}
