package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.activities.engine.history.OverdueRule;
import io.pagekeel.internal.activities.engine.history.ProgressRecord;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.history.StoredTime;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.JobStatusReader;
import io.pagekeel.internal.starter.cluster.OverdueFacts;
import io.pagekeel.internal.starter.cluster.ScheduleDrift;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.DevServer;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Finds out all that {@code status} says about the jobs of a configuration.
 *
 * @param cluster empty if there is no Temporal server
 * @param isCheck whether the answer decides the exit status
 */
record JobReports(Config config, Optional<Cluster> cluster, Resources resources, boolean isCheck) {
  private static final JobError DEV_HAS_STOPPED =
      JobError.of(
          ErrorCode.NO_WORKER.error(
              "no worker runs its schedule, because \"pagekeel dev\" has stopped",
              "Start it again, or set TEMPORAL_ADDRESS if the job has moved to another server."));

  JobReport of(JobId id, Instant now) {
    JobsConfig jobs = config.jobs();
    JobId watched = jobs.traits(id.name()).watchedAs(id);
    JobStatusReader statuses =
        cluster
            .map(Cluster::statuses)
            .orElseGet(() -> JobStatusReader.withoutServer(config, resources));
    Optional<RunHistory.Health> health = fromHistory(() -> statuses.health(id));
    ProgressRecord progress =
        fromHistory(() -> Optional.of(config.history().progress().of(watched)))
            .orElse(ProgressRecord.NONE);
    Optional<JobStatus> status = statuses.status(id);

    boolean isScheduled = jobs.schedule(id.name()).isPresent();
    ScheduleDrift schedule =
        cluster
            .map(server -> server.schedule(id.name()))
            .orElse(ScheduleDrift.notOnServer(isScheduled));
    Optional<Instant> resumedAt =
        isScheduled
            ? cluster.flatMap(server -> server.resumedAt(JobId.of(id.name())))
            : Optional.empty();
    OverdueFacts facts =
        new OverdueFacts(jobs, id.name(), progress, status.stream().toList(), schedule, resumedAt);
    OverdueRule rule = facts.rule();
    if (isCheck && rule.hasNothingToCountFrom()) {
      String expectation = OverdueFacts.expectation(jobs, id.name()).orElseThrow();
      config.history().progress().change(watched, known -> known.watching(expectation, now));
    }

    boolean waitsForWorker =
        status
            .map(JobStatus::error)
            .filter(cause -> cause.code() == ErrorCode.NO_WORKER)
            .isPresent();
    boolean needsWorker = waitsForWorker || (isScheduled && !facts.isPaused());
    return new JobReport(
        id,
        status,
        health,
        schedule,
        rule.isOverdue(now) ? Optional.of(whyOverdue(rule)) : Optional.empty(),
        needsWorker ? missingWorker(id, schedule, health, now) : Optional.empty(),
        new Repairs(config).beside(id, status));
  }

  private static String whyOverdue(OverdueRule rule) {
    return rule.maxAge()
        .map(
            age ->
                "it has not succeeded within its max_age of "
                    + StatusText.duration(age.toSeconds()))
        .orElse("three of its scheduled times have passed with neither success nor progress");
  }

  /** Without a server, only the history knows of a run that could not reach its sink. */
  private <T> Optional<T> fromHistory(Supplier<Optional<T>> reading) {
    try {
      return reading.get();
    } catch (PagekeelException e) {
      if (isCheck && cluster.isEmpty()) {
        throw e;
      }
      Terminal.noteOnce("past failures are not shown: " + e.getMessage());
      return Optional.empty();
    }
  }

  private Optional<JobError> missingWorker(
      JobId id, ScheduleDrift schedule, Optional<RunHistory.Health> health, Instant now) {
    if (cluster.isPresent()) {
      return cluster.get().hasWorker(id, schedule)
          ? Optional.empty()
          : Optional.of(cluster.get().workers().missing());
    }
    return DevServer.lastStartIn(config.home())
        .filter(start -> !hasRunWithoutServerSince(start, health, now))
        .map(start -> DEV_HAS_STOPPED);
  }

  /**
   * True if the job was run with {@code pagekeel run} after {@code dev} last started. It then needs
   * no worker.
   */
  private static boolean hasRunWithoutServerSince(
      Instant devStart, Optional<RunHistory.Health> health, Instant now) {
    return health
        .map(RunHistory.Health::last)
        .filter(run -> !run.onServer())
        .map(run -> Instant.parse(run.startedAt()))
        .filter(start -> start.isAfter(devStart) && !StoredTime.isInFuture(start, now))
        .isPresent();
  }
}
