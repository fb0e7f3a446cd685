package io.pagekeel.internal.activities.temporal;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.ParentJob;
import io.pagekeel.internal.activities.engine.history.RunObserver;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.job.JobSteps;
import io.pagekeel.internal.activities.engine.job.PageErrorChecks;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.FollowerWorkflow;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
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
import io.temporal.api.enums.v1.WorkflowIdReusePolicy;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowOptions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
  /** These are about another ledger, or about a pass or a run that is over. */
  private static final Set<ErrorCode> NOT_THIS_LEDGERS =
      Set.of(
          ErrorCode.LEDGER_UNREACHABLE,
          ErrorCode.PASS_CLOSED,
          ErrorCode.PASS_OUTDATED,
          ErrorCode.INTERRUPTED);

  private final Function<JobId, ? extends Job> tasks;
  private final boolean shared;
  private final RunObserver observer;
  private final StepReports reports;
  private final StartConditions conditions;
  private volatile @Nullable WorkflowClient client;
  private volatile boolean needsCodec;
  private final PageErrorChecks pageChecks = new PageErrorChecks();
  private final RunEndDetector runs = new RunEndDetector();
  private final ScheduledThreadPoolExecutor heartbeats =
      new ScheduledThreadPoolExecutor(
          1,
          task -> {
            Thread thread = new Thread(task, "pagekeel-heartbeats");
            thread.setDaemon(true);
            return thread;
          });

  /** For the only worker of its task queue, whose runs have no history. */
  public TemporalActivities(Function<JobId, ? extends Job> tasks) {
    this(tasks, RunObserver.NONE);
  }

  /** For the only worker of its task queue. */
  public TemporalActivities(Function<JobId, ? extends Job> tasks, RunObserver observer) {
    this(tasks, false, observer, job -> false);
  }

  /**
   * For one of a task queue's workers. *
   *
   * @param repeatsRows says, by a job's name, whether a further pass would deliver its rows again
   */
  public TemporalActivities(
      Function<JobId, ? extends Job> tasks, RunObserver observer, Predicate<String> repeatsRows) {
    this(tasks, true, observer, repeatsRows);
  }

  private TemporalActivities(
      Function<JobId, ? extends Job> tasks,
      boolean shared,
      RunObserver observer,
      Predicate<String> repeatsRows) {
    this.observer = observer;
    this.reports = new StepReports(observer);
    this.conditions = new StartConditions(repeatsRows);
    this.tasks = tasks;
    this.shared = shared;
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
    observer.record(RunRecord.begun(job, trace, true));
    return paused;
  }

  @Override
  public void end(RunTrace trace, JobStatus status) {
    observer.record(
        RunRecord.begun(status.job(), trace, true)
            .ended(trace, status, () -> tasks.apply(status.job())));
    if (status.state() == JobState.COMPLETED && !trace.repeated()) {
      observer.followers(status.job()).forEach(next -> follow(trace, next));
    }
  }

  /**
   * A repeat of this step starts nothing more, since the id is that of the run which has completed.
   */
  private static void follow(RunTrace completed, JobRun next) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    String queue = context.getInfo().getActivityTaskQueue();
    WorkflowIds ids = WorkflowIds.of(context.getWorkflowClient(), queue);
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setTaskQueue(queue)
            .setWorkflowId(ids.of(next.job()) + "/after/" + completed.id())
            .setWorkflowIdReusePolicy(
                WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
            .build();
    try {
      WorkflowClient.start(
          context.getWorkflowClient().newWorkflowStub(FollowerWorkflow.class, options)::follow,
          next.under(ids));
    } catch (WorkflowExecutionAlreadyStarted e) {
      LoggerFactory.getLogger(TemporalActivities.class).debug("started by an earlier attempt", e);
    }
  }

  @Override
  public boolean unblock(JobId job) {
    return activity(job, () -> pinned(job).storedErrors().liftBlock());
  }

  @Override
  public OpenOutcome open(Opening opening) {
    OpenOutcome outcome =
        activity(opening.job(), () -> step(asExpected(opening), task -> open(task, opening)));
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
        activity(pass.job(), () -> copyPage(tasks.apply(pass.job()), pass, position));
    if (outcome instanceof PageOutcome.Committed) {
      reports.progressed(pass.job());
    }
    return outcome;
  }

  private PageOutcome copyPage(Job job, PassRef pass, Position at) {
    Function<Job, PageOutcome> copy = task -> JobSteps.copyPage(task.as(SingleJob.class), pass, at);
    return pageChecks.around(job, pass, at, checksErrors -> step(job, checksErrors, copy));
  }

  @Override
  public PassResult finish(PassRef pass) {
    return activity(
        pass.job(),
        () ->
            step(tasks.apply(pass.job()), task -> JobSteps.finish(task.as(SingleJob.class), pass)));
  }

  @Override
  public boolean settleUnit(JobId job, List<TableStatus> tables) {
    return activity(
        job, () -> step(tasks.apply(job), task -> task.as(ParentJob.class).settleUnit(tables)));
  }

  @Override
  public GroupOutcome settleGroup(JobStatus group, boolean mayRepeat) {
    return activity(
        group.job(),
        () ->
            step(
                tasks.apply(group.job()),
                task -> task.as(ParentJob.class).settle(group, mayRepeat)));
  }

  private Job pinned(JobId id) {
    Job task = tasks.apply(id);
    Job root = task.root();
    Job holder = root.pinHolder();
    Optional<String> path = holder.ledger().configuredPath();
    if (shared && path.isPresent()) {
      ActivityExecutionContext context = Activity.getExecutionContext();
      String queue = context.getInfo().getActivityTaskQueue();
      new LedgerLocationMarker(context.getWorkflowClient(), queue, holder.id(), path.get())
          .check(root);
    }
    return task;
  }

  /** Takes no step of a blocked job, and leaves in the ledger what the step met. */
  private static <T> T step(Job job, Function<Job, T> step) {
    return step(job, true, step);
  }

  private static <T> T step(Job job, boolean checksErrors, Function<Job, T> step) {
    if (job instanceof ChildJob) {
      // Its parent records what its members have met.
      return step.apply(job);
    }
    StoredErrors storedErrors = job.storedErrors();
    if (checksErrors) {
      refuseIfBlocked(storedErrors);
    }

    try {
      T result = step.apply(job);
      if (result instanceof OpenOutcome.HeldBack wait) {
        storedErrors.record(wait.cause());
      } else if (checksErrors) {
        storedErrors.clearLast();
      }
      return result;
    } catch (RuntimeException | OutOfMemoryError e) {
      PagekeelException failure = withWayOut(job, PagekeelException.from(e));
      if (NOT_THIS_LEDGERS.contains(failure.code())) {
        throw failure;
      }
      throw storedErrors.record(JobError.of(failure)) ? failure : StoredErrors.unstored(failure);
    }
  }

  private static void refuseIfBlocked(StoredErrors storedErrors) {
    Optional<JobError> block;
    try {
      block = storedErrors.block();
    } catch (PagekeelException e) {
      throw StoredErrors.unstored(e);
    }
    if (block.isPresent()) {
      throw block.get().toException();
    }
  }

  /** Advice to restart must work when it is followed, and some sinks refuse a restart. */
  private static PagekeelException withWayOut(Job job, PagekeelException failure) {
    Optional<String> first = job.beforeRestart();
    if (first.isEmpty()
        || failure.code() == ErrorCode.INVALID_ARGUMENT
        || failure.code() == ErrorCode.TARGET_CHANGED
        || !failure.nextStep().contains("--restart")) {
      return failure;
    }
    return failure
        .code()
        .error(failure.getMessage(), failure.nextStep() + " " + first.get())
        .causedBy(failure);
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
      return Cancellation.watching(() -> shared && runs.hasEnded(context), work);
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
