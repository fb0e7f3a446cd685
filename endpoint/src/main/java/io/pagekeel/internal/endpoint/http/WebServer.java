package io.pagekeel.internal.endpoint.http;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import jakarta.servlet.http.HttpServlet;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.ee11.servlet.ServletHolder;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.CrossOriginHandler;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Servlets at fixed paths on one port. */
public final class WebServer implements AutoCloseable {
  static final int THREADS = 512;
  private static final Duration GRACE_FOR_PEERS = Duration.ofSeconds(30);

  private final Server server;
  private final GracefulHandler requests = new GracefulHandler();
  private final URI address;

  public WebServer(ListenerSettings listener, Map<String, HttpServlet> routes) {
    this(listener, routes, GRACE_FOR_PEERS);
  }

  /** The duration is how long a peer may be silent or slow. */
  WebServer(ListenerSettings listener, Map<String, HttpServlet> routes, Duration grace) {
    ListenerSettings.Listen listen = listener.listen();
    QueuedThreadPool threads = new QueuedThreadPool(THREADS, 2);
    threads.setDaemon(true);
    threads.setStopTimeout(0);
    server = new Server(threads);
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setOutputBufferSize(64 << 10);
    http.setOutputAggregationSize(64 << 10);
    Tls tls = listener.tls();
    ServerConnector connector =
        new ServerConnector(
            server,
            1,
            1,
            AbstractConnectionFactory.getFactories(
                tls == null ? null : tls.load(), new HttpConnectionFactory(http)));
    connector.setAcceptQueueSize(256);
    connector.setHost(listen.host());
    connector.setPort(listen.port());
    server.addConnector(connector);
    ServletContextHandler context = new ServletContextHandler();
    routes.forEach((path, servlet) -> context.addServlet(new ServletHolder(servlet), path));
    Handler handler =
        listener.origins().isEmpty() ? context : forBrowsers(listener.origins(), context);
    requests.setHandler(new SlowPeers(new UnreadBodies(handler), grace));
    server.setHandler(requests);
    // Jetty's own error page would show an exception's text.
    server.setErrorHandler(
        (request, response, callback) -> {
          callback.succeeded();
          return true;
        });
    try {
      server.start();
    } catch (Exception e) {
      close();
      String reason =
          requireNonNullElse(requireNonNullElse(e.getCause(), e).getMessage(), "no such address");
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              "cannot listen on " + listen.host() + ":" + listen.port() + ": " + reason,
              "Choose another \"listen\" address, or stop what holds this one.")
          .causedBy(e);
    }
    address =
        URI.create(
            (tls == null ? "http://" : "https://")
                + listen.host()
                + ":"
                + connector.getLocalPort());
  }

  private static Handler forBrowsers(Set<String> origins, Handler routes) {
    CrossOriginHandler cors = new CrossOriginHandler();
    cors.setAllowedOriginPatterns(origins.stream().map(Pattern::quote).collect(Collectors.toSet()));
    cors.setAllowedHeaders(
        Set.of(
            "Authorization",
            "Content-Type",
            "MCP-Protocol-Version",
            "Mcp-Method",
            "Mcp-Name",
            "Idempotency-Key",
            "traceparent"));
    cors.setExposedHeaders(Set.of("WWW-Authenticate"));
    cors.setDeliverPreflightRequests(false);
    cors.setHandler(routes);
    return cors;
  }

  public URI address() {
    return address;
  }

  /**
   * Answers further requests with 503, and returns whether those under way ended within {@code
   * limit}.
   */
  public boolean drain(Duration limit) {
    return requests
        .shutdown()
        .thenApply(ended -> true)
        .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  @Override
  public void close() {
    LifeCycle.stop(server);
  }
}
