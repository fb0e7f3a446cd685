package io.pagekeel.internal.starter.job;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.standardwebhooks.Webhook;
import io.pagekeel.internal.activities.engine.fixture.Receiver;
import io.pagekeel.internal.activities.engine.ledger.RejectedRow;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.starter.fixture.WarehouseScenario;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.MockServer.Reply;
import io.pagekeel.internal.testing.MockServer.Request;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A webhook with a method, placeholders, a body, rejected statuses and a rate. */
class CrmWebhookIT extends WarehouseScenario {
  private static final String REJECTS = "rejects: {max: 20}, ";

  @AutoClose private final MockServer crm = new MockServer(request -> Reply.of(204, ""));

  @BeforeEach
  void invoices() {
    db.execute(
        "create table invoices (id int primary key, billing_id text, amount numeric, doc jsonb, at"
            + " timestamptz not null default now())",
        "insert into invoices values (1, 'B 1', 9.90, '{\"n\": 0.12345678901234567890}'), (2,"
            + " 'B-2', null, null)");
    user.otherSections =
        "databases: {db: \"%s\"}\ndatasets: {invoices: {database: db, table: invoices, changed_at: at, changed_at_margin: 1ms}}\n"
            .formatted(db.url());
  }

  private void hook(String jobKeys, String path, String keys) {
    user.job(
        "dataset: invoices",
        "%sto: {webhook: \"%s%s\", %s}".formatted(jobKeys, crm.url(), path, keys));
  }

  private void answer(String path, int status, String body) {
    crm.answerWith(
        request ->
            request.url().getPath().equals(path) ? Reply.of(status, body) : Reply.of(204, ""));
  }

  private List<String> sent() {
    return crm.requests.stream()
        .map(request -> (request.method() + " " + request.url() + " " + request.body()).strip())
        .toList();
  }

  private List<RejectedRow> rejected() {
    List<RejectedRow> rows = new ArrayList<>();
    user.wired().ledger().forEachRejected(rows::add);
    return rows;
  }

