package io.pagekeel.internal.starter.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.Endpoint;
import io.pagekeel.internal.endpoint.EndpointServer;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.identity.Authenticator;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** An export in another process, which meets a real expiry and a real SIGKILL on its way. */
final class ExportDemo {
  private static final int PAGE_SIZE = 100;
  private static final int EXPIRE_AT_PAGE = 212;
  private static final int KILL_AT_PAGE = 301;
  private static final Duration CURSOR_TTL = Duration.ofSeconds(4);

  private final DemoRunner runner;
  private final Set<String> pagesServed = ConcurrentHashMap.newKeySet();

  ExportDemo(DemoRunner runner) {
    this.runner = runner;
  }

  /** Returns whether everything went as promised. Takes the URL of the invoices' database. */
  boolean run(String url, Invoices invoices)
      throws IOException, SQLException, InterruptedException {
    Path folder = runner.folder();
    EndpointSettings settings =
        new EndpointSettings(
            folder.resolve("endpoint"),
            Map.of("demo", DatabaseUrl.parse(url, Map.of())),
            List.of(
                DatasetSpec.of(
                    "invoices",
                    "demo",
                    "invoices",
                    List.of(),
                    List.of(),
                    List.of(),
                    Consistency.BOUNDED)),
            EndpointSettings.Limits.DEFAULT.withCursorTtl(CURSOR_TTL));
    String token = Digests.randomHex(32);
    try (Endpoint endpoint =
            new Endpoint(settings, Clock.systemUTC(), call -> interfere(call, invoices));
        EndpointServer server = serve(endpoint, token)) {
      configure(folder, endpoint, server.url(), token);
      return tell(folder, invoices);
    } finally {
      invoices.writer().stop();
    }
  }

  private static EndpointServer serve(Endpoint endpoint, String token) {
    Authenticator clients =
        Authenticator.ofTokens(Map.of(token, new Identity("demo", null, null, true)));
    return new EndpointServer(endpoint, ListenerSettings.ANY_LOOPBACK_PORT, clients, List.of());
  }

  private static void configure(Path folder, Endpoint endpoint, URI url, String token)
      throws IOException {
    Files.writeString(folder.resolve("trust.jwks"), Json.write(endpoint.keys().publicKeys()));
    Map<String, Object> job =
        Map.of(
            "from",
            Map.of(
                "dataset",
                "invoices",
                "url",
                url.toString(),
                "token",
                token,
                "trust",
                "trust.jwks"),
            "to",
            Map.of("file", "invoices.csv"),
            "page_size",
            PAGE_SIZE);
    Files.writeString(
        folder.resolve("pagekeel.yaml"), Json.write(Map.of("jobs", Map.of("invoices", job))));
  }

  private boolean tell(Path folder, Invoices invoices)
      throws IOException, SQLException, InterruptedException {
    Path file = folder.resolve("invoices.csv");
    runner.say(
        "Exporting them to CSV, %d to a signed page, while a writer inserts, updates and deletes.",
        PAGE_SIZE);
    runner.pagekeel("run", "invoices");
    JsonNode stopped = runner.pagekeel("status", "invoices");
    boolean partial = Files.exists(file);
    runner.say(
        "The ledger holds %,d rows, and invoices.csv %s.",
        stopped.path("rows").asLong(),
        partial ? "EXISTS" : "does not exist: no partial file ever does");
    JsonNode ended = runner.pagekeel("run", "invoices");
    if (!ended.path("state").asText().equals("completed")) {
      runner.say("FAILED: the second run ended with %s", ended);
      return false;
    }
    long resumedAt = ended.path("resumed_at_rows").asLong();
    long expiries = ended.path("cursor_expiries").asLong();
    runner.say(
        "Ran the same command again. It resumed at row %,d and completed: %,d rows, %,d pages,"
            + " cursor expiries: %d.",
        resumedAt, ended.path("rows").asLong(), ended.path("pages").asLong(), expiries);
    runner.say("The writer committed %,d changes meanwhile.", invoices.writer().stop());
    JsonNode proof = runner.pagekeel("verify", "invoices.csv", "--trust", "trust.jwks");
    boolean holds = proof.path("valid").asBoolean();
    runner.say(
        "Checked the proof offline: %s.",
        holds
            ? proof.path("pages") + " signed pages cover the plan to its signed end"
            : proof.at("/error/message").asText());
    Invoices.Difference difference = invoices.compareWith(file);
    runner.say(
        "Compared the file with the database, value by value: %,d rows, %d missing, %d doubled or"
            + " different.",
        difference.rows(), difference.missing(), difference.surplus());
    return !partial
        && resumedAt > 0
        && expiries > 0
        && holds
        && difference.missing() + difference.surplus() == 0;
  }

  /** Runs in the endpoint, after a call's result is ready and before it is sent. */
  private void interfere(AuditEntry call, Invoices invoices) {
    if (call.outcome().equals(ErrorCode.CURSOR_EXPIRED.wireName())) {
      runner.say(
          "Page %d: the cursor has expired. The export goes on after its last key, not from page"
              + " 1.",
          pagesServed.size() + 1);
    } else if (BulkTools.READ.equals(call.tool())
        && call.outcome().equals("ok")
        && pagesServed.add(requireNonNull(call.requestKey()))) {
      switch (pagesServed.size()) {
        case 1 -> invoices.writer().start();
        case EXPIRE_AT_PAGE - 1 -> {
          runner.say(
              "Page %d: holding the reply until its cursor, good for %d seconds, is too old.",
              pagesServed.size(), CURSOR_TTL.toSeconds());
          Uninterruptibles.sleepUninterruptibly(CURSOR_TTL.toMillis() + 100, TimeUnit.MILLISECONDS);
        }
        case KILL_AT_PAGE -> {
          runner.say(
              "Page %d: kill -9 of the exporting process (pid %d).",
              KILL_AT_PAGE, runner.command().pid());
          runner.command().destroyForcibly();
        }
        default -> {}
      }
    }
  }
}
