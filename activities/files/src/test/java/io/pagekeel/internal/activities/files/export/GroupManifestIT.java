package io.pagekeel.internal.activities.files.export;

import static io.pagekeel.internal.activities.files.fixture.TestExport.toFile;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.tables;
import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.dataset.TrustedKeys;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.fixture.SnapshotScenario;
import io.pagekeel.internal.activities.files.proof.StoredGroup;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.testing.StoreProxy;
import io.pagekeel.internal.testing.TestBucket;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.workflows.PassResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A group's manifest is there only while it describes the files. For a new version, record a folder
 * with {@code -Dgolden.record=group-N}.
 */
class GroupManifestIT extends SnapshotScenario {
  private static final String MANIFEST = "_manifest-job.json";

  @BeforeEach
  void givenTables() {
    db.execute(
        "create table a (id int primary key, note text)",
        "insert into a select n, md5(n::text) from generate_series(1, 6) n",
        "create table \"B c\" (id int)",
        "insert into \"B c\" values (1)");
    export(tables("public.*"), toFile("{table}.csv").pageSize(2).lanes(1));
  }

  private StoredGroup.Verified verifyGroup(String manifest) {
    return new StoredGroup(Location.parse(manifest, folder)).verify(endpoint.as("bulk").trust());
  }

  private AbstractStringAssert<?> isRefused() {
    return assertFails(ErrorCode.PROOF_INVALID, () -> verifyGroup(MANIFEST));
  }

  @ParameterizedTest
  @CsvSource({
    "{table}.parquet, _manifest-job.json",
    "out/{date}/{table}.csv, out/2026-01-31/_manifest-job.json",
    "out/{table}/dt={date}/rows.csv, out/_manifest-job-2026-01-31.json",
    "out/{table}/part-{part}.csv, out/_manifest-job.json",
    "out/{time}/{table}.jsonl, out/_manifest-job-*Z.json"
  })
  void itNamesTheInstantAndEveryFile(String name, String manifest) throws IOException {
    configure(toFile(name).pageSize(2).on(LocalDate.of(2026, 1, 31)));

    PassResult result = runs().last();

    assertThat(files(manifest).stream().map(found -> file(found).toString()))
        .containsExactly(result.file());
    StoredGroup.Verified verified = verifyGroup(result.file());
    assertThat(verified.manifest().asOf()).isNotNull().isEqualTo(result.asOf());
    assertThat(verified.rows()).isEqualTo(7);
    assertThat(
            verified.manifest().tables().stream()
                .flatMap(table -> table.files().stream())
                .map(listed -> folder.relativize(Path.of(result.file()).resolveSibling(listed)))
                .map(Path::toString))
        .containsExactlyInAnyOrderElementsOf(files("{public,out}**.{csv,parquet,jsonl}"));
  }

  @Test
  void inABucketEachRunReplacesIt() {
    TestBucket bucket = new TestBucket();
    configure(toFile(bucket.url("{table}.parquet")));
    runs();
    db.execute("delete from a where id = 1");

    PassResult result = runs().last();

    assertThat(result.file()).isEqualTo(bucket.url(MANIFEST));
    assertThat(verifyGroup(result.file()).rows()).isEqualTo(6);
  }

  @Test
  void aRunThatStopsBetweenTwoFilesLeavesNone() {
    TestBucket bucket = new TestBucket();
    configure(toFile(bucket.url("{table}.csv")));
    runs();
    bucket.onRequest(
        request ->
            request.matches("POST .*a\\.csv\\?uploadId=.*")
                ? StoreProxy.Fate.FAILS
                : StoreProxy.Fate.PASSES);

    stops(ErrorCode.UNAVAILABLE);
    assertThat(bucket.keys()).doesNotContain(MANIFEST);

    bucket.onRequest(request -> StoreProxy.Fate.PASSES);
    assertThat(verifyGroup(runs().last().file()).rows()).isEqualTo(7);
  }

