package io.pagekeel.internal.starter.job;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.RejectedRow;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.run.RunIndex;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.files.proof.StoredExport;
import io.pagekeel.internal.activities.tables.reconcile.ReportSummary;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.fixture.Workspace;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.TestDatabase;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The stored formats that came with release 0.2.0. For a new version of one, record a folder with
 * {@code -Dgolden.record=runs-N}.
 */
@Execution(ExecutionMode.SAME_THREAD)
class GoldenRunsTest {
  private static final String RECORDING = "runs-1";
  private static final String AUDIT = "audit?from=20";
  private static final String CONFIGURATION =
      """
      databases: {source: "%s", warehouse: "%s"}
      datasets:
        items: {database: source, table: items, filters: {from: {column: id, op: ">="}}}
        shop: {database: source, tables: [public.items]}
      jobs:
        job: {from: {dataset: items}, to: {file: %s}, page_size: 2}
        mirror: {from: {dataset: shop}, to: {database: warehouse}, mode: mirror, adopt: true, rejects: {max: 5}}
        handled: {from: {dataset: items}, to: {handler: handler}, rejects: {max: 5}}
        daily: {from: {dataset: items}, to: {file: "daily/{date}.csv"}, notify: {webhook: "%s"}}
        audit:
          from: {dataset: items}
          parameters: [from]
          to: {database: warehouse, table: items}
          mode: reconcile
      """;

  @AutoClose private final TestDatabase source = new TestDatabase("golden_source");
  @AutoClose private final TestDatabase warehouse = new TestDatabase("golden_warehouse");
  @AutoClose private final MockServer receiver = new MockServer(request -> MockServer.Reply.ok(""));
  @AutoClose private Workspace user;
  private String reader;
  private String refusedNote = "none";

  @BeforeEach
  void prepare(@TempDir Path folder) {
    source.items(7);
    source.execute(
        "revoke execute on function pg_control_system() from public",
        "drop role if exists " + source.readerName());
    reader = source.reader();
    warehouse.items(0);

    user = new Workspace(folder);
    user.extensions =
        new Extensions(Map.of(), Map.of("handler", (run, owner) -> new HandlerThatRefuses()));
    exportTo("staged.parquet");
  }

  private final class HandlerThatRefuses implements Courier {
    @Override
    public String identity() {
      return "handler";
    }

    @Override
    public void deliver(String key, String id, String json) {
      if (json.contains(refusedNote)) {
        throw ErrorCode.ROW_REJECTED.error("refused", "Mend the row.");
      }
    }
  }

  private void exportTo(String file) {
    user.configure(CONFIGURATION.formatted(reader, warehouse.url(), file, receiver.url()));
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws Exception {
    Stepper staged = user.open(false).copyAll();
    Path obstacle = Files.createDirectory(user.file("staged.parquet.proof"));
    assertFails(ErrorCode.STORAGE_ERROR, staged::finish);
    Files.delete(obstacle);

    exportTo("unfinished.parquet");
    user.open(false).copy(2);

    warehouse.execute("alter table items add check (id <> 30)");
    user.run("mirror", false);
    user.config().jobs().runIndex().ofJob("audit").add(JobId.parse(AUDIT));
    user.run(AUDIT, false);

    refusedNote = "note 4";
    user.run("handled", false);

    receiver.answerWith(request -> MockServer.Reply.of(500, ""));
    source.execute("revoke select on items from " + source.readerName());
    user.run("daily", new StartRequest(false, false, false, null, null, "2026-01-31", null));

    user.write("warehouse.sql", GoldenFiles.dump(warehouse, "items"));
    GoldenFiles.record(user, System.getProperty("golden.record"));
  }

  private void restore() throws IOException {
    GoldenFiles.restore(RECORDING, user);
    warehouse.execute(Files.readString(user.file("warehouse.sql")));
  }

  private List<String> rejectedKeys(String job) {
    List<RejectedRow> rows = new ArrayList<>();
    user.catalog(job).named(JobId.parse(job)).ledger().forEachRejected(rows::add);
    return rows.stream().map(row -> row.key().values().get(0)).toList();
  }

  @Test
  void stagedFilesGetTheirNames() throws IOException {
    restore();
    source.execute("delete from items where id = 10");

    user.open(true);

    SignatureVerifier trust =
        new SignatureVerifier(new KeyRing(user.file(".pagekeel"))::publicKeys);
    StoredExport export = new StoredExport(new Location.OnDisk(user.file("staged.parquet")));
    assertThat(export.verify(trust).rows()).isEqualTo(7);
  }

  @Test
  void anUnfinishedPassKeepsItsPagesAndItsPin() throws Exception {
    restore();
    exportTo("unfinished.parquet");
    source.execute(
        "alter table items rename to old",
        "create table items (like old including all)",
        "grant select on items to public");

    JobStatus stored =
        new LedgerStatus(JobId.of("job"), user.wired().ledger()).read().orElseThrow();

    assertThat(stored.totals().rows()).isEqualTo(4);
    assertThat(user.run(false).error().code()).isEqualTo(ErrorCode.SOURCE_CHANGED);
  }

  @Test
  void aMirrorDeliversTheRowThatItHadSetAside() throws Exception {
    restore();
    assertThat(rejectedKeys("mirror")).containsExactly("30");

    assertThat(user.run("mirror", false).error()).isNull();

    assertThat(rejectedKeys("mirror")).isEmpty();
    assertThat(warehouse.rows("items")).isEqualTo(source.rows("items"));
  }

  @Test
  void anOutboxKeepsTheRowThatItHadSetAside() throws IOException {
    restore();

    assertThat(rejectedKeys("handled")).containsExactly("40");
  }

  @Test
  void aDateThatWasNotFinishedIsNamed() throws Exception {
    restore();

    JobStatus status = user.run("daily", false);

    assertThat(status.error()).isNull();
    assertThat(status.notes()).singleElement().asString().contains("rows: 2026-01-31 to ");
    assertThat(user.file("daily/2026-01-31.csv")).doesNotExist();
  }

  @Test
  void theHistoryIsReadAndItsNotificationSent() throws IOException {
    restore();
    RunHistory history = user.config().history();

    try (HistoryRecorder recorder = new HistoryRecorder(user.config(), user.warnings::add)) {
      recorder.send();
    }

    assertThat(history.of("mirror", Instant.EPOCH))
        .singleElement()
        .satisfies(run -> assertThat(run.requireOutcome().rejected()).isEqualTo(1));
    assertThat(history.health(JobId.of("daily")).orElseThrow().last().requireOutcome().isFailure())
        .isTrue();
    assertThat(receiver.requests)
        .singleElement()
        .satisfies(request -> assertThat(request.parameter("job")).isEqualTo("daily"));
  }

  @Test
  void aRunWithArgumentsIsListedWithItsReport() throws IOException {
    restore();
    JobsConfig jobs = user.config().jobs();
    Location report = jobs.reportInStorage(JobId.parse(AUDIT)).orElseThrow();

    ReportSummary summary = ReportSummary.beside(report).orElseThrow();

    assertThat(jobs.runIndex().ofJob("audit").all())
        .extracting(RunIndex.Entry::run)
        .containsExactly(JobId.parse(AUDIT));
    assertThat(summary.missing()).isEqualTo(1);
    assertThat(summary.describes(report)).isTrue();
  }
}
