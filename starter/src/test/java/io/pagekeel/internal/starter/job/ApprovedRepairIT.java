package io.pagekeel.internal.starter.job;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.engine.repair.Repairer;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.starter.fixture.WarehouseScenario;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code repair: approve}, from a dataset and from an API that lists the same table. */
class ApprovedRepairIT extends WarehouseScenario {
  private static final JobId JOB = JobId.of("job");
  private static final String ROWS = "select id || ' ' || amount from invoices order by id";

  enum From {
    DATASET,
    API,
    API_WITH_ONE
  }

  @AutoClose private final MockServer api = new MockServer(this::answer);

  private MockServer.Reply answer(MockServer.Request request) {
    String item = "select json_build_object('id', id, 'amount', amount::text) from invoices";
    String id = request.url().getPath().substring(1);
    if (id.isEmpty()) {
      return MockServer.Reply.ok(
          "{\"items\":" + db.column(item + " order by id") + ",\"next\":null}");
    }
    List<String> found = db.column(item + " where id = " + Integer.parseInt(id));
    return found.isEmpty() ? MockServer.Reply.of(404, "{}") : MockServer.Reply.ok(found.get(0));
  }

  /** 1 and 2 are missing, 3 and 4 changed, and 101 and 102 extra. Returns the comparison's pass. */
  private String givenAReport(From from) throws InterruptedException {
    db.execute(
        "create table invoices (id int primary key, amount numeric)",
        "insert into invoices select n, n from generate_series(1, 100) n");
    warehouse.execute(
        "create table invoices (id int primary key, amount numeric, note text default 'ours')",
        "insert into invoices select n, n from generate_series(3, 102) n",
        "update invoices set amount = 0 where id in (3, 4)");
    user.otherSections =
        "databases: {db: \"%s\", warehouse: \"%s\"}\ndatasets: {invoices: {database: db, table: invoices}}\n"
            .formatted(db.url(), warehouse.url());
    String listing =
        "http: \""
            + api.url()
            + "/\", items: /items, id: /id, next: {cursor: /next, param: cursor}";
    String source =
        switch (from) {
          case DATASET -> "dataset: invoices";
          case API -> listing;
          case API_WITH_ONE -> listing + ", one: \"" + api.url() + "/{id}\"";
        };
    String columns = from == From.DATASET ? "" : ", columns: {id: /id, amount: /amount}";
    user.job(
        source,
        "to: {database: warehouse, table: invoices"
            + columns
            + "}, mode: reconcile, repair: approve");
    List<String> before = warehouse.column(ROWS);
    String pass = completes().pass();
    assertThat(warehouse.column(ROWS)).isEqualTo(before);
    return pass;
  }

  private Repairs repairs() {
    return new Repairs(user.config());
  }

  private RepairRequest ask(String pass, Integer... ids) {
    List<Key> keys = Stream.of(ids).map(id -> new Key(List.of(id.toString()))).toList();
    return repairs().ask(JOB, pass, keys.isEmpty() ? null : keys, "agent");
  }

  private RepairRequest approve(RepairRequest request) {
    repairs().decide(JOB, request.id(), RepairRequest.State.APPROVED, "dba");
    return settle(request);
  }

  private RepairRequest settle(RepairRequest request) {
    return repairs().settle(user.wired(), request.id(), false).orElseThrow();
  }

