package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobWorkflow;
import io.pagekeel.internal.workflows.StartRequest;
import io.temporal.client.WorkflowOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TracingIT extends TenantRunsScenario {
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final String CALLER = "b7ad6b7169203331";
  private static final String TRACEPARENT = "00-" + TRACE + "-" + CALLER + "-01";

  private MockCollector collector;

  @BeforeEach
  void givenACollector() throws IOException {
    collector = user.closedAtEnd(new MockCollector());
    db.execute(
        "create table items (id text primary key, tenant text, note text)",
        "insert into items select 'private-key-' || n, 'private-tenant', 'private-value' from"
            + " generate_series(1, 6) n");
  }

  private void trace() {
    user.environment.put("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url());
  }

  @Test
  void oneTraceFollowsACallThroughWorkflowsAndARemoteEndpointToTheSql() throws Exception {
    use(TemporalServer.shared());
    db.execute("create table copy (like items including all)");
    int port = Program.freePort();
    configure(
        user,
        """
        databases: {db: "%s"}
        endpoint: {listen: %d, job_tools: true}
        clients: {private-client: {token: private-token, tenant: private-tenant, bulk: true}}
        datasets:
          items: {table: items, tenant_column: tenant, where: "note <> 'private-literal'", filters: {note: {}}}
        jobs:
          job: {from: {dataset: items, client: caller}, parameters: [note], to: {file: "out/{tenant}/{note}.csv"}, clients: [private-client]}
          first: {from: {dataset: items, url: "http://127.0.0.1:%d/mcp", token: private-token, trust: trust.jwks}, to: {table: copy}, page_size: 2, clients: [private-client]}
          second: {from: {dataset: items, client: private-client}, after: first, to: {file: second.csv}}
        """
            .formatted(db.url(), port, port));
    user.write("trust.jwks", Json.write(new KeyRing(user.file(".pagekeel")).publicKeys()));
    trace();
    Program server = user.start("serve");
    Program worker = worker(user);
    served = URI.create(server.awaitOutput("http://\\S+/mcp"));

    Map<String, Object> start =
        Map.of(
            "name",
            "start_job",
            "arguments",
            Map.of("job", "first", "wait_seconds", 100),
            "_meta",
            Map.of("traceparent", TRACEPARENT));
    assertThat(agent("private-token").rpc("tools/call", start).toString()).contains("completed");
    worker.awaitOutput("second completed");
    worker.bringsAbout(
        () ->
            collector.spans().stream().filter(span -> span.name().startsWith("RunWorkflow")).count()
                >= 3);
    complete("private-token", "job", Map.of("note", "private-value"));
    agent("private-token").post(Caller.request("tools/call", Map.of("name", "private-tool")));
    new Caller(served, "private-token", null)
        .error("list_items", Map.of("cursor", "private-cursor"));
    worker.signal("TERM");
    worker.end().succeeded();
    server.signal("TERM");
    server.end().succeeded();

    String run = CALLER + " > tools/call start_job > RunWorkflow:\\w+ > ";
    assertThat(collector.paths())
        .anyMatch(
            path ->
                path.matches(
                    run
                        + "RunActivity:\\w+ > tools/call read_page > tools/call read_page >"
                        + " transaction .*"))
        .anyMatch(path -> path.matches(run + "RunActivity:\\w*CopyPage > transaction .*"))
        .anyMatch(
            path ->
                path.matches(
                    run
                        + "RunActivity:\\w+ > RunWorkflow:\\w+ > RunWorkflow:\\w+ > RunActivity.* >"
                        + " transaction .*"))
        .contains("tools/call list_{dataset}")
        .allMatch(path -> path.startsWith(CALLER) || path.startsWith("tools/call"));
    assertThat(collector.spans())
        .filteredOn(span -> span.parent().equals(CALLER))
        .extracting(MockCollector.Received::trace)
        .containsExactly(TRACE);
    assertThat(collector.text()).contains("cursor_invalid").doesNotContain("private", "select");
  }

  @Test
  void aTraceGoesOnAfterContinueAsNew() throws Exception {
    use(TemporalServer.shared());
    configure(
        user,
        """
        databases: {db: "%s"}
        datasets: {items: {table: items}}
        jobs: {job: {from: {dataset: items}, to: {file: out.csv}, page_size: 1}}
        """
            .formatted(db.url()));
    trace();
    Program worker = worker(user);
    JobId job = JobId.of("job");
    WorkflowOptions options =
        WorkflowOptions.newBuilder().setTaskQueue(queue).setWorkflowId(queue + "/job").build();

    temporal
        .client()
        .newWorkflowStub(JobWorkflow.class, options)
        .run(new JobRun(job, StartRequest.PLAIN, false, 60_000, 2, JobRun.Carried.NOTHING));
    worker.signal("TERM");
    worker.end().succeeded();

    assertThat(collector.spans())
        .filteredOn(span -> span.name().startsWith("RunWorkflow"))
        .hasSizeGreaterThan(2);
    assertThat(collector.spans().stream().map(MockCollector.Received::trace).distinct()).hasSize(1);
    assertThat(collector.paths()).allMatch(path -> path.startsWith("RunWorkflow"));
  }

  @Test
  void anExportSendsEverySpanBeforeItEnds() {
    trace();
    user.environment.putAll(
        Map.of("TRACEPARENT", TRACEPARENT, "OTEL_BSP_SCHEDULE_DELAY", "3600000"));

    user.pagekeel(
            "export", db.url(), "items", "private-file.csv", "--where", "note = 'private-value'")
        .succeeded();

    assertThat(collector.paths())
        .allMatch(path -> path.startsWith(CALLER + " > pagekeel export"))
        .anyMatch(path -> path.matches(".* > RunWorkflow.* > RunActivity.* > transaction .*"));
    assertThat(collector.text()).doesNotContain("private");
  }

  @Test
  void withoutTheVariablesNoClassOfOpenTelemetryIsLoaded() throws IOException {
    user.environment.put("JAVA_OPTS", "-Xlog:class+load:file=" + user.file("classes.log"));

    user.pagekeel("export", db.url(), "items", "out.csv").succeeded();

    assertThat(Files.readAllLines(user.file("classes.log")))
        .anyMatch(line -> line.contains("JobWorker"))
        .noneMatch(line -> line.contains("io.opentelemetry"));
  }

  @Test
  void settingsThatCannotBeUsedCauseAWarningThatQuotesNoSecret() {
    trace();
    user.environment.putAll(
        Map.of(
            "OTEL_EXPORTER_OTLP_PROTOCOL",
            "grpc",
            "OTEL_EXPORTER_OTLP_HEADERS",
            "key=private-token"));

    assertThat(user.pagekeel("schema").succeeded().err())
        .contains("no traces are sent")
        .doesNotContain("private");
  }

  @Test
  void aRunThatAnotherWorkerReplaysHasOneSpanAlsoUnderEncryption() throws Exception {
    use(TemporalServer.shared());
    user.configure(
        """
        temporal: {task_queue: %s, encryption_key: "%s="}
        databases: {db: "%s"}
        endpoint: {listen: 0, job_tools: true}
        clients: {agent: {token: agent}}
        datasets: {items: {table: items}}
        jobs: {job: {from: {dataset: items}, to: {file: out.csv}, page_size: 1, max_rows_per_second: 1, clients: [agent]}}
        """
            .formatted(queue, "a".repeat(43), db.url()));
    trace();
    Program server = user.start("serve");
    Program first = worker(user);
    served = URI.create(server.awaitOutput("http://\\S+/mcp"));

    agent("agent")
        .rpc(
            "tools/call",
            Map.of("name", "start_job", "arguments", Map.of("job", "job")),
            "traceparent",
            TRACEPARENT);
    first.awaitOutput("job started");
    first.signal("TERM");
    assertThat(first.end().succeeded().err()).doesNotContain("completed");
    Program second = worker(user);
    assertThat(
            ask("agent", "job_status", "job", Map.of(), "wait_seconds", 100).path("state").asText())
        .isEqualTo("completed");
    for (Program program : List.of(second, server)) {
      program.signal("TERM");
      program.end().succeeded();
    }

    assertThat(collector.spans())
        .filteredOn(span -> span.name().startsWith("RunWorkflow"))
        .hasSize(1);
    assertThat(collector.paths())
        .filteredOn(path -> path.contains("RunActivity"))
        .isNotEmpty()
        .allMatch(
            path ->
                path.startsWith(CALLER + " > tools/call start_job > RunWorkflow:PagekeelJob > "));
  }

  @Test
  void aCollectorThatIsDownFailsNoCommand() {
    trace();
    collector.close();

    assertThat(user.pagekeel("export", db.url(), "items", "out.csv").succeeded().err())
        .doesNotContain("Exception");
  }

  @Test
  void anInterruptedRunSendsItsSpans() {
    user.configure(
        """
        databases: {db: "%s"}
        datasets: {items: {table: items}}
        jobs: {job: {from: {dataset: items}, to: {table: copy}, page_size: 1, max_rows_per_second: 1}}
        """
            .formatted(db.url()));
    db.execute(
        "create table copy (like items including all)",
        "insert into items select n from generate_series(1, 500) n");
    trace();
    user.environment.put("OTEL_BSP_SCHEDULE_DELAY", "3600000");
    Program run = user.start("run", "job");
    run.bringsAbout(() -> db.rows("copy").size() > 1);

    run.signal("TERM");
    run.end().exited(130);

    assertThat(collector.paths())
        .contains("pagekeel run")
        .anyMatch(path -> path.contains("RunActivity"));
  }
}
