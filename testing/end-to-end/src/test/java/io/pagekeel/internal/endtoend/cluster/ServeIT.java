package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Program;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a cluster needs of {@code serve}. */
class ServeIT extends TenantRunsScenario {
  private Program start() {
    Program server = user.start("serve");
    served = URI.create(server.awaitOutput("http://\\S+/mcp"));
    return server;
  }

  private int statusOf(String path) {
    return Caller.get(served.resolve(path)).statusCode();
  }

  @Test
  void aBrokenDatasetFailsAloneAndRecovers() throws Exception {
    use(TemporalServer.shared());
    db.execute(
        "create table items (id int primary key, tenant text)",
        "insert into items values (1, 'acme')",
        "create table people (id int primary key, renamed text)");
    String reader = db.reader();
    db.execute(
        "create table ungranted (id int primary key)",
        "create schema closed",
        "create table closed.items (id int primary key)");
    configure(
        user,
        """
        databases: {db: "%s", down: "postgres://nobody@127.0.0.1:%d/none"}
        endpoint: {listen: 0, metrics_listen: 0, job_tools: true}
        clients: {agent: {token: agent, tenant: acme}}
        datasets:
          items: {database: db, table: items, tenant_column: tenant}
          people: {database: db, table: people, shared: true, filters: {name: {}}}
          ungranted: {database: db, table: ungranted, shared: true}
          closed: {database: db, table: closed.items, shared: true}
          far: {database: down, table: far, shared: true, filters: {id: {}}}
        jobs:
          items: {from: {dataset: items, client: caller}, to: {file: "items/{tenant}.csv"}, clients: [agent]}
          people: {from: {dataset: people, client: caller}, to: {file: "people/{tenant}.csv"}, clients: [agent]}
          far: {from: {dataset: far, client: caller}, parameters: [id], to: {file: "far/{tenant}/{id}.csv"}, clients: [agent]}
        """
            .formatted(reader, Program.freePort()));
    Program server = start();
    Caller agent = new Caller(served, "agent", null);

    assertThat(server.err())
        .contains("dataset \"people\" cannot be served", "dataset \"far\" cannot be served");
    assertThat(List.of(statusOf("/healthz"), statusOf("/livez"), statusOf("/metrics")))
        .containsExactly(200, 200, 404);
    assertThat(agent.rpc("tools/list", Map.of()).findValuesAsText("name"))
        .contains("list_items")
        .doesNotContain("list_people", "list_far");
    assertThat(agent("agent").call("list_jobs", Map.of()).at("/structuredContent/jobs")).hasSize(3);
    assertThat(agent.call("list_items", Map.of()).at("/structuredContent/count").asInt())
        .isEqualTo(1);
    assertThat(agent.error("list_people", Map.of()).toString())
        .contains("invalid_configuration")
        .doesNotContain("renamed");
    assertThat(agent.error("list_far", Map.of()).toString()).contains("unavailable");
    agent.post(Caller.request("tools/call", Map.of("name", "list_acme")));
    assertThat(metrics(server))
        .contains(
            "dataset_broken{dataset=\"people\"} 1",
            "dataset_broken{dataset=\"far\"} 1",
            "dataset_broken{dataset=\"items\"} 0",
            "dataset_broken{dataset=\"ungranted\"} 1",
            "dataset_broken{dataset=\"closed\"} 1",
            "database_up{database=\"db\"} 1",
            "database_up{database=\"down\"} 0",
            "calls_total{dataset=\"people\",job_name=\"\",outcome=\"invalid_configuration\"} 1",
            "rows_total{dataset=\"items\",job_name=\"\"} 1")
        .doesNotContain("acme");
    Program.Result checked = user.pagekeel("check");
    assertThat(checked.status()).isNotZero();
    assertThat(checked.out() + checked.err()).contains("people", "name", "far");

    db.execute("alter table people rename renamed to name");

    assertThat(agent.call("list_people", Map.of()).path("isError").asBoolean()).isFalse();
    server.bringsAbout(() -> metrics(server).contains("dataset_broken{dataset=\"people\"} 0"));
  }

  @Test
  void sigtermAnswersACallThatWaits() throws Exception {
    givenTenants("", "");
    Program server = start();
    CompletableFuture<JsonNode> waiting =
        CompletableFuture.supplyAsync(
            () -> ask("acme", "start_job", "export", EARLY, "wait_seconds", 300),
            Program.OWN_THREAD);
    server.bringsAbout(() -> ask("acme", "job_status", "export", EARLY).hasNonNull("state"));

    server.signal("TERM");

    assertThat(waiting.get().path("state").asText()).isIn("running", "waiting");
    assertThat(server.end().succeeded().err()).doesNotContain("Stopped before");
  }

  @Test
  void aDownloadGivesTheRangeThatIsAskedFor() throws Exception {
    givenTenants("", "");
    serveHere();
    workHere();
    complete("acme", "export", EARLY);
    URI link =
        URI.create(ask("acme", "get_job_output", "export", EARLY).at("/files/0/url").asText());
    HttpResponse<String> whole = Caller.get(link);
    String text = whole.body();
    int size = text.length();
    String tag = whole.headers().firstValue("ETag").orElseThrow();

    HttpResponse<String> part = get(link, "Range", "bytes=3-9", "If-Range", tag);
    assertThat(part.statusCode()).isEqualTo(206);
    assertThat(part.body()).isEqualTo(text.substring(3, 10));
    assertThat(part.headers().firstValue("Content-Range")).contains("bytes 3-9/" + size);
    assertThat(get(link, "Range", "bytes=10-").body()).isEqualTo(text.substring(10));
    assertThat(get(link, "Range", "bytes=10-99999").body()).isEqualTo(text.substring(10));
    assertThat(get(link, "Range", "bytes=-8").body()).isEqualTo(text.substring(size - 8));
    assertThat(get(link, "Range", "bytes=-99999").body()).isEqualTo(text);
    assertThat(get(link, "Range", "bytes=3-9", "If-Range", "\"another\"").body()).isEqualTo(text);
    assertThat(
            Stream.of("bytes=0-1,5-6", "rows=1-2", "bytes=x")
                .map(range -> get(link, "Range", range).body()))
        .containsOnly(text);
    assertThat(
            Stream.of("bytes=" + size + "-", "bytes=-0", "bytes=9-3", "bytes=99999999999999999999-")
                .map(range -> get(link, "Range", range).statusCode()))
        .containsOnly(416);
  }

  private static HttpResponse<String> get(URI link, String... headers) {
    return HttpClient.newHttpClient()
        .sendAsync(
            HttpRequest.newBuilder(link).headers(headers).build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }
}
