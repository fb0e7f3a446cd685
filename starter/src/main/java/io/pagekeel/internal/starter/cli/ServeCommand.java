package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.Endpoint;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.mcp.StdioServer;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.jobtools.JobService;
import io.pagekeel.internal.starter.tracing.Traces;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Serve the configured datasets over MCP, read-only.",
    footer = "%nExample:%n  pagekeel serve --stdio --client agent")
final class ServeCommand implements Callable<Integer> {
  /** Below the 30 seconds that Kubernetes allows by default. */
  private static final Duration DRAIN = Duration.ofSeconds(20);

  /** A locked table or a silent database must not keep the other datasets from being served. */
  private static final Duration TIME_TO_CHECK = Duration.ofSeconds(10);

  @Option(
      names = "--stdio",
      description = "Speak on standard input and output, to a desktop agent. Needs --client.")
  boolean stdio;

  @Option(
      names = "--client",
      paramLabel = "NAME",
      description = "With --stdio: the configured client that the agent is.")
  @Nullable String client;

  @Option(
      names = "--jobs",
      description =
          "With --stdio: serve the job tools too, for the jobs that the client is granted.")
  boolean jobs;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws InterruptedException, IOException {
    if (stdio == (client == null)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--stdio and --client go together", "Give both, or neither to serve over HTTP.");
    }
    if (jobs && !stdio) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--jobs is for --stdio", "Over HTTP, set endpoint.job_tools to true.");
    }
    Config config = options.config();
    if (client == null) {
      serveHttp(config);
    } else {
      serveStdio(config, client);
    }
    return ExitStatus.OK;
  }

  private void serveStdio(Config config, String client) throws IOException {
    EndpointConfig served = config.endpoint();
    EndpointSettings settings = jobs ? served.settings(served.datasetNames()) : served.settings();
    try (Endpoint endpoint =
        new Endpoint(settings, Clock.systemUTC(), AuditLog.to(served.auditLog()))) {
      Identity caller = served.clients().named(client);
      prepare(endpoint);
      Tools tools =
          jobs
              ? JobService.overStdio(config, endpoint, () -> Cluster.of(config))
              : endpoint.tools();
      Traces.flushOnSignal();
      new StdioServer(tools, caller).serve(System.in, new BufferedOutputStream(Terminal.OUT));
    }
  }

  private void serveHttp(Config config) throws InterruptedException {
    try (HttpEndpoint served = new HttpEndpoint(config)) {
      served.listen(() -> Cluster.of(config));
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(served)));
      Map<String, String> addresses = new LinkedHashMap<>(Map.of("url", served.url().toString()));
      served.metricsUrl().ifPresent(url -> addresses.put("metrics", url.toString()));
      Terminal.OUT.println(
          options.json
              ? Json.write(addresses)
              : "Serving MCP at "
                  + served.url()
                  + served.metricsUrl().map(url -> "\nMetrics: " + url).orElse(""));
      Thread.currentThread().join();
    }
  }

  private static void stop(HttpEndpoint served) {
    if (!served.drain(DRAIN)) {
      Terminal.ERR.println("Stopped before every request was answered.");
    }
    ExitStatus.halt(ExitStatus.OK);
  }

  /** Fails if the keys cannot be read. A dataset that cannot be served only causes a warning. */
  static void prepare(Endpoint endpoint) {
    endpoint.keys().signer();
    List<CompletableFuture<Void>> checks = new ArrayList<>();
    endpoint
        .health()
        .faults()
        .forEach(
            (name, answer) ->
                checks.add(
                    answer.thenAccept(fault -> fault.ifPresent(reason -> warn(name, reason)))));
    CompletableFuture.allOf(checks.toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, TIME_TO_CHECK.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private static void warn(String dataset, PagekeelException reason) {
    Terminal.ERR.println(
        "warning: dataset "
            + Json.write(dataset)
            + " cannot be served for now: "
            + reason.getMessage()
            + ". "
            + reason.nextStep());
  }
}
