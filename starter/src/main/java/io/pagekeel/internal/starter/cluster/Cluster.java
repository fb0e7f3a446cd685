package io.pagekeel.internal.starter.cluster;

import com.google.common.base.Suppliers;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.temporal.LedgerLocationMarker;
import io.pagekeel.internal.activities.temporal.PauseFlag;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.DevServer;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.JobWorkflow;
import io.pagekeel.internal.workflows.RepairWorkflow;
import io.pagekeel.internal.workflows.StartRequest;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Controls a configuration's jobs on a Temporal server. It reads their ledgers if it can reach
 * them, and works without.
 */
public final class Cluster implements AutoCloseable {
  private final TemporalConnection temporal;
  private final Config config;
  private final JobsConfig jobs;
  private final Path home;
  private final String queue;
  private final Resources resources;
  private final Supplier<Schedules> schedules;
  private final Workers workers;

  public Cluster(TemporalConnection temporal, Config config) {
    this(temporal, config, Resources.forLooking());
  }

  /** For a caller that closes the server and the resources itself. */
  public Cluster(TemporalConnection temporal, Config config, Resources resources) {
    this.resources = resources;
    this.schedules = Suppliers.memoize(() -> Schedules.forDrift(temporal, config))::get;
    this.temporal = temporal;
    this.config = config;
    this.jobs = config.jobs();
    this.home = config.home();
    this.queue = config.temporal().taskQueue();
    this.workers = new Workers(temporal, queue);
  }

  public static Cluster of(Config config) {
    return new Cluster(TemporalConnection.required(config), config);
  }

  /** Refuses a run that the workers know under another id than this process does. */
  void requireWorkersIdOf(JobId job) {
    temporal.requireWorkersIdOf(queue, job);
  }

  /** Returns false if it was running already. */
  public boolean start(JobId job, StartRequest start) {
    requireWorkersIdOf(job);
    return handle(job).start(jobs.run(job, start, /* attended= */ false));
  }

  /** Like {@link #start}, but no worker runs another definition of the job in its place. */
  public boolean startAsConfigured(JobId job, StartRequest start) {
    JobFingerprint expected = jobs.definition(job, /* withFolders= */ false);
    boolean started = start(job, start.expecting(expected));
    if (!started && workers.areListed()) {
      handle(job).query().ifPresent(running -> JobHandle.requireDefinition(expected, running));
    }
    return started;
  }

  /**
   * Holds the job's run, and every later one. Returns false for a job that is not running, and has
   * no schedule and no {@code after}.
   */
  public boolean pause(JobId job) {
    requireWorkersIdOf(job);
    JobHandle handle = handle(job);
    boolean startsByItself =
        jobs.schedule(job.name()).isPresent() || jobs.followsAnother(job.name());
    if (!startsByItself && !handle.isRunning()) {
      return isPaused(job);
    }
    temporal.call(
        () -> {
          pauseFlag(job).raise();
          return job;
        });
    DevServer.notePause(home, job, /* isPaused= */ true);
    handle.pause();
    return true;
  }

  /** Whether the job's latest run on the server ended as blocked. */
  public boolean isBlocked(JobId job) {
    return handle(job)
        .describe()
        .flatMap(JobHandle::finalStatus)
        .filter(ended -> ended.state() == JobState.BLOCKED)
        .isPresent();
  }

  public boolean isPaused(JobId job) {
    return temporal.call(pauseFlag(job)::isRaised);
  }

  /** When its last pause was lifted, for as long as the server remembers that. */
  public Optional<Instant> resumedAt(JobId job) {
    return temporal.call(pauseFlag(job)::loweredAt);
  }

  public ScheduleDrift schedule(String name) {
    return schedules.get().drift(name);
  }

  /** Whether a worker is there to run the job. */
  public boolean hasWorker(JobId job, ScheduleDrift schedule) {
    List<String> workflows = new ArrayList<>();
    schedule.onServer().flatMap(ScheduleDrift.OnServer::latestTick).ifPresent(workflows::add);
    workflows.add(temporal.ids(queue).of(job));
    return workers.areAlive(workflows);
  }

