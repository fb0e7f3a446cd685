package io.pagekeel.internal.starter.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.apis.listing.ReplyHints;
import io.pagekeel.internal.activities.apis.paging.PageOverlap;
import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.workflows.JobStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code mode: reconcile} from an API. */
class ReconcileListingIT extends BillingScenario {
  private static final String REPORT = "report.jsonl";
  private static final String COLUMNS =
      "columns: {billing_id: /id, amount: {at: /amount, type: numeric}, memo: /memo}";
  private static final List<String> PLANTED = List.of("changed in_3", "extra gone", "missing in_7");

  @BeforeEach
  void makeEqualSides() {
    user.otherSections = "databases: {db: \"" + db.url() + "\"}\n";
    db.execute(
        "create table invoices (billing_id text primary key, amount numeric(10, 2), memo text, own"
            + " text default 'kept')",
        "insert into invoices select 'in_' || n, n + 0.5 from generate_series(1, 25) n");
    IntStream.rangeClosed(1, 25)
        .forEach(n -> put("{'id': 'in_%d', 'amount': %d.5, 'other': 1}".formatted(n, n)));
  }

  private void plant() {
    db.execute(
        "update invoices set amount = 9, own = 'mine' where billing_id = 'in_3'",
        "delete from invoices where billing_id = 'in_7'",
        "insert into invoices values ('gone', 1, 'old')");
  }

  private String http() {
    return "http: \"%s/invoices\", %s".formatted(api.url(), PAGING);
  }

  private String withOne() {
    return http() + ", one: \"%s/invoices/{id}\"".formatted(api.url());
  }

  private void job(String from, String to, String rest) {
    user.job(
        from,
        "to: {table: invoices, %s}, mode: reconcile, report: %s%s".formatted(to, REPORT, rest));
  }

  private List<String> run() {
    JobStatus status = completed(user.runDirectly());
    List<String> reported = reported(REPORT);
    assertThat(status.leavesDifferences())
        .isEqualTo(reported.stream().anyMatch(line -> !line.endsWith(" repaired")));
    return reported;
  }

  @Test
  void aRowThatTheRepairsOwnCascadeHasChangedRemainsADifference() {
    db.execute(
        "alter table invoices add unique (amount), add offsets numeric references invoices (amount)"
            + " on update cascade",
        "update invoices set amount = 99 where billing_id = 'in_2'",
        "update invoices set amount = 2.5 where billing_id = 'in_1'",
        "update invoices set offsets = 2.5 where billing_id = 'in_3'");
    put("{'id': 'in_3', 'amount': 3.5, 'offsets': 2.5}");
    job(
        http(),
        COLUMNS.replace("memo: /memo", "offsets: {at: /offsets, type: numeric}"),
        ", repair: true");

    assertThat(run()).contains("changed in_3");
    assertThat(run()).containsExactly("changed in_3 repaired");
  }

  @Test
  void equalSidesHaveNoDifferences() {
    job(withOne(), COLUMNS, "");
    assertThat(run()).isEmpty();
    assertThat(askedIds()).isEmpty();
  }

  @Test
  void reportsEachKindWithItsValuesAndChangesNothing() throws Exception {
    plant();
    List<String> before = db.rows("invoices");
    job(http(), COLUMNS, "");

    assertThat(completed(user.run(false)).leavesDifferences()).isTrue();

    assertThat(reported(REPORT)).isEqualTo(PLANTED);
    List<JsonNode> lines = lines(REPORT);
    assertThat(lines.get(0).get("values"))
        .hasToString("{\"amount\":{\"source\":\"3.50\",\"target\":\"9.00\"}}");
    assertThat(lines.get(1).at("/values/memo")).hasToString("{\"source\":null,\"target\":\"old\"}");
    assertThat(lines.get(2).at("/values/amount"))
        .hasToString("{\"source\":\"7.50\",\"target\":null}");
    assertThat(db.rows("invoices")).isEqualTo(before);
    assertThat(
            db.column(
                "select tablename from pg_tables where schemaname = 'pagekeel_ledger' and tablename"
                    + " ~ '^(rows|wanted)_'"))
        .isEmpty();
  }

