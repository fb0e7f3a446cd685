package io.pagekeel.internal.starter.run;

import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.contract.PageArrays;
import io.pagekeel.internal.starter.tracing.TemporalTracing;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobWorkflow;
import io.pagekeel.internal.workflows.WorkflowTypes;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A Temporal worker on one task queue. */
public final class JobWorker implements AutoCloseable {
  /**
   * Many, because no poller is free for a new run while the runs under way have more tasks waiting
   * than there are pollers.
   */
  private static final int SHARED_POLLERS = 16;

  private final WorkerFactory factory;
  private final TemporalActivities activities;

  /**
   * Temporal calls {@code activities} through whatever {@code around} makes of them. {@code more}
   * registers anything else.
   */
  public JobWorker(
      TemporalConnection temporal,
      String taskQueue,
      TemporalActivities activities,
      UnaryOperator<JobActivities> around,
      Consumer<Worker> more) {
    this.activities = activities;
    factory = WorkerFactory.newInstance(temporal.client(), TemporalTracing.workerOptions());
    Worker worker =
        factory.newWorker(
            taskQueue,
            WorkerOptions.newBuilder()
                .setMaxConcurrentActivityExecutionSize(PageArrays.pagesThatFit())
                .setMaxConcurrentActivityTaskPollers(2)
                .setMaxConcurrentWorkflowTaskPollers(
                    taskQueue.startsWith(JobWorkflow.OWN_QUEUE) ? 2 : SHARED_POLLERS)
                .setMaxHeartbeatThrottleInterval(Duration.ofSeconds(1))
                .setStickyQueueScheduleToStartTimeout(Duration.ofSeconds(1))
                // The first workflow task also loads the classes, which is slow on a busy machine.
                .setDefaultDeadlockDetectionTimeout(30_000)
                .build());
    WorkflowTypes.registerOn(worker);
    worker.registerActivitiesImplementations(around.apply(activities));
    more.accept(worker);
    factory.start();
  }

  /**
   * Takes no more steps, and waits up to {@code limit} for those under way. Returns whether they
   * ended.
   */
  public boolean drain(Duration limit) {
    factory.shutdown();
    factory.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS);
    return factory.isTerminated();
  }

  @Override
  public void close() {
    factory.shutdownNow();
    activities.close();
  }
}
