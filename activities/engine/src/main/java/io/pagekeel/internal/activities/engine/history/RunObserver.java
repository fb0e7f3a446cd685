package io.pagekeel.internal.activities.engine.history;

import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import java.util.List;

/**
 * Is told what runs do. Its methods take a job as {@link RunRecord#job} spells it, and never throw.
 */
public interface RunObserver {
  RunObserver NONE = run -> {};

  /** A run has begun or ended. */
  void record(RunRecord run);

  /** The runs to start now that this one has completed. */
  default List<JobRun> followers(JobId job) {
    return List.of();
  }

  /** The job's run has committed a page. It is told at most every few seconds. */
  default void progressed(JobId job) {}

  /** The job's run has to wait. It is told of each cause at once, and then every few seconds. */
  default void waited(JobId job, JobError cause) {}
}
