package io.pagekeel.internal.starter.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.endpoint.check.Finding;
import io.pagekeel.internal.starter.fixture.WarehouseScenario;
import io.pagekeel.internal.starter.setup.ConfigCheck;
import io.pagekeel.internal.testing.Duck;
import io.pagekeel.internal.testing.MockServer;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reconciliation's report as the source of another job. */
class ReportSourceIT extends WarehouseScenario {
  @AutoClose private final MockServer crm = new MockServer(request -> MockServer.Reply.of(204, ""));

  private boolean repairs;

  @BeforeEach
  void oneDifferenceOfEachKind() {
    String table =
        "create table invoices (id bigint primary key, amount numeric, tags text[], doc jsonb, at"
            + " timestamptz, note text)";
    db.execute(
        table,
        "insert into invoices values (1, 9.90, '{a,\"b c\"}', '{\"n\": 1.10}', '2026-01-01"
            + " 00:00+00', repeat('ü', 2000)), (2, 2, null, 'null', null, ''), (4, 4, null, null,"
            + " null, null)");
    warehouse.execute(table, "insert into invoices (id, amount) values (2, 0), (3, 3), (4, 4)");
  }

  private void configure(String kinds, String rest) {
    user.configure(
        """
        databases: {db: "%s", warehouse: "%s"}
        datasets: {invoices: {database: db, table: invoices}}
        jobs:
          audit: {from: {dataset: invoices}, to: {database: warehouse, table: invoices}, mode: reconcile, repair: %s, max_delete: 100%%, retry_for: 1ms}
          job: {from: {report: audit%s}, %s}
        """
            .formatted(db.url(), warehouse.url(), repairs, kinds, rest));
  }

  private void audit() throws InterruptedException {
    assertThat(user.run("audit", false).error()).isNull();
  }

  private List<String> keysSent() {
    List<String> keys =
        crm.requests.stream().map(request -> request.header("Idempotency-Key")).toList();
    crm.requests.clear();
    return keys;
  }

  @Test
  void aFileGetsWholeRowsAsADatasetWritesThem() throws Exception {
    configure("", "to: {file: out.jsonl}");
    stops("invalid_configuration").contains("pagekeel run audit");
    audit();
    runs();

    assertThat(Files.readAllLines(user.file("out.jsonl")))
        .containsExactlyInAnyOrder(
"""
{"id":"1","amount":"9.90","tags":["a","b c"],"doc":{"n":1.10},"at":"2026-01-01T00:00:00.000000Z","note":"%s","_kind":"missing"}
{"id":"2","amount":"2","tags":null,"doc":null,"at":null,"note":"","_kind":"changed"}
{"id":"3","amount":"3","tags":null,"at":null,"note":null,"_kind":"extra"}
"""
                .formatted("ü".repeat(2000))
                .lines()
                .toArray(String[]::new));
  }

  @Test
  void checkFindsNoFaultInAJobWhoseReportIsYetToCome() {
    configure("", "after: audit, to: {file: out.jsonl}");

    assertThat(ConfigCheck.of(user.config()))
        .filteredOn(finding -> finding.subject().equals("job"))
        .map(Finding::code)
        .containsExactly(Finding.Code.FIRST_PAGE);
  }

  @Test
  void aTableGetsTheChosenKinds() throws Exception {
    warehouse.execute("create table found (like invoices including all, _kind text)");
    configure(", kinds: [missing, changed]", "to: {database: warehouse, table: found}");
    audit();
    runs();

    assertThat(warehouse.column("select _kind from found order by id"))
        .containsExactly("missing", "changed");
    warehouse.execute("alter table found drop _kind");
    db.execute("delete from invoices where id = 4");
    assertThat(warehouse.rows("found")).isEqualTo(db.rows("invoices"));
  }

