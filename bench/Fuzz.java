package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.activities.engine.dataset.TrustedKeys;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.activities.files.format.FileType;
import io.pagekeel.internal.activities.files.ledger.PassKeys;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.files.proof.Manifest;
import io.pagekeel.internal.activities.files.proof.StoredExport;
import io.pagekeel.internal.activities.files.proof.StoredGroup;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.endpoint.cursor.Cursors;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.dump.ArchiveContents;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.workflows.JobId;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Jazzer's target. Whatever a parser is given, it answers or throws a coded error. It runs in a
 * copy of the golden files.
 */
public final class Fuzz {
  private static final String PARSER = System.getProperty("parser");
  private static final KeyRing KEYS = new KeyRing(Path.of(".pagekeel"));
  private static final SignatureVerifier TRUST = new SignatureVerifier(KEYS::publicKeys);
  private static final Path LEDGER = Path.of(".pagekeel/ledgers/unfinished.jsonl.gz");
  private static final Path PARQUET = Path.of("parquet-1").toAbsolutePath();
  private static final SignatureVerifier PARQUET_TRUST = trustOf(PARQUET);
  private static final SignatureVerifier GROUP_TRUST = trustOf(Path.of("group-1"));
  private static final Relation TABLE =
      new Relation(
          1,
          "t",
          "db",
          Stream.of("id", "Name", "name", "a desc", "q\"uote").map(Fuzz::column).toList(),
          List.of(new Relation.UniqueKey(1, List.of("id"), false, true)),
          false,
          'r',
          false,
          false,
          false);

  private static final SourceFingerprint PIN =
      new SourceFingerprint(
          SourceFingerprint.VERSION,
          Map.of(),
          Map.of(),
          new SourceFingerprint.Home(
              new SourceFingerprint.Server("", "", false, 1, null), List.of(), List.of()),
          false);

  private Fuzz() {}

  private static SignatureVerifier trustOf(Path folder) {
    return new SignatureVerifier(
        new TrustedKeys(folder.resolve("trust.jwks").toUri(), null, Proxies.NONE)::read);
  }

  private static Column column(String name) {
    return new Column(
        name,
        1,
        "text",
        new Column.BaseType(25, "pg_catalog", "text", false, false, "text", null),
        true,
        "",
        "",
        false,
        List.of(),
        false,
        false,
        false,
        new ValueType(ValueType.Kind.TEXT, false),
        null);
  }

  /** Loads the parser's classes, so that no input is timed with that. */
  public static void fuzzerInitialize() throws IOException {
    fuzzerTestOneInput(new byte[0]);
    try (Stream<Path> seeds = Files.list(Path.of(PARSER))) {
      for (Path seed : seeds.toList()) {
        fuzzerTestOneInput(Files.readAllBytes(seed));
      }
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    String text = new String(input, UTF_8);
    try {
      switch (PARSER) {
        case "cursor" ->
            new Cursors(KEYS, Clock.systemUTC(), Duration.ofMinutes(1))
                .open(text, "scope", PIN, null);
        case "order" ->
            Dataset.resolve(
                DatasetSpec.of(
                    "t",
                    "db",
                    "t",
                    List.of(),
                    Parsers.commaSeparated(text),
                    List.of(),
                    Consistency.LIVE),
                TABLE);
        case "proof" ->
            proof(input, text.contains("\"signed\":false") ? "unsigned.jsonl" : "finished.csv");
        case "ledger" -> ledger(input, text);
        case "manifest" -> export(input, Manifest.NAME);
        case "parquet" -> export(input, "part-00001-2a94a7a0.parquet");
        case "group-manifest" -> groupManifest(input);
        case "archive" -> ArchiveContents.read(input);
        case "report" -> new ReportRows(written("input.rows", input)).read(0, 100, input.length);
        default -> FuzzText.parse(PARSER, text);
      }
    } catch (PagekeelException e) {
      if (e.code() == ErrorCode.INTERNAL) {
        throw e;
      }
    }
  }

  private static void proof(byte[] input, String export) throws IOException {
    try (InputStream file = Files.newInputStream(Path.of(export))) {
      ExportVerifier.verify(file, FileType.codecOf(export), new ByteArrayInputStream(input), TRUST)
          .plan()
          .definition()
          .hash();
    }
  }

  /** The input takes the place of one file of a split export. */
  private static void export(byte[] input, String name) throws IOException {
    Path file = PARQUET.resolve(name);
    byte[] intact = Files.readAllBytes(file);
    Files.write(file, input);
    try {
      new StoredExport(new Location.OnDisk(PARQUET.resolve(Manifest.NAME))).verify(PARQUET_TRUST);
    } finally {
      Files.write(file, intact);
    }
  }

  private static void groupManifest(byte[] input) throws IOException {
    Location manifest = written("group-1/_manifest-job.json", input);
    new StoredGroup(manifest).verify(GROUP_TRUST);
  }

  private static Location written(String file, byte[] content) throws IOException {
    return new Location.OnDisk(Files.write(Path.of(file).toAbsolutePath(), content));
  }

  /** The input takes the place of the record that it looks most like. */
  private static void ledger(byte[] input, String text) throws IOException {
    StoreLedger ledger = StoreLedger.at(new Location.OnDisk(LEDGER), "", LEDGER);
    String pass = ledger.head().orElseThrow().open();
    Path file = LEDGER.resolve(mostAlike(text, new PassKeys(pass).directory()));
    byte[] intact = Files.exists(file) ? Files.readAllBytes(file) : null;
    Files.write(file, input);
    try {
      new LedgerStatus(JobId.of("job"), ledger).read();
      ledger.pages(pass).read(0, 1, (receipt, source, rows) -> receipt.evidence());
      OpenPass.in(ledger, pass).verify(TRUST);
    } finally {
      if (intact == null) {
        Files.delete(file);
      } else {
        Files.write(file, intact);
      }
    }
  }

  private static String mostAlike(String text, String passFolder) {
    if (text.contains("\"runs\"")) {
      return "ledger.json";
    }
    if (text.contains("\"trouble\"")) {
      return "blocked.json";
    }
    return passFolder + (text.contains("\"lineage\"") ? "/plan.json" : "/0-1.page");
  }
}
