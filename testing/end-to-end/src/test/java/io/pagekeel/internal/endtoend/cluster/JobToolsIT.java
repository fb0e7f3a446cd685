package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.pagekeel.internal.starter.jobtools.JobTools;
import io.pagekeel.internal.testing.Caller;
import java.net.URI;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobToolsIT extends ClusterScenario {
  private static final Map<String, String> JOB = Map.of("job", "job");

  private RSAKey key;
  private URI tools;

  @BeforeEach
  void givenARepairOfOneTenant() throws Exception {
    use(TemporalServer.shared());
    db.items(4);
    db.execute("create table copy (like items including all)", "insert into copy table items");
    key = new RSAKeyGenerator(2048).keyID("one").generate();
    user.write("issuer.jwks", new JWKSet(key).toString());
    configure(
        user,
        """
        databases: {db: "%s"}
        endpoint:
          listen: 0
          job_tools: true
          oidc: {issuer: "https://issuer.invalid", audience: pagekeel, jwks: issuer.jwks, tenant_claim: org, environment_claim: env}
        clients: {robot: {subject: robot}, acme: {token: acme, tenant: acme, environment: prod}}
        datasets: {items: {table: items, tenant_column: tenant, filters: {ids: {column: id, op: in}}}}
        jobs:
          job: {from: {dataset: items, client: acme}, to: {table: copy}, mode: reconcile, repair: true, clients: [robot], scope: repair}
          some: {from: {dataset: items, client: caller}, parameters: [ids], to: {table: copy}, mode: reconcile, scope: some}
        """
            .formatted(db.url()));
    tools = URI.create(user.start("serve").awaitOutput("http://\\S+/mcp")).resolve(JobTools.PATH);
  }

  private Caller robot(String tenant, String environment) throws JOSEException {
    return bearer("robot", tenant, environment, "");
  }

  private Caller bearer(String subject, String tenant, String environment, String scopes)
      throws JOSEException {
    JWTClaimsSet claims =
        new JWTClaimsSet.Builder()
            .issuer("https://issuer.invalid")
            .audience("pagekeel")
            .subject(subject)
            .claim("scope", scopes)
            .claim("org", tenant)
            .claim("env", environment)
            .expirationTime(Date.from(Instant.now().plusSeconds(600)))
            .build();
    SignedJWT jwt =
        new SignedJWT(new JWSHeader.Builder(JWSAlgorithm.RS256).keyID("one").build(), claims);
    jwt.sign(new RSASSASigner(key));
    return new Caller(tools, jwt.serialize(), null);
  }

  @Test
  void aSubjectOrAScopeGrantsAJobOnlyWithinItsTenantAndEnvironment() throws Exception {
    assertThat(
            bearer("anyone", "acme", "prod", "read repair")
                .call("list_jobs", Map.of())
                .at("/structuredContent/jobs"))
        .hasSize(1);
    assertThat(Caller.get(tools.resolve("/.well-known/oauth-protected-resource/jobs/mcp")).body())
        .contains("\"scopes_supported\":[\"repair\",\"some\"]");
    assertThat(robot("acme", "prod").call("list_jobs", Map.of()).at("/structuredContent/jobs"))
        .hasSize(1);

    for (Caller stranger :
        List.of(
            robot("globex", "prod"),
            robot("acme", "test"),
            bearer("anyone", "globex", "prod", "repair"),
            bearer("anyone", "acme", "prod", "repairs"))) {
      assertThat(stranger.call("list_jobs", Map.of()).at("/structuredContent/jobs")).isEmpty();
      for (String tool : List.of("start_job", "job_status", "cancel_job", "read_job_report")) {
        assertThat(stranger.error(tool, JOB).path("message").asText()).contains("no job");
      }
    }
  }

  @Test
  void anUnknownToolIsAnErrorOfTheProtocolAndArgumentsMayComeAsStrings() throws Exception {
    Caller host = bearer("anyone", "acme", "prod", "some");
    JsonNode plain =
        host.call("job_status", Map.of("job", "some", "arguments", Map.of("ids", List.of(10, 20))));

    JsonNode spelled =
        host.call(
            "job_status",
            Map.of("job", "some", "wait_seconds", "0", "arguments", "{\"ids\": \"[10, 20]\"}"));

    assertThat(plain.path("isError").asBoolean()).as(plain.toString()).isFalse();
    assertThat(spelled).isEqualTo(plain);
    assertThat(host.unknownTool("approve_repair")).contains("tools/list");
  }

  @Test
  void aReportSaysWhichPassItIsOfAndWhetherThatIsTheLatest() throws Exception {
    worker(user);
    JsonNode result = user.pagekeel("run", "job", "--json").succeeded().json();
    JsonNode fresh = robot("acme", "prod").call("read_job_report", JOB).path("structuredContent");
    db.execute("alter table copy drop note");
    user.pagekeel("run", "job").exited(1);
    JsonNode stale = robot("acme", "prod").call("read_job_report", JOB).path("structuredContent");

    assertThat(fresh.path("current").asBoolean()).isTrue();
    assertThat(fresh.path("pass")).isEqualTo(result.path("pass"));
    assertThat(fresh.path("at")).isEqualTo(result.path("last_success"));
    assertThat(fresh.path("rows").asInt()).isEqualTo(4);
    assertThat(stale.path("current").asBoolean(true)).isFalse();
    assertThat(stale.path("note").asText()).contains("earlier pass", "failed");
  }
}
