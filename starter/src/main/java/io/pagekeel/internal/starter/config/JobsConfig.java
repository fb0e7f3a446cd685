package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.RepairRequests;
import io.pagekeel.internal.activities.engine.run.RunIndex;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.reconcile.ReconcileSettings;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.JobSchedule;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.job.Repair;
import io.pagekeel.internal.starter.config.job.ReportConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.sink.Sinks;
import io.pagekeel.internal.starter.config.source.Sources;
import io.pagekeel.internal.starter.wiring.JobSpec;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The section {@code jobs}. Each method reads only the keys, and so the variables, that it needs.
 */
public final class JobsConfig {
  /** How long steps may keep failing while a person waits for the job. */
  private static final Duration ATTENDED_RETRY_FOR = Duration.ofMinutes(1);

  private static final Duration RETRY_FOR = Duration.ofDays(1);

  private static final Duration KEEP_RUNS = Duration.ofDays(7);

  private final Setting root;
  private final Setting jobs;
  private final EndpointConfig endpoint;
  private final Path home;

  JobsConfig(Setting root, EndpointConfig endpoint, Path home) {
    this.root = root;
    this.jobs = root.get("jobs");
    this.endpoint = endpoint;
    this.home = home;
  }

  public Set<String> names() {
    return jobs.entries().keySet();
  }

  /** Reads what a person has typed. Refuses a text that names no job, and no run of one. */
  public JobId id(String text) {
    return entry(JobId.parse(text)).id();
  }

  /** The name of a run's job. Such a name can itself look like a name with arguments. */
  public String nameOf(JobId run) {
    return names().contains(run.text()) ? run.text() : run.name();
  }

  /** Whether the job must be given arguments or a caller, and has a run for each. */
  public boolean hasRuns(String name) {
    return new ParametersConfig(entry(name)).hasRuns();
  }

  /**
   * Whether the run has exactly the arguments that its job takes now. False after the job's
   * parameters were edited.
   */
  public boolean takes(JobId run) {
    return new ParametersConfig(entry(run.name()).as(run)).isComplete();
  }

  public RunIdentifier identifier(String name) {
    return new RunIdentifier(entry(name));
  }

  public JobTraits traits(String name) {
    return new JobTraits(entry(name));
  }

  /** The runs that the job has had and could have again, or else the job itself. */
  public List<JobId> runsOf(String name) {
    if (!hasRuns(name)) {
      return List.of(JobId.of(name));
    }
    List<JobId> runs =
        runIndex().ofJob(name).all().stream().map(RunIndex.Entry::run).filter(this::takes).toList();
    return runs.isEmpty() ? List.of(JobId.of(name)) : runs;
  }

  /** The runs that follow when this one has completed. */
  public List<JobId> followers(JobId run) {
    List<String> following =
        names().stream()
            .filter(name -> entry(name).get("after").textSoFar().equals(nameOf(run)))
            .toList();
    following.forEach(name -> AfterConfig.check(entry(name)));
    return following.stream()
        .map(name -> hasRuns(name) ? run.renamed(name) : JobId.of(name))
        .toList();
  }

  public boolean followsAnother(String name) {
    return entry(name).get("after").isSet();
  }

  /** Whether the job's differences are repaired only once a person has approved that. */
  public boolean repairsOnApproval(JobId run) {
    return names().contains(nameOf(run)) && entry(nameOf(run)).repair() == Repair.APPROVE;
  }

  public RepairRequests repairRequests() {
    return new RepairRequests(JobEntry.storage(root, home).resolve("repairs"));
  }

  /** Whether a further pass would deliver the same rows once more. */
  public boolean repeatsRows(String name) {
    return traits(name).repeatsRows();
  }

  public JobOffer offer(String name) {
    return JobOffer.of(entry(name));
  }

  /** How long a run is kept after it has ended. */
  public Duration keepRuns(String name) {
    return entry(name).get("keep_runs").as(Parsers::duration, KEEP_RUNS);
  }

  RunHistory history() {
    return new RunHistory(JobEntry.storage(root, home).resolve("history"), RunHistory.RUNS_KEPT);
  }

  public RunIndex runIndex() {
    return new RunIndex(JobEntry.storage(root, home).resolve("runs"));
  }

  /** Every job, in order to run it. */
  public List<JobSpec> specs() {
    return names().stream().map(this::spec).toList();
  }

  /** A job, in order to run it. Any mistake in its keys is thrown here. */
  public JobSpec spec(String name) {
    return new JobSpecReader(this).read(entry(name));
  }

