package io.pagekeel.internal.web;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.ContextBuilder;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.reactor.ssl.SSLBufferMode;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Sets Apache's client up so that it repeats nothing, follows nothing and remembers nothing. */
final class HttpClientFactory {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
  private static final int MAX_CONNECTIONS = 64;
  private static final String PROXY = HttpProxy.class.getName();

  private HttpClientFactory() {}

  /** Takes a file of PEM certificates to trust in place of the JDK's. */
  static CloseableHttpClient client(@Nullable Path authority) {
    ConnectionConfig connections =
        ConnectionConfig.custom()
            .setConnectTimeout(Timeout.of(CONNECT_TIMEOUT))
            .setValidateAfterInactivity(TimeValue.ofMilliseconds(500))
            .build();
    return HttpClients.custom()
        .setConnectionManager(
            PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy(tls(authority))
                .setDefaultConnectionConfig(connections)
                .setMaxConnPerRoute(MAX_CONNECTIONS)
                .setMaxConnTotal(MAX_CONNECTIONS)
                .build())
        .setRoutePlanner(new ProxyOfContext())
        .setUserAgent("pagekeel")
        .disableAutomaticRetries()
        .disableRedirectHandling()
        .disableCookieManagement()
        .build();
  }

  /** What the client must know about one request. */
  static HttpClientContext context(Optional<HttpProxy> proxy, Duration timeout) {
    ContextBuilder builder = ContextBuilder.create();
    if (proxy.isPresent() && !proxy.get().user().isEmpty()) {
      builder.preemptiveBasicAuth(
          proxy.get().address(),
          new UsernamePasswordCredentials(
              proxy.get().user(), proxy.get().password().toCharArray()));
    }
    HttpClientContext context = builder.build();
    proxy.ifPresent(chosen -> context.setAttribute(PROXY, chosen.address()));
    // The request's own deadline comes first. This only takes the place of the library's default.
    context.setRequestConfig(
        RequestConfig.custom().setResponseTimeout(Timeout.of(timeout.plusSeconds(1))).build());
    return context;
  }

  private static final class ProxyOfContext extends DefaultRoutePlanner {
    ProxyOfContext() {
      super(null);
    }

    @Override
    protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) {
      return (HttpHost) context.getAttribute(PROXY);
    }
  }

  /** The library checks host names itself, because the JDK refuses any that holds an underscore. */
  private static DefaultClientTlsStrategy tls(@Nullable Path authority) {
    return new DefaultClientTlsStrategy(
        authority == null ? SSLContexts.createSystemDefault() : trusting(authority),
        HttpsSupport.getSystemProtocols(),
        HttpsSupport.getSystemCipherSuits(),
        SSLBufferMode.STATIC,
        HostnameVerificationPolicy.CLIENT,
        new DefaultHostnameVerifier());
  }

  private static SSLContext trusting(Path authority) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, Authorities.trusting(authority, "\"ca\""), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has TLS", e);
    }
  }
}
