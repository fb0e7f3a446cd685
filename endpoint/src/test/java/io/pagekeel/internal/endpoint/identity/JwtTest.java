package io.pagekeel.internal.endpoint.identity;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestEndpoint;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.web.Proxies;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JwtTest extends EndpointScenario {
  private static final RSAKey KEY = newKey();

  private HttpServer issuer;
  private String issuerUrl;

  private static RSAKey newKey() {
    try {
      return new RSAKeyGenerator(2048).keyID("one").generate();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  @BeforeEach
  void givenAnIssuer() throws IOException {
    issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    issuerUrl = "http://127.0.0.1:" + issuer.getAddress().getPort();
    issuer.createContext(
        "/",
        exchange -> {
          byte[] body =
              (exchange.getRequestURI().getPath().equals("/keys")
                      ? new JWKSet(KEY).toString()
                      : Json.write(Map.of("issuer", issuerUrl, "jwks_uri", issuerUrl + "/keys")))
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    issuer.start();
    db.items(3);
    db.execute("update items set tenant = 'globex' where id = 20");
    EndpointSettings settings =
        TestEndpoint.settings(
            endpointFolder(),
            db.url(),
            EndpointSettings.Limits.DEFAULT,
            table("items").tenantColumn("tenant"),
            table("items").shared().named("private").onlyFor("etl"));
    Map<String, Identity> subjects = Map.of("etl-robot", new Identity("etl", "acme", null, true));
    Issuer trusted =
        new Issuer(issuerUrl, "pagekeel", null, "org", null, subjects, null, Proxies.NONE);
    ListenerSettings site =
        new ListenerSettings(
            ListenerSettings.ANY_LOOPBACK_PORT.listen(), null, null, Set.of(), Set.of(), issuerUrl);
    serve(settings, site, TestEndpoint.knownClients().or(new JwtAuthenticator(trusted)));
  }

  @AfterEach
  void stopIssuer() {
    issuer.stop(0);
  }

  private JWTClaimsSet.Builder claims() {
    return new JWTClaimsSet.Builder()
        .issuer(issuerUrl)
        .audience("pagekeel")
        .subject("someone")
        .claim("org", "globex")
        .expirationTime(Date.from(Instant.now().plusSeconds(600)));
  }

  private static String signed(JWTClaimsSet.Builder claims, JWSSigner signer) throws JOSEException {
    SignedJWT jwt =
        new SignedJWT(
            new JWSHeader.Builder(
                    signer instanceof MACSigner ? JWSAlgorithm.HS256 : JWSAlgorithm.RS256)
                .keyID("one")
                .build(),
            claims.build());
    jwt.sign(signer);
    return jwt.serialize();
  }

  private static String signed(JWTClaimsSet.Builder claims) throws JOSEException {
    return signed(claims, new RSASSASigner(KEY));
  }

  private Caller bearing(String token) {
    return new Caller(endpoint.url, token, endpoint.as("agent").trust());
  }

  @Test
  void theTenantComesFromItsClaim() throws JOSEException {
    assertThat(bearing(signed(claims())).ids(5)).isEqualTo(ids(20));
    assertThat(endpoint.as("acme").ids(5)).isEqualTo(ids(10, 30));
  }

  @Test
  void everyOtherTokenGetsAChallenge() throws JOSEException {
    List<String> tokens =
        List.of(
            signed(claims().expirationTime(Date.from(Instant.now().minusSeconds(5)))),
            signed(claims().expirationTime(null)),
            signed(claims().notBeforeTime(Date.from(Instant.now().plusSeconds(300)))),
            signed(claims().audience("another")),
            signed(claims().issuer("https://issuer.example")),
            signed(claims().claim("org", null)),
            signed(claims().claim("org", List.of("acme", "globex"))),
            signed(claims().subject("etl-robot")),
            signed(claims(), new RSASSASigner(newKey())),
            signed(claims(), new MACSigner(KEY.toPublicKey().getEncoded())),
            new PlainJWT(claims().build()).serialize(),
            "no-jwt");

    assertThat(tokens)
        .allSatisfy(
            token -> {
              HttpResponse<String> response =
                  bearing(token).post(Caller.request("tools/list", Map.of()));
              assertThat(response.statusCode()).isEqualTo(401);
              assertThat(response.headers().firstValue("WWW-Authenticate").orElseThrow())
                  .contains("invalid_token");
            });
  }

  @Test
  void theChallengeLeadsToTheIssuer() {
    String challenge =
        Caller.get(endpoint.url).headers().firstValue("WWW-Authenticate").orElseThrow();

    JsonNode metadata =
        Exports.json(
            Caller.get(URI.create(challenge.replaceFirst(".*resource_metadata=\"(.*)\"", "$1")))
                .body());

    assertThat(metadata.path("resource").asText()).isEqualTo(endpoint.url.toString());
    assertThat(metadata.at("/authorization_servers/0").asText()).isEqualTo(issuerUrl);
  }

  @Test
  void aDatasetExistsOnlyForItsClients() throws JOSEException {
    Caller namesake = bearing(signed(claims().subject("etl")));
    Caller etl = bearing(signed(claims().subject("etl-robot").claim("org", "acme")));

    assertThat(namesake.rpc("tools/list", Map.of()).findValuesAsText("name"))
        .containsExactly("list_items");
    assertThat(namesake.unknownTool("list_private"))
        .isEqualTo(namesake.unknownTool("list_privatE").replace("privatE", "private"));
    assertThat(
            endpoint
                .as("bulk")
                .error("read_page", Map.of("dataset", "private"))
                .path("message")
                .asText())
        .contains("no dataset");
    assertThat(etl.call("list_private", Map.of()).at("/structuredContent/count").asInt())
        .isEqualTo(3);
  }

  @Test
  void anIssuerThatIsDownIsNoReasonToBlockAJob() throws JOSEException {
    issuer.stop(0);

    assertThat(bearing(signed(claims())).post(Caller.request("ping", Map.of())).statusCode())
        .isEqualTo(503);
  }
}
