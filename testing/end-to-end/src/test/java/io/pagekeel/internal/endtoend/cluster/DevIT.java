package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.starter.jobtools.JobTools;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.Program;
import java.net.URI;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(2)
class DevIT extends ClusterScenario {
  @Test
  void anAgentRunsTheJobThatItIsGrantedAndAnotherTenantCannotSeeIt() {
    db.items(6);
    db.execute("update items set tenant = 'globex' where id > 40");
    configure(
        user,
        """
        databases: {db: "%s"}
        endpoint: {listen: 0, job_tools: true}
        worker: {listen: 0}
        clients: {acme: {token: acme, tenant: acme}, globex: {token: globex, tenant: globex}}
        datasets: {items: {table: items, tenant_column: tenant}}
        jobs: {job: {from: {dataset: items, client: acme}, to: {file: out.csv}, clients: [acme]}}
        """
            .formatted(db.url()));
    assertThat(user.pagekeel("start", "job").exited(2).err()).contains("pagekeel dev");
    Program dev =
        user.start(
            "dev",
            "--port",
            "" + Program.freePort(),
            "--ui-port",
            "" + Program.freePort(),
            "--json");
    JsonNode addresses = Exports.json(dev.awaitOutput("\\{\"temporal\".*}"));
    URI datasets = URI.create(addresses.path("mcp").asText());
    Caller acme = new Caller(datasets.resolve(JobTools.PATH), "acme", null);
    Caller globex = new Caller(acme.url(), "globex", null);
    Map<String, String> job = Map.of("job", "job");

    assertThat(acme.call("start_job", job).at("/structuredContent/started").asBoolean()).isTrue();
    Program.until(
        () ->
            acme.call("job_status", job)
                .at("/structuredContent/state")
                .asText()
                .equals("completed"));

    assertThat(exported()).isEqualTo(ids(10, 20, 30, 40));
    assertThat(acme.call("list_jobs", Map.of()).at("/structuredContent/jobs/0/rows").asInt())
        .isEqualTo(4);
    assertThat(globex.call("list_jobs", Map.of()).at("/structuredContent/jobs")).isEmpty();
    for (String tool : List.of("start_job", "job_status", "cancel_job")) {
      assertThat(globex.error(tool, job).path("message").asText()).contains("no job");
      new Caller(datasets, "acme", null).unknownTool(tool);
    }
    assertThat(Caller.get(URI.create(addresses.path("ui").asText())).statusCode()).isEqualTo(200);
    assertThat(
            Caller.get(URI.create(addresses.path("metrics").asText()).resolve("/healthz"))
                .statusCode())
        .isEqualTo(200);
    user.pagekeel("start", "job").succeeded();
    user.pagekeel("export", db.url(), "items", "all.csv").succeeded();
    dev.signal("TERM");
    dev.end();
    user.pagekeel("start", "job").exited(2);
  }

  @Test
  void aScheduledJobThatFailsAndRecoversIsReportedOnceAndRemembered() throws Exception {
    MockServer.Reply failure = MockServer.Reply.of(400, "");
    MockServer api =
        user.closedAtEnd(
            new MockServer(
                MockServer.script(
                    failure, failure, failure, MockServer.Reply.ok("[{\"id\": 1}]"))));
    MockServer receiver = user.closedAtEnd(new MockServer(request -> MockServer.Reply.ok("")));
    user.otherSections = "worker: {listen: 0}\nnotify: {webhook: \"" + receiver.url() + "\"}\n";
    String from = "http: \"" + api.url() + "\", items: \"\", id: /id, next: {link: true}";
    user.job(from, "to: {file: out.csv}, schedule: \"@every 1s\"");
    Program dev =
        user.start("dev", "--port", "" + Program.freePort(), "--ui-port", "" + Program.freePort());
    dev.bringsAbout(() -> receiver.requests.size() >= 2);

    user.job(from, "to: {file: out.csv}, schedule: \"0 25 * * *\"");
    dev.awaitOutput("the old one stays");
    user.job(from, "to: {file: new.csv}, schedule: \"@every 1s\"");
    dev.bringsAbout(() -> Files.exists(user.file("new.csv")));
    assertThat(user.status("job").path("next_tick").isTextual()).isTrue();
    user.pagekeel("pause", "job").succeeded();
    dev.signal("TERM");
    assertThat(dev.end().err()).contains("job started", "job failed after", "job completed after");
    assertThat(user.pagekeel("status", "--check").succeeded().out()).containsPattern("job +paused");
    Files.move(user.file(".pagekeel/dev"), user.file("gone"));

    assertThat(receiver.requests)
        .extracting(request -> request.parameter("event"))
        .containsExactly("failed", "recovered");
    assertThat(
            user.pagekeel("history", "--since", "1h", "--json")
                .succeeded()
                .json()
                .findValuesAsText("state"))
        .endsWith("completed", "failed", "failed", "failed");
    assertThat(user.status("job").at("/last_failure/code").asText()).isEqualTo("bad_reply");
  }

  @Test
  void aRunThatWasStillOpeningWhenItsJobWasEditedIsCancelled() throws Exception {
    db.items(4);
    user.otherSections =
        "worker: {listen: 0}\ndatabases: {db: \"%s\"}\ndatasets: {items: {table: items}}\n"
            .formatted(db.url());
    user.job("dataset: items", "to: {file: old.csv}");
    Program dev =
        user.start("dev", "--port", "" + Program.freePort(), "--ui-port", "" + Program.freePort());
    dev.awaitOutput("Ready");

    try (Connection locker = db.connect()) {
      locker.setAutoCommit(false);
      locker.createStatement().execute("lock table items");
      user.pagekeel("start", "job").succeeded();
      dev.bringsAbout(
          () ->
              !db.column(
                      "select pid from pg_locks where relation = 'items'::regclass and not granted")
                  .isEmpty());
      user.job("dataset: items", "to: {file: new.csv}");
      dev.awaitOutput("reloaded pagekeel");
    }

    dev.awaitOutput("is cancelled, because its job was edited");
    assertThat(user.file("old.csv")).doesNotExist();
  }
}
