package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.DevServer;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.tracing.Traces;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Run a durable local Temporal with its Web UI, the endpoint and a worker. It applies the"
            + " schedules, and reloads the configuration when that is edited.",
    footer = "%nExample:%n  pagekeel dev --ui-port 8080")
final class DevCommand implements Callable<Integer> {
  private static final long POLL_INTERVAL_MILLIS = 400;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      converter = Converters.Port.class,
      description = "Temporal's port. Default: 7233.")
  int port = 7233;

  @Option(
      names = "--ui-port",
      paramLabel = "PORT",
      converter = Converters.Port.class,
      description = "The Web UI's port. Default: 8233.")
  int uiPort = 8233;

  @Mixin CommonOptions options = new CommonOptions();

  private volatile boolean stopping;

  @Override
  public Integer call() throws InterruptedException {
    String fileVersions = DevServices.fileVersions(options);
    Config config = options.config();
    DevServer server = DevServer.start(config.home(), port, uiPort);
    // No step is waited for: Ctrl-C reaches the server too, and the next dev repeats them.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stopping = true;
                  server.stop();
                }));
    Traces.flushOnSignal();
    DevServices services =
        new DevServices(
            options,
            TemporalConnection.at(server.address(), config.temporal().encryptionKeys()),
            config,
            fileVersions);
    Map<String, String> addresses = new LinkedHashMap<>();
    addresses.put("temporal", server.address());
    addresses.put("ui", "http://127.0.0.1:" + server.uiPort());
    addresses.putAll(services.addresses());
    Terminal.OUT.println(
        options.json
            ? Json.write(addresses)
            : Terminal.table(
                    addresses.entrySet().stream()
                        .map(entry -> List.of(entry.getKey(), entry.getValue()))
                        .toList())
                + "\n"
                + "Ready. With this configuration, start, status and schedule find this server by"
                + " themselves.");
    CompletableFuture<?> serverEnd = server.onExit();
    while (!serverEnd.isDone()) {
      TimeUnit.MILLISECONDS.sleep(POLL_INTERVAL_MILLIS);
      services.poll();
    }
    // Gives a Ctrl-C that ended the server the time to arrive here.
    TimeUnit.SECONDS.sleep(1);
    if (stopping) {
      return ExitStatus.INTERRUPTED;
    }
    throw ErrorCode.UNAVAILABLE.error(
        "Temporal has stopped", "Run \"pagekeel dev\" again. Jobs go on where they were.");
  }
}
