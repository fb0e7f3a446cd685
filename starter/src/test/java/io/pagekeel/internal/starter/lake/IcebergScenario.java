package io.pagekeel.internal.starter.lake;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.iceberg.catalog.FolderCatalog;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.activities.iceberg.snapshot.StoredTable;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.testing.Duck;
import io.pagekeel.internal.testing.Needs;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.assertj.core.api.AbstractStringAssert;

/** A mirror of the whole database into a lake, which is read by Iceberg's scan and DuckDB. */
abstract class IcebergScenario extends LakeScenario {
  static final StartRequest FULL = new StartRequest(false, false, true, null, null, null, null);

  String lake = "lake";

  /**
   * Takes further members of the dataset, of {@code to} and of the job, each with a comma before
   * it.
   */
  void mirror(String dataset, String to, String rest) {
    export(
        "tables: [\"*.*\"]" + dataset,
        "iceberg: \"" + lake + "\"" + to,
        "mode: mirror, page_size: 10" + rest);
  }

  void mirror() {
    mirror("", "", "");
  }

  JobStatus sync() {
    return sync(StartRequest.PLAIN);
  }

  JobStatus sync(StartRequest start) {
    JobStatus status = run(start);
    assertThat(status.state()).as("%s", status.error()).isEqualTo(JobState.COMPLETED);
    return status;
  }

  /** Goes on to the message and the next step. */
  AbstractStringAssert<?> fails(ErrorCode code) {
    JobError error = run(StartRequest.PLAIN).error();
    assertThat(error).as("a failure with %s", code).isNotNull();
    assertThat(error.code()).as(error.message()).isEqualTo(code);
    return assertThat(error.message() + ". " + error.nextStep());
  }

  TablePlace place(String name) {
    return new TablePlace(Location.parse(lake, user.folder), "public", name);
  }

  Table table(String name) {
    return new BaseTable(new FolderCatalog().load(place(name)).orElseThrow(), name);
  }

  int snapshots(String name) {
    return Iterables.size(table(name).snapshots());
  }

  List<String> dataFiles(String name) {
    return Streams.stream(table(name).newScan().planFiles())
        .map(task -> task.file().location())
        .sorted()
        .toList();
  }

  List<String> read(String name, String expression) {
    List<String> files = dataFiles(name);
    return files.isEmpty()
        ? List.of()
        : Duck.column(
            "select " + expression + " from read_parquet(['" + String.join("', '", files) + "'])");
  }

  ExportVerifier.Verified verified(String name) {
    return StoredTable.at(place(name).folder())
        .orElseThrow()
        .verify(new SignatureVerifier(new KeyRing(user.file(".pagekeel"))::publicKeys));
  }

  /** For a table with the columns {@code id} and {@code note}. */
  void assertEqual(String name) {
    String row = "concat(id, ' ', md5(note))";
    assertThat(read(name, row))
        .containsExactlyInAnyOrderElementsOf(db.column("select " + row + " from " + name));
    assertThat(verified(name).rows())
        .isEqualTo(Long.parseLong(db.value("select count(*) from " + name)));
  }

  void assertPyicebergFindsItEqual(Map<String, String> environment) {
    String python = System.getenv("PAGEKEEL_TESTS_PYICEBERG");
    Needs.assume(
        python != null,
        "a test of lakes needs a Python with pyiceberg in PAGEKEEL_TESTS_PYICEBERG");

    ProcessBuilder comparing =
        new ProcessBuilder(
            python,
            Project.file("testing/fixtures/src/main/resources/compare_iceberg.py").toString(),
            db.url(),
            Location.parse(lake, user.folder).toString());
    comparing.environment().putAll(environment);
    assertThat(new Program(comparing).end().succeeded().out()).contains("is equal");
  }
}
