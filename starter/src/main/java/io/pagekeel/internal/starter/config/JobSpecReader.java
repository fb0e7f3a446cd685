package io.pagekeel.internal.starter.config;

import static java.util.Comparator.comparing;

import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.starter.config.endpoint.ClientsConfig;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.sink.SinkKind;
import io.pagekeel.internal.starter.config.sink.Sinks;
import io.pagekeel.internal.starter.config.source.Sources;
import io.pagekeel.internal.starter.wiring.JobSpec;
import io.pagekeel.internal.starter.wiring.Mode;
import io.pagekeel.internal.starter.wiring.SourceSpec;
import io.pagekeel.internal.workflows.JobId;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;

/** Reads a job's keys into a {@link JobSpec}, for {@link JobsConfig}. It opens nothing. */
record JobSpecReader(JobsConfig jobs) {
  JobSpec read(JobEntry job) {
    String name = job.id().name();
    new RunIdentifier(job).checkJob();
    AfterConfig.check(job);
    JobSpec bare = readRun(job);
    if (!jobs.hasRuns(name)) {
      return bare;
    }

    // It is read only so that a mistake in it is thrown.
    jobs.keepRuns(name);
    Mode runs =
        new Mode.Runs(
            run -> readRun(JobsConfig.requireComplete(job.as(run))),
            JobsConfig.ledger(job),
            jobs.runIndex());
    return new JobSpec(job.id(), bare.from(), runs, bare.readSettings(), 0, bare.definition());
  }

  /** See {@link JobsConfig#sample}. */
  Optional<JobSpec> sample(JobEntry job) {
    if (!new ParametersConfig(job).runsAsCaller()) {
      return Optional.of(readRun(job));
    }

    ClientsConfig clients = job.endpoint().clients();
    return clients.all().stream()
        .filter(client -> client.tenant() != null || !clients.hasTenants())
        .filter(new RunIdentifier(job)::mayRunAs)
        .min(Comparator.comparing(client -> !JobOffer.of(job).grants(client)))
        .map(client -> readRun(job.as(job.id().ownedBy(client.tenant(), client.environment()))));
  }

  /** The job with the arguments that its id has. It may run once for each date. */
  private JobSpec readRun(JobEntry job) {
    if (!DatesConfig.runsByDate(job)) {
      return readSingle(job);
    }
    Function<LocalDate, JobSpec> onDate = date -> readSingle(job.as(job.id().on(date)));
    JobSpec today = onDate.apply(LocalDate.now(job.zone()));
    return new JobSpec(
        job.id(),
        today.from(),
        new Mode.Dated(
            onDate,
            JobsConfig.ledger(job),
            job.zone(),
            DatesConfig.dateSchedule(job, new JobTraits(job).repeatsRows()),
            jobs.history()),
        today.readSettings(),
        0,
        today.definition());
  }

  private JobSpec readSingle(JobEntry job) {
    String name = job.id().name();
    SinkKind sink = Sinks.of(job);
    ReadSettings comparing = readSettings(job, sink, ReadSettings.ROWS_IN_A_COMPARISON);
    Mode mode = ModeConfig.read(job, comparing);
    SourceSpec from = Sources.KINDS.of(job.from()).read(job, sink.format(job));
    // These are read only so that a mistake in them is thrown.
    jobs.schedule(name);
    jobs.maxAge(name);
    jobs.offer(name);
    ReadSettings readSettings =
        job.mode() == GroupSettings.Mode.RECONCILE
            ? comparing
            : readSettings(job, sink, sink.usualPageSize());
    return new JobSpec(
        job.id(),
        from,
        mode,
        readSettings,
        ModeConfig.maxRejects(job),
        jobs.definition(JobId.of(name), /* withFolders= */ true));
  }

  /**
   * Reads the page size, the lanes and the rate. {@code usualPageSize} is the default for a job
   * without a rate; 0 leaves it to {@link ReadSettings}.
   */
  private static ReadSettings readSettings(JobEntry job, SinkKind sink, int usualPageSize) {
    int rate = job.get("max_rows_per_second").as(Parsers.upTo(Integer.MAX_VALUE), 0);
    int usual = rate > 0 ? Math.min(sink.usualPageSize(), rate) : usualPageSize;
    int pageSize = job.get("page_size").as(Parsers.upTo(ReadSettings.MAX_PAGE_SIZE), usual);
    int lanes = job.get("lanes").as(Parsers.upTo(ReadSettings.MAX_LANES), sink.usualLanes());
    return sink.withinRate(job, ReadSettings.of(pageSize, lanes, rate));
  }
}
