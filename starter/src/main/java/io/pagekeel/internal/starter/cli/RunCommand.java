package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.starter.cluster.OverdueMonitor;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.starter.run.LocalRun;
import io.pagekeel.internal.starter.run.RunCleaner;
import io.pagekeel.internal.starter.run.ServerRun;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Run a job in the foreground, resuming its unfinished pass if it has one.",
    footer = "%nExample:%n  pagekeel run paid-invoices")
final class RunCommand implements Callable<Integer> {
  @Mixin JobArgument job = new JobArgument();
  @Mixin StartOptions start = new StartOptions();

  @Option(
      names = "--dry-run",
      description = "For a group or a mirror: show what it would do, and change nothing.")
  boolean dryRun;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws InterruptedException {
    Config config = options.config();
    JobsConfig jobs = config.jobs();
    JobId id = job.identify(config);

    JobRun run = jobs.run(id, start.start(jobs, id), /* attended= */ true);
    if (dryRun) {
      try (JobCatalog catalog = config.catalog(List.of(jobs.spec(id.name())), Extensions.NONE)) {
        return DryRun.show(catalog.named(id), run.start(), options.json);
      }
    }
    return runAndFollow(config, run);
  }

  /** A server starts the jobs that follow. Without one they run here, one after another. */
  private int runAndFollow(Config config, JobRun run) throws InterruptedException {
    Optional<TemporalConnection> server = TemporalConnection.configured(config);
    int status = runWatched(config, run, server);
    if (!hasCompleted(status)) {
      return status;
    }
    for (JobId next : config.jobs().followers(run.job())) {
      if (server.isPresent()) {
        Terminal.noteOnce(
            "job \""
                + next
                + "\" follows on a worker. See it with: pagekeel status "
                + next.forCommands());
        continue;
      }
      int nextStatus =
          runAndFollow(config, config.jobs().run(next, StartRequest.PLAIN, /* attended= */ true));
      if (hasCompleted(status) && nextStatus != ExitStatus.OK) {
        status = nextStatus;
      }
    }
    return status;
  }

  private static boolean hasCompleted(int exitStatus) {
    return exitStatus == ExitStatus.OK || exitStatus == ExitStatus.DIFFERENCES;
  }

  private int runWatched(Config config, JobRun run, Optional<TemporalConnection> server)
      throws InterruptedException {
    try (HistoryRecorder historyRecorder = new HistoryRecorder(config, Terminal::noteOnce)) {
      int status;
      try (OverdueMonitor monitor =
          new OverdueMonitor(config, historyRecorder, Terminal::noteOnce, () -> server)) {
        monitor.watch(run.job().name());
        status = run(config, run, historyRecorder, server);
      }
      historyRecorder.send();
      return status;
    }
  }

  private int run(
      Config config,
      JobRun run,
      HistoryRecorder historyRecorder,
      Optional<TemporalConnection> server)
      throws InterruptedException {
    JobsConfig jobs = config.jobs();

    JobId id = run.job();
    ForegroundRunner foreground = new ForegroundRunner(jobs, id, options.json);
    if (server.isPresent()) {
      StartRequest asConfigured =
          run.start().expecting(jobs.definition(id, /* withFolders= */ true));
      return foreground.run(
          new ServerRun(
              server.get(),
              config,
              jobs.run(id, asConfigured, /* attended= */ true),
              historyRecorder));
    }
    try (JobCatalog catalog = config.catalog(List.of(jobs.spec(id.name())), Extensions.NONE)) {
      if (jobs.hasRuns(id.name())) {
        // Without a server, a run that is under way holds its runner's lock.
        new RunCleaner(config, catalog, id::equals).clear(id.name());
      }
      return foreground.run(
          new LocalRun(catalog, run, TemporalConnection::inProcess, historyRecorder));
    }
  }
}
