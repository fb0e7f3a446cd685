package io.pagekeel.internal.workflows;

import io.temporal.common.VersioningBehavior;
import io.temporal.common.converter.RawValue;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerDeploymentOptions;
import io.temporal.workflow.WorkflowInit;
import io.temporal.workflow.WorkflowVersioningBehavior;
import org.jspecify.annotations.Nullable;

/** Pagekeel's workflows. */
public final class WorkflowTypes {
  private WorkflowTypes() {}

  /**
   * A worker with versioning needs a behaviour for each workflow, and a server refuses one from any
   * other worker. Every release replays the histories of earlier ones, so none needs to be pinned.
   */
  public static void registerOn(Worker worker) {
    WorkerDeploymentOptions deployment = worker.getWorkerOptions().getDeploymentOptions();
    if (deployment != null && deployment.isUsingVersioning()) {
      worker.registerWorkflowImplementationTypes(
          UpgradingJob.class,
          UpgradingTick.class,
          UpgradingFollower.class,
          UpgradingRun.class,
          UpgradingRepair.class);
    } else {
      worker.registerWorkflowImplementationTypes(
          JobLoop.class, JobTick.class, JobFollower.class, RunByName.class, RepairWait.class);
    }
  }

  /** {@link JobLoop} on a worker with versioning. */
  public static final class UpgradingJob extends JobLoop {
    @WorkflowInit
    public UpgradingJob(JobRun run) {
      super(run);
    }

    @Override
    @WorkflowVersioningBehavior(VersioningBehavior.AUTO_UPGRADE)
    public JobStatus run(JobRun run) {
      return super.run(run);
    }
  }

  /** {@link JobTick} on a worker with versioning. */
  public static final class UpgradingTick extends JobTick {

    @Override
    @WorkflowVersioningBehavior(VersioningBehavior.AUTO_UPGRADE)
    public boolean tick(Tick tick) {
      return super.tick(tick);
    }
  }

  /** {@link JobFollower} on a worker with versioning. */
  public static final class UpgradingFollower extends JobFollower {

    @Override
    @WorkflowVersioningBehavior(VersioningBehavior.AUTO_UPGRADE)
    public void follow(JobRun run) {
      super.follow(run);
    }
  }

  /** {@link RunByName} on a worker with versioning. */
  public static final class UpgradingRun extends RunByName {

    @Override
    @WorkflowVersioningBehavior(VersioningBehavior.AUTO_UPGRADE)
    public Result run(@Nullable RawValue input) {
      return super.run(input);
    }
  }

  /** {@link RepairWait} on a worker with versioning. */
  public static final class UpgradingRepair extends RepairWait {

    @Override
    @WorkflowVersioningBehavior(VersioningBehavior.AUTO_UPGRADE)
    public void run(JobId job, String request) {
      super.run(job, request);
    }
  }
}