  @Test
  void anAttemptThatStallsCannotPutAnOlderOneBack() {
    TestBucket bucket = new TestBucket();
    configure(toFile(bucket.url("{table}.csv")));
    AtomicBoolean first = new AtomicBoolean(true);
    bucket.onRequest(
        request -> {
          if (request.matches("PUT .*" + MANIFEST) && first.getAndSet(false)) {
            db.execute("delete from a where id = 1");
            runs();
          }
          return StoreProxy.Fate.PASSES;
        });

    stops(ErrorCode.TARGET_CHANGED);

    assertThat(verifyGroup(bucket.url(MANIFEST)).rows()).isEqualTo(6);
  }

  @Test
  void itStaysWhileTheNextRunReadsAndGoesIfOneTableFails() {
    runs();
    List<Boolean> wasThere = new CopyOnWriteArrayList<>();
    endpoint.afterEachPage(
        page -> {
          wasThere.add(Files.exists(file(MANIFEST)));
          if (wasThere.size() == 1) {
            db.execute("alter table a drop note");
          }
        });

    assertThat(run(false).error().message()).contains("1 of 2 tables failed");

    assertThat(wasThere).containsOnly(true);
    assertThat(file(MANIFEST)).doesNotExist();
  }

  @Test
  void anotherJobThatReplacesOneFileDeletesIt() {
    runs();
    export(table("a"), toFile("public.a.csv"));

    runs();

    assertThat(file(MANIFEST)).doesNotExist();
  }

  @Test
  void aBoundedGroupsStatesNoInstant() {
    serve(tables("public.*").consistency(Consistency.BOUNDED));

    assertThat(verifyGroup(runs().last().file()).manifest().asOf()).isNull();
  }

  @Test
  void aFileThatIsMissingAlteredOrOfAnotherRunIsFound() throws IOException {
    runs();
    String earlier = Files.readString(file(MANIFEST));
    String asOf = runs().last().asOf();
    String manifest = Files.readString(file(MANIFEST));

    Files.writeString(file(MANIFEST), earlier);
    isRefused().contains("of another run");
    Files.writeString(file(MANIFEST), manifest.replaceFirst(asOf, "2020-01-01T00:00:00Z"));
    isRefused().contains("not of the instant");
    Files.writeString(file(MANIFEST), manifest.replace("[\"public.a.csv\"]", "[]"));
    isRefused().contains("not as the manifest says");
    Files.writeString(file(MANIFEST), manifest.replace("public.a.csv", "../public.a.csv"));
    isRefused().contains("not below");
    for (String malformed : List.of("", "{}", "null", manifest.replace("[{", "[null,{"))) {
      Files.writeString(file(MANIFEST), malformed);
      isRefused().contains("not a group's manifest");
    }

    Files.writeString(file(MANIFEST), manifest);
    Files.writeString(file("public.a.csv"), "7,\n", StandardOpenOption.APPEND);
    isRefused().contains("public.a.csv", "past the signed end");
    Files.delete(file("public.a.csv"));
    isRefused().contains("public.a.csv", "missing");
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws IOException {
    configure(toFile("kept/{table}.csv"));
    runs();

    Files.copy(endpoint.folder.resolve("trust.jwks"), file("kept/trust.jwks"));
    Path recording = Project.GOLDEN.resolve(System.getProperty("golden.record"));
    for (String name : files("kept/{*.*,.pagekeel/listed/*.json}")) {
      Path copy = recording.resolve(name.substring("kept/".length()));
      if (Files.isRegularFile(file(name))) {
        Files.createDirectories(copy.getParent());
        Files.copy(file(name), copy);
      }
    }
  }

  @Test
  void aRecordedOneOfVersion1HoldsAndIsWithdrawnByItsRecord() throws IOException {
    Path copy = file("copy");
    new Program(
            new ProcessBuilder(
                "cp", "-R", Project.GOLDEN.resolve("group-1").toString(), copy.toString()))
        .end()
        .succeeded();
    TrustedKeys keys = new TrustedKeys(copy.resolve("trust.jwks").toUri(), null, Proxies.NONE);
    StoredGroup group = new StoredGroup(new Location.OnDisk(copy.resolve(MANIFEST)));
    assertThat(group.verify(new SignatureVerifier(keys::read)).rows()).isEqualTo(7);

    export(table("a"), toFile("copy/public.a.csv"));
    runs();

    assertThat(copy.resolve(MANIFEST)).doesNotExist();
  }
}
