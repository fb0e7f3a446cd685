package io.pagekeel.internal.activities.files.export;

import static io.pagekeel.internal.activities.files.fixture.TestExport.toFile;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.tables;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.pagekeel.internal.activities.engine.group.ParentJob;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.job.JobSteps;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.files.fixture.SnapshotScenario;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A group's files are all of one instant. */
class GroupExportIT extends SnapshotScenario {
  private static final List<String> TABLES = List.of("checking", "log", "savings");

  /** The table {@code log} has no key. */
  @BeforeEach
  void givenAccounts() {
    db.execute(
        "create table checking (id int primary key, balance int)",
        "insert into checking select n, 100 from generate_series(1, 12) n",
        "create table savings (like checking including all)",
        "insert into savings table checking",
        "create table log (id int, balance int)",
        "insert into log values (0, 0)");
    export(tables("public.*"), toFile("{table}.csv").pageSize(4).lanes(1));
  }

  private void transfer() {
    db.execute(
        "begin; update checking set balance = balance - 7 where id = 1; update savings set balance"
            + " = balance + 7 where id = 12; insert into log select max(id) + 1, 7 from log;"
            + " commit");
  }

  @Test
  void theRowsOfAChildByInheritanceAreInItsOwnFileAlone() throws IOException {
    db.execute(
        "create schema family",
        "create table family.parent (id int primary key)",
        "create table family.child () inherits (family.parent)",
        "insert into family.parent values (1)",
        "insert into family.child values (2)");
    export(tables("family.*"), toFile("{table}.csv"));

    runs();

    assertThat(Files.readAllLines(folder.resolve("family.parent.csv"))).containsExactly("id", "1");
    assertThat(Files.readAllLines(folder.resolve("family.child.csv"))).containsExactly("id", "2");
  }

  private Map<String, List<String>> source() {
    return Maps.toMap(
        TABLES, table -> db.column("select id || ',' || balance from " + table + " order by id"));
  }

  private Map<String, List<String>> exported() {
    return Maps.toMap(TABLES, table -> lines(fileOf(table)));
  }

  private static String fileOf(String table) {
    return "public." + table + ".csv";
  }

  private void assertOneInstant(JobStatus status, int snapshotsLost) {
    TABLES.forEach(table -> assertOneInstant(status, fileOf(table), snapshotsLost));
    assertThat(status.tables()).extracting(TableStatus::asOf).containsOnly(status.last().asOf());
  }

  @Test
  void writesDuringTheExportAreInNoFile() {
    Map<String, List<String>> before = source();
    endpoint.afterEachPage(page -> transfer());

    JobStatus status = runs();

    assertThat(exported()).isEqualTo(before);
    assertOneInstant(status, 0);
    assertThat(status.totals().rows()).isEqualTo(25);
    assertThat(status.resumedAtRows()).isZero();
    Program.until(() -> holders().isEmpty());
  }

  @Test
  void afterALossNoFileAppearsUntilAllAreOfTheNewInstant() {
    AtomicBoolean isLost = new AtomicBoolean();
    List<String> early = new CopyOnWriteArrayList<>();
    endpoint.afterEachPage(
        page -> {
          TABLES.stream().filter(table -> Files.exists(file(fileOf(table)))).forEach(early::add);
          if (!isLost.getAndSet(true)) {
            transfer();
            expireSnapshot();
          }
        });

    JobStatus status = runs();

    assertThat(exported()).isEqualTo(source());
    assertOneInstant(status, 1);
    assertThat(early).isEmpty();
  }

  /** Returns the step that would stage the table's file. */
  private Runnable killedAfterReadingChecking() {
    Job job = job();
    OpenOutcome outcome =
        job.open(new JobActivities.Opening(job.id(), "killed", StartRequest.PLAIN, null));
    PageBatch.Ranges checking = ((OpenOutcome.Reading) outcome).batch().passes().get(0);
    SingleJob table = job.as(ParentJob.class).child(checking.pass().job()).as(SingleJob.class);
    for (Position at : checking.positions()) {
      while (!at.done()) {
        at = JobSteps.copyPage(table, checking.pass(), at).next(at);
      }
    }
    return () -> JobSteps.stage(table, checking.pass());
  }