  private List<String> differingIds() {
    return Sets.symmetricDifference(Set.copyOf(db.column(ROWS)), Set.copyOf(warehouse.column(ROWS)))
        .stream()
        .map(row -> row.substring(0, row.indexOf(' ')))
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void onlyTheChosenLinesAreApplied(From from) throws Exception {
    RepairRequest request = ask(givenAReport(from), 1, 3, 101);
    assertThat(settle(request).state()).isEqualTo(RepairRequest.State.WAITING);
    assertThat(differingIds()).hasSize(6);

    RepairRequest.Result result = approve(request).result();

    assertThat(differingIds()).containsExactlyInAnyOrder("2", "4", "102");
    assertThat(List.of(result.repaired(), result.moved())).containsExactly(3L, 0L);
    assertThat(
            Files.readAllLines(Path.of(result.before())).stream()
                .map(line -> Exports.json(line).path("row").toString()))
        .containsExactlyInAnyOrder(
            "null",
            "{\"id\":3,\"note\":\"ours\",\"amount\":0}",
            "{\"id\":101,\"note\":\"ours\",\"amount\":101}");
  }

  @ParameterizedTest
  @EnumSource
  void aLineWhoseSourceHasMovedIsLeftAlone(From from) throws Exception {
    RepairRequest request = ask(givenAReport(from));
    db.execute(
        "update invoices set amount = -1 where id in (1, 50)",
        "delete from invoices where id = 3",
        "insert into invoices values (101, 7)");

    RepairRequest.Result result = approve(request).result();

    assertThat(differingIds()).containsExactlyInAnyOrder("1", "3", "50", "101");
    assertThat(warehouse.column(ROWS)).contains("3 0", "50 50", "101 101").doesNotContain("1 1");
    assertThat(List.of(result.repaired(), result.moved())).containsExactly(3L, 3L);
  }

  @ParameterizedTest
  @EnumSource
  void aLineWhoseTargetHasMovedIsLeftAlone(From from) throws Exception {
    RepairRequest request = ask(givenAReport(from));
    warehouse.execute(
        "insert into invoices values (1, -1)",
        "update invoices set amount = -1 where id in (3, 101)");

    RepairRequest.Result result = approve(request).result();

    assertThat(warehouse.column("select id from invoices where amount = -1"))
        .containsExactlyInAnyOrder("1", "3", "101");
    assertThat(differingIds()).containsExactlyInAnyOrder("1", "3", "101");
    assertThat(List.of(result.repaired(), result.moved())).containsExactly(3L, 3L);
  }

  @ParameterizedTest
  @EnumSource
  void aRowThatWasWrittenInAnyColumnIsNotDeleted(From from) throws Exception {
    RepairRequest request = ask(givenAReport(from));
    warehouse.execute("update invoices set note = 'keep' where id in (3, 101)");

    RepairRequest.Result result = approve(request).result();

    assertThat(differingIds()).containsExactly("101");
    assertThat(warehouse.column("select id from invoices where note = 'keep'"))
        .containsExactlyInAnyOrder("3", "101");
    assertThat(List.of(result.repaired(), result.moved())).containsExactly(5L, 1L);
  }

  @Test
  void noFileTellsWhatTheDatasetKeepsBack() throws Exception {
    String table = "create table invoices (id int primary key, email text, ssn text)";
    db.execute(table, "insert into invoices values (1, 'secret a', 'secret b')");
    warehouse.execute(
        table,
        "insert into invoices values (1, 'secret a', 'secret b'), (2, 'secret c', 'secret d')");
    user.otherSections =
        """
        databases: {db: "%s", warehouse: "%s"}
        datasets: {invoices: {database: db, table: invoices, mask: {email: hash}, exclude: [ssn]}}
        """
            .formatted(db.url(), warehouse.url());
    user.job(
        "dataset: invoices",
        "to: {database: warehouse, table: invoices}, mode: reconcile, repair: approve, report:"
            + " report.jsonl");
    String digestOfAGuess =
        warehouse
            .column("select encode(sha256(textsend(array['1', 'secret a']::text)), 'base64')")
            .get(0);

    RepairRequest.Result result = approve(ask(completes().pass())).result();

    assertThat(result.repaired()).isEqualTo(2);
    assertThat(
            Files.readAllLines(Path.of(result.before())).stream()
                .map(line -> Exports.json(line).path("row").toString()))
        .containsExactly("{\"id\":1}", "{\"id\":2}");
    assertThat(Files.readString(user.file("report.jsonl.rows")))
        .doesNotContain("secret", digestOfAGuess);
  }

  @ParameterizedTest
  @EnumSource
  void aCrashBeforeTheResultIsStoredAppliesNothingTwice(From from) throws Exception {
    RepairRequest request = ask(givenAReport(from));
    RepairRequest approved =
        repairs().decide(JOB, request.id(), RepairRequest.State.APPROVED, "dba");
    SingleJob job = user.wired();
    RepairRequest.Result first = ((Repairer) job.consumer()).repair(job, approved).orElseThrow();
    warehouse.execute("update invoices set amount = 0 where id = 3");

    assertThat(settle(approved).result()).isEqualTo(first);
    assertThat(differingIds()).containsExactly("3");
    assertThat(Files.readAllLines(Path.of(first.before()))).hasSize(6);
  }

  @ParameterizedTest
  @EnumSource
  void aNewComparisonVoidsARequest(From from) throws Exception {
    String pass = givenAReport(from);
    RepairRequest request = ask(pass);
    completes();

    assertThat(approve(request).state()).isEqualTo(RepairRequest.State.VOID);
    assertThat(differingIds()).hasSize(6);
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> ask(pass));
  }

