package io.pagekeel.internal.starter.run;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.pagekeel.internal.activities.engine.history.HealthEvent;
import io.pagekeel.internal.activities.engine.history.NotificationMessage;
import io.pagekeel.internal.activities.engine.history.ProgressRecord;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.history.RunObserver;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.NotifyConfig;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Writes runs to their jobs' histories, and tells of each change in a job's health. Its failures
 * are only warnings.
 */
public final class HistoryRecorder implements RunObserver, AutoCloseable {
  private static final Duration DELIVERY_INTERVAL = Duration.ofSeconds(5);

  private final Config config;
  private final Consumer<String> warnings;
  private final Consumer<RunRecord> log;
  private final Resources resources = Resources.forLooking();
  private final ScheduledExecutorService sender =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder()
              .setDaemon(true)
              .setNameFormat("pagekeel-notifications")
              .build());
  private volatile boolean sendsInBackground;

  public HistoryRecorder(Config config, Consumer<String> warnings) {
    this(config, warnings, run -> {});
  }

  /** It shows {@code log} each run as it is stored. */
  public HistoryRecorder(Config config, Consumer<String> warnings, Consumer<RunRecord> log) {
    this.log = log;
    this.config = config;
    this.warnings = warnings;
  }

  /** Throws a mistake in any job's {@code notify}. */
  public void checkReceivers() {
    for (String job : config.jobs().names()) {
      notifyOf(job).ifPresent(this::check);
    }
  }

  private void check(NotifyConfig notify) {
    notify.events();
    notify.receiver(resources);
  }

  /**
   * For a long-lived process: delivers each notification at once, and keeps retrying those that
   * failed.
   */
  public HistoryRecorder sendingInBackground() {
    sendsInBackground = true;
    if (anyJobNotifies()) {
      Future<?> unused =
          sender.scheduleWithFixedDelay(
              this::send, 0, DELIVERY_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }
    return this;
  }

  @Override
  public void record(RunRecord run) {
    RunRecord stored = run;
    try {
      index(run.job());
      stored = config.history().put(run);
    } catch (RuntimeException e) {
      warn("a run of job \"" + run.job() + "\" is not in its history", e);
    }
    RunRecord.Outcome outcome = run.outcome();
    if (outcome != null && outcome.countsForHealth()) {
      orWarn(
          "the health of job \"" + run.job() + "\" is not recorded",
          () -> updateHealthOrNotify(run));
    }
    log.accept(stored);
  }

  /** So that {@code status} also finds a run that fails before it has opened a pass. */
  private void index(JobId run) {
    if (!run.arguments().isEmpty()) {
      config.jobs().runIndex().ofJob(run.name()).add(run);
    }
  }

  @Override
  public List<JobRun> followers(JobId job) {
    List<JobRun> runs = new ArrayList<>();
    orWarn(
        "the jobs that follow \"" + job + "\" are not started",
        () ->
            config
                .jobs()
                .followers(job)
                .forEach(
                    next ->
                        runs.add(
                            config.jobs().run(next, StartRequest.PLAIN, /* attended= */ false))));
    return runs;
  }

  /** Tells the job's receiver that a repair waits for approval. */
  public void notifyApproval(RepairRequest request) {
    if (notifies(request.job(), HealthEvent.APPROVAL)) {
      config.notifications(warnings).add(NotificationMessage.approval(request));
      sendSoon();
    }
  }

  @Override
  public void progressed(JobId job) {
    quietly(
        () -> {
          if (config.jobs().schedule(config.jobs().nameOf(job)).isPresent()) {
            config.history().progress().change(job, known -> known.progressed(Instant.now()));
          }
        });
  }

  @Override
  public void waited(JobId job, JobError cause) {
    quietly(() -> config.history().addWait(job, cause, Instant.now()));
  }

  /**
   * If the health cannot be stored, notifies directly: the run may have failed for the same full
   * disk.
   */
  private void updateHealthOrNotify(RunRecord run) {
    try {
      updateHealth(run);
    } catch (PagekeelException unstored) {
      notifyOf(run.job().name()).ifPresent(notify -> sendUnstored(notify, run));
      throw unstored;
    }
  }

  private void sendUnstored(NotifyConfig notify, RunRecord run) {
    Optional<NotificationMessage> message =
        HealthEvent.after(Optional.empty(), false, run, notify.events())
            .map(event -> NotificationMessage.of(event, run));
    if (message.isPresent()) {
      orWarn(
          "nobody is notified about job \"" + run.job() + "\"",
          () ->
              notify
                  .receiver(resources)
                  .courier()
                  .deliver(message.get().key(), null, message.get().body()));
    }
  }

  /** Each notification is stored before the state that it tells of, so that a crash loses none. */
  private void updateHealth(RunRecord run) {
    RunHistory history = config.history();
    JobId id = run.job();
    JobId watched =
        config.jobs().names().contains(id.name())
            ? config.jobs().traits(id.name()).watchedAs(id)
            : id;
    RunRecord.Outcome outcome = run.requireOutcome();
    // Once the success is stored, no other worker can still find the job overdue.
    ProgressRecord progress =
        outcome.isFailure()
            ? history.progress().of(watched)
            : history.progress().change(watched, known -> known.succeeded(outcome.endedAt()));
    if (!progress.overdueNotified() && progress.overdueAt() != null) {
      notifyOverdue(watched, progress.overdueAt(), Optional.empty());
    }

    Optional<RunRecord> before = history.health(run.job()).map(RunHistory.Health::last);
    boolean wasOverdue = progress.overdueAt() != null;
    Optional<HealthEvent> event =
        notifyOf(id.name())
            .flatMap(notify -> HealthEvent.after(before, wasOverdue, run, notify.events()));
    event.ifPresent(
        change -> config.notifications(warnings).add(NotificationMessage.of(change, run)));
    history.updateHealth(run);
    if (wasOverdue && !outcome.isFailure()) {
      history.progress().change(watched, ProgressRecord::recovered);
    }
    if (event.isPresent()) {
      sendSoon();
    }
  }

  /** Takes when the job was found overdue, and its status, if that is known. */
  public void notifyOverdue(JobId job, String at, Optional<JobStatus> status) {
    if (notifies(job, HealthEvent.OVERDUE)) {
      config.notifications(warnings).add(NotificationMessage.overdue(job, at, status));
    }
    config.history().progress().change(job, ProgressRecord::notified);
  }

  private void sendSoon() {
    if (sendsInBackground && !sender.isShutdown()) {
      sender.execute(this::send);
    }
  }

  /** Tries each notification that waits, once. */
  public void send() {
    if (anyJobNotifies()) {
      orWarn(
          "notifications are not delivered",
          () ->
              config
                  .notifications(warnings)
                  .deliver(job -> notifyOf(job).map(notify -> notify.receiver(resources))));
    }
  }

  private boolean notifies(JobId job, HealthEvent event) {
    return notifyOf(job.name()).filter(notify -> notify.events().contains(event)).isPresent();
  }

  private boolean anyJobNotifies() {
    return config.jobs().names().stream().anyMatch(job -> notifyOf(job).isPresent());
  }

  private Optional<NotifyConfig> notifyOf(String job) {
    return config.jobs().names().contains(job) ? config.jobs().notify(job) : Optional.empty();
  }

  private void orWarn(String consequence, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      warn(consequence, e);
    }
  }

  private void warn(String consequence, RuntimeException cause) {
    warnings.accept(consequence + ": " + PagekeelException.from(cause).getMessage());
  }

  /**
   * Logs a failure without a warning. This runs every few seconds, and the run's beginning and end
   * warn of the same fault.
   */
  private static void quietly(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(HistoryRecorder.class).debug("not recorded", e);
    }
  }

  @Override
  public void close() {
    sender.shutdown();
    resources.close();
  }
}
