package io.pagekeel.internal.endtoend.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.files.export.FileSink;
import io.pagekeel.internal.starter.fixture.Debugger;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Order(2)
class ExportIT extends Scenario {
  @Test
  void aGoodRunPrintsItsResultAndNothingElse() throws IOException {
    db.items(3);

    Program.Result result =
        user.pagekeel(
                "export",
                db.url(),
                "items",
                "out.jsonl.gz",
                "--order",
                "id desc",
                "--columns",
                "id,note")
            .succeeded();

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).startsWith("Exported 3 rows in 1 page.");
    assertThat(Exports.text(user.file("out.jsonl.gz")))
        .startsWith("{\"id\":30,\"note\":\"note 3\"}\n");
    assertThat(Files.getPosixFilePermissions(user.file(".pagekeel/keys.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(user.status("out.jsonl.gz").path("state").asText()).isEqualTo("completed");
    user.pagekeel("keys", "rotate").succeeded();
    user.pagekeel("verify", "out.jsonl.gz").succeeded();
  }

  @Test
  void anOrderThatIsNotTheKeyAndFormulasEachGetANote() {
    db.items(3);
    db.execute("update items set note = '=1+1' where id = 10");

    assertThat(
            user.pagekeel(
                    "export",
                    db.url(),
                    "items",
                    "out.csv",
                    "--order",
                    "note",
                    "--consistency",
                    "bounded")
                .succeeded()
                .err())
        .hasLineCount(2)
        .contains("materialized", "1 text cell starts like a formula", "spreadsheet: true");
  }

  @Test
  void anEmptyExportIsAValidFile() {
    db.items(0);

    user.pagekeel("export", db.url(), "items", "out.csv").succeeded();

    assertThat(user.file("out.csv")).hasContent("id,tenant,note\n");
    user.pagekeel("verify", "out.csv").succeeded();
  }

  @Test
  void aKeyThatOneZoneSkipsResumesInAnother() throws Exception {
    db.execute(
        "create table t (id timestamp primary key)",
        "insert into t select timestamp '2025-03-09 02:30' + n * interval '1 microsecond' from"
            + " generate_series(1, 3) n");
    user.environment.put("TZ", "America/New_York");
    Debugger.killAt(
        List.of(new Debugger.Stop(FileSink.class, "commit", 2)),
        user,
        "export",
        db.url(),
        "t",
        "out.jsonl",
        "--page-size",
        "1");
    user.environment.put("TZ", "UTC");

    assertThat(user.pagekeel("export", db.url(), "t", "out.jsonl").succeeded().out())
        .contains("resumed at row 1");
    assertThat(Exports.ids(user.file("out.jsonl")))
        .containsExactly(
            "2025-03-09T02:30:00.000001",
            "2025-03-09T02:30:00.000002",
            "2025-03-09T02:30:00.000003");
  }

  @Test
  void pagesShrinkForWideRowsAndARowPastTheLimitIsNamed() throws IOException {
    db.items(1201);
    db.execute(
        "update items set note = repeat('x', 2000000) where id > 10000",
        "update items set note = repeat('x', 40000000) where id = 12010");
    // Only the optimizing compiler hashes this many bytes quickly.
    user.environment.put("JAVA_OPTS", "-Xmx160m -XX:TieredStopAtLevel=4");
    String[] export = {"export", db.url(), "items", "out.csv", "--json"};

    JsonNode failed = user.pagekeel(export).exited(1).json();
    db.execute("update items set note = 'small' where id = 12010");
    JsonNode mended = user.pagekeel(export).succeeded().json();

    assertThat(failed.at("/error/code").asText()).isEqualTo("row_too_large");
    assertThat(failed.at("/error/message").asText()).contains("[\"12010\"]", "32 MiB");
    assertThat(mended.path("rows").asInt()).isEqualTo(1201);
    assertThat(mended.path("resumed_at_rows").asInt()).isGreaterThan(1190);
    assertThat(Files.size(user.file("out.csv"))).isGreaterThan(400_000_000);
  }

  @Test
  void aFullDiskLeavesAPassThatResumes() {
    db.items(30_000);
    String[] export = {"export", db.url(), "items", "out.jsonl", "--page-size", "1000", "--json"};

    // Each page fits under this limit on the size of a file, and the whole export does not.
    JsonNode failed =
        user.startUnder(List.of("sh", "-c", "ulimit -f 500; exec \"$@\"", "sh"), export)
            .end()
            .exited(1)
            .json();

    assertThat(failed.at("/error/code").asText()).isEqualTo("disk_full");
    assertThat(user.file("out.jsonl")).doesNotExist();
    assertThat(user.pagekeel(export).succeeded().json().path("resumed_at_rows").asInt())
        .isEqualTo(30_000);
    assertThat(Exports.ids(user.file("out.jsonl"))).isEqualTo(itemIds());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "URL itemz out.csv | 2 | no table or view itemz | Did you mean items?",
        "URL items out.csv --columns id,notes | 2 | no column \"notes\" | Did you mean note?",
        "URL keyless out.csv | 2 | no primary key | materialized",
        "WRONG_PASSWORD items out.csv | 2 | password authentication failed | PGPASSWORD",
        "WRONG_PORT items out.csv | 1 | cannot reach | host and port",
        "URL items missing/out.csv | 2 | does not exist | Make it",
        "URL items out.xlsx | 2 | cannot tell the format | .jsonl",
        "items out.csv URL | 2 | not of the form | Correct it",
        "URL items out.csv URL | 2 | Unmatched argument | --help"
      })
  void aMistakeGetsItsCauseAndTheNextStep(
      String arguments, int status, String cause, String nextStep) throws IOException {
    db.items(1);
    db.execute("create table keyless (n int)");
    String command =
        "export "
            + arguments
                .replace("URL", db.url())
                .replace("WRONG_PASSWORD", db.url("postgres", "wrong-password"))
                .replace(
                    "WRONG_PORT",
                    db.url().replaceFirst("@.*/", "@127.0.0.1:" + Program.freePort() + "/"));

    List<String> lines = user.pagekeel(command.split(" ")).exited(status).err().lines().toList();

    assertThat(lines).hasSize(2).noneMatch(line -> line.contains("-password"));
    assertThat(lines.get(0)).startsWith("error: ").contains(cause);
    assertThat(lines.get(1)).contains(nextStep);
  }

  @Test
  void theDemoKeepsItsPromise() {
    assertThat(user.pagekeel("demo").succeeded().out())
        .contains(
            "Page 212: the cursor has expired",
            "kill -9",
            "40,000 rows, 0 missing, 0 doubled",
            "1 missing, 1 changed and 1 extra, and repaired 3")
        .containsPattern("After the kill, the copy holds .* = 4,000,000")
        .containsPattern("After the same command again, the copy holds .* = 4,000,000");
  }

  @ParameterizedTest
  @CsvSource({"out.jsonl, x", "out.csv, \""})
  void aRowMayHave32MiBAsTextAndAsWritten(String file, String character) {
    // A quote is written twice. The rest of the row takes less than 100 bytes.
    int fitting = ((32 << 20) - 100) / (character.equals("x") ? 1 : 2);
    String value = "update items set note = repeat('" + character + "', %d)";
    db.items(1);
    db.execute(value.formatted(fitting + 100));
    user.environment.put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=4");

    assertThat(user.pagekeel("export", db.url(), "items", file).exited(1).err())
        .contains("[\"10\"]", "32 MiB");
    db.execute(value.formatted(fitting));
    user.pagekeel("export", db.url(), "items", file).succeeded();
  }

  /** A shell writes the bytes, since this process may have no locale either. */
  private Program.Result exportWithout(String octalBytes) {
    String script = "exec \"$@\" --where \"note <> '$(printf '" + octalBytes + "')'\"";
    return user.startUnder(
            List.of("sh", "-c", script, "sh"), "export", db.url(), "items", "out.csv")
        .end();
  }

  @Test
  void withoutALocaleArgumentsAreUtf8AndOtherBytesAreRefused() {
    db.items(2);
    db.execute("update items set note = 'é' where id = 10");
    user.environment.put("LC_ALL", "C");

    assertThat(exportWithout("\\351").exited(2).err()).contains("LC_ALL");
    exportWithout("\\303\\251").succeeded();

    assertThat(Exports.ids(user.file("out.csv"))).containsExactly("20");
  }

  @Test
  void aFileNameMayLookLikeTheIdOfARun() throws Exception {
    db.items(5);
    for (String file : List.of("a?x=1.csv", "a?date=foo.csv", "a?date=2026-01-31&x=1.csv")) {
      JsonNode result =
          user.pagekeel("export", db.url(), "items", file, "--json").succeeded().json();

      assertThat(result.path("job").asText()).isEqualTo(file);
      assertThat(Exports.ids(user.file(file))).isEqualTo(itemIds());
    }
  }
}