  @Test
  void sevenDaysVoidARequestEvenIfItIsApprovedThen() throws Exception {
    String pass = givenAReport(From.DATASET);
    RepairRequest old =
        RepairRequest.of(
            JOB,
            pass,
            null,
            6,
            "agent",
            Instant.now().minus(RepairRequest.LIFETIME).minusSeconds(1));
    user.config().jobs().repairRequests().update(JOB, none -> old);

    assertThat(repairs().beside(JOB, Optional.empty()).orElseThrow().state())
        .isEqualTo(RepairRequest.State.VOID);
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> approve(old));
    assertThat(settle(old).state()).isEqualTo(RepairRequest.State.VOID);
    assertThat(differingIds()).hasSize(6);
  }

  @Test
  void anApprovedRequestThatNoWorkerReachesWithinSevenDaysIsVoid() throws Exception {
    Instant longAgo = Instant.now().minus(RepairRequest.LIFETIME).minusSeconds(1);
    RepairRequest old =
        RepairRequest.of(JOB, givenAReport(From.DATASET), null, 6, "agent", longAgo)
            .decided(RepairRequest.State.APPROVED, "dba", longAgo);
    user.config().jobs().repairRequests().update(JOB, none -> old);

    assertThat(settle(old).state()).isEqualTo(RepairRequest.State.VOID);
    assertThat(differingIds()).hasSize(6);
  }

  @Test
  void aRequestThatWaitsCannotBeSwappedForAnother() throws Exception {
    String pass = givenAReport(From.DATASET);
    RepairRequest first = ask(pass, 1, 2);

    assertThat(ask(pass, 2, 1)).isEqualTo(first);
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> ask(pass));
    repairs().decide(JOB, first.id(), RepairRequest.State.DENIED, "dba");
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> approve(first));
    assertFails(ErrorCode.INVALID_ARGUMENT, () -> ask(pass, 1, 50));
    assertThat(ask(pass, 3).state()).isEqualTo(RepairRequest.State.WAITING);
    assertThat(differingIds()).hasSize(6);
  }

  @ParameterizedTest
  @EnumSource
  void aRepairThatFailsChangesNothingAndWaitsForAnotherApproval(From from) throws Exception {
    RepairRequest request = ask(givenAReport(from));
    warehouse.execute(
        "create table payments (invoice int references invoices)",
        "insert into payments values (101)");

    assertThat(approve(request).error().message()).contains("payments");
    assertThat(differingIds()).hasSize(6);
    warehouse.execute("drop table payments");
    assertThat(settle(request).result()).isNull();
    assertThat(approve(request).result().repaired()).isEqualTo(6);
    assertThat(differingIds()).isEmpty();
  }

  @Test
  void anApprovalDoesNotLiftMaxDelete() throws Exception {
    givenAReport(From.API);
    db.execute("delete from invoices where id > 80");
    RepairRequest request = ask(completes().pass());

    assertThat(approve(request).error().code()).isEqualTo(ErrorCode.TOO_MANY_DELETES);
    assertThat(differingIds()).hasSize(26);
  }
}
