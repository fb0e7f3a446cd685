package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.starter.cluster.WorkerService;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.TemporalConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Run the configured jobs for a Temporal server. SIGTERM lets the pages under way end.",
    footer = "%nExample:%n  pagekeel worker --listen 0.0.0.0:9464")
final class WorkerCommand implements Callable<Integer> {
  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where to serve /healthz and /metrics. Default: worker.listen.")
  ListenerSettings.@Nullable Listen listen;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws InterruptedException {
    Config config = options.config();
    TemporalConnection temporal = TemporalConnection.required(config);
    Duration drain = config.temporal().drain();
    WorkerService worker =
        new WorkerService(
            temporal,
            config,
            Optional.ofNullable(listen).or(config.temporal()::listen),
            new WorkerLog(options.json));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  Terminal.ERR.println("Stopping, after the pages under way.");
                  Terminal.ERR.println(
                      worker.stop(drain)
                          ? "Stopped."
                          : "Stopped before every step had ended. Another worker will repeat"
                              + " those.");
                  ExitStatus.halt(ExitStatus.OK);
                }));
    String queue = config.temporal().taskQueue();
    Terminal.OUT.println(
        options.json
            ? Json.write(Map.of("task_queue", queue, "metrics", worker.metricsUrl().toString()))
            : "Working on "
                + Terminal.count(config.jobs().names().size(), "job", "jobs")
                + " for "
                + temporal
                + ", task queue "
                + queue
                + ".\nMetrics: "
                + worker.metricsUrl());
    Thread.currentThread().join();
    return ExitStatus.OK;
  }
}
