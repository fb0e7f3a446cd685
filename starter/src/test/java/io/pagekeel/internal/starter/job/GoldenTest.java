package io.pagekeel.internal.starter.job;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.apis.listing.ReplyHints;
import io.pagekeel.internal.activities.apis.paging.PageOverlap;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.files.proof.StoredExport;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.endpoint.cursor.Cursors;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.starter.fixture.Workspace;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.TestDatabase;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What each version of the stored formats looked like. Those folders never change. For a new
 * version, record one with {@code -Dgolden.record=N}.
 */
@Execution(ExecutionMode.SAME_THREAD)
class GoldenTest {
  private static final List<String> ALL = List.of("10", "20", "30", "40", "50", "60", "70");

  /** A pass belongs to a database's name, and to its cluster if the role may see which that is. */
  @AutoClose private final TestDatabase db = new TestDatabase("golden");

  @AutoClose private Workspace user;
  private final List<String> deliveries = new ArrayList<>();
  private int deliveriesAllowed = Integer.MAX_VALUE;

  @BeforeEach
  void configure(@TempDir Path folder) {
    db.items(7);
    db.execute(
        "revoke execute on function pg_control_system() from public",
        "create table copy (like items including all)",
        "drop role if exists " + db.readerName());
    user = new Workspace(folder);
    user.extensions =
        new Extensions(
            Map.of("list", GoldenTest::list),
            Map.of(
                "handler",
                (run, owner) ->
                    new Courier() {
                      @Override
                      public String identity() {
                        return "handler";
                      }

                      @Override
                      public void deliver(String key, String id, String json) {
                        if (deliveriesAllowed-- <= 0) {
                          throw ErrorCode.UNAUTHORIZED.error("refused", "Resume.");
                        }
                        deliveries.add(key + " " + json);
                      }
                    }));
    user.otherSections =
        "databases: {source: \"%s\", warehouse: \"%s\"}\ndatasets: {items: {database: source, table: items}}\n"
            .formatted(db.reader(), db.url());
  }

  /** Each page repeats the item before it, which only the ledger can tell. */
  private static Lister.Page list(Lister.PageRequest wanted) {
    JsonNode cursor = wanted.cursor();
    List<JsonNode> items =
        Stream.of("a", "b")
            .limit(cursor == null ? 1 : 2)
            .map(id -> Exports.json("{\"id\": \"" + id + "\"}"))
            .toList();
    return new Lister.Page(
        items,
        cursor == null ? Exports.json("\"next\"") : null,
        cursor == null,
        null,
        PageOverlap.NO_GAP,
        ReplyHints.NONE);
  }

  private void job(String to) {
    user.job("dataset: items", "to: {" + to + "}, page_size: 2");
  }

