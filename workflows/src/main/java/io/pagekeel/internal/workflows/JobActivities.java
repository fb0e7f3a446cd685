package io.pagekeel.internal.workflows;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.contract.JobError;
import io.temporal.activity.ActivityInterface;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a job. Each may run late or twice. They fail with an application failure whose
 * detail is a {@link JobError}.
 */
@ActivityInterface(namePrefix = "Pagekeel")
public interface JobActivities {
  /** A step that ends sooner sends no heartbeat. Temporal Cloud bills each. */
  Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(4);

  /** A worker's death shows this soon, however long its step may take. */
  Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(10);

  /** Records that a run has begun. Returns whether a person has paused its job. */
  boolean begin(JobId job, RunTrace trace);

  /** Records how a run has ended. */
  void end(RunTrace trace, JobStatus status);

  /** Lifts the job's block, which lies where only workers may reach. */
  boolean unblock(JobId job);

  /** Gives the sink's unfinished pass with its committed positions, or else a new pass. */
  OpenOutcome open(Opening opening);

  /**
   * Commits the page at {@code position} unless the sink has it, and reports what the sink holds.
   */
  PageOutcome copyPage(PassRef pass, Position position);

  /** Checks the chain of pages up to the signed end, and publishes. */
  PassResult finish(PassRef pass);

  /**
   * Runs after the passes of one unit of a group, as to record a date as finished. Returns whether
   * it did anything.
   */
  boolean settleUnit(JobId job, List<TableStatus> tables);

  /**
   * The last step of a group whose passes have ended. It finishes any repairs, and gives each table
   * its result.
   *
   * @param mayRepeat whether it may ask for further passes
   */
  GroupOutcome settleGroup(JobStatus group, boolean mayRepeat);

  /**
   * How a group's run has ended, unless it needs further passes.
   *
   * @param again those passes, by the names of their tables
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record GroupOutcome(JobStatus status, Map<String, TableMethod> again) {}

  /**
   * A request to open a pass.
   *
   * @param run the same for every attempt of one run, which all get one pass
   * @param barrier what the last attempt was told to ask again with
   * @param lastBatch null unless the last attempt was answered with a batch of pages
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Opening(
      JobId job,
      String run,
      StartRequest start,
      @Nullable String barrier,
      @JsonInclude(JsonInclude.Include.NON_NULL) PageBatch.@Nullable Result lastBatch) {
    public Opening(JobId job, String run, StartRequest start, @Nullable String barrier) {
      this(job, run, start, barrier, null);
    }

    /** A further request within this step, which never counts as the first of its run. */
    public Opening again(String run, StartRequest start) {
      return new Opening(job, run, start, barrier, lastBatchOrNothing());
    }

    /** What the pages since the last request have met. */
    public PageBatch.Result lastBatchOrNothing() {
      return lastBatch == null ? PageBatch.Result.NOTHING : lastBatch;
    }
  }
}
