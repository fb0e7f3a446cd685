package io.pagekeel.internal.activities.temporal;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.group.ParentJob;
import io.pagekeel.internal.activities.engine.history.RunObserver;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.job.JobSteps;
import io.pagekeel.internal.activities.engine.job.PageErrorChecks;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageOutcome;
import io.pagekeel.internal.workflows.PassRef;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.RunTrace;
import io.pagekeel.internal.workflows.TableStatus;
import io.pagekeel.internal.workflows.TemporalFailures;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.WorkflowClient;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Lets Temporal call {@link JobSteps}: finds the job, keeps a heartbeat, and translates errors. */
public final class TemporalActivities implements JobActivities, AutoCloseable {
  private final Function<JobId, ? extends Job> jobs;
  private final boolean sharesQueue;
  private final RunObserver observer;
  private final StepReports reports;
  private final StartConditions conditions;
  private volatile @Nullable WorkflowClient client;
  private volatile boolean needsCodec;
  private final PageErrorChecks pageChecks = new PageErrorChecks();
  private final RunEndDetector runEnds = new RunEndDetector();
  private final ScheduledThreadPoolExecutor heartbeats =
      new ScheduledThreadPoolExecutor(
          1,
          task -> {
            Thread thread = new Thread(task, "pagekeel-heartbeats");
            thread.setDaemon(true);
            return thread;
          });

  /** For the only worker of its task queue, whose runs have no history. */
  public TemporalActivities(Function<JobId, ? extends Job> jobs) {
    this(jobs, RunObserver.NONE);
  }

  /** For the only worker of its task queue. */
  public TemporalActivities(Function<JobId, ? extends Job> jobs, RunObserver observer) {
    this(jobs, /* sharesQueue= */ false, observer, job -> false);
  }

  /**
   * For one of a task queue's workers.
   *
   * @param repeatsRows says, by a job's name, whether a further pass would deliver its rows again
   */
  public TemporalActivities(
      Function<JobId, ? extends Job> jobs, RunObserver observer, Predicate<String> repeatsRows) {
    this(jobs, /* sharesQueue= */ true, observer, repeatsRows);
  }

  private TemporalActivities(
      Function<JobId, ? extends Job> jobs,
      boolean sharesQueue,
      RunObserver observer,
      Predicate<String> repeatsRows) {
    this.observer = observer;
    this.reports = new StepReports(observer);
    this.conditions = new StartConditions(repeatsRows);
    this.jobs = jobs;
    this.sharesQueue = sharesQueue;
    heartbeats.setRemoveOnCancelPolicy(true);
  }

  /** Has every step fail unless the worker's client encodes what it sends. */
  public void requireCodec() {
    needsCodec = true;
  }

  /** The worker's client, once a step has shown it. */
  public Optional<WorkflowClient> client() {
    return Optional.ofNullable(client);
  }

