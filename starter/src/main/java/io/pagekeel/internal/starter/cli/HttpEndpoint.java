package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.endpoint.Endpoint;
import io.pagekeel.internal.endpoint.EndpointServer;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.http.WebServer;
import io.pagekeel.internal.endpoint.identity.Authenticator;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.EndpointMetrics;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.jobtools.JobService;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A configuration's endpoint over HTTP, with its job tools and its metrics. */
final class HttpEndpoint implements AutoCloseable {
  private final Config config;
  private final Endpoint endpoint;
  private final Optional<EndpointMetrics> metrics;
  private @Nullable EndpointServer server;
  private @Nullable WebServer metricsServer;

  /** It takes no port yet. */
  HttpEndpoint(Config config) {
    this.config = config;
    EndpointSettings settings = config.endpoint().settings();
    metrics = config.endpoint().metricsListen().map(address -> new EndpointMetrics(settings));
    Consumer<AuditEntry> log = AuditLog.to(config.endpoint().auditLog());
    endpoint =
        new Endpoint(
            settings,
            Clock.systemUTC(),
            log.andThen(call -> metrics.ifPresent(counters -> counters.count(call))));
  }

  /** Fails if a dataset cannot be served. */
  void requireEveryDataset() {
    endpoint.prepare();
  }

  void listen(Supplier<Cluster> cluster) {
    EndpointConfig served = config.endpoint();
    Authenticator clients = served.clients().authenticator();
    ListenerSettings listener = served.listener();
    ServeCommand.prepare(endpoint);
    if (listener.tls() == null && listener.publicUrl() == null && !listener.listen().isLoopback()) {
      Terminal.ERR.println(
          "note: tokens and rows will cross the network unencrypted. Set endpoint.tls, or"
              + " endpoint.public_url behind a proxy that has TLS.");
    }
    metricsServer =
        served
            .metricsListen()
            .map(address -> metrics.orElseThrow().serve(address, endpoint.health()))
            .orElse(null);
    server =
        new EndpointServer(
            endpoint,
            listener,
            clients,
            served.servesJobTools()
                ? List.of(JobService.overHttp(config, endpoint, cluster))
                : List.of());
  }

  URI url() {
    return requireNonNull(server).url();
  }

  Optional<URI> metricsUrl() {
    return Optional.ofNullable(metricsServer).map(running -> running.address().resolve("/metrics"));
  }

  /**
   * Refuses further requests, and returns whether those under way were answered within {@code
   * limit}.
   */
  boolean drain(Duration limit) {
    return requireNonNull(server).drain(limit);
  }

  @Override
  public void close() {
    Optional.ofNullable(server).ifPresent(EndpointServer::close);
    Optional.ofNullable(metricsServer).ifPresent(WebServer::close);
    endpoint.close();
  }
}
