package io.pagekeel.internal.endtoend.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import io.pagekeel.internal.starter.jobtools.JobTools;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.Program;
import io.temporal.client.WorkflowExecutionMetadata;
import java.net.URI;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A Temporal server that others can read, and that limits its ids. */
class SharedTemporalIT extends ClusterScenario {
  private static final String KEY = "a".repeat(43) + "=";
  private static final String NEXT_KEY = "b".repeat(42) + "A=";
  private static final String TENANT = "private-tenant";
  private static final List<String> UUIDS =
      IntStream.range(0, 6).mapToObj(n -> new UUID(0xdecafbadL << 32, n).toString()).toList();
  private static final Map<String, Object> RUN =
      Map.of("job", "job", "arguments", Map.of("owners", UUIDS));

  @BeforeEach
  void givenPrivateKeys() throws InterruptedException {
    use(user.closedAtEnd(new TemporalServer(user.file("temporal"))));
    db.execute(
        "create table items (id text primary key, tenant text, owner uuid, n int)",
        "insert into items select 'private-' || n || '@example.com', '"
            + TENANT
            + "', '"
            + UUIDS.get(0)
            + "', n from generate_series(1, 5) n",
        "create table copy (like items including all)",
        "create table found (like items, _kind text)",
        "create table narrow (like items including all, check (n < 3))");
  }

  private void configureWith(String temporalKeys) {
    user.configure(
        """
        temporal: {task_queue: %s%s}
        databases: {db: "%s"}
        endpoint: {listen: 0, job_tools: true}
        clients: {agent: {token: agent, tenant: %s}}
        datasets: {items: {table: items, tenant_column: tenant, filters: {owners: {column: owner, op: in}}}}
        jobs:
          job: {from: {dataset: items, client: caller}, parameters: [owners], to: {table: copy}, mode: reconcile, repair: approve, page_size: 2, clients: [agent]}
          lines: {from: {report: job, client: caller}, parameters: [owners], after: job, to: {table: found, write: append}}
          failing: {from: {dataset: items, client: agent}, to: {table: narrow}, page_size: 2, schedule: "0 3 1 1 *"}
        """
            .formatted(queue, temporalKeys, db.url(), TENANT));
  }

  private Program.Result onTheRun(String command) {
    Stream<String> owners = UUIDS.stream().map(owner -> "--set=owners=" + owner);
    return user.pagekeel(
        Stream.concat(Stream.of(command, "job", "--client", "agent"), owners)
            .toArray(String[]::new));
  }

  private void useEverything() {
    worker(user);
    Caller agent =
        new Caller(
            URI.create(user.start("serve").awaitOutput("http://\\S+/mcp")).resolve(JobTools.PATH),
            "agent",
            null);
    JsonNode status =
        agent.call("start_job", with("wait_seconds", 60)).required("structuredContent");
    assertThat(status.path("missing").asInt()).isEqualTo(5);
    assertThat(agent.call("read_job_report", RUN).at("/structuredContent/current").asBoolean())
        .isTrue();
    agent
        .call("request_repair", with("pass", status.path("pass").asText()))
        .required("structuredContent");

    assertThat(onTheRun("approve").succeeded().out()).contains("5 repaired");
    assertThat(user.pagekeel("run", "failing").exited(1).err()).contains("private-3@example.com");
    user.pagekeel("schedule", "apply").succeeded();
    assertThat(user.pagekeel("schedule", "list").succeeded().out()).contains("0 3 1 1 *");
    user.pagekeel("pause", "failing").succeeded();
    assertThat(user.pagekeel("status").succeeded().out()).contains("completed", "paused");
  }

  private static Map<String, Object> with(String argument, Object value) {
    Map<String, Object> all = new HashMap<>(RUN);
    all.put(argument, value);
    return all;
  }

  private List<WorkflowExecutionMetadata> workflows() {
    Program.until(
        () ->
            temporal
                .client()
                .listExecutions("")
                .anyMatch(run -> run.getWorkflowType().equals("PagekeelPause")));
    return temporal.client().listExecutions("").toList();
  }

  /** Every id, memo and event that the server has, as bytes. */
  private String everything() {
    StringBuilder all = new StringBuilder();
    for (WorkflowExecutionMetadata run : workflows()) {
      all.append(run.getWorkflowExecutionInfo().toByteString().toString(ISO_8859_1));
      temporal
          .client()
          .streamHistory(run.getExecution().getWorkflowId(), run.getExecution().getRunId())
          .forEach(event -> all.append(event.toByteString().toString(ISO_8859_1)));
    }
    return all.toString();
  }

