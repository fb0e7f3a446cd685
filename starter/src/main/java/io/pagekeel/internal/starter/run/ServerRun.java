package io.pagekeel.internal.starter.run;

import io.pagekeel.internal.activities.engine.history.RunObserver;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Starts or joins a job on a server, and follows it. While no worker answers, this process is one;
 * if it dies, any other goes on.
 */
public final class ServerRun implements Run {
  private final TemporalConnection temporal;
  private final Config config;
  private final JobRun run;
  private final JobHandle handle;
  private final String queue;
  private final RunObserver observer;

  /** By the job's name. Other jobs' steps reach this process too while it is a worker. */
  private final Map<String, JobCatalog> catalogs = new ConcurrentHashMap<>();

  private @Nullable JobWorker worker;
  private volatile boolean started;
  private volatile JobStatus lastSeen;

  public ServerRun(TemporalConnection temporal, Config config, JobRun run, RunObserver observer) {
    this.observer = observer;
    this.temporal = temporal;
    this.config = config;
    this.run = run;
    queue = config.temporal().taskQueue();
    handle = JobHandle.shared(temporal, queue, run.job());
    lastSeen = JobStatus.unopened(run.job());
  }

  @Override
  public JobStatus run(Duration interval, Consumer<JobStatus> progress)
      throws InterruptedException {
    try (temporal) {
      temporal.requireWorkersIdOf(queue, run.job());
      if (!temporal.listsWorkers(queue)) {
        work();
      }
      started = handle.start(run);
      JobStatus ended =
          new WorkflowWatcher(handle).awaitEnd(interval, answer -> watch(answer, progress));
      return JobHandle.requireDefinition(run.start().expected(), ended);
    } finally {
      if (worker != null) {
        worker.close();
      }
      catalogs.values().forEach(JobCatalog::close);
    }
  }

  private void watch(Optional<JobStatus> answer, Consumer<JobStatus> progress) {
    if (answer.isEmpty()) {
      workIfTheServerIsUp();
      return;
    }
    lastSeen = JobHandle.requireDefinition(run.start().expected(), answer.get());
    if (lastSeen.error() != null && lastSeen.error().code() == ErrorCode.UNKNOWN_JOB) {
      workIfTheServerIsUp();
    }
    progress.accept(lastSeen);
  }

  private void workIfTheServerIsUp() {
    try {
      temporal.ping();
      work();
    } catch (PagekeelException e) {
      // The server is down, or this machine lacks what the job needs. Either way the job waits.
      LoggerFactory.getLogger(ServerRun.class).debug("not working", e);
    }
  }

  private void work() {
    if (worker != null) {
      return;
    }
    // This throws before the process has become a worker that cannot run the job.
    catalogOf(run.job()).all();
    TemporalActivities activities =
        new TemporalActivities(this::job, observer, config.jobs()::repeatsRows);
    worker =
        new JobWorker(
            temporal,
            queue,
            activities,
            UnaryOperator.identity(),
            own -> {
              own.registerActivitiesImplementations(
                  new RunRequests(config.jobs()), new RepairSteps(config, this::job, activities));
            });
  }

  /**
   * A job that this process cannot run is left to the process that watches it, and uses up no
   * retries.
   */
  private Job job(JobId id) {
    try {
      return catalogOf(id).named(id);
    } catch (PagekeelException e) {
      if (id.name().equals(run.job().name()) || id.equals(run.job())) {
        throw e;
      }
      throw ErrorCode.UNKNOWN_JOB
          .error(
              "a \"pagekeel run\" of another job acts as a worker, and cannot run this one: "
                  + e.getMessage(),
              "Start a worker with \"pagekeel worker\".")
          .withRetryAfter(Duration.ofMillis(250))
          .causedBy(e);
    }
  }

  private JobCatalog catalogOf(JobId id) {
    String job = config.jobs().nameOf(id);
    return catalogs.computeIfAbsent(
        job, unused -> config.catalog(List.of(config.jobs().spec(job)), Extensions.NONE));
  }

  @Override
  public JobStatus interrupt() {
    if (!started) {
      return lastSeen.in(
          lastSeen.state(),
          JobError.of(
              ErrorCode.INTERRUPTED.error(
                  "stopped watching a job that was started elsewhere",
                  "See it with \"pagekeel status\", or end it with \"pagekeel cancel\".")));
    }
    CompletableFuture.runAsync(handle::cancel)
        .exceptionally(unreachable -> null)
        .completeOnTimeout(null, 5, TimeUnit.SECONDS)
        .join();
    return lastSeen.stoppedBy(LocalRun.INTERRUPTED);
  }
}
