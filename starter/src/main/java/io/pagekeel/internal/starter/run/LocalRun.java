package io.pagekeel.internal.starter.run;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.history.RunObserver;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.JobWorkflow;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One job run by this process alone, from its last committed page to its end. */
public final class LocalRun implements Run {
  static final JobError INTERRUPTED =
      JobError.of(
          ErrorCode.INTERRUPTED.error(
              "interrupted; every committed page is kept",
              "Run the same command again, without --restart, to go on."));

  private final JobCatalog catalog;
  private final JobRun run;
  private final Supplier<TemporalConnection> server;
  private final LocalRunRecorder recorder;
  private final RunObserver observer;
  private volatile @Nullable JobHandle running;
  private volatile boolean interrupted;

  /** For a job that has no history. */
  public LocalRun(JobCatalog catalog, JobRun run, Supplier<TemporalConnection> server) {
    this(catalog, run, server, RunObserver.NONE);
  }

  /** It shows {@code observer} what the run does. */
  public LocalRun(
      JobCatalog catalog, JobRun run, Supplier<TemporalConnection> server, RunObserver observer) {
    this.recorder = new LocalRunRecorder(run.job(), () -> catalog.named(run.job()), observer);
    this.observer = observer;
    this.catalog = catalog;
    this.run = run;
    this.server = server;
  }

  @Override
  public JobStatus run(Duration interval, Consumer<JobStatus> progress)
      throws InterruptedException {
    try {
      return runLocked(interval, progress);
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.ALREADY_RUNNING) {
        recorder.end(JobStatus.unopened(run.job()).stoppedBy(JobError.of(e)));
      }
      throw e;
    }
  }

  private JobStatus runLocked(Duration interval, Consumer<JobStatus> progress)
      throws InterruptedException {
    // Temporal and the endpoint each take about a second to load.
    CompletableFuture<TemporalConnection> connecting =
        CompletableFuture.supplyAsync(server, task -> new Thread(task).start());
    Job job = catalog.named(run.job());
    job.check();
    job.storedErrors().refuseIfBlocked();
    catalog.prepareDatasets();
    String storage = job.storageId();

    try (RunnerLock.Held unused = orAlreadyRunning(job.ledger().runnerLock().tryAcquire(), job);
        RunnerLock.Held unusedEverywhere = orAlreadyRunning(job.lockAcrossMachines(), job)) {
      TemporalConnection temporal = connecting.get();
      recorder.begin();
      job.storedErrors().clearLast();
      JobRun next = run;
      while (true) {
        try {
          JobStatus ended = runOn(temporal, storage, next, interval, progress);
          return interrupted ? ended : recorder.end(ended);
        } catch (WorkflowWatcher.ContinuesElsewhere full) {
          temporal = server.get();
          next = full.next;
        }
      }
    } catch (ExecutionException e) {
      throw PagekeelException.from(requireNonNull(e.getCause()));
    }
  }

  /** Closes the connection. */
  private JobStatus runOn(
      TemporalConnection temporal,
      String storage,
      JobRun next,
      Duration interval,
      Consumer<JobStatus> progress)
      throws InterruptedException {
    try (temporal) {
      String queue =
          (temporal.isEmbedded() ? JobWorkflow.EMBEDDED_QUEUE : JobWorkflow.OWN_QUEUE) + storage;
      JobHandle handle = JobHandle.own(temporal, queue, run.job());
      handle.start(next);
      running = handle;
      try (JobWorker unused =
          new JobWorker(
              temporal,
              queue,
              new TemporalActivities(catalog::named, observer),
              steps -> new WatchedActivities(steps, (name, cause) -> recorder.retrying(cause)),
              worker -> {})) {
        return new WorkflowWatcher(handle).awaitEnd(interval, status -> status.ifPresent(progress));
      }
    }
  }

  private static RunnerLock.Held orAlreadyRunning(Optional<RunnerLock.Held> lock, Job job) {
    return lock.orElseThrow(
        () ->
            ErrorCode.ALREADY_RUNNING.error(
                "another process is already writing to " + job.destination(),
                "Let it finish, or stop it and run this again. \"pagekeel status\" shows how"
                    + " far it is."));
  }

  @Override
  public JobStatus interrupt() {
    interrupted = true;
    JobHandle handle = running;
    if (handle == null) {
      return JobStatus.unopened(run.job()).stoppedBy(INTERRUPTED);
    }
    CompletableFuture.runAsync(handle::terminate)
        .exceptionally(unreachable -> null)
        .completeOnTimeout(null, 2, TimeUnit.SECONDS)
        .join();
    Job job = catalog.named(run.job());
    job.storedErrors().record(INTERRUPTED);
    return recorder.end(
        new LedgerStatus(run.job(), job.ledger()).progress().stoppedBy(INTERRUPTED));
  }
}