  @Override
  public boolean begin(JobId job, RunTrace trace) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    String queue = context.getInfo().getActivityTaskQueue();
    boolean paused = new PauseFlag(context.getWorkflowClient(), queue, job).isRaised();
    observer.record(RunRecord.begun(job, trace, /* onServer= */ true));
    return paused;
  }

  @Override
  public void end(RunTrace trace, JobStatus status) {
    observer.record(
        RunRecord.begun(status.job(), trace, /* onServer= */ true)
            .ended(trace, status, () -> jobs.apply(status.job())));
    if (status.state() == JobState.COMPLETED && !trace.repeated()) {
      observer.followers(status.job()).forEach(next -> Followers.start(trace, next));
    }
  }

  @Override
  public boolean unblock(JobId job) {
    return activity(job, () -> pinned(job).storedErrors().liftBlock());
  }

  @Override
  public OpenOutcome open(Opening opening) {
    OpenOutcome outcome =
        activity(
            opening.job(), () -> StepErrors.around(asExpected(opening), job -> open(job, opening)));
    if (outcome instanceof OpenOutcome.HeldBack wait) {
      reports.waited(
          opening.job(), Activity.getExecutionContext().getInfo().getRunId(), wait.cause());
    }
    return outcome;
  }

  private OpenOutcome open(Job job, Opening opening) {
    WorkflowClient temporal = Activity.getExecutionContext().getWorkflowClient();
    Optional<JobStatus> earlier =
        conditions.earlierResult(job, opening.start().condition(), temporal);
    return earlier.isPresent()
        ? new OpenOutcome.AlreadyCompleted(earlier.get().definedAs(job.definition()))
        : job.open(opening);
  }

  /** Under a second id, a run would miss its pause, and could be under way twice. */
  private static void refuseIdInClear(JobId run) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    WorkflowIds ids =
        WorkflowIds.of(context.getWorkflowClient(), context.getInfo().getActivityTaskQueue());
    if (ids.isInClear(run, requireNonNull(context.getInfo().getWorkflowId()))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the run was started by a process that has no key or codec, so Temporal holds its tenant"
              + " and arguments in clear",
          "Give that process the workers' temporal.encryption_key, or their"
              + " TEMPORAL_CODEC_ENDPOINT, and start the run again. \"temporal workflow delete\""
              + " removes this workflow.");
    }
  }

  /** The job, unless this worker defines it in another way than the run's starter does. */
  private Job asExpected(Opening opening) {
    refuseIdInClear(opening.job());
    Job job = pinned(opening.job());
    JobFingerprint expected = opening.start().expected();
    List<String> differences =
        expected == null ? List.of() : job.definition().differences(expected);
    if (!differences.isEmpty()) {
      throw JobFingerprint.mismatch(
          "a worker has",
          job.id().text(),
          differences,
          "If the job was edited, restart \"pagekeel worker\" or \"pagekeel dev\".");
    }
    return job;
  }

  @Override
  public PageOutcome copyPage(PassRef pass, Position position) {
    PageOutcome outcome =
        activity(pass.job(), () -> copyPage(jobs.apply(pass.job()), pass, position));
    if (outcome instanceof PageOutcome.Committed) {
      reports.progressed(pass.job());
    }
    return outcome;
  }

  private PageOutcome copyPage(Job job, PassRef pass, Position at) {
    Function<Job, PageOutcome> copy =
        single -> JobSteps.copyPage(single.as(SingleJob.class), pass, at);
    return pageChecks.around(
        job, pass, at, checksErrors -> StepErrors.around(job, checksErrors, copy));
  }

  @Override
  public PassResult finish(PassRef pass) {
    return activity(
        pass.job(),
        () ->
            StepErrors.around(
                jobs.apply(pass.job()), job -> JobSteps.finish(job.as(SingleJob.class), pass)));
  }

  @Override
  public boolean settleUnit(JobId job, List<TableStatus> tables) {
    return activity(
        job,
        () ->
            StepErrors.around(
                jobs.apply(job), parent -> parent.as(ParentJob.class).settleUnit(tables)));
  }

  @Override
  public GroupOutcome settleGroup(JobStatus group, boolean mayRepeat) {
    return activity(
        group.job(),
        () ->
            StepErrors.around(
                jobs.apply(group.job()),
                parent -> parent.as(ParentJob.class).settle(group, mayRepeat)));
  }

  /**
   * The job. On a shared queue, it refuses a worker that sees another ledger than the pinned one.
   */
  private Job pinned(JobId id) {
    Job job = jobs.apply(id);
    Job root = job.root();
    Job holder = root.pinHolder();
    Optional<String> path = holder.ledger().configuredPath();
    if (sharesQueue && path.isPresent()) {
      ActivityExecutionContext context = Activity.getExecutionContext();
      String queue = context.getInfo().getActivityTaskQueue();
      new LedgerLocationMarker(context.getWorkflowClient(), queue, holder.id(), path.get())
          .check(root);
    }
    return job;
  }

  /** Does the work of any activity about this job, with a heartbeat. */
  public <T> T activity(JobId job, Supplier<T> work) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    client = context.getWorkflowClient();
    Future<?> heartbeat =
        heartbeats.scheduleWithFixedDelay(
            () -> context.heartbeat(null),
            HEARTBEAT_INTERVAL.toMillis(),
            HEARTBEAT_INTERVAL.toMillis(),
            TimeUnit.MILLISECONDS);
    try {
      if (needsCodec && !WorkflowIds.hasCodec(context.getWorkflowClient())) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the configuration has an encryption key, and the worker's client encodes no payload",
            "Build that client with Pagekeel's dataConverter().");
      }
      return Cancellation.watching(() -> sharesQueue && runEnds.hasEnded(context), work);
    } catch (RuntimeException | OutOfMemoryError e) {
      LoggerFactory.getLogger(TemporalActivities.class).debug("step failed", e);
      PagekeelException failure = PagekeelException.from(e);
      JobError error = JobError.of(failure);
      if (failure.madeProgress()) {
        reports.progressed(job);
      }
      if (error.kind() == JobError.Kind.TRANSIENT) {
        reports.waited(job, context.getInfo().getRunId(), error);
      }
      // Without its cause, whose text may quote a row or a secret.
      throw TemporalFailures.of(error);
    } finally {
      heartbeat.cancel(false);
    }
  }

  @Override
  public void close() {
    heartbeats.shutdownNow();
  }
}
