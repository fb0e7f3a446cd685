package io.pagekeel.internal.bucket;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.testing.TestCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;

class SharedClientTest {
  @Test
  void aPrivateAuthorityIsTrustedOnlyIfTheBundleHasIt(@TempDir Path folder) throws Exception {
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(new TestCertificate(folder).serving()));
    server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
    server.start();
    URI url = URI.create("https://127.0.0.1:" + server.getAddress().getPort());
    try {
      assertThat(statusOf(url, Map.of("AWS_CA_BUNDLE", folder.resolve("cert.pem").toString())))
          .isEqualTo(204);
      assertThatThrownBy(() -> statusOf(url, Map.of())).isInstanceOf(SSLException.class);
      assertFails(
              ErrorCode.INVALID_CONFIGURATION,
              () -> statusOf(url, Map.of("AWS_CA_BUNDLE", folder.resolve("none").toString())))
          .contains("AWS_CA_BUNDLE");
    } finally {
      server.stop(0);
    }
  }

  private static int statusOf(URI url, Map<String, String> environment) throws IOException {
    SdkHttpRequest request = SdkHttpRequest.builder().uri(url).method(SdkHttpMethod.GET).build();
    try (SdkHttpClient client = SharedClient.http(url, environment).build()) {
      return client
          .prepareRequest(HttpExecuteRequest.builder().request(request).build())
          .call()
          .httpResponse()
          .statusCode();
    }
  }
}
