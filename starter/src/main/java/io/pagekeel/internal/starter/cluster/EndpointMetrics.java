package io.pagekeel.internal.starter.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.Health;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.group.GroupSpec;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.http.WebServer;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts an endpoint's calls, and shows what it cannot serve. Each label is an error code or a name
 * from the configuration, so none holds a tenant or anything that a caller has written.
 */
public final class EndpointMetrics {
  /**
   * How long a scrape waits for the databases. A gauge whose answer takes longer keeps its last
   * value.
   */
  private static final Duration SCRAPE_TIMEOUT = Duration.ofSeconds(2);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<List<String>, AtomicInteger> gauges = new ConcurrentHashMap<>();
  private final EndpointSettings settings;
  private final Set<String> datasets;

  public EndpointMetrics(EndpointSettings settings) {
    this.settings = settings;
    this.datasets = settings.datasets().stream().map(DatasetSpec::name).collect(toSet());
  }

  public void count(AuditEntry call) {
    Tags subject =
        Tags.of("dataset", datasetOf(call), "job_name", requireNonNullElse(call.job(), ""));
    registry.counter("pagekeel.endpoint.calls", subject.and("outcome", call.outcome())).increment();
    registry.counter("pagekeel.endpoint.rows", subject).increment(call.rows());
    registry
        .timer("pagekeel.endpoint.call.duration", subject)
        .record(Duration.ofMillis(call.millis()));
  }

  /** A group stands for its tables, since a table or a schema may be named after a tenant. */
  private String datasetOf(AuditEntry call) {
    // A call that fails early has no dataset, but its tool may be named after one.
    String name =
        requireNonNullElse(
            call.dataset(),
            requireNonNullElse(call.tool(), "").replaceFirst("^(list|aggregate)_", ""));
    if (datasets.contains(name)) {
      return name;
    }
    return settings.groups().stream()
        .filter(group -> group.mayHave(name))
        .map(GroupSpec::name)
        .findFirst()
        .orElse("");
  }

  /** Serves {@code /metrics} until the result is closed. */
  public WebServer serve(ListenerSettings.Listen listen, Health health) {
    return new WebServer(
        ListenerSettings.plain(listen),
        Map.of("/metrics", new MetricsServlet(registry, () -> refresh(health))));
  }

  private void refresh(Health health) {
    List<CompletableFuture<Void>> updates = new ArrayList<>();
    health
        .databases()
        .forEach(
            (name, answer) ->
                updates.add(
                    answer.thenAccept(
                        isUp -> set("pagekeel.endpoint.database.up", "database", name, isUp))));
    health
        .faults()
        .forEach(
            (name, answer) ->
                updates.add(
                    answer.thenAccept(
                        fault ->
                            set(
                                "pagekeel.endpoint.dataset.broken",
                                "dataset",
                                name,
                                fault.isPresent()))));
    CompletableFuture.allOf(updates.toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, SCRAPE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void set(String metric, String label, String name, boolean value) {
    gauges
        .computeIfAbsent(
            List.of(metric, name),
            unused -> registry.gauge(metric, Tags.of(label, name), new AtomicInteger()))
        .set(value ? 1 : 0);
  }
}
