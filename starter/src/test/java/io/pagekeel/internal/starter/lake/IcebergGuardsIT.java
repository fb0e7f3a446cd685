package io.pagekeel.internal.starter.lake;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.pagekeel.internal.activities.iceberg.catalog.FolderCatalog;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What stops a table of a lake, and what {@code verify} finds. */
class IcebergGuardsIT extends IcebergScenario {
  @BeforeEach
  void givenALake() {
    db.items(200);
    mirror();
    sync();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from items where id % 80 = 0",
        "update items set id = id + 1 where id <= 250",
        "truncate items; insert into items (id) select n from generate_series(5001, 5200) n"
      })
  void tooManyDeletesChangeNothing(String change) {
    db.execute(change);

    fails(ErrorCode.TOO_MANY_DELETES).contains("of the job's 200 rows");
    assertThat(snapshots("items")).isEqualTo(1);
    mirror("", "", ", max_delete: {items: 100%}");
    sync();
    assertEqual("items");
  }

  @Test
  void updatesAreNoDeletes() {
    db.execute(
        "alter table items alter id type bigint",
        "update items set note = 'new'",
        "delete from items where id <= 200");
    sync();

    assertEqual("items");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snapshot", "bounded"})
  void aRefusedRunDoesNotKeepTheNextFromSeeingTheSourceMended(String consistency) {
    mirror(", consistency: " + consistency, "", "");
    db.execute("create temporary table saved as table items", "delete from items where id > 100");
    fails(ErrorCode.TOO_MANY_DELETES);
    db.execute("insert into items select * from saved where id > 100");
    sync();

    assertEqual("items");
    assertThat(snapshots("items")).isEqualTo(1);
  }

  enum OtherWriter {
    DELETES,
    ADDS_A_COLUMN,
    PARTITIONS,
    ROLLS_BACK
  }

  @ParameterizedTest
  @EnumSource
  void aTableThatAnotherWriterHasChangedNeedsAdopting(OtherWriter writer) {
    long first = table("items").currentSnapshot().snapshotId();
    db.execute("delete from items where id = 10");
    sync();
    Table items = table("items");
    switch (writer) {
      case DELETES -> items.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      case ADDS_A_COLUMN ->
          items.updateSchema().addColumn("theirs", Types.StringType.get()).commit();
      case PARTITIONS -> items.updateSpec().addField("tenant").commit();
      case ROLLS_BACK -> items.manageSnapshots().rollbackTo(first).commit();
    }

    fails(ErrorCode.TARGET_NOT_EMPTY).contains("another writer", "--adopt");
    mirror("", "", ", adopt: true");
    sync();
    mirror();
    sync();

    assertEqual("items");
  }

  @Test
  void aTableThatPagekeelDidNotCreateNeedsAdopting() {
    db.execute("create table theirs (like items including all)", "insert into theirs table items");
    new FolderCatalog()
        .create(
            place("theirs"),
            new Schema(Types.NestedField.required(1, "note", Types.StringType.get())),
            Map.of())
        .commitTransaction();

    fails(ErrorCode.TARGET_NOT_EMPTY).contains("not created by Pagekeel");
    mirror("", "", ", adopt: true");
    sync();

    assertEqual("theirs");
  }

  @Test
  void anotherDatabaseDoesNotOverwriteIt() throws IOException {
    warehouse.items(200);
    user.configure(
        Files.readString(user.file("pagekeel.yaml"))
            .replace("database: db", "database: warehouse"));

    fails(ErrorCode.TARGET_NOT_EMPTY).contains("another database");
  }

  @Test
  void aCopyOfALakeNeverDeletesTheOriginalsFiles() throws IOException {
    new Program(new ProcessBuilder("cp", "-r", "lake", "copy").directory(user.folder.toFile()))
        .end()
        .succeeded();
    List<String> original = files("lake/**");
    lake = "copy";
    mirror();
    fails(ErrorCode.TARGET_NOT_EMPTY).contains("moved or copied");
    assertFails(ErrorCode.PROOF_INVALID, () -> verified("items"));

    mirror("", ", keep_snapshots: 1ms", ", adopt: true");
    sync();
    sync();

    assertEqual("items");
    assertThat(dataFiles("items")).allMatch(file -> file.contains("/copy/"));
    assertThat(files("lake/**")).isEqualTo(original);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lake/public/items/data/*",
        "lake/public/items/metadata/*.proof",
        "lake/public/items/metadata/*.text",
        "lake/.pagekeel/**/*.{json,page}",
        "lake/public/items/*/*",
        ".pagekeel/keys.json"
      })
  void whatIsLostIsWrittenAgain(String lost) throws IOException {
    assertThat(files(lost)).isNotEmpty();
    for (String file : files(lost)) {
      Files.delete(user.file(file));
    }
    if (lost.endsWith("keys.json")) {
      db.execute("delete from items where id = 10");
    }
    sync();

    assertEqual("items");
  }

  @Test
  void aTableThatHasLostAManifestIsNotCalledEqual() throws IOException {
    Files.delete(user.file(files("lake/public/items/metadata/*-m0.avro").get(0)));

    fails(ErrorCode.STORAGE_ERROR).contains("lost a manifest", "Delete its folder");
    DurableFiles.deleteTree(user.file("lake/public/items"));
    sync();
    assertEqual("items");
  }

  @Test
  void aDamagedFileFailsItsProofAndIsNeverCopiedFrom() throws IOException {
    Path file = Path.of(dataFiles("items").get(0));
    byte[] bytes = Files.readAllBytes(file);
    bytes[40] ^= 1;
    Files.write(file, bytes);

    assertFails(ErrorCode.PROOF_INVALID, () -> verified("items"));
    sync(FULL);
    assertEqual("items");

    Files.write(Path.of(dataFiles("items").get(0)), bytes);
    db.execute("delete from items where id = 2000");
    assertThat(run(StartRequest.PLAIN).error().message()).contains("no longer those");
    sync();
    assertEqual("items");
  }

  @ParameterizedTest
  @ValueSource(strings = {"select", "update items set note = 'new'"})
  void aFileThatWasCutShortIsWrittenAgain(String change) throws IOException {
    Files.write(Path.of(dataFiles("items").get(0)), new byte[100]);
    assertThatThrownBy(() -> verified("items"))
        .isInstanceOfSatisfying(
            PagekeelException.class, e -> assertThat(e.nextStep()).contains("--full"));
    db.execute(change);

    sync();

    assertEqual("items");
  }

  @Test
  void aTableBelongsToOneJob() throws IOException {
    mirror(", mask: {items.note: hash}", "", "");
    sync();
    List<String> masked = dataFiles("items");

    mirror();
    user.configure(Files.readString(user.file("pagekeel.yaml")).replace("job:", "other:"));
    JobError error = requireNonNull(user.runDirectly("other", StartRequest.PLAIN).error());

    assertThat(error.code()).isEqualTo(ErrorCode.TARGET_NOT_EMPTY);
    assertThat(error.message()).contains("belongs to the job \"job\"");
    assertThat(dataFiles("items")).isEqualTo(masked);

    mirror("", "", ", adopt: true");
    user.configure(Files.readString(user.file("pagekeel.yaml")).replace("job:", "other:"));
    assertThat(user.runDirectly("other", StartRequest.PLAIN).error()).isNull();
    assertEqual("items");
    mirror();
    fails(ErrorCode.TARGET_NOT_EMPTY).contains("belongs to the job \"other\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"name\":\"note\" | \"name\":\"memo\" | true",
        "\"total-records\":\"200\" | \"total-records\":\"7\" | false",
        ".avro\",\"schema-id\":0 | .avro\",\"schema-id\":1 | false"
      })
  void editedMetadataFailsItsProofAlsoAboveTheHint(String text, String edited, boolean stopsTheJob)
      throws IOException {
    Path metadata = user.file("lake/public/items/metadata");
    String json = Files.readString(metadata.resolve("v1.metadata.json"));
    assertThat(json).contains(text);
    Files.writeString(metadata.resolve("v2.metadata.json"), json.replace(text, edited));

    assertFails(ErrorCode.PROOF_INVALID, () -> verified("items"));
    if (stopsTheJob) {
      fails(ErrorCode.TARGET_NOT_EMPTY).contains("another writer");
    }
  }

  @Test
  void manifestsThatMisstateAFileFailItsProof() {
    Table items = table("items");
    DataFile real = Iterables.getOnlyElement(items.newScan().planFiles()).file();
    DataFile misstated = DataFiles.builder(items.spec()).copy(real).withRecordCount(1).build();
    Map<String, String> summary = items.currentSnapshot().summary();
    items.newDelete().deleteFile(real).commit();
    assertFails(ErrorCode.PROOF_INVALID, () -> verified("items"));

    items
        .newAppend()
        .appendFile(misstated)
        .set("pagekeel.files", summary.get("pagekeel.files"))
        .set("pagekeel.as_of", summary.get("pagekeel.as_of"))
        .commit();

    assertThatThrownBy(() -> verified("items")).hasMessageContaining("misstate");
  }
}