  @Test
  void goesOnThroughAStopAndAnExpiredCursor() {
    plant();
    job(withOne(), COLUMNS, "");
    user.open(false).copy(5);
    era.incrementAndGet();
    assertThat(run()).isEqualTo(PLANTED);
  }

  @Test
  void comparesAnMcpTool() {
    plant();
    api.answerWith(
        request ->
            request.json().path("method").asText().equals("tools/call")
                ? MockServer.Reply.ok(
                    Map.of(
                        "result",
                        Map.of(
                            "structuredContent",
                            page(request, request.json().at("/params/arguments/cursor").textValue())
                                .orElseThrow())))
                : MockServer.Reply.of(400, Map.of("error", Map.of("code", -32600))));
    job("mcp: \"%s\", tool: list, %s".formatted(api.url(), PAGING), COLUMNS, "");
    assertThat(run()).isEqualTo(PLANTED);
  }

  @Test
  void comparesAJavaSource() {
    plant();
    Lister all =
        wanted ->
            new Lister.Page(
                List.copyOf(items.values()),
                null,
                false,
                null,
                PageOverlap.NO_GAP,
                ReplyHints.NONE);
    user.extensions = new Extensions(Map.of("billing", all), Map.of());
    job("java: billing, id: /id", COLUMNS, "");
    assertThat(run()).isEqualTo(PLANTED);
  }

  @Test
  void anIncompleteListingReportsAndDeletesNothing() {
    api.answerWith(
        request ->
            "era0at20".equals(request.parameter("cursor"))
                ? MockServer.Reply.of(400, "{}")
                : answer(request));
    job(http(), COLUMNS, ", repair: true, max_delete: 100%");
    failed(user.runDirectly(), ErrorCode.BAD_REPLY);
    assertThat(user.file(REPORT)).doesNotExist();
    assertThat(db.rows("invoices")).hasSize(25);
  }

  @Test
  void repairsOnlyTheMappedColumns() {
    plant();
    job(withOne(), COLUMNS, ", repair: true");
    assertThat(run()).isEqualTo(PLANTED.stream().map(line -> line + " repaired").toList());
    assertThat(
            db.column(
                "select concat_ws(' ', billing_id, amount, own) from invoices where billing_id in"
                    + " ('in_3', 'in_7', 'gone') order by 1"))
        .containsExactly("in_3 3.50 mine", "in_7 7.50 kept");
    assertThat(run()).isEmpty();
  }

  @Test
  void tooManyDeletesLeaveAReportAndTheTableAsItWas() {
    plant();
    IntStream.rangeClosed(10, 25).forEach(n -> unlisted.add("in_" + n));
    List<String> before = db.rows("invoices");
    job(http(), COLUMNS, ", repair: true");

    failed(user.runDirectly(), ErrorCode.TOO_MANY_DELETES).contains("17 of the job's 25", REPORT);
    assertThat(reported(REPORT)).hasSize(19).noneMatch(line -> line.endsWith("repaired"));
    assertThat(db.rows("invoices")).isEqualTo(before);

    unlisted.clear();
    assertThat(run()).hasSize(3);
    assertThat(db.rows("invoices")).hasSize(25);
  }

  @Test
  void aRowThatATriggerKeepsIsNotRepaired() {
    plant();
    db.execute(
        "create function keep() returns trigger language plpgsql as 'begin return null; end'",
        "create trigger keep before update or delete on invoices for each row execute function"
            + " keep()");
    job(http(), COLUMNS, ", repair: true");
    assertThat(run()).containsExactly("changed in_3", "extra gone", "missing in_7 repaired");
  }

  @Test
  void aRowIsExtraOnlyIfTheApiDoesNotKnowItsId() {
    plant();
    unlisted.addAll(List.of("in_3", "in_4"));
    job(withOne(), COLUMNS, "");
    assertThat(run()).isEqualTo(PLANTED);
    assertThat(askedIds()).contains("in_3", "in_4", "in_7", "gone");
  }

  @Test
  void differingItemsAreAskedForAgain() {
    plant();
    job(withOne(), COLUMNS, ", repair: true");
    Stepper listed = user.open(false).copyAll();
    put("{'id': 'in_3', 'amount': 9}");
    items.remove("in_7");
    listed.finish();
    assertThat(reported(REPORT)).containsExactly("extra gone repaired");
  }

