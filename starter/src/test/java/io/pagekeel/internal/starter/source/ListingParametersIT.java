package io.pagekeel.internal.starter.source;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.starter.run.RunCleaner;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs from an API that have parameters or a tenant. */
class ListingParametersIT extends BillingScenario {
  private static final String REPORT = "report/acme/2026-01-01_2026-02-01.jsonl";
  private static final String RUNS = "parameters: [start, end]";
  private static final String TABLE =
      "table: invoices, columns: {id: /id, day: {at: /day, type: date}, amount: /amount}";
  private static final String OWNED = TABLE + ", tenant_column: tenant";
  private static final String MOVABLE_WINDOW =
      OWNED + ", filters: {start: {column: day, op: '>='}, end: {column: day, op: '<'}}";
  private static final String WINDOW = MOVABLE_WINDOW + ", immutable: [day]";
  private static final String RECONCILE =
      RUNS + ", mode: reconcile, report: 'report/{tenant}/{start}_{end}.jsonl'";
  private static final Map<String, Object> JANUARY =
      Map.of("start", "2026-01-01", "end", "2026-02-01");
  private static final String AWKWARD = "a&b=c#d \"e\", \\\\ {tenant} ${HOME} ü+%41/../";

  @BeforeEach
  void makeEqualSides() {
    user.otherSections =
        """
        databases: {db: "%s"}
        clients: {acme: {tenant: acme}, globex: {tenant: globex}, ops: {}, odd: {tenant: "../globex"}}
        """
            .formatted(db.url());
    db.execute(
        "create table invoices (id text primary key, tenant text, day date, amount numeric)");
    for (String row :
        List.of(
            "a1 acme 2026-01-01",
            "a2 acme 2026-01-15",
            "a3 acme 2026-01-31",
            "a4 acme 2026-02-01",
            "a5 acme 2026-03-01",
            "g1 globex 2026-01-10")) {
      Object[] values = row.split(" ", -1);
      put("{'id': '%s', 'owner': '%s', 'day': '%s', 'amount': 1}".formatted(values));
      db.execute("insert into invoices values ('%s', '%s', '%s', 1)".formatted(values));
    }
    // Unlike the job's window, this includes its end.
    lists =
        (request, item) ->
            request.url().getPath().startsWith("/" + item.get("owner").asText() + "/")
                && item.path("day").asText("2026-01-02").compareTo(request.parameter("from")) >= 0
                && item.path("day").asText("2026-01-02").compareTo(request.parameter("to")) <= 0;
  }

  private String listing() {
    return "client: caller, http: \"%s/{tenant}/invoices?from={start}&to={end}\", %s"
        .formatted(api.url(), PAGING);
  }

  private String one(String path) {
    return ", one: \"" + api.url() + path + "\"";
  }

  private JobId identify(String job, String client, Map<String, Object> arguments) {
    return user.config()
        .jobs()
        .identifier(job)
        .asClient(Maps.transformValues(arguments, Json.MAPPER::valueToTree), client);
  }

  private JobStatus run(String client, Map<String, Object> arguments) {
    return user.runDirectly(identify("job", client, arguments).text(), StartRequest.PLAIN);
  }

  private List<String> rows() {
    return db.column("select concat_ws(' ', id, tenant, day, amount) from invoices order by id");
  }

  private void damageEveryRun() {
    db.execute(
        "update invoices set amount = 2 where id in ('a1', 'a4', 'a5', 'g1')",
        "delete from invoices where id = 'a2'",
        "insert into invoices values ('x1', 'acme', '2026-01-20', 1), ('x2', 'acme', '2026-02-20',"
            + " 1), ('x3', 'globex', '2026-01-20', 1), ('x4', null, '2026-01-20', 1)");
  }

  private void assertOnlyAcmesJanuaryIsRepaired() {
    assertThat(rows())
        .containsExactly(
            "a1 acme 2026-01-01 1",
            "a2 acme 2026-01-15 1",
            "a3 acme 2026-01-31 1",
            "a4 acme 2026-02-01 2",
            "a5 acme 2026-03-01 2",
            "g1 globex 2026-01-10 2",
            "x2 acme 2026-02-20 1",
            "x3 globex 2026-01-20 1",
            "x4 2026-01-20 1");
  }