  @Test
  void parquetHasTheColumnsTypes() throws Exception {
    configure("", "to: {file: out.parquet}");
    audit();

    assertThat(runs().path("rows").asInt()).isEqualTo(3);
    assertThat(
            Duck.column(
                "select concat_ws(' ', typeof(id), doc, _kind) from '"
                    + user.file("out.parquet")
                    + "' order by id"))
        .containsExactly("BIGINT {\"n\": 1.10} missing", "BIGINT null changed", "BIGINT extra");
  }

  @ParameterizedTest
  @ValueSource(strings = {"row", "page"})
  void theLinesOfOneReportKeepTheirKeysInEveryRun(String per) throws Exception {
    configure("", "to: {webhook: \"" + crm.url() + "\", per: " + per + "}, page_size: 2");
    audit();
    runs();
    List<String> first = keysSent();
    restarts();

    assertThat(keysSent())
        .isEqualTo(first)
        .doesNotHaveDuplicates()
        .hasSize(per.equals("row") ? 3 : 2);
    audit();
    runs();
    assertThat(keysSent()).hasSameSizeAs(first).doesNotContainAnyElementsOf(first);
  }

  @Test
  void aRefusedLineIsOfferedAgainAlthoughItsRowIsRepaired() throws Exception {
    repairs = true;
    configure("", "to: {webhook: \"" + crm.url() + "/{id}\", rejected: [409]}, rejects: {max: 5}");
    crm.answerWith(
        request -> MockServer.Reply.of(request.url().getPath().equals("/2") ? 409 : 204, ""));
    audit();
    assertThat(completes().last().rejected()).isEqualTo(1);
    crm.requests.clear();
    crm.answerWith(request -> MockServer.Reply.of(204, ""));
    audit();
    runs();

    assertThat(crm.requests.stream().map(request -> request.url().getPath())).containsExactly("/2");
  }

  @Test
  void theLinesThatAnAbandonedPassHasRepairedAreDelivered() throws Exception {
    repairs = true;
    configure("", "after: audit, to: {webhook: \"" + crm.url() + "/{_kind}/{id}\"}");
    warehouse.execute(
        "create table payments (invoice bigint references invoices)",
        "insert into payments values (3)");
    assertThat(user.run("audit", false).error().message()).contains("payments");
    warehouse.execute("drop table payments");

    assertThat(user.run("audit", true).error().nextStep()).contains("pagekeel run job");
    assertThat(user.run("audit", false).error().nextStep()).contains("pagekeel run job");
    runs();
    audit();
    runs();

    assertThat(crm.requests.stream().map(request -> request.url().getPath()))
        .containsExactlyInAnyOrder("/missing/1", "/changed/2", "/extra/3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"after: audit, ", "schedule: '@daily', ", ""})
  void aReportWithRepairedLinesIsNotReplacedBeforeItsReaderHasDeliveredIt(String start)
      throws Exception {
    repairs = true;
    configure("", start + "to: {webhook: \"" + crm.url() + "/{id}\"}");
    audit();

    assertThat(user.run("audit", false).error().nextStep()).contains("pagekeel run job");
    assertThat(runs().path("rows").asInt()).isEqualTo(3);
    audit();
    audit();
    assertThat(runs().path("rows").asInt()).isZero();
  }

  @Test
  void anUnfinishedPassGivesWayToTheNextReport() throws Exception {
    configure(
        "",
        "to: {webhook: \"" + crm.url() + "/{id}\", body: {amount: \"{amount}\"}}, page_size: 3");
    crm.answerWith(MockServer.script(MockServer.Reply.of(302, ""), MockServer.Reply.of(204, "")));
    audit();
    stops("bad_reply");
    crm.requests.clear();
    db.execute("update invoices set amount = 77 where id in (1, 2)");
    audit();
    runs();

    assertThat(crm.requests.stream().map(request -> request.url() + " " + request.body()))
        .containsExactlyInAnyOrder(
            "/1 {\"amount\":\"77\"}", "/2 {\"amount\":\"77\"}", "/3 {\"amount\":\"3\"}");
  }
}
