package io.pagekeel.internal.starter.cluster;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.http.DocumentServlet;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.http.WebServer;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.TemporalConnection;
import jakarta.servlet.http.HttpServlet;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** A worker for every configured job, with its health and metrics. */
public final class WorkerService {
  private static final int USUAL_PORT = 9464;

  private static final Duration LONGEST_STEP = Duration.ofHours(12);
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private final WebServer server;
  private final JobMetrics jobMetrics = new JobMetrics(metrics);
  private final TemporalConnection temporal;
  private final Log log;
  private volatile ConfiguredWorker worker;
  private volatile boolean draining;

  /** Takes what an operator should be able to look up later. */
  public interface Log {
    /** A run has begun or ended. */
    void run(RunRecord run);

    void warning(String text);
  }

  public WorkerService(
      TemporalConnection temporal,
      Config config,
      Optional<ListenerSettings.Listen> listen,
      Log log) {
    this.temporal = temporal.reportingTo(metrics);
    this.log = log;
    Map<String, HttpServlet> routes =
        Map.of(
            "/healthz",
            new DocumentServlet(request -> health(temporal)),
            "/metrics",
            new MetricsServlet(metrics, () -> {}));
    server =
        listen
            .map(chosen -> new WebServer(ListenerSettings.plain(chosen), routes))
            .orElseGet(() -> onLoopback(routes));
    worker = new ConfiguredWorker(this.temporal, config, jobMetrics, log);
  }

  /**
   * Takes further steps with this configuration, and lets those under way end. If it has a mistake,
   * that is thrown, and nothing changes.
   */
  public void reload(Config config) {
    ConfiguredWorker old = worker;
    worker = new ConfiguredWorker(temporal, config, jobMetrics, log);
    old.drain(Duration.ZERO);
    new Thread(
            () -> {
              old.drain(LONGEST_STEP);
              old.close();
            },
            "pagekeel-old-worker")
        .start();
  }

  /** A second worker on one machine takes a free port. */
  private static WebServer onLoopback(Map<String, HttpServlet> routes) {
    try {
      return new WebServer(
          ListenerSettings.plain(new ListenerSettings.Listen("127.0.0.1", USUAL_PORT)), routes);
    } catch (PagekeelException taken) {
      return new WebServer(ListenerSettings.ANY_LOOPBACK_PORT, routes);
    }
  }

  private Object health(TemporalConnection temporal) {
    if (draining) {
      throw ErrorCode.UNAVAILABLE.error("the worker is stopping", "Use another.");
    }
    temporal.ping();
    return Map.of("status", "ok");
  }

  public URI metricsUrl() {
    return server.address().resolve("/metrics");
  }

  /**
   * Returns whether the steps under way ended within {@code limit}. Other workers repeat those that
   * did not.
   */
  public boolean stop(Duration limit) {
    draining = true;

    return worker.drain(limit);
  }
}
