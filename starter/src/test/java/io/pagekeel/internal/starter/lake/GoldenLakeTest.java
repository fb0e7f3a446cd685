package io.pagekeel.internal.starter.lake;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.activities.iceberg.snapshot.LakeColumn;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * What a lake stores beside Iceberg's own files. For a new version, record a folder with {@code
 * -Dgolden.record=lake-N}.
 */
class GoldenLakeTest extends IcebergScenario {
  private static final Path RECORDING = Project.GOLDEN.resolve("lake-1");
  private static final List<String> RECORDS =
      List.of("staged.json", "published.json", "owner.json");

  @BeforeEach
  void givenALake() {
    db.execute(
        "create table items (id int primary key, gone int, note text, tags int[])",
        "alter table items drop gone",
        "insert into items select n, 'note ' || n, array[n] from generate_series(1, 25) n");
    mirror();
    sync();
  }

  private Path inLedger(String record) throws IOException {
    return user.file(Iterables.getOnlyElement(files("lake/.pagekeel/**/" + record)));
  }

  private FileList currentList() {
    return FileList.read(place("items"), table("items").properties().get(FileList.NAME_KEY));
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws IOException {
    Path recording =
        Files.createDirectory(Project.GOLDEN.resolve(System.getProperty("golden.record")));
    for (String record : RECORDS) {
      Files.copy(inLedger(record), recording.resolve(record));
    }
    Files.copy(
        user.file("lake/public/items/metadata/" + currentList().name()),
        recording.resolve("files.json"));
  }

  /** Puts a record into the ledger as if the recorded pass were this lake's. */
  private void restore(String record) throws IOException {
    FileList own = currentList();
    Files.writeString(
        inLedger(record),
        Files.readString(RECORDING.resolve(record))
            .replace(recordedList().name(), own.name())
            .replace(recordedList().pass(), own.pass()));
  }

  private FileList recordedList() throws IOException {
    Files.copy(
        RECORDING.resolve("files.json"),
        user.file("lake/public/items/metadata/recorded.json"),
        StandardCopyOption.REPLACE_EXISTING);
    return FileList.read(place("items"), "recorded.json");
  }

  @Test
  void aListKeepsItsNameItsColumnsAndItsFiles() throws IOException {
    FileList recorded = recordedList();

    assertThat(RECORDING.resolve("published.json")).content().contains(recorded.name());
    assertThat(recorded.columns()).isEqualTo(currentList().columns());
    assertThat(recorded.columns()).map(LakeColumn::sourceNumber).containsExactly(1, 3, 4);
    assertThat(recorded.files())
        .singleElement()
        .satisfies(
            file -> {
              assertThat(FileList.passOf(file.name())).contains(recorded.pass());
              assertThat(file.pages()).isEqualTo(3);
            });
  }

  @Test
  void aPublishedPassSparesTheNextRunItsPages() throws IOException {
    restore("published.json");
    restore("owner.json");

    assertThat(requireNonNull(sync().tables()))
        .singleElement()
        .satisfies(table -> assertThat(table.totals().pages()).isZero());
  }

  @Test
  void aStagedPassHasTheFormOfAPublishedOne() throws IOException {
    restore("staged.json");
    Files.copy(
        inLedger("staged.json"), inLedger("published.json"), StandardCopyOption.REPLACE_EXISTING);

    assertThat(requireNonNull(sync().tables()))
        .singleElement()
        .satisfies(table -> assertThat(table.totals().pages()).isZero());
  }

  @Test
  void anOwnerKeepsOtherJobsOut() throws IOException {
    restore("owner.json");
    user.configure(Files.readString(user.file("pagekeel.yaml")).replace("job:", "other:"));

    assertThat(requireNonNull(user.runDirectly("other", StartRequest.PLAIN).error()).message())
        .contains("belongs to the job \"job\"");
  }
}