  private String targetId() {
    return db.value("select 'copy'::regclass::oid");
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws Exception {
    user.job("java: list, id: /id", "to: {file: unsigned.jsonl}");
    user.run(false);
    user.job("java: list, id: /id", "to: {file: listing.jsonl}");
    user.open(false).copy(1);
    job("file: finished.csv");
    user.open(false).copy(2);
    new KeyRing(user.file(".pagekeel")).rotate();
    user.run(false);
    job("file: unfinished.jsonl.gz");
    user.open(false).copy(2);
    job("file: joined.csv");
    user.open(false).copyAll().joinWithoutPublishing();
    job("handler: handler");
    deliveriesAllowed = 3;
    assertThat(user.run(false).state()).isEqualTo(JobState.BLOCKED);
    job("database: warehouse, table: copy, write: append");
    user.open(false).copy(2);

    String dump = GoldenFiles.dump(db, "copy");
    user.write("warehouse.sql", dump.replace(targetId() + "/append", "TARGET_OID/append"));
    GoldenFiles.record(user, System.getProperty("golden.record"));
  }

  @ParameterizedTest
  @ValueSource(strings = "1")
  void proofsHoldUnderTheKeyFile(String version) throws IOException {
    GoldenFiles.restore(version, user);
    SignatureVerifier trust =
        new SignatureVerifier(new KeyRing(user.file(".pagekeel"))::publicKeys);

    for (String name : List.of("finished.csv", "unsigned.jsonl")) {
      ExportVerifier.Verified verified =
          new StoredExport(new Location.OnDisk(user.file(name))).verify(trust);
      assertThat(verified.signed()).isEqualTo(name.equals("finished.csv"));
      assertThat(verified.rows()).isEqualTo(verified.signed() ? 7 : 2);
    }
    job("file: finished.csv");
    assertThat(
            new LedgerStatus(JobId.of("job"), user.wired().ledger()).read().orElseThrow().state())
        .isEqualTo(JobState.COMPLETED);
  }

  @ParameterizedTest
  @ValueSource(strings = "1")
  void anExportGoesOn(String version) throws Exception {
    GoldenFiles.restore(version, user);
    job("file: unfinished.jsonl.gz");

    assertThat(user.run(false).resumedAtRows()).isEqualTo(4);
    assertThat(Exports.ids(user.file("unfinished.jsonl.gz"))).isEqualTo(ALL);
  }

  @ParameterizedTest
  @ValueSource(strings = "1")
  void anExportWhosePagesWereJoinedIsPublished(String version) throws Exception {
    GoldenFiles.restore(version, user);
    job("file: joined.csv");

    assertThat(user.run(false).resumedAtRows()).isEqualTo(7);
    assertThat(Exports.ids(user.file("joined.csv"))).isEqualTo(ALL);
  }

  @ParameterizedTest
  @CsvSource("1, 529a52eda6f0d0f56ec03a25b0096fef")
  void anOutboxStaysBlockedAndThenGoesOnWithItsStoredBytes(String version, String key)
      throws Exception {
    GoldenFiles.restore(version, user);
    db.execute("update items set note = 'changed'");
    job("handler: handler");

    assertFails(ErrorCode.UNAUTHORIZED, () -> user.run(false));
    user.wired().storedErrors().liftBlock();
    assertThat(user.run(false).state()).isEqualTo(JobState.COMPLETED);
    assertThat(deliveries)
        .hasSize(4)
        .first()
        .isEqualTo(key + " {\"id\":40,\"tenant\":\"acme\",\"note\":\"note 4\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = "1")
  void aTableJobGoesOn(String version) throws Exception {
    GoldenFiles.restore(version, user);
    db.execute(Files.readString(user.file("warehouse.sql")).replace("TARGET_OID", targetId()));
    job("database: warehouse, table: copy, write: append");

    assertThat(user.run(false).resumedAtRows()).isEqualTo(4);
    assertThat(db.column("select id from copy order by id")).isEqualTo(ALL);
  }

  @ParameterizedTest
  @ValueSource(strings = "1")
  void aListingRemembersItsIds(String version) throws Exception {
    GoldenFiles.restore(version, user);
    user.job("java: list, id: /id", "to: {file: listing.jsonl}");

    assertThat(user.run(false).resumedAtRows()).isEqualTo(1);
    assertThat(Exports.ids(user.file("listing.jsonl"))).containsExactly("a", "b");
  }

  @Test
  void aPassWithoutAPinAdoptsOne() throws Exception {
    GoldenFiles.restore("1", user);
    job("file: unfinished.jsonl.gz");
    user.open(false); // Resumes the pass, and copies nothing.
    db.execute(
        "alter table items rename to old",
        "create table items (like old including all)",
        "grant select on items to public");

    assertThat(user.run(false).error().code()).isEqualTo(ErrorCode.SOURCE_CHANGED);
  }

  @Test
  void aWatermarkWithoutABaselineIsBuiltOnAndAdoptsOne() throws Exception {
    db.execute(
        "alter table items add at timestamptz default now()",
        "alter table copy add at timestamptz");
    user.otherSections =
        user.otherSections.replace(
            "table: items", "table: items, changed_at: at, changed_at_margin: 1ms");
    user.job("dataset: items", "to: {database: warehouse, table: copy}, mode: incremental");
    user.run(false);
    // What release 0.1.0 did not store.
    db.execute(
        "update pagekeel_ledger.jobs set head = head::jsonb #- '{finished,baseline}'",
        "delete from pagekeel_ledger.marks");
    assertThat(user.run(false).totals().rows()).isZero();

    db.execute(
        "alter table items rename to old",
        "create table items (like old including all)",
        "insert into items table old",
        "grant select on items to public");
    assertThat(user.run(false).totals().rows()).isEqualTo(7);
  }

  @Test
  void aCursorWithoutAPinOpens() throws IOException {
    GoldenFiles.restore("1", user);
    job("file: unfinished.jsonl.gz");
    SingleJob job = user.wired();
    Receipt stored = job.ledger().last(job.ledger().head().orElseThrow().open(), 0).orElseThrow();
    Clock then =
        Clock.fixed(
            Instant.parse(stored.evidence().cursorExpiresAt()).minusSeconds(1), ZoneOffset.UTC);
    Cursors cursors = new Cursors(new KeyRing(user.file(".pagekeel")), then, Duration.ofMinutes(1));

    SourceFingerprint pin = job.source().describe(ReadMode.AS_ORDERED).pin();
    assertThat(
            cursors
                .open(stored.next().cursor(), stored.evidence().scope(), pin, null)
                .bounds()
                .after()
                .values())
        .containsExactly("40");
  }
}
