package io.pagekeel.internal.endpoint;

import io.pagekeel.internal.endpoint.http.DocumentServlet;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.http.RequestFilter;
import io.pagekeel.internal.endpoint.http.WebServer;
import io.pagekeel.internal.endpoint.identity.Authenticator;
import io.pagekeel.internal.endpoint.mcp.McpServlet;
import io.pagekeel.internal.endpoint.tools.Tools;
import jakarta.servlet.http.HttpServlet;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves an endpoint over HTTP, with its public keys and its health, until it is closed. */
public final class EndpointServer implements AutoCloseable {
  private static final String PATH = "/mcp";
  private static final Map<String, String> OK = Map.of("status", "ok");

  private final Endpoint endpoint;
  private final WebServer server;

  /** What is served beside the datasets' tools. */
  public interface Addition {
    /** Where its tools are served. */
    String path();

    Tools tools();

    /** The OAuth scopes that grant something there. */
    Set<String> scopes();

    /** Further servlets, by their paths. */
    Map<String, HttpServlet> routes(RequestFilter requestFilter);
  }

  public EndpointServer(
      Endpoint endpoint,
      ListenerSettings listener,
      Authenticator authenticator,
      List<Addition> additions) {
    this.endpoint = endpoint;
    RequestFilter requestFilter =
        new RequestFilter(listener, authenticator, endpoint.audit()::refused);
    Map<String, HttpServlet> routes = new HashMap<>();
    Map<String, Set<String>> scopes = new HashMap<>();
    routes.put(PATH, new McpServlet(PATH, endpoint.tools(), requestFilter));
    scopes.put(PATH, Set.of());
    for (Addition addition : additions) {
      routes.put(
          addition.path(),
          new McpServlet(
              addition.path(), endpoint.audit().around(addition.tools()), requestFilter));
      scopes.put(addition.path(), addition.scopes());
      routes.putAll(addition.routes(requestFilter));
    }
    routes.putAll(requestFilter.metadata(scopes));
    routes.put(
        "/.well-known/jwks.json", new DocumentServlet(request -> endpoint.keys().publicKeys()));
    routes.put("/livez", new DocumentServlet(request -> OK));
    routes.put("/healthz", new DocumentServlet(request -> health(endpoint)));
    server = new WebServer(listener, routes);
  }

  /** Where the datasets' tools are served. */
  public URI url() {
    return server.address().resolve(PATH);
  }

  private static Object health(Endpoint endpoint) {
    endpoint.health().requireSomeDatabase();
    return OK;
  }

  /**
   * Refuses further requests, and returns whether those under way were answered within {@code
   * limit}.
   */
  public boolean drain(Duration limit) {
    endpoint.beginToStop();
    return server.drain(limit);
  }

  @Override
  public void close() {
    server.close();
  }
}