  @Test
  void withoutACodecEveryIdFitsAServerOnSql() {
    configureWith("");
    useEverything();

    assertThat(workflows()).allMatch(run -> run.getExecution().getWorkflowId().length() <= 255);
    assertThat(everything()).contains("@example.com", TENANT, "decafbad");
  }

  @Test
  void withAKeyTheServerHoldsNoKeyTenantOrArgument() {
    configureWith(", encryption_key: \"" + KEY + "\"");
    useEverything();
    user.environment.put("PAGEKEEL_TEMPORAL_ENCRYPTION_KEY", KEY);
    user.pagekeel("export", db.url(), "items", "items.csv", "--page-size", "2").succeeded();
    user.environment.remove("PAGEKEEL_TEMPORAL_ENCRYPTION_KEY");

    assertThat(everything())
        .contains("PagekeelRepair", "PagekeelAfter", "pagekeel-foreground")
        .doesNotContain("@example.com", TENANT, "decafbad");
    configureWith(", encryption_key: [\"" + NEXT_KEY + "\", \"" + KEY + "\"]");
    assertThat(onTheRun("status").succeeded().out()).contains("completed");
    for (String lacking : List.of(", encryption_key: \"" + NEXT_KEY + "\"", "")) {
      configureWith(lacking);
      Program.Result refused = user.pagekeel("status", "failing");
      assertThat(refused.out() + refused.err())
          .contains("temporal.encryption_key")
          .doesNotContain(NEXT_KEY);
    }
  }

  @Test
  void aProcessWithoutTheKeyCannotRunAJobUnderASecondId() {
    configureWith("");
    onTheRun("start").succeeded();
    configureWith(", encryption_key: \"" + KEY + "\"");
    worker(user);
    Program.until(
        () -> temporal.client().listExecutions("").anyMatch(run -> run.getCloseTime() != null));
    assertThat(user.pagekeel("history").succeeded().out())
        .contains("failed", "invalid_configuration");
    user.pagekeel("schedule", "apply").succeeded();

    configureWith("");
    for (String command : List.of("start", "run", "status", "pause", "resume", "cancel")) {
      assertThat(
              user.pagekeel(
                      command, "job", "--client", "agent", "--set", "owners=" + new UUID(7, 7))
                  .exited(2)
                  .err())
          .contains("temporal.encryption_key");
    }
    assertThat(temporal.client().listExecutions(""))
        .noneMatch(run -> run.getExecution().getWorkflowId().contains(new UUID(7, 7).toString()));
    assertThat(user.pagekeel("schedule", "list").exited(2).err())
        .contains("temporal.encryption_key");
  }

  @Test
  void aRemoteCodecServesEveryProcessThroughAnOutage() {
    AtomicInteger calls = new AtomicInteger();
    MockServer codec =
        user.closedAtEnd(
            new MockServer(
                request -> {
                  assertThat(
                          List.of(request.header("X-namespace"), request.header("Authorization")))
                      .containsExactly("default", "Bearer codec");
                  boolean isOfAPage =
                      request.url().getPath().endsWith("/encode")
                          && new String(
                                  Base64.getDecoder()
                                      .decode(request.json().at("/payloads/0/data").asText()),
                                  UTF_8)
                              .contains("storage");
                  return isOfAPage && calls.incrementAndGet() == 2
                      ? MockServer.Reply.of(503, "")
                      : MockServer.Reply.ok(reversed(request.json()));
                }));
    user.environment.putAll(
        Map.of(
            "TEMPORAL_CODEC_ENDPOINT",
            codec.url() + "/{namespace}",
            "TEMPORAL_CODEC_AUTH",
            "Bearer codec"));
    configureWith("");
    useEverything();

    assertThat(calls).hasValueGreaterThan(2);
    assertThat(codec.requests)
        .allMatch(request -> request.url().getPath().matches("/default/(en|de)code"));
    assertThat(everything()).doesNotContain("@example.com", TENANT, "decafbad");
  }

  /** A codec that is its own inverse. */
  private static JsonNode reversed(JsonNode request) {
    for (JsonNode payload : request.path("payloads")) {
      byte[] data = Base64.getDecoder().decode(payload.path("data").asText());
      Bytes.reverse(data);
      ((ObjectNode) payload).put("data", Base64.getEncoder().encodeToString(data));
    }
    return request;
  }
}
