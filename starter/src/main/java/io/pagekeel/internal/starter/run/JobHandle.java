package io.pagekeel.internal.starter.run;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.StatusRuntimeException;
import io.pagekeel.internal.activities.temporal.RunEndDetector;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.JobWorkflow;
import io.pagekeel.internal.workflows.RunTrace;
import io.pagekeel.internal.workflows.TableStatus;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.enums.v1.WorkflowIdConflictPolicy;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowException;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowExecutionDescription;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.common.converter.DataConverterException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job's workflow on a Temporal server, whether or not it is running. */
public final class JobHandle {
  private static final Duration TIME_TO_COMMIT = Duration.ofMillis(500);
  public static final Duration QUERY_TIMEOUT = Duration.ofSeconds(3);

  private final TemporalConnection temporal;
  private final JobId job;
  private final WorkflowOptions options;

  private JobHandle(TemporalConnection temporal, JobId job, WorkflowOptions.Builder options) {
    this.temporal = temporal;
    this.job = job;
    this.options = options.build();
  }

  /** The job as every worker of {@code queue} knows it. */
  public static JobHandle shared(TemporalConnection temporal, String queue, JobId job) {
    return new JobHandle(
        temporal,
        job,
        WorkflowOptions.newBuilder()
            .setWorkflowId(temporal.ids(queue).of(job))
            .setTaskQueue(queue)
            .setWorkflowTaskTimeout(JobWorkflow.TASK_TIMEOUT));
  }

  /**
   * A job that only the process with its runner lock knows. Any earlier run was left by one that
   * died.
   */
  static JobHandle own(TemporalConnection temporal, String queue, JobId job) {
    return new JobHandle(
        temporal,
        job,
        WorkflowOptions.newBuilder()
            .setWorkflowId(queue)
            .setTaskQueue(queue)
            .setWorkflowIdConflictPolicy(
                WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING));
  }

  /** Returns false if the job was running already, and then {@code run} joins it. */
  public boolean start(JobRun run) {
    return temporal.call(
        () -> {
          try {
            WorkflowClient.start(
                temporal.client().newWorkflowStub(JobWorkflow.class, options)::run, run);
            return true;
          } catch (WorkflowExecutionAlreadyStarted e) {
            if (run.start().restart()) {
              throw ErrorCode.ALREADY_RUNNING.error(
                  "job \"" + job + "\" is running, so its pass was not discarded",
                  "Run \"pagekeel cancel " + job.forCommands() + "\" first.");
            }
            if (run.start().date() != null) {
              throw ErrorCode.ALREADY_RUNNING.error(
                  "job \"" + job + "\" is running, so it was not started for " + run.start().date(),
                  "Let that run end, then try again.");
            }
            return false;
          }
        });
  }

  /** Throws if the run that shows {@code status} has another definition than {@code expected}. */
  public static JobStatus requireDefinition(@Nullable JobFingerprint expected, JobStatus status) {
    List<String> differences = expected == null ? List.of() : status.differencesFrom(expected);
    if (!differences.isEmpty()) {
      throw JobFingerprint.mismatch(
          "the run that was under way has",
          status.job().text(),
          differences,
          "If the job was edited, let that run end or cancel it, and restart \"pagekeel worker\" or"
              + " \"pagekeel dev\".");
    }
    return status;
  }

  /** Returns false if the job is not running, as {@link #resume} and {@link #cancel} do. */
  public boolean pause() {
    return whileRunning(workflow -> workflow.signal("pause"));
  }

  public boolean resume() {
    return whileRunning(workflow -> workflow.signal("resume"));
  }

  /**
   * Returns once the run has ended, and its steps commit no more. A run that no worker ends within
   * seconds is terminated.
   */
  public boolean cancel() {
    return whileRunning(this::cancelAndAwait);
  }

  private void cancelAndAwait(WorkflowStub workflow) {
    workflow.cancel();
    WorkflowStub run =
        temporal
            .client()
            .newUntypedWorkflowStub(workflow.describe().getExecution(), Optional.empty());
    boolean ended =
        run.getResultAsync(JobStatus.class)
            .handle((status, failure) -> true)
            .completeOnTimeout(false, QUERY_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .join();
    if (!ended) {
      run.terminate("cancelled");
    }
    Uninterruptibles.sleepUninterruptibly(RunEndDetector.LEASE.plus(TIME_TO_COMMIT));
  }

  void terminate() {
    whileRunning(workflow -> workflow.terminate("interrupted"));
  }

  private boolean whileRunning(Consumer<WorkflowStub> action) {
    if (!isRunning()) {
      return false;
    }
    return temporal.call(
        () -> {
          try {
            action.accept(workflow());
            return true;
          } catch (WorkflowNotFoundException e) {
            return false;
          }
        });
  }

  /** The latest run, while the server keeps it. */
  public Optional<WorkflowExecutionDescription> describe() {
    return temporal.call(
        () -> {
          try {
            return Optional.of(workflow().describe());
          } catch (WorkflowNotFoundException e) {
            return Optional.empty();
          }
        });
  }

  public boolean isRunning() {
    return describe().filter(run -> isRunning(run)).isPresent();
  }

  public static boolean isRunning(WorkflowExecutionDescription run) {
    return run.getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING;
  }

  /** Empty unless a worker answers within seconds. */
  public Optional<JobStatus> query() {
    return query(QUERY_TIMEOUT);
  }

  public Optional<JobStatus> query(Duration limit) {
    return query(workflow(), limit).map(status -> withLiveTables(status, limit));
  }

  /**
   * Queries each table's workflow, because the group's own learns of a table's progress only when
   * that ends.
   */
  private JobStatus withLiveTables(JobStatus status, Duration limit) {
    List<TableStatus> tables = status.tables();
    if (tables == null) {
      return status;
    }
    RunTrace trace = status.trace();
    List<TableStatus> now = new ArrayList<>();
    for (TableStatus table : tables) {
      Optional<JobStatus> live =
          Optional.ofNullable(table.workflow())
              .flatMap(child -> query(temporal.client().newUntypedWorkflowStub(child), limit));
      now.add(live.map(table::as).orElse(table));
      RunTrace ofTable = live.map(JobStatus::trace).orElse(null);
      if (trace != null && ofTable != null) {
        trace = trace.including(ofTable);
      }
    }
    return status.with(now).traced(trace);
  }

  private static Optional<JobStatus> query(WorkflowStub workflow, Duration limit) {
    try {
      return Optional.of(
          CallDeadline.within(limit, () -> workflow.query("status", JobStatus.class)));
    } catch (WorkflowException | StatusRuntimeException e) {
      Optional<PagekeelException> ofCodec = PayloadCodecs.errorIn(e);
      if (ofCodec.isPresent()) {
        throw ofCodec.get();
      }
      return Optional.empty();
    }
  }

  /** The status with which a run ended, unless it was terminated. */
  public static Optional<JobStatus> finalStatus(WorkflowExecutionDescription run) {
    try {
      return Optional.ofNullable((JobStatus) run.getMemo(JobStatus.MEMO, JobStatus.class));
    } catch (DataConverterException e) {
      throw PayloadCodecs.undecodable().causedBy(e);
    }
  }

  JobId job() {
    return job;
  }

  WorkflowStub workflow() {
    return temporal.client().newUntypedWorkflowStub(options.getWorkflowId());
  }
}