  @Test
  void aRunComparesAndRepairsOnlyItsTenantAndWindow() {
    damageEveryRun();
    user.job(
        listing() + one("/{tenant}/invoices/{id}"),
        "to: {" + WINDOW + "}, repair: true, " + RECONCILE);
    completed(run("acme", JANUARY));
    assertThat(reported(REPORT))
        .containsExactly("changed a1 repaired", "extra x1 repaired", "missing a2 repaired");
    assertOnlyAcmesJanuaryIsRepaired();
    assertThat(api.requests).allMatch(request -> request.url().getPath().startsWith("/acme/"));
  }

  @Test
  void aRunReplacesOnlyItsTenantAndWindow() {
    damageEveryRun();
    user.job(listing(), "to: {" + WINDOW + ", write: replace}, " + RUNS);
    completed(run("acme", JANUARY));
    assertOnlyAcmesJanuaryIsRepaired();
  }

  @Test
  void aReplaceWithoutAKeyDoublesNoItemOfAnotherWindow() {
    db.execute("alter table invoices drop constraint invoices_pkey");
    damageEveryRun();
    user.job(listing(), "to: {" + WINDOW + ", write: replace}, " + RUNS);
    completed(run("acme", JANUARY));
    assertOnlyAcmesJanuaryIsRepaired();
  }

  @Test
  void aRowThatHasMovedIntoOrOutOfTheWindowIsChanged() {
    db.execute(
        "update invoices set day = '2026-01-05' where id = 'a5'",
        "update invoices set day = '2025-01-01' where id = 'a1'");
    user.job(
        listing() + one("/{tenant}/invoices/{id}"),
        "to: {" + MOVABLE_WINDOW + "}, repair: true, " + RECONCILE);
    completed(run("acme", JANUARY));
    assertThat(reported(REPORT)).containsExactly("changed a1 repaired", "changed a5 repaired");
    assertThat(rows()).contains("a1 acme 2026-01-01 1", "a5 acme 2026-03-01 1");
  }

  @TestFactory
  Stream<DynamicTest> refusesAJobThatWouldDeleteTheRowOfAnItemThatHasOnlyMoved() {
    String window = "to: {" + MOVABLE_WINDOW;
    String whole = "http: \"%s/invoices?amount=1\", %s".formatted(api.url(), PAGING);
    return refusals(
        new String[] {listing(), window + ", write: replace}, " + RUNS, "immutable: [day]"},
        new String[] {listing(), window + "}, repair: true, " + RECONCILE, "immutable: [day]"},
        new String[] {listing(), window + "}, repair: approve, " + RECONCILE, "immutable: [day]"},
        new String[] {
          listing(), window + ", immutable: [id], write: replace}, " + RUNS, "immutable: [day]"
        },
        new String[] {
          listing(), window + ", immutable: [dya], write: replace}, " + RUNS, "not among the job's"
        },
        new String[] {
          whole,
          "to: {" + TABLE + ", filters: {amount: {value: 1}}, write: replace}",
          "immutable: [amount]"
        },
        new String[] {
          whole.replace("=1", "={amount}"),
          "to: {" + TABLE + ", write: replace}, parameters: [amount]",
          "immutable: [amount]"
        });
  }