  @Test
  void aFailureOfOneCostsNoAnswerTwice() {
    db.execute("update invoices set amount = 0");
    AtomicInteger calls = new AtomicInteger();
    api.answerWith(
        request ->
            idIn(request).isPresent() && calls.incrementAndGet() % 5 == 0
                ? MockServer.Reply.of(503, "")
                : answer(request));
    job(withOne(), COLUMNS, "");
    assertThat(run()).hasSize(25);
    // One call tries the URL, and every fifth fails.
    assertThat(askedIds()).hasSize(32);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"404 | {}", "400 | {}", "200 | {}", "200 | <html>", "200 | {\"id\": \"other\"}"})
  void aWrongOneHidesNoDifferenceAndDeletesNothing(int status, String body) {
    plant();
    api.answerWith(
        request -> idIn(request).isPresent() ? MockServer.Reply.of(status, body) : answer(request));
    job(withOne(), COLUMNS, ", repair: true");
    failed(user.runDirectly(), ErrorCode.BAD_REPLY).contains("\"one\"");
    assertThat(db.rows("invoices")).hasSize(25);
  }

  @Test
  void anotherServerCannotSayThatAnItemIsGone() {
    unlisted.add("in_4");
    MockServer other = user.closedAtEnd(new MockServer(request -> MockServer.Reply.of(404, "")));
    api.answerWith(
        request ->
            idIn(request).equals(Optional.of("in_4"))
                ? MockServer.Reply.of(302, "", "Location", other.url())
                : answer(request));
    job(withOne(), COLUMNS, ", repair: true");
    failed(user.runDirectly(), ErrorCode.BAD_REPLY).contains("another origin");
    assertThat(db.rows("invoices")).hasSize(25);
  }

  @Test
  void idsAreEscapedInTheUrl() {
    List<String> ids =
        List.of("a/b", "a b+c", "a?b=1&c#d", "50%25", "東京🙂", "gid://shop/Order/1", "{id}", "a,b");
    ids.forEach(id -> put("{'id': '" + id + "', 'amount': 1}"));
    job(withOne(), COLUMNS, ", repair: true");
    assertThat(run())
        .containsExactlyInAnyOrderElementsOf(
            ids.stream().map(id -> "missing " + id + " repaired").toList());
    assertThat(askedIds()).containsAll(ids);
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../admin", "a/%2e%2E/b", " "})
  void anIdThatWouldClimbThePathIsNeverAskedFor(String id) {
    db.execute("insert into invoices values ('" + id + "')");
    job(withOne(), COLUMNS, ", repair: true");
    failed(user.runDirectly(), ErrorCode.BAD_REPLY).contains("cannot stand in the URL");
    assertThat(askedIds()).doesNotContain(id);
  }

  @Test
  void aServerThatDeniesEveryIdWithASlashIsNotBelieved() {
    put("{'id': 'a/b', 'amount': 1}");
    api.answerWith(
        request ->
            request.url().getRawPath().contains("%2F")
                ? MockServer.Reply.of(404, "")
                : answer(request));
    job(withOne(), COLUMNS, "");
    failed(user.runDirectly(), ErrorCode.BAD_REPLY).contains("a/b");
  }

  @Test
  void anIdThatTheTableWouldRespellIsRefused() {
    db.execute(
        "truncate invoices",
        "alter table invoices alter billing_id type int using 0",
        "insert into invoices values (1)");
    items.clear();
    put("{'id': 1}", "{'id': '007'}");
    job(withOne(), COLUMNS, "");
    failed(user.runDirectly(), ErrorCode.TARGET_MISMATCH).contains("007");

    job(http(), COLUMNS, "");
    assertThat(run()).containsExactly("missing 7");
  }

  @Test
  void aRowThatIsWrittenDuringTheListingIsLeftAlone() {
    job(http(), COLUMNS, ", repair: true");
    Stepper listed = user.open(false).copyAll();
    db.execute(
        "insert into invoices values ('new', 1)",
        "update invoices set amount = 99 where billing_id = 'in_1'");
    List<String> before = db.rows("invoices");
    listed.finish();
    assertThat(reported(REPORT)).isEmpty();
    assertThat(Exports.json(Exports.text(user.file(REPORT + ".summary"))).get("unsettled").asInt())
        .isEqualTo(2);
    assertThat(db.rows("invoices")).isEqualTo(before);
    assertThat(run()).containsExactly("changed in_1 repaired", "extra new repaired");
  }

  private void keyTheTableOtherwise() {
    db.execute(
        "alter table invoices drop constraint invoices_pkey, alter billing_id drop not null, add id"
            + " serial primary key");
  }

  @Test
  void matchesOnColumnsThatAreNoKey() {
    keyTheTableOtherwise();
    plant();
    job(withOne(), COLUMNS, "");
    failed(user.runDirectly(), ErrorCode.INVALID_CONFIGURATION).contains("\"match\"");

    job(withOne(), COLUMNS + ", match: [billing_id]", ", repair: true");
    assertThat(run()).hasSize(3).allMatch(line -> line.endsWith("repaired"));
    assertThat(db.value("select id from invoices where billing_id = 'in_3'")).isEqualTo("3");
    assertThat(run()).isEmpty();
  }

  @Test
  void rowsThatShareAMatchOrLackOneAreReportedAndLeftToAPerson() {
    keyTheTableOtherwise();
    db.execute(
        "insert into invoices values ('in_1', 1.5), ('in_2', 7), ('gone', 1), ('gone', 2), (null,"
            + " 1)");
    List<String> before = db.rows("invoices");
    job(withOne(), COLUMNS + ", match: [billing_id]", ", repair: true");

    assertThat(run()).containsExactly("extra gone", "extra in_1", "extra in_2", "extra null");
    assertThat(lines(REPORT)).map(line -> line.path("copies").asInt(1)).containsExactly(2, 2, 2, 1);
    assertThat(db.rows("invoices")).isEqualTo(before);
  }

  @Test
  void aFilterLeavesOutRowsThatAreNotTheApis() {
    keyTheTableOtherwise();
    db.execute("insert into invoices values (null, 1)");
    job(
        http(),
        COLUMNS + ", match: [billing_id], filters: {billing_id: {op: is_null, value: false}}",
        "");
    assertThat(run()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"{'id': 'x', 'amount': 1.50} | several have", "{'id': 'x'} | has no value"})
  void itemsThatShareAMatchOrLackOneFailTheJob(String item, String problem) {
    put(item);
    job(http(), COLUMNS + ", match: [amount]", ", repair: true");
    failed(user.runDirectly(), ErrorCode.KEY_NOT_UNIQUE).contains(problem);

    items.remove("x");
    assertThat(run()).isEmpty();
  }

  @Test
  void anItemWhoseMatchHasChangedIsFoundByItsId() {
    put("{'id': 'in_1', 'amount': 100}");
    job(withOne(), COLUMNS + ", match: [amount]", ", repair: true");
    assertThat(run()).containsExactly("extra 1.50 repaired", "missing 100.00 repaired");
    assertThat(run()).isEmpty();
  }

  @Test
  void nullIsNotEmptyText() {
    put(
        "{'id': 'in_1', 'amount': 1.5, 'memo': ''}",
        "{'id': 'in_2', 'amount': null}",
        "{'id': 'in_4', 'amount': 4.5, 'memo': null}");
    db.execute("update invoices set memo = '' where billing_id = 'in_3'");
    job(withOne(), COLUMNS, "");
    assertThat(run()).containsExactly("changed in_1", "changed in_2", "changed in_3");
  }

  @Test
  void valuesAreComparedInTheirColumnsTypes() {
    db.execute(
        "drop table invoices",
        "create table invoices (id bigint primary key, n numeric, at timestamptz, day date, ok"
            + " boolean, doc jsonb, u uuid, f float8)",
        "insert into invoices select id, 1.10, '2026-01-01 00:00:00.000001Z', '2026-01-02', true,"
            + " '{\"b\": 9007199254740993, \"a\": 1}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 0.1"
            + " from generate_series(9007199254740992, 9007199254740993) id");
    items.clear();
    String item =
        "{'id': %s, 'n': %s, 'at': '2026-01-01T01:00:00.00000%s+01:00', 'day': '2026-01-02', 'ok':"
            + " true, 'doc': {'a': 1, 'b': %s}, 'u': 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 'f':"
            + " 1e-1}";
    put(
        item.formatted("9007199254740992", "1.1", 1, "9007199254740993"),
        item.formatted("9007199254740993", "1.1000000000000000001", 2, "9007199254740992"));
    job(
        withOne(),
        "columns: {id: /id, n: /n, at: /at, day: /day, ok: /ok, doc: {at: /doc, type: jsonb}, u:"
            + " /u, f: /f}",
        "");
    assertThat(run()).containsExactly("changed 9007199254740993");
    assertThat(lines(REPORT).get(0).get("columns")).hasToString("[\"n\",\"at\",\"doc\"]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'amount': 'secret' | amount",
        "'amount': 1.501 | amount",
        "'amount': 1e12 | amount",
        "'memo': 'secret\\u0000' | memo"
      })
  void anItemThatDoesNotFitIsNamedAndTheApiIsThenListedAgain(String member, String column) {
    put("{'id': 'in_1', " + member + "}");
    job(http(), COLUMNS, "");
    failed(user.runDirectly(), ErrorCode.ROW_REJECTED)
        .contains("in_1", column)
        .doesNotContain("secret");
    assertThat(user.file(REPORT)).doesNotExist();

    put("{'id': 'in_1', 'amount': 1.5}");
    assertThat(run()).isEmpty();
  }

  @Test
  void anEmptyListingOrTableDiffersInEveryRow() {
    job(http(), COLUMNS, "");
    unlisted.addAll(items.keySet());
    assertThat(run()).hasSize(25).allMatch(line -> line.startsWith("extra"));
    unlisted.clear();
    db.execute("truncate invoices");
    assertThat(run()).hasSize(25).allMatch(line -> line.startsWith("missing"));
  }

  @Test
  void moreDifferencesThanOneBatchAllHaveTheirValues() {
    db.execute("insert into invoices select 'gone_' || n, n from generate_series(1, 2500) n");
    job(http(), COLUMNS, ", repair: true, max_delete: 100%");
    assertThat(run()).hasSize(2500).allMatch(line -> line.matches("extra gone_\\d+ repaired"));
    assertThat(lines(REPORT)).allMatch(line -> line.at("/values/amount/target").isTextual());
    assertThat(db.rows("invoices")).hasSize(25);
  }

  @Test
  void columnsMayHaveTheNamesThatTheComparisonUses() {
    db.execute(
        "alter table invoices rename billing_id to key",
        "alter table invoices rename amount to \"x\"\"y?\"",
        "alter table invoices rename memo to kind",
        "alter table invoices add s text, add t text, add version text, add copies text",
        "update invoices set t = 'x' where key = 'in_1'",
        "delete from invoices where key = 'in_2'",
        "insert into invoices values ('gone')");
    job(
        withOne(),
        "columns: {key: /id, 'x\"y?': /amount, kind: /memo, s: /memo, t: /memo, version: /memo,"
            + " copies: /memo}",
        ", repair: true");
    assertThat(run())
        .containsExactly("changed in_1 repaired", "extra gone repaired", "missing in_2 repaired");
  }

  @Test
  void childrenAreMatchedWithTheirParents() {
    db.execute(
        "drop table invoices",
        "create table invoices (_parent_id text, id text, primary key (_parent_id, id))",
        "insert into invoices values ('a', '1'), ('a', '2')");
    api.answerWith(
        request ->
            MockServer.Reply.ok(
                request.url().getPath().equals("/parents")
                    ? "[{\"id\": \"a\"}, {\"id\": \"b\"}]"
                    : "[{\"id\": 1}]"));
    String paging = "items: '', id: /id, next: {link: true}";
    job(
        "http: \"%1$s/parents/{id}\", %2$s, for_each: {http: \"%1$s/parents\", %2$s}"
            .formatted(api.url(), paging),
        "columns: {id: /id}",
        "");
    assertThat(run()).containsExactly("extra a,2", "missing b,1");
  }
}
