package io.pagekeel.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which Pagekeel calls an HTTP server. It sends each request once. The JDK's clients
 * repeat a GET whose reply is lost, which would skip a page behind a cursor that advances on the
 * server.
 */
public final class Web implements AutoCloseable {
  public static final int MAX_REDIRECTS = 5;

  /** Shorter secrets are not masked, since they would match parts of ordinary words. */
  private static final int SHORTEST_SECRET = 6;

  private final Settings settings;
  private final @Nullable AccessTokens tokens;
  private @Nullable CloseableHttpClient client;

  /**
   * How a server is called.
   *
   * @param url its origin is the only one that gets {@code headers}
   * @param oauth gives that origin an access token too
   * @param timeout for a whole exchange
   * @param authority PEM certificates to trust in place of the JDK's
   */
  public record Settings(
      URI url,
      Map<String, String> headers,
      Duration timeout,
      int maxBytes,
      @Nullable Path authority,
      Proxies proxies,
      @Nullable ClientCredentials oauth) {
    public Settings(
        URI url,
        Map<String, String> headers,
        Duration timeout,
        int maxBytes,
        @Nullable Path authority,
        Proxies proxies) {
      this(url, headers, timeout, maxBytes, authority, proxies, null);
    }

    public Settings withHeaders(Map<String, String> others) {
      return new Settings(url, others, timeout, maxBytes, authority, proxies, oauth);
    }

    public Settings withOAuth(@Nullable ClientCredentials credentials) {
      return new Settings(url, headers, timeout, maxBytes, authority, proxies, credentials);
    }

    /** For a small public document, such as a set of keys. */
    public static Settings forDocument(URI url, @Nullable Path authority, Proxies proxies) {
      return new Settings(url, Map.of(), Duration.ofSeconds(10), 1 << 20, authority, proxies);
    }

    /** Only the server's origin, since the other components may be secret. */
    @Override
    public String toString() {
      return Urls.origin(url);
    }
  }

  /** Takes a reply as it arrives. An {@link IOException} counts as a failure of the connection. */
  public interface Reader<T> {
    T read(Incoming reply) throws IOException;
  }

  /** Connects on first use. */
  public Web(Settings settings) {
    this.settings = settings;
    this.tokens =
        settings.oauth() == null ? null : new AccessTokens(settings.oauth(), this::sendForm);
  }

  /** Gets the document at the settings' URL. It follows redirects that keep the scheme. */
  public static Reply fetch(Settings settings) {
    try (Web web = new Web(settings)) {
      URI url = settings.url();
      Reply reply = web.send(url, Map.of(), null);
      for (int hops = 0; hops < MAX_REDIRECTS && reply.redirect().isPresent(); hops++) {
        url = Links.resolve(url, reply.redirect().get());
        if (Urls.isHttps(url) != Urls.isHttps(settings.url())) {
          return reply;
        }
        reply = web.send(url, Map.of(), null);
      }
      return reply;
    }
  }

  public Settings settings() {
    return settings;
  }

  public URI url() {
    return settings.url();
  }

  public boolean isHome(URI url) {
    return Urls.origin(url).equals(Urls.origin(settings.url()));
  }

  /** Whether requests to the settings' origin have an {@code Authorization} header. */
  public boolean sendsAuthorization() {
    return tokens != null
        || settings.headers().keySet().stream().anyMatch("Authorization"::equalsIgnoreCase);
  }

  /** Posts {@code json}, or without it gets. It follows no redirect. */
  public Reply send(URI url, Map<String, String> headers, byte @Nullable [] json) {
    return exchange(
        url, headers, json, settings.timeout(), reply -> reply.whole(settings.maxBytes()));
  }

  /** Sends {@code json}, or no body, with this method. It follows no redirect. */
  public Reply send(String method, URI url, Map<String, String> headers, byte @Nullable [] json) {
    return exchange(
        method, url, headers, json, settings.timeout(), reply -> reply.whole(settings.maxBytes()));
  }