  @Test
  void aFileThatAKilledRunHadStagedIsNotTheNextRunsResult() {
    killedAfterReadingChecking().run();
    transfer();
    AtomicBoolean hasFailed = new AtomicBoolean();
    endpoint.afterEachCall(
        () -> {
          if (Files.exists(file(fileOf("checking"))) && !hasFailed.getAndSet(true)) {
            throw ErrorCode.UNAVAILABLE.error("the endpoint is down", "");
          }
        });

    JobStatus status = runs();

    assertThat(hasFailed).isTrue();
    assertThat(exported()).isEqualTo(source());
    assertOneInstant(status, 1);
  }

  @Test
  void anOutageThatMeetsOneTableKeepsEveryFileAsItWas() {
    runs();
    Map<String, List<String>> before = source();
    transfer();
    endpoint.afterEachPageOf(
        "savings",
        () -> {
          throw new IllegalStateException("the page cannot be sent");
        });

    stops(ErrorCode.UNAVAILABLE);

    assertThat(exported()).isEqualTo(before);
    endpoint.afterEachCall(() -> {});
    runs();
    assertThat(exported()).isEqualTo(source());
  }

  @Test
  void aTableThatAKilledRunHadReadIsBroughtToTheNextRunsInstant() {
    killedAfterReadingChecking();
    transfer();

    JobStatus status = runs();

    assertThat(exported()).isEqualTo(source());
    assertOneInstant(status, 1);
    assertThat(status.resumedAtRows()).isEqualTo(12);
    assertThat(rowsSent()).isEqualTo(12 + 12 + 2 + 4);
  }

  @Test
  void aTableThatFailsKeepsItsOldFileAndStopsNoOther() {
    String earlier = runs().last().asOf();
    List<String> oldSavings = lines(fileOf("savings"));
    transfer();
    Map<String, List<String>> before = source();
    AtomicBoolean isAltered = new AtomicBoolean();
    endpoint.afterEachPage(
        page -> {
          if (!isAltered.getAndSet(true)) {
            db.execute("alter table savings drop balance");
          }
        });
    configure(toFile("{table}.csv").pageSize(1).lanes(1));

    JobStatus status = run(false);

    assertThat(status.error().message()).contains("1 of 3 tables failed (public.savings)");
    assertThat(lines(fileOf("checking"))).isEqualTo(before.get("checking"));
    assertThat(lines(fileOf("savings"))).isEqualTo(oldSavings);
    String now = verify(fileOf("checking")).asOf();
    assertThat(status.tables()).extracting(TableStatus::asOf).containsExactly(now, now, earlier);
  }

  @Test
  void aBoundedGroupClaimsNoInstant() {
    serve(tables("public.*").consistency(Consistency.BOUNDED));

    assertThat(runs().last().asOf()).isNull();
    assertThat(exported()).isEqualTo(source());
  }

  @Test
  void moreTablesThanFitABatchShareTheInstant() {
    db.execute(
        "do $$ begin for n in 1.."
            + PageBatch.MAX_PASSES
            + " loop execute format('create table a%s (id int primary key); insert into a%1$s"
            + " values (1)', n); end loop; end $$");
    Map<String, List<String>> before = source();
    endpoint.afterPage(1, this::transfer);

    JobStatus status = runs();

    assertThat(status.tables()).hasSize(PageBatch.MAX_PASSES + 3);
    assertThat(exported()).isEqualTo(before);
    assertOneInstant(status, 0);
  }

  @Test
  void aTableWithoutColumnsHasALineForEachRow() {
    db.execute(
        "create table vacant ()",
        "create table bare ()",
        "insert into bare select from generate_series(1, 3)");

    runs();

    assertThat(lines(fileOf("bare"))).containsExactly("", "", "");
    assertThat(lines(fileOf("vacant"))).isEmpty();
  }
}