  /**
   * Whether {@code pass} is the job's last complete pass. False if the ledger cannot be reached.
   */
  public boolean lastCompleted(JobId job, String pass) {
    try {
      return new LedgerStatus(job, ledger(job))
          .completed()
          .filter(last -> pass.equals(last.pass()))
          .isPresent();
    } catch (PagekeelException unreachable) {
      return false;
    }
  }

  /**
   * Whether {@code pass} is none of the job's recent passes. False if the ledger cannot be reached.
   */
  public boolean neverHad(JobId job, String pass) {
    try {
      return ledger(job)
          .head()
          .filter(head -> !head.runs().isEmpty() && !head.knows(pass))
          .isPresent();
    } catch (PagekeelException unreachable) {
      return false;
    }
  }

  /** Lets later runs go on. Returns whether the job was paused. */
  public boolean forgetPause(JobId job) {
    DevServer.notePause(home, job, /* isPaused= */ false);
    return temporal.call(pauseFlag(job)::lower);
  }

  private PauseFlag pauseFlag(JobId job) {
    return new PauseFlag(temporal.client(), queue, job);
  }

  /**
   * Lifts a pause or a block, and lets a stopped job go on. Returns false if there is nothing to
   * resume.
   */
  public boolean resume(JobId job, boolean restart, boolean newStorage) {
    requireWorkersIdOf(job);
    if (newStorage) {
      JobId withoutArguments = JobId.of(job.name());
      ledger(withoutArguments)
          .configuredPath()
          .map(path -> new LedgerLocationMarker(temporal.client(), queue, withoutArguments, path))
          .ifPresent(marker -> temporal.call(marker::forget));
    }
    boolean wasPaused = forgetPause(job);
    if (!restart && handle(job).resume()) {
      return true;
    }
    boolean stopped =
        statuses().status(job).filter(status -> status.state() != JobState.COMPLETED).isPresent();
    boolean started =
        (stopped || restart || newStorage) && start(job, StartRequest.of(restart).unblocking());
    return started || wasPaused;
  }

  /** Returns false if it was not running. */
  public boolean cancel(JobId job) {
    requireWorkersIdOf(job);
    return handle(job).cancel();
  }

  /** What has become of the run of an edited job. */
  public enum EditedRun {
    CANCELLED,
    /** It has not shown yet which definition it has opened with. */
    UNDECIDED,
    UNAFFECTED
  }

  /** Cancels the job's run if that has opened with another definition than this configuration's. */
  public EditedRun cancelIfEdited(JobId job) {
    if (!isRunning(job)) {
      return EditedRun.UNAFFECTED;
    }
    Optional<JobStatus> opened = handle(job).query().filter(run -> run.definition() != null);
    if (opened.isEmpty()) {
      return EditedRun.UNDECIDED;
    }
    boolean isEdited =
        !opened.get().differencesFrom(jobs.definition(job, /* withFolders= */ true)).isEmpty();
    return isEdited && cancel(job) ? EditedRun.CANCELLED : EditedRun.UNAFFECTED;
  }

  /** Also works for a run whose job is no longer in the configuration. */
  public boolean isRunning(JobId job) {
    return handle(job).isRunning();
  }

  /** Has the workflow of this request look at it, and starts that workflow if it is not running. */
  public void wake(RepairRequest request) {
    requireWorkersIdOf(request.job());
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setTaskQueue(queue)
            .setWorkflowId(workflowOf(request))
            .setWorkflowTaskTimeout(JobWorkflow.TASK_TIMEOUT)
            .build();
    temporal.call(
        () ->
            WorkflowStub.fromTyped(temporal.client().newWorkflowStub(RepairWorkflow.class, options))
                .signalWithStart(
                    "decided", new Object[0], new Object[] {request.job(), request.id()}));
  }

  public String workflowOf(RepairRequest request) {
    return RepairWorkflow.id(temporal.ids(queue), request.job(), request.id());
  }

  public JobStatusReader statuses() {
    return new JobStatusReader(config, this::ledger, Optional.of(this));
  }

  private Ledger ledger(JobId job) {
    return jobs.ledger(job).open(resources);
  }

  public Workers workers() {
    return workers;
  }

  JobHandle handle(JobId job) {
    return JobHandle.shared(temporal, queue, job);
  }

  @Override
  public void close() {
    resources.close();
    temporal.close();
  }
}