  /** Like {@link #send}, for a reply that is too large to hold twice. */
  public <T> T exchange(
      URI url,
      Map<String, String> headers,
      byte @Nullable [] json,
      Duration timeout,
      Reader<T> reader) {
    return exchange(json == null ? "GET" : "POST", url, headers, json, timeout, reader);
  }

  private <T> T exchange(
      String method,
      URI url,
      Map<String, String> headers,
      byte @Nullable [] json,
      Duration timeout,
      Reader<T> reader) {
    if (tokens == null || !isHome(url)) {
      return exchangeOnce(method, url, headers, json, timeout, reader);
    }
    String token = tokens.current();
    Optional<T> answer =
        exchangeOnce(
            method,
            url,
            bearing(token, headers),
            json,
            timeout,
            reply -> reply.status() == 401 ? Optional.empty() : Optional.of(reader.read(reply)));
    return answer.orElseGet(
        () ->
            exchangeOnce(
                method, url, bearing(tokens.after(token), headers), json, timeout, reader));
  }

  private static Map<String, String> bearing(String token, Map<String, String> headers) {
    Map<String, String> all = new HashMap<>(headers);
    all.put("Authorization", "Bearer " + token);
    return all;
  }

  /** Posts to the token server, which gets none of the job's own headers. */
  private Reply sendForm(HTTPRequest form) {
    URI url = requireNonNull(settings.oauth()).tokenUrl();
    HttpUriRequestBase request = new HttpUriRequestBase("POST", url);
    request.setHeader("Accept", "application/json");
    if (form.getAuthorization() != null) {
      request.setHeader("Authorization", form.getAuthorization());
    }
    request.setEntity(
        new ByteArrayEntity(
            form.getBody().getBytes(UTF_8),
            ContentType.create("application/x-www-form-urlencoded")));
    return new HttpCall(request, url, settings.proxies().forUrl(url), settings.timeout())
        .run(client(), reply -> reply.whole(settings.maxBytes()));
  }

  /** A server's words, without anything that was sent to it and may be secret. */
  public String withoutSecrets(String text) {
    return withoutSecrets(text, List.of());
  }

  /** Likewise, and without any of {@code others}. */
  public String withoutSecrets(String text, List<String> others) {
    List<String> sent = new ArrayList<>(others);
    sent.addAll(tokens == null ? List.of() : tokens.secrets());
    settings.headers().values().forEach(value -> sent.addAll(List.of(value.split(" ", -1))));
    for (String query :
        Stream.of(settings.url().getRawQuery(), settings.url().getQuery())
            .filter(Objects::nonNull)
            .toList()) {
      Stream.of(query.split("&", -1))
          .forEach(pair -> sent.add(pair.substring(pair.indexOf('=') + 1)));
    }
    // The longest first, since one may hold another.
    sent.sort(Comparator.comparingInt(String::length).reversed());
    String cleaned = text;
    for (String secret : sent) {
      if (secret.length() >= SHORTEST_SECRET) {
        // Some writers of JSON escape a slash.
        cleaned = cleaned.replace(secret, "***").replace(secret.replace("/", "\\/"), "***");
      }
    }
    return cleaned;
  }

  private <T> T exchangeOnce(
      String method,
      URI url,
      Map<String, String> headers,
      byte @Nullable [] json,
      Duration timeout,
      Reader<T> reader) {
    HttpUriRequestBase request = new HttpUriRequestBase(method, url);
    request.setHeader("Accept", "application/json");
    headers.forEach(request::setHeader);
    if (isHome(url)) {
      settings.headers().forEach(request::setHeader);
    }
    if (json != null) {
      request.setEntity(new ByteArrayEntity(json, ContentType.create("application/json")));
    }
    return new HttpCall(request, url, settings.proxies().forUrl(url), timeout)
        .run(client(), reader);
  }

  private synchronized CloseableHttpClient client() {
    if (client == null) {
      client = HttpClientFactory.client(settings.authority());
    }
    return client;
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close(CloseMode.IMMEDIATE);
    }
  }

  /** Ledgers hold a hash of this, so it never names the proxy. */
  @Override
  public String toString() {
    return settings.toString();
  }
}
