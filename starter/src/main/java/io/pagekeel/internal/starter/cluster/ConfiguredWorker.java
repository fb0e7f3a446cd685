package io.pagekeel.internal.starter.cluster;

import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.starter.run.JobWorker;
import io.pagekeel.internal.starter.run.RepairSteps;
import io.pagekeel.internal.starter.run.RunCleaner;
import io.pagekeel.internal.starter.run.RunRequests;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A worker for the jobs of one version of the configuration. It connects to no source or sink until
 * a job needs it, so that one outage stops no other job.
 */
final class ConfiguredWorker {
  private static final Duration LONGEST_SWEEP_INTERVAL = Duration.ofHours(1);

  private final ScheduledExecutorService sweeper = Executors.newSingleThreadScheduledExecutor();
  private final JobCatalog catalog;
  private final HistoryRecorder historyRecorder;
  private final OverdueMonitor monitor;
  private final JobWorker worker;

  /** A mistake in the configuration is thrown before anything has started. */
  ConfiguredWorker(
      TemporalConnection temporal, Config config, JobMetrics metrics, WorkerService.Log log) {
    String queue = config.temporal().taskQueue();
    catalog = config.catalog(config.jobs().specs(), Extensions.NONE);
    Consumer<RunRecord> counted = metrics::count;
    historyRecorder = new HistoryRecorder(config, log::warning, counted.andThen(log::run));
    // Throws a mistake in the settings of a hosted dataset.
    catalog.all();
    historyRecorder.checkReceivers();
    historyRecorder.sendingInBackground();
    monitor =
        new OverdueMonitor(config, historyRecorder, log::warning, () -> Optional.of(temporal))
            .watchingAll();
    metrics.show(config, catalog, monitor);

    TemporalActivities activities =
        new TemporalActivities(catalog::named, historyRecorder, config.jobs()::repeatsRows);
    worker =
        new JobWorker(
            temporal,
            queue,
            activities,
            metrics::around,
            own -> {
              own.registerActivitiesImplementations(
                  new RunRequests(config.jobs()),
                  new RepairSteps(config, catalog::named, activities));
            });
    sweep(
        config.jobs(),
        new RunCleaner(config, catalog, run -> JobHandle.shared(temporal, queue, run).isRunning()));
  }

  private void sweep(JobsConfig jobs, RunCleaner cleaner) {
    for (String job : jobs.names()) {
      if (jobs.hasRuns(job)) {
        long millis = Math.min(LONGEST_SWEEP_INTERVAL.toMillis(), jobs.keepRuns(job).toMillis());
        Future<?> unused =
            sweeper.scheduleWithFixedDelay(
                () -> cleaner.clear(job), 0, millis, TimeUnit.MILLISECONDS);
      }
    }
  }

  /** Returns whether the steps under way ended within {@code limit}. */
  boolean drain(Duration limit) {
    sweeper.shutdown();
    monitor.close();
    return worker.drain(limit);
  }

  void close() {
    worker.close();
    historyRecorder.close();
    catalog.close();
  }
}