  private void assertSigned() {
    for (Request request : crm.requests) {
      HttpHeaders headers = HttpHeaders.of(request.headers(), (name, value) -> true);
      assertThatCode(() -> new Webhook(Receiver.SECRET).verify(request.body(), headers))
          .doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST", "PUT", "PATCH", "DELETE"})
  void aRepeatIsTheSameSignedRequest(String method) {
    hook(
        "",
        "/invoices/{billing_id}?n={id}",
        "method: "
            + method
            + ", secret: "
            + Receiver.SECRET
            + ", body: {p: {amount: \"{amount}\", doc: \"{doc}\", note: \"Nº {billing_id}\", owner:"
            + " null}}");
    crm.answerWith(
        request -> {
          db.execute("update invoices set billing_id = 'changed', amount = 0");
          return crm.requests.size() == 1 ? Reply.LOST : Reply.ok("");
        });

    runs();

    String first =
        method
            + " /invoices/B%201?n=1"
            + " {\"p\":{\"amount\":\"9.90\",\"doc\":{\"n\":0.12345678901234567890},\"note\":\"Nº B"
            + " 1\",\"owner\":null}}";
    String second =
        method
            + " /invoices/B-2?n=2 {\"p\":{\"amount\":null,\"doc\":null,\"note\":\"Nº"
            + " B-2\",\"owner\":null}}";
    assertThat(sent()).containsExactly(first, first, second);
    assertThat(crm.requests.get(1).header("Idempotency-Key"))
        .isEqualTo(crm.requests.get(0).header("Idempotency-Key"))
        .isNotEqualTo(crm.requests.get(2).header("Idempotency-Key"));
    assertSigned();
  }

  @Test
  void aDeleteHasNoBodyOfItsOwn() {
    hook("", "/invoices/{id}", "method: delete, secret: " + Receiver.SECRET);

    runs();

    assertThat(sent()).containsExactly("DELETE /invoices/1", "DELETE /invoices/2");
    assertSigned();
  }

  @Test
  void aPlaceholderThatNamesNoColumnSendsNothing() {
    hook(REJECTS, "/{id}", "body: {a: \"{amuont}\"}");

    stops("invalid_configuration").contains("{amuont}", "amount");
    assertThat(sent()).isEmpty();
  }

  @Test
  void anItemThatLacksAMemberIsSetAside() throws Exception {
    String items = "{\"items\":[{\"id\":1,\"c\":{\"n\":1.10}},{\"id\":2,\"c\":{}}],\"next\":null}";
    try (MockServer api = new MockServer(request -> Reply.ok(items))) {
      user.job(
          "http: \""
              + api.url()
              + "\", items: /items, id: /id, next: {cursor: /next, param: cursor}",
          REJECTS + "to: {webhook: \"" + crm.url() + "/{id}\", body: {n: \"{/c/n}\"}}");

      assertThat(completes().last().rejected()).isEqualTo(1);
      assertThat(sent()).containsExactly("POST /1 {\"n\":1.10}");
      assertThat(rejected().get(0).cause()).contains("the row 2", "no member for {/c/n}");
    }
  }

  @Test
  void aRowThatWouldLeaveItsPathIsNeverSent() throws Exception {
    db.execute(
        "insert into invoices select n + 2, v from unnest(array['../private', '..', '.', '', '/',"
            + " '%2e', '?', '#', null]) with ordinality t(v, n)");
    hook("", "/invoices/{billing_id}", "method: DELETE");
    stops("row_rejected")
        .contains("the row 3", "{billing_id}", "rejects")
        .doesNotContain("private");

    hook(REJECTS, "/invoices/{billing_id}", "method: DELETE");

    assertThat(completes().last().rejected()).isEqualTo(9);
    assertThat(sent()).containsExactly("DELETE /invoices/B%201", "DELETE /invoices/B-2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {id}://127.0.0.1/a       | per: row                 | scheme, host, port
          http://{id}/a            | per: row                 | scheme, host, port
          http://127.0.0.1{id}     | per: row                 | scheme, host, port
          http://127.0.0.1:{id}/a  | per: row                 | scheme, host, port
          http://127.0.0.1/a#{id}  | per: row                 | fragment
          http://127.0.0.1/%2{id}  | per: row                 | not an http
          http://127.0.0.1/{id     | per: row                 | brace
          http://127.0.0.1/{id}    | per: page                | one row
          http://127.0.0.1/a       | method: DELETE           | same request
          http://127.0.0.1/a       | body: {a: 1}             | same request
          http://127.0.0.1/{id}    | method: GET              | PATCH
          http://127.0.0.1/{id}    | body: {a: {amount}}      | double quotes
          http://127.0.0.1/a       | body: {"{id}": 1}        | member's name
          http://127.0.0.1/{id}    | rejected: [409, 429]     | no status that refuses
          http://127.0.0.1/{id}    | rejected: [503]          | no status that refuses
          """)
  void aMistakeIsRefusedAtStart(String url, String keys, String cause) {
    user.job("dataset: invoices", "to: {webhook: \"" + url + "\", " + keys + "}");

    assertFails(ErrorCode.INVALID_CONFIGURATION, () -> user.config().jobs().spec("job"))
        .contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /{id}         | method: PUT
          /{billing_id} | method: POST
          /{id}         | body: {a: "{id}"}
          """)
  void anUnfinishedPassRefusesAnotherRequest(String path, String keys) {
    answer("/2", 400, "");
    hook("", "/{id}", "per: row");
    stops("row_rejected");
    JobFingerprint before = user.config().jobs().definition(JobId.of("job"), false);

    hook("", path, "per: row, " + keys);

    stops("job_changed").contains("--restart");
    assertThat(sent()).hasSize(2);
    assertThat(user.config().jobs().definition(JobId.of("job"), false).differences(before))
        .singleElement()
        .asString()
        .contains("webhook");
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 409, 410, 422})
  void aListedStatusKeepsItsReasonOnlyWithTheRow(int status) throws Exception {
    user.environment.put("KEY", "key-of-the-body");
    String path = "/token-of-the-path-0123/";
    String keys =
        "rejected: [403, 409, 410, 422], headers: {Authorization: Bearer to/ken-1}, body: {key:"
            + " \"${KEY}\"}, secret: "
            + Receiver.SECRET;
    answer(
        path + "B 1",
        status,
        "B 1 is\nlocked to\\/ken-1 key-of-the-body "
            + path
            + " "
            + Receiver.SECRET
            + " "
            + "x".repeat(5000));
    hook("", path + "{billing_id}", keys);
    stops("row_rejected")
        .contains("HTTP " + status, "the row 1", "\"rejects\"")
        .doesNotContain("locked", "B 1", "B%201");
    assertThat(sent()).hasSize(1);

    hook(REJECTS, path + "{billing_id}", keys);

    assertThat(completes().last().rejected()).isEqualTo(1);
    assertThat(rejected().get(0).reason())
        .startsWith("B 1 is locked *** *** /***/ whsec_*** xxx")
        .hasSize(503);
  }

  @Test
  void tooManyRejectsQuotesNoReason() {
    crm.answerWith(request -> Reply.of(422, "locked"));
    hook("rejects: {max: 1}, ", "/{id}", "rejected: 422");

    stops("too_many_rejects").contains("HTTP 422").doesNotContain("locked");
  }

  @Test
  void anUnlistedStatusSetsNothingAsideAndAnUnlisted409IsRepeated() {
    crm.answerWith(MockServer.script(Reply.of(409, ""), Reply.of(404, "")));
    hook(REJECTS, "/{id}", "rejected: [422]");

    stops("bad_reply").contains("HTTP 404", "does not list");
    assertThat(sent()).hasSize(2);
    assertThat(rejected()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"per: row", "rejected: [422]"})
  void goneBlocksTheJob(String keys) {
    answer("/1", 410, "");
    hook(REJECTS, "/{id}", keys);

    stops("webhook_gone").contains("HTTP 410");

    // The next run does not call the receiver.
    stops("webhook_gone");
    assertThat(sent()).hasSize(1);
    assertThat(rejected()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {301, 303, 307})
  void aRedirectIsNeitherFollowedNorSetAside(int status) {
    crm.answerWith(request -> Reply.of(status, "", "Location", crm.url() + "/moved"));
    hook(REJECTS, "/{id}", "method: PUT");

    stops("bad_reply").contains("redirect").doesNotContain("moved");
    assertThat(sent()).hasSize(1);
    assertThat(rejected()).isEmpty();
  }

  @Test
  void theRepeatOfARowThatIsTriedAgainIsTheSameRequest() throws Exception {
    answer("/B 1", 422, "");
    hook("mode: incremental, " + REJECTS, "/{billing_id}", "method: DELETE");
    assertThat(completes().last().rejected()).isEqualTo(1);
    db.execute("update invoices set billing_id = 'mended' where id = 1");
    crm.requests.clear();
    crm.answerWith(
        request -> {
          db.execute("update invoices set billing_id = 'changed' where id = 1");
          return crm.requests.size() == 1 ? Reply.LOST : Reply.ok("");
        });

    runs();

    assertThat(sent()).containsExactly("DELETE /mended", "DELETE /mended");
  }

  @ParameterizedTest
  @CsvSource({"6, 1", "6, 3", "3, 8"})
  void noSecondHasMoreRequestsThanTheRate(int rate, int lanes) {
    db.execute(
        "insert into invoices select generate_series(3, " + 2 * rate + ")", "analyze invoices");
    List<Long> arrivals = new CopyOnWriteArrayList<>();
    AtomicInteger requests = new AtomicInteger();
    crm.answerWith(
        request -> {
          arrivals.add(System.nanoTime());
          return Reply.of(requests.incrementAndGet() == 2 ? 503 : 204, "");
        });
    hook(
        "page_size: 3, max_rows_per_second: " + rate + ", lanes: " + lanes + ", ",
        "/{id}",
        "per: row");

    runs();

    List<Long> sorted = arrivals.stream().sorted().toList();
    assertThat(sorted).hasSize(2 * rate + 1);
    for (int i = rate; i < sorted.size(); i++) {
      assertThat(Duration.ofNanos(sorted.get(i) - sorted.get(i - rate)))
          .isGreaterThan(Duration.ofSeconds(1));
    }
  }
}
