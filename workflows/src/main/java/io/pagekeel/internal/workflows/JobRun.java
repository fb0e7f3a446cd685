package io.pagekeel.internal.workflows;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to run. It names the job; workers hold its configuration.
 *
 * @param attended whether a person waits at a terminal, who should soon hear of a wrong address
 * @param retryForMillis how long steps may go on failing for passing reasons
 * @param stepsPerHistory continue as new after so many steps; 0 for when Temporal suggests it
 * @param hidesArguments as {@link WorkflowIds} has it, for a workflow that starts this run
 * @param firstRunId null unless the run began on another server
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record JobRun(
    JobId job,
    StartRequest start,
    boolean attended,
    long retryForMillis,
    int stepsPerHistory,
    Carried carried,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hidesArguments,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String firstRunId) {
  public JobRun(
      JobId job,
      StartRequest start,
      boolean attended,
      long retryForMillis,
      int stepsPerHistory,
      Carried carried) {
    this(job, start, attended, retryForMillis, stepsPerHistory, carried, false, null);
  }

  /**
   * What one history hands on to the next.
   *
   * @param barrier the token of a barrier that is being waited for
   * @param failingSince when steps began to fail; 0 while they succeed
   * @param snapshotLost whether this run has already had to begin again for a lost snapshot
   * @param reopenings why it has had to open its pass again, each time; null in release 0.1.0
   * @param trace null unless the run has been recorded as begun
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Carried(
      @Nullable Pass pass,
      @Nullable String barrier,
      boolean paused,
      long failingSince,
      boolean snapshotLost,
      List<String> reopenings,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RunTrace trace) {
    public static final Carried NOTHING = new Carried(null, null, false, 0, false, List.of(), null);

    public Carried {
      reopenings = requireNonNullElse(reopenings, List.of());
    }
  }

  public static JobRun of(JobId job, StartRequest start, boolean attended, Duration retryFor) {
    return new JobRun(job, start, attended, retryFor.toMillis(), 0, Carried.NOTHING);
  }

  /** This run, for a workflow that must start it under one of these ids. */
  public JobRun under(WorkflowIds ids) {
    return new JobRun(
        job,
        start,
        attended,
        retryForMillis,
        stepsPerHistory,
        carried,
        ids.hidesArguments(),
        firstRunId);
  }

  JobRun retryingFor(Duration retryFor) {
    return new JobRun(
        job,
        start,
        attended,
        retryFor.toMillis(),
        stepsPerHistory,
        carried,
        hidesArguments,
        firstRunId);
  }

  JobRun atTick(Instant due) {
    return with(start.atTick(due), carried, firstRunId);
  }

  JobRun onlyIf(StartCondition condition) {
    return with(start.onlyIf(condition), carried, firstRunId);
  }

  /**
   * This run, which a worker with another definition must refuse. A definition that it already
   * expects stays.
   */
  JobRun keepingTo(@Nullable JobFingerprint definition) {
    if (definition == null || start.expected() != null) {
      return this;
    }
    return with(start.expecting(definition), carried, firstRunId);
  }

  JobRun carrying(Carried next) {
    return with(start, next, firstRunId);
  }

  /** In its workflow: the same for all its histories. */
  String id() {
    return requireNonNullElse(firstRunId, Workflow.getInfo().getFirstExecutionRunId());
  }

  /** In its workflow: this run, for another server. */
  JobRun elsewhere() {
    return with(start, carried, id());
  }

  private JobRun with(StartRequest request, Carried next, @Nullable String firstId) {
    return new JobRun(
        job, request, attended, retryForMillis, stepsPerHistory, next, hidesArguments, firstId);
  }
}