  /**
   * A job as {@code check} tries it: without its parameters, and as some client that may run it.
   * Empty if no such client is configured.
   */
  public Optional<JobSpec> sample(String name) {
    return new JobSpecReader(this).sample(entry(name));
  }

  public SinkSpec sink(JobId run) {
    JobEntry job = entry(run);
    return Sinks.of(job).read(job);
  }

  public LedgerSpec ledger(JobId run) {
    return ledger(entry(run));
  }

  static LedgerSpec ledger(JobEntry entry) {
    JobEntry job = DatesConfig.runsByDate(entry) ? DatesConfig.ofAllDates(entry) : entry;
    return TablesConfig.isChosenIn(job) ? TablesConfig.ledger(job) : Sinks.of(job).ledger(job);
  }

  /** Whose rows the job reads. A remote endpoint is asked. */
  public RowOwner owner(String name, Resources resources) {
    JobEntry job = entry(name);
    return Sources.KINDS.of(job.from()).owner(job, resources);
  }

  /**
   * The file of differences. Empty unless the job reconciles. If it uses {@code {date}}, that is of
   * the last date in {@code latest}.
   */
  public Optional<Location> report(JobId run, Optional<JobStatus> latest) {
    JobEntry job = entry(run);
    LocalDate date =
        latest
            .flatMap(JobStatus::lastDate)
            .map(last -> LocalDate.parse(last.table()))
            .orElseGet(() -> LocalDate.now(job.zone()));
    return ModeConfig.reconciliation(DatesConfig.runsByDate(job) ? job.as(job.id().on(date)) : job)
        .map(ReconcileSettings::report);
  }

  /** The report, if the job reconciles and leaves its place to Pagekeel. */
  public Optional<Location> reportInStorage(JobId run) {
    return ReportConfig.isNamed(entry(run)) ? Optional.empty() : report(run, Optional.empty());
  }

  /** Refuses a date that a person has named, if the job would put today's rows under it. */
  public void refuseOtherDay(JobId run, LocalDate date) {
    DatesConfig.refuseOtherDay(entry(run), date);
  }

  public JobRun run(JobId run, StartRequest start, boolean attended) {
    JobEntry job = requireComplete(entry(run));
    if (start.since() != null && job.mode() != GroupSettings.Mode.INCREMENTAL) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--since is for incremental jobs, and \"" + run + "\" is none", "Leave it out.");
    }
    if (start.date() != null && !DatesConfig.runsByDate(job)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--date is for jobs that run once for each {date}, and \"" + run + "\" is none",
          "Leave it out.");
    }
    Duration retryFor =
        job.get("retry_for").as(Parsers::duration, attended ? ATTENDED_RETRY_FOR : RETRY_FOR);
    return JobRun.of(job.id(), start, attended, retryFor);
  }

  /**
   * The job's fingerprint. With {@code withFolders}, it also covers the folders that the job's
   * files land in.
   */
  public JobFingerprint definition(JobId run, boolean withFolders) {
    JobEntry job = entry(run);
    if (job.isOfCommand()) {
      // No other process has a definition of it, and its ledger stores none.
      return new JobFingerprint(Map.of());
    }
    JobDefinition definition = new JobDefinition(withFolders);
    Sources.KINDS.of(job.from()).define(job, definition);
    Sinks.of(job).define(job, definition);
    ModeConfig.define(job, definition);
    return definition.build();
  }

  public Optional<JobSchedule> schedule(String name) {
    return JobSchedule.of(entry(name));
  }

  /** How old the job's last success may be. */
  public Optional<Duration> maxAge(String name) {
    return entry(name).get("max_age").optional(Parsers::duration);
  }

  /** Whom to tell when the job's health changes. */
  public Optional<NotifyConfig> notify(String name) {
    return NotifyConfig.of(entry(name));
  }

  /** Refuses a run that lacks arguments which its job takes, or has others. */
  static JobEntry requireComplete(JobEntry job) {
    if (!new ParametersConfig(job).isComplete()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \""
              + job.id().name()
              + "\" was not given the parameters or the caller that it takes",
          "Give them with --set and --client. If the job was edited, restart every worker.");
    }
    return job;
  }

  private JobEntry entry(String name) {
    return entry(JobId.of(name));
  }

  private JobEntry entry(JobId run) {
    String name = nameOf(run);
    Setting job = jobs.entries().get(name);
    if (job == null || (run.tablePass() != null && !name.equals(run.text()))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the configuration has no job \"" + run + "\"", Suggestions.suggest(run.text(), names()));
    }
    JobEntry entry = new JobEntry(JobId.of(name), job, root, endpoint, home);
    return name.equals(run.text()) ? entry : requireComplete(entry.as(run));
  }
}
