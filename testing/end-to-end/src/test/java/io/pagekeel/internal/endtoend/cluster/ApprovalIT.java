package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.starter.jobtools.JobTools;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobId;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands and the tool around a repair that waits for a person, and {@code after}. */
class ApprovalIT extends ClusterScenario {
  @AutoClose
  private final MockServer receiver = new MockServer(request -> MockServer.Reply.of(204, ""));

  @BeforeEach
  void twoMissingRows() {
    db.items(4);
    db.execute(
        "create table copy (like items including all)",
        "insert into copy select * from items where id > 20");
    configure(
        user,
        """
        databases: {db: "%s"}
        endpoint: {listen: 0, job_tools: true}
        clients: {agent: {token: agent, bulk: true}, acme: {token: acme, tenant: acme, environment: prod}}
        datasets: {items: {table: items, clients: [agent]}}
        jobs:
          job: {from: {dataset: items, client: agent}, to: {table: copy}, mode: reconcile, repair: approve, clients: [agent, acme], notify: {webhook: "%s"}}
          lines: {from: {report: job}, after: job, to: {file: lines.csv}}
        """
            .formatted(db.url(), receiver.url()));
  }

  @Test
  void withoutAServerAPersonRepairsAWholeReportByItsPass() {
    String results = user.pagekeel("run", "job", "--json").exited(3).out();
    String pass = Exports.json(results.lines().findFirst().orElseThrow()).path("pass").asText();

    assertThat(Exports.ids(user.file("lines.csv"))).containsExactly("10", "20");
    assertThat(user.pagekeel("approve", "job").exited(2).err()).contains("--pass");
    assertThat(user.pagekeel("approve", "job", "--pass", "other").exited(2).err())
        .contains("not of the pass");
    assertThat(db.rows("copy")).hasSize(2);
    assertThat(user.pagekeel("approve", "job", "--pass", pass).succeeded().out())
        .contains("2 repaired");
    assertThat(db.rows("copy")).isEqualTo(db.rows("items"));
  }

  @Test
  void aRequestIsAnnouncedAndADenialChangesNothing() throws Exception {
    use(TemporalServer.shared());
    workHere();
    URI tools =
        URI.create(user.start("serve").awaitOutput("http://\\S+/mcp")).resolve(JobTools.PATH);
    Caller agent = new Caller(tools, "agent", null);
    String pass =
        agent
            .call("start_job", Map.of("job", "job", "wait_seconds", 60))
            .at("/structuredContent/pass")
            .asText();
    Map<String, Object> request = Map.of("job", "job", "pass", pass, "keys", List.of(10));

    assertThat(
            agent
                .error("request_repair", Map.of("job", "job", "pass", "other"))
                .path("message")
                .asText())
        .contains("not the completed pass");
    assertThat(
            agent
                .error("request_repair", Map.of("job", "job", "pass", pass, "keys", List.of()))
                .path("message")
                .asText())
        .contains("no line");
    assertThat(
            agent
                .call("request_repair", request)
                .at("/structuredContent/repair/waits_for")
                .asText())
        .isEqualTo("approval");
    assertThat(receiver.requests.stream().map(MockServer.Request::body))
        .anyMatch(body -> body.contains("approval") && body.contains("pagekeel approve job"));

    Caller tenant = new Caller(tools, "acme", null);
    tenant.error("request_repair", request);
    assertThat(
            tenant
                .call("job_status", Map.of("job", "job"))
                .required("structuredContent")
                .has("repair"))
        .isFalse();

    CompletableFuture<JsonNode> waiting =
        CompletableFuture.supplyAsync(
            () -> agent.call("job_status", Map.of("job", "job", "wait_seconds", 100)),
            Program.OWN_THREAD);
    user.pagekeel("deny", "job").succeeded();

    assertThat(waiting.get().at("/structuredContent/repair/state").asText()).isEqualTo("denied");
    user.pagekeel("approve", "job", "--pass", pass).exited(2);
    assertThat(db.rows("copy")).hasSize(2);
    assertThat(user.pagekeel("history", "job").succeeded().out())
        .contains("agent asked for", "denied");
  }

  @Test
  void aFollowerThatIsPausedWhileIdleWaitsForItsResume() throws Exception {
    use(TemporalServer.shared());
    workHere();
    assertThat(cluster().pause(JobId.of("lines"))).isTrue();

    user.pagekeel("run", "job").exited(3);
    Program.until(() -> cluster().isRunning(JobId.of("lines")));
    assertThat(user.status("lines").path("state").asText()).isEqualTo("paused");
    assertThat(user.file("lines.csv")).doesNotExist();

    cluster().resume(JobId.of("lines"), false, false);
    Program.until(() -> Files.exists(user.file("lines.csv")));
  }
}