  @Test
  void noJobIsToldThatAnItemWhichMayOnlyHaveMovedIsExtra() {
    String file = "file: 'pushed/{tenant}/{start}_{end}.jsonl'";
    withFollower(MOVABLE_WINDOW, "", file);
    assertFails(ErrorCode.INVALID_CONFIGURATION, () -> user.config().jobs().spec("push"))
        .contains("as extra");

    withFollower(MOVABLE_WINDOW, ", kinds: [missing, changed]", file);
    completed(run("acme", JANUARY));
    completed(user.runDirectly(identify("push", "acme", JANUARY).text(), StartRequest.PLAIN));
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "approve"})
  void anItemThatLeavesTheWindowKeepsARowIfItsKeyMovesWithIt(String repair) {
    db.execute("alter table invoices drop constraint invoices_pkey, add primary key (id, day)");
    put("{'id': 'a2', 'owner': 'acme', 'day': '2026-05-05', 'amount': 1}");
    user.job(
        listing() + one("/{tenant}/invoices/{id}"),
        "to: {" + MOVABLE_WINDOW + "}, repair: " + repair + ", " + RECONCILE);

    String pass = completed(run("acme", JANUARY)).pass();
    if (repair.equals("approve")) {
      JobId job = identify("job", "acme", JANUARY);
      Repairs repairs = new Repairs(user.config());
      String request = repairs.ask(job, pass, null, "agent").id();
      repairs.decide(job, request, RepairRequest.State.APPROVED, "dba");
      repairs.settle(user.wired(job), request, false);
    }

    assertThat(rows())
        .filteredOn(row -> row.startsWith("a2"))
        .containsExactly("a2 acme 2026-05-05 1");
  }

  @Test
  void aListedItemThatNoWindowHoldsIsCompared() {
    put("{'id': 'a6', 'owner': 'acme'}");
    user.job(listing(), "to: {" + WINDOW + "}, " + RECONCILE);
    completed(run("acme", JANUARY));
    assertThat(reported(REPORT)).containsExactly("missing a6");
  }

  private static Stream<String> writingJobs() {
    return Stream.of(
        "to: {" + OWNED + "}, " + RUNS,
        "to: {" + WINDOW + ", write: replace}, " + RUNS,
        "to: {" + WINDOW + "}, repair: true, " + RECONCILE);
  }

  @ParameterizedTest
  @MethodSource("writingJobs")
  void anotherTenantsRowIsNeverOverwritten(String rest) {
    put("{'id': 'g1', 'owner': 'acme', 'day': '2026-01-11', 'amount': 5}");
    user.job(listing(), rest);
    failed(run("acme", JANUARY), ErrorCode.KEY_TAKEN);
    assertThat(rows()).contains("g1 globex 2026-01-10 1");
  }

  @ParameterizedTest
  @MethodSource("writingJobs")
  void tenantsMayShareIds(String rest) {
    db.execute("alter table invoices drop constraint invoices_pkey, add primary key (tenant, id)");
    put("{'id': 'g1', 'owner': 'acme', 'day': '2026-01-11', 'amount': 5}");
    user.job(listing(), rest);
    completed(run("acme", JANUARY));
    assertThat(rows()).contains("g1 globex 2026-01-10 1", "g1 acme 2026-01-11 5");
  }

  @ParameterizedTest
  @MethodSource("writingJobs")
  void aListedItemOfAnotherTenantFailsTheRunWithoutBeingNamed(String rest) {
    lists = (request, item) -> true;
    put("{'id': 'g1', 'owner': 'globex', 'day': '2026-01-11', 'amount': 5}");
    user.job(listing(), rest.replace("id: /id,", "id: /id, tenant: /owner,"));
    failed(run("acme", JANUARY), ErrorCode.BAD_REPLY)
        .contains("another tenant")
        .doesNotContain("g1", "globex");
    assertThat(rows()).contains("g1 globex 2026-01-10 1");
  }

  @Test
  void anItemThatOneGivesForAnotherTenantIsUnknown() {
    db.execute("update invoices set tenant = 'acme', amount = 2 where id = 'g1'");
    user.job(
        listing() + one("/invoices/{id}"),
        "to: {" + WINDOW.replace("id: /id,", "id: /id, tenant: /owner,") + "}, " + RECONCILE);
    completed(run("acme", JANUARY));
    assertThat(reported(REPORT)).containsExactly("extra g1");
    assertThat(Exports.text(user.file(REPORT))).doesNotContain("globex");
  }

  @Test
  void aNewTableGetsTheTenantsColumn() {
    db.execute("drop table invoices");
    user.job(listing(), "to: {" + WINDOW + ", write: replace}, " + RUNS);
    completed(run("acme", JANUARY));
    completed(run("globex", JANUARY));
    assertThat(db.column("select id || tenant from invoices order by 1"))
        .containsExactly("a1acme", "a2acme", "a3acme", "g1globex");
  }

  @Test
  void aParameterRestrictsTheColumnOfItsName() {
    lists = (request, item) -> item.get("day").asText().equals(request.parameter("day"));
    damageEveryRun();
    user.job(
        "http: \"%s/invoices?day={day}\", %s".formatted(api.url(), PAGING),
        "to: {" + TABLE + "}, parameters: [day], mode: reconcile, report: '{day}.jsonl'");
    completed(run(null, Map.of("day", "2026-01-01")));
    assertThat(reported("2026-01-01.jsonl")).containsExactly("changed a1");

    lists = (request, item) -> true;
    failed(run(null, Map.of("day", "2020-01-01")), ErrorCode.BAD_REPLY)
        .contains("none of the API's items");
  }

  @Test
  void anArgumentThatItsColumnRefusesIsNamedBeforeAnyCall() {
    user.job(
        "http: \"%s/invoices?a={amount}\", %s".formatted(api.url(), PAGING),
        "to: {" + TABLE + "}, parameters: [amount], mode: reconcile");
    failed(run(null, Map.of("amount", "1' or true --")), ErrorCode.INVALID_ARGUMENT);
    assertThat(api.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"today", "01/02/03", "2026-01-01T12:00:00Z", "2026-01-45", "2026-03-01"})
  void aWindowThatIsUnclearOrReversedIsRefused(String start) {
    user.job(listing(), "to: {" + WINDOW + "}, " + RECONCILE);
    failed(run("acme", Map.of("start", start, "end", "2026-02-01")), ErrorCode.INVALID_ARGUMENT);
    assertThat(api.requests).isEmpty();
  }

  @Test
  void anEditOfTheFiltersIsNoticedByAnUnfinishedPass() {
    api.answerWith(
        request ->
            request.parameter("cursor") == null ? answer(request) : MockServer.Reply.of(400, ""));
    user.job(listing(), "to: {" + WINDOW + "}, " + RECONCILE);
    failed(run("acme", JANUARY), ErrorCode.BAD_REPLY);
    user.job(listing(), "to: {" + WINDOW.replace("'<'", "'<='") + "}, " + RECONCILE);
    failed(run("acme", JANUARY), ErrorCode.JOB_CHANGED);
  }

  private MockServer.Request sent(String from, String value) {
    api.answerWith(
        request ->
            !request.body().contains("jsonrpc")
                ? MockServer.Reply.ok("{\"data\": []}")
                : request.body().contains("tools/call")
                    ? MockServer.Reply.ok("{\"result\": {\"structuredContent\": {\"data\": []}}}")
                    : MockServer.Reply.of(400, Map.of("error", Map.of("code", -32600))));
    user.job(
        "client: caller, " + from.replace("API", api.url()) + ", " + PAGING,
        "parameters: [q], to: {file: 'out/{tenant}/{q}.jsonl'}");
    completed(run("acme", Map.of("q", value)));
    return Iterables.getLast(api.requests);
  }

  @Test
  void aValueStaysTextInTheQuery() {
    MockServer.Request request = sent("http: 'API/list?q={q}&t={tenant}'", AWKWARD);
    assertThat(request.url().getRawQuery().split("&", -1)).hasSize(2);
    assertThat(request.parameter("q")).isEqualTo(AWKWARD);
    assertThat(request.parameter("t")).isEqualTo("acme");
  }

  @Test
  void aValueStaysTextInABodyAndNeverEntersAGraphQlQuery() {
    MockServer.Request request =
        sent(
            "http: API, headers: {X-Tenant: 't-{tenant}'}, body: {query: 'query {invoices {q}}',"
                + " variables: {q: '{q}', in: ['is {q} {other}']}}",
            AWKWARD);
    assertThat(request.json())
        .isEqualTo(
            Json.MAPPER.valueToTree(
                Map.of(
                    "query",
                    "query {invoices {q}}",
                    "variables",
                    Map.of("q", AWKWARD, "in", List.of("is " + AWKWARD + " {other}")))));
    assertThat(request.header("X-Tenant")).isEqualTo("t-acme");
  }

  @Test
  void aValueStaysTextInAToolsArguments() {
    assertThat(
            sent("mcp: API, tool: list, arguments: {q: '{q}', t: '{tenant}'}", AWKWARD)
                .json()
                .at("/params/arguments"))
        .isEqualTo(Json.MAPPER.valueToTree(Map.of("q", AWKWARD, "t", "acme")));
  }

  @Test
  void parentsAndChildrenTakeTheArguments() {
    api.answerWith(request -> MockServer.Reply.ok("[{\"id\": \"p 1\"}]"));
    String paging = "items: '', id: /id, next: {link: true}";
    user.job(
        "http: '%1$s/{q}/{id}', %2$s, for_each: {http: '%1$s/parents?q={q}', %2$s}"
            .formatted(api.url(), paging),
        "parameters: [q], to: {file: 'out/{q}.jsonl'}");
    completed(run(null, Map.of("q", "a b")));
    assertThat(api.requests)
        .map(request -> request.url().toString())
        .containsExactly("/parents?q=a%20b", "/a%20b/p%201");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "a/b", "a\\b", "a?b", "a#b", "%2e%2e", "", "{id}", "a\nb"})
  void aValueThatWouldChangeThePathIsRefusedAtTheStart(String value) {
    user.job(
        "http: '%s/{q}/list', %s".formatted(api.url(), PAGING),
        "parameters: [q], to: {file: 'out/{q}.jsonl'}");
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> identify("job", null, Map.of("q", value)));
  }

  @Test
  void refusesAListAHeaderOfTwoLinesAndACallerWithoutAFitTenant() {
    user.job(listing() + ", headers: {X-From: '{start}'}", "to: {" + WINDOW + "}, " + RECONCILE);
    assertFails(
            ErrorCode.INVALID_ARGUMENT,
            () -> identify("job", "acme", Map.of("start", List.of("a"), "end", "b")))
        .contains("one text");
    assertFails(
            ErrorCode.INVALID_ARGUMENT,
            () -> identify("job", "acme", Map.of("start", "a\r\nX-Other: b", "end", "b")))
        .contains("header");
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> identify("job", "ops", JANUARY))
        .contains("no tenant");
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> identify("job", "odd", JANUARY))
        .contains("{tenant}");
  }

  private Stream<DynamicTest> refusals(String[]... cases) {
    return Stream.of(cases)
        .map(
            one ->
                DynamicTest.dynamicTest(
                    one[2],
                    () -> {
                      user.job(one[0], one[1]);
                      assertFails(
                              ErrorCode.INVALID_CONFIGURATION,
                              () -> user.config().jobs().spec("job"))
                          .contains(one[2]);
                    }));
  }

  @TestFactory
  Stream<DynamicTest> refusesAJobWhoseRunsCouldMeet() {
    String reconcile = "to: {" + WINDOW + "}, " + RECONCILE;
    return refusals(
        new String[] {listing(), "to: {" + OWNED + "}, " + RECONCILE, "restricts no column"},
        new String[] {
          listing(), "to: {" + OWNED + ", write: replace}, " + RUNS, "restricts no column"
        },
        new String[] {listing(), "to: {" + TABLE + "}, " + RUNS, "tenant_column is missing"},
        new String[] {
          listing().replace("caller", "acme"),
          "to: {" + TABLE + "}, " + RUNS,
          "tenant_column is missing"
        },
        new String[] {
          listing().replace("caller", "ops"), reconcile, "must name a client that has the tenant"
        },
        new String[] {listing().replace("{tenant}", "all"), reconcile, "where {tenant} goes"},
        new String[] {listing().replace("{end}", "x"), reconcile, "where {end} goes"},
        new String[] {
          listing().replace("{end}", "{ned}"), reconcile, "none of the job's parameters"
        },
        new String[] {
          listing().replace(api.url(), "http://{start}.localhost"), reconcile, "scheme, host"
        },
        new String[] {listing() + one("/invoices/{id}"), reconcile, "lacks {tenant}"},
        new String[] {
          listing(), reconcile.replace("column: day", "column: dya"), "not among the job's"
        },
        new String[] {listing(), "to: {" + WINDOW + "}, " + RUNS, "has no effect without"});
  }

  private void withFollower(String to) {
    withFollower(WINDOW, "", to);
  }

  private void withFollower(String window, String kinds, String to) {
    user.configure(
        user.otherSections
            + """
            jobs:
              job: {from: {%s}, to: {%s}, %s}
              push: {from: {report: job, client: caller%s}, after: job, to: {%s}, %s}
            """
                .formatted(listing(), window, RECONCILE, kinds, to, RUNS));
  }

  @Test
  void aReportIsReadByTheRunWithTheSameArgumentsAndTenant() {
    damageEveryRun();
    withFollower("file: 'pushed/{tenant}/{start}_{end}.jsonl'");
    completed(run("acme", JANUARY));
    completed(run("globex", JANUARY));

    JobId push = identify("push", "globex", JANUARY);
    assertThat(user.config().jobs().followers(identify("job", "globex", JANUARY)))
        .containsExactly(push);
    completed(user.runDirectly(push.text(), StartRequest.PLAIN));

    assertThat(Exports.ids(user.file("pushed/globex/2026-01-01_2026-02-01.jsonl")))
        .containsExactly("g1", "x3");
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> identify("push", "ops", JANUARY));
  }

  @Test
  void aRunIsKeptUntilItsRepairedLinesAreDelivered() {
    damageEveryRun();
    user.configure(
        user.otherSections
            + """
            jobs:
              job: {from: {%s}, to: {%s}, %s, mode: reconcile, repair: true, keep_runs: 1ms}
              push: {from: {report: job, client: caller}, to: {file: 'out/{tenant}/{start}_{end}.jsonl'}, %3$s, keep_runs: 1ms}
            """
                .formatted(listing(), WINDOW, RUNS));
    JobId job = identify("job", "acme", JANUARY);
    RunCleaner cleaner = new RunCleaner(user.config(), user.catalog("job"), run -> false);
    completed(run("acme", JANUARY));

    cleaner.clear("job");
    completed(user.runDirectly(identify("push", "acme", JANUARY).text(), StartRequest.PLAIN));
    cleaner.clear("push");
    cleaner.clear("job");

    assertThat(Exports.ids(user.file("out/acme/2026-01-01_2026-02-01.jsonl")))
        .containsExactlyInAnyOrder("a1", "a2", "x1");
    assertThat(user.config().jobs().reportInStorage(job).orElseThrow().exists()).isFalse();
  }

  @Test
  void aDatasetsReportIsReadByTheRunWithItsSpellingOfTheArguments() {
    db.execute("create table copy (like invoices including all)");
    user.configure(
        user.otherSections
            + """
            datasets:
              invoices: {table: invoices, tenant_column: tenant, clients: [acme], filters: {start: {column: day, op: ">="}}}
            jobs:
              job: {from: {dataset: invoices, client: caller}, parameters: [start], to: {table: copy}, mode: reconcile}
              push: {from: {report: job, client: caller}, parameters: [start], after: job, to: {file: "out/{tenant}/{start}.jsonl"}}
            """);
    completed(run("acme", Map.of("start", "2026-02-01")));

    JobId push = identify("push", "acme", Map.of("start", "20260201"));
    completed(user.runDirectly(push.text(), StartRequest.PLAIN));

    assertThat(Exports.ids(user.file("out/acme/2026-02-01.jsonl"))).containsExactly("a4", "a5");
    assertFails(
        ErrorCode.INVALID_ARGUMENT,
        () -> identify("push", "globex", Map.of("start", "2026-02-01")));
  }

  @Test
  void aReportOfOneTenantOverwritesNoTable() {
    withFollower("table: corrections");
    assertFails(ErrorCode.INVALID_CONFIGURATION, () -> user.config().jobs().spec("push"))
        .contains("another tenant or run");
  }
}
