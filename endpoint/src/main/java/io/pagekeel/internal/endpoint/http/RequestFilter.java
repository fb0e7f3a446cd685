package io.pagekeel.internal.endpoint.http;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.identity.Authenticator;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.limit.ConcurrencyLimiter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks each request's Host, Origin and token, and tells a refused caller where to get a token.
 */
public final class RequestFilter {
  private static final String METADATA = "/.well-known/oauth-protected-resource";

  private static final String BEARER = "Bearer ";

  /** Each request holds a thread, also while its peer is slow to send or to read. */
  private final ConcurrencyLimiter requests =
      new ConcurrencyLimiter(
          WebServer.THREADS * 3 / 4, WebServer.THREADS / 8, WebServer.THREADS / 8);

  private final ListenerSettings listener;
  private final Authenticator authenticator;
  private final BiConsumer<ErrorCode, @Nullable String> refusals;

  /**
   * Tells {@code refusals} the code and the {@code traceparent} of each request that it refuses.
   */
  public RequestFilter(
      ListenerSettings listener,
      Authenticator authenticator,
      BiConsumer<ErrorCode, @Nullable String> refusals) {
    this.listener = listener;
    this.authenticator = authenticator;
    this.refusals = refusals;
  }

  /** The caller; or nothing, and then the request has been answered. */
  public Optional<Identity> admit(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (!listener.answersTo(request.getServerName())) {
      return refuse(
          request,
          response,
          421,
          ErrorCode.INVALID_CONFIGURATION.error(
              "the endpoint does not answer to this host name",
              "Add the name to endpoint.allowed_hosts."));
    }
    String origin = request.getHeader("Origin");
    if (origin != null && !listener.admitsOrigin(origin, ownAddress(request))) {
      return refuse(
          request,
          response,
          403,
          ErrorCode.UNAUTHORIZED.error(
              "pages of this origin may not call the endpoint",
              "Add the origin to endpoint.allowed_origins."));
    }
    Optional<String> token = bearerToken(request);
    Optional<Identity> caller;
    try {
      caller = token.flatMap(authenticator::authenticate);
    } catch (PagekeelException cannotTell) {
      return refuse(request, response, 503, cannotTell);
    }
    if (caller.isPresent()) {
      return caller;
    }
    response.setHeader("WWW-Authenticate", challenge(request, token.isPresent()));
    return refuse(
        request,
        response,
        401,
        ErrorCode.UNAUTHORIZED.error(
            "the bearer token is missing or not accepted",
            "Send a valid token in the Authorization header."));
  }

  /** What is done for a request that was admitted. */
  public interface Answer {
    void send() throws IOException, ServletException;
  }

  /** Answers, unless the caller has too many requests under way. */
  public void inTurn(
      Identity caller, HttpServletRequest request, HttpServletResponse response, Answer answer)
      throws IOException, ServletException {
    Optional<ConcurrencyLimiter.Turn> turn = requests.take(caller, 0, Duration.ZERO);
    if (turn.isEmpty()) {
      response.setHeader("Retry-After", "1");
      refuse(
          request,
          response,
          429,
          ErrorCode.RATE_LIMITED.error(
              "client \"" + caller.client() + "\" has too many requests under way",
              "Read their replies, then repeat this one."));
      return;
    }
    try (ConcurrencyLimiter.Turn unused = turn.get()) {
      answer.send();
    }
  }

  /** Who sends the request, if it has a token that is accepted. */
  public Optional<Identity> bearer(HttpServletRequest request) {
    return bearerToken(request).flatMap(authenticator::authenticate);
  }

  private static Optional<String> bearerToken(HttpServletRequest request) {
    String header = requireNonNullElse(request.getHeader("Authorization"), "");
    if (!header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return Optional.empty();
    }
    return Optional.of(header.substring(BEARER.length()).strip());
  }

  private String challenge(HttpServletRequest request, boolean hadToken) {
    String challenge = "Bearer realm=\"pagekeel\"";
    if (hadToken) {
      challenge += ", error=\"invalid_token\"";
    }
    if (listener.issuer() != null) {
      challenge +=
          ", resource_metadata=\"" + url(request, METADATA + request.getServletPath()) + "\"";
    }
    return challenge;
  }

  private Optional<Identity> refuse(
      HttpServletRequest request,
      HttpServletResponse response,
      int status,
      PagekeelException reason)
      throws IOException {
    refusals.accept(reason.code(), request.getHeader("traceparent"));
    DocumentServlet.reply(response, status, ErrorReply.of(reason));
    return Optional.empty();
  }

  /**
   * The protected-resource metadata (RFC 9728) of each path, by its route. None without an issuer.
   *
   * @param paths with the OAuth scopes that grant something there
   */
  public Map<String, HttpServlet> metadata(Map<String, Set<String>> paths) {
    String issuer = listener.issuer();
    if (issuer == null) {
      return Map.of();
    }
    Map<String, HttpServlet> routes = new HashMap<>();
    paths.forEach(
        (path, scopes) -> {
          routes.put(METADATA + path, metadataServlet(issuer, path, scopes));
          // Where a client looks that has only the public URL.
          routes.put(
              METADATA + listener.publicPath() + path, metadataServlet(issuer, path, scopes));
        });
    routes.put(METADATA, metadataServlet(issuer, "/mcp", paths.getOrDefault("/mcp", Set.of())));
    return routes;
  }

  private HttpServlet metadataServlet(String issuer, String path, Set<String> scopes) {
    return new DocumentServlet(
        request -> {
          Map<String, Object> document = new TreeMap<>();
          document.put("resource", url(request, path));
          document.put("authorization_servers", List.of(issuer));
          document.put("bearer_methods_supported", List.of("header"));
          if (!scopes.isEmpty()) {
            document.put("scopes_supported", scopes);
          }
          return document;
        });
  }

  private String url(HttpServletRequest request, String path) {
    URI own = URI.create(request.getRequestURL().toString());
    return listener
        .publicBase()
        .map(base -> base + path)
        .orElseGet(() -> own.resolve(path).toString());
  }

  /** The scheme, host and port that the request was sent to. */
  private static String ownAddress(HttpServletRequest request) {
    return request.getScheme() + "://" + request.getServerName() + ":" + request.getServerPort();
  }
}
