package io.pagekeel.internal.starter.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.tables.reconcile.ReportSummary;
import io.pagekeel.internal.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the commands make of files, and what a job's keys for them do. */
class FileCommandsIT extends LakeScenario {

  @Test
  void boundedStandardOutputGetsEachRowOnceThroughCutConnections() {
    db.items(400);
    Program export =
        user.start(
            "export",
            db.url(),
            "items",
            "-",
            "--format",
            "CSV",
            "--consistency",
            "bounded",
            "--page-size",
            "4",
            "--exclude",
            "tenant,note",
            "--where",
            "id > 10");
    export.awaitOutput("\n100\n");

    assertThat(db.cutConnections()).isPositive();

    List<String> lines = export.end().succeeded().out().lines().toList();
    assertThat(lines.get(0)).isEqualTo("id");
    assertThat(lines.subList(1, lines.size())).isEqualTo(itemIds().subList(1, 400));
    assertThat(user.folder).isEmptyDirectory();
  }

  @Test
  void standardOutputThatIsIncompleteExitsNonZero() {
    db.items(9);

    db.execute("create view twins as table items union all select * from items where id = 80");

    Program.Result failed =
        user.pagekeel(
            "export",
            db.url(),
            "twins",
            "-",
            "--format",
            "jsonl",
            "--page-size",
            "2",
            "--key",
            "id");

    assertThat(failed.exited(1).err()).contains("discard it");
    user.startUnder(
            List.of("sh", "-c", "\"$@\" >/dev/full", "sh"),
            "export",
            db.url(),
            "items",
            "-",
            "--format",
            "csv")
        .end()
        .exited(1);
  }

  @Test
  void verifyNamesAPartThatIsMissing() throws IOException {
    db.items(300);
    export("table: items", "file: \"{part}.csv\", max_file_size: 2kB", "");
    runs();
    String last = files("0*.csv").get(files("0*.csv").size() - 1);
    Files.delete(user.file(last));

    assertThat(user.pagekeel("verify", "_manifest.json").exited(3).err()).contains(last, "missing");
  }

  @Test
  void anUnknownPlaceholderIsRefusedUnlessItsBracesAreDoubled() throws IOException {
    db.execute(
        "create table items (id int primary key, at timestamptz not null default now())",
        "insert into items values (1)");
    String dataset = "table: items, changed_at: at, changed_at_margin: 1ms";
    export(dataset, "file: \"{time}-{x}.parquet\"", "mode: incremental");
    stops("invalid_configuration").contains("{x} is no placeholder", "write {{x}}");

    export(dataset, "file: \"{time}-{{x}}.parquet\", types: {id: text}", "mode: incremental");
    runs();

    assertThat(files("*.parquet")).singleElement().asString().endsWith("Z-{x}.parquet");
    assertThat(duck("select typeof(id) from FILE", "*.parquet")).containsExactly("VARCHAR");
    assertThat(runs().has("file")).isFalse();
  }

  @Test
  void statusListsTheTablesOfAGroupOfFiles() throws Exception {
    db.items(3);
    db.execute("create table other as select 1 as id");
    export("tables: [public.*]", "file: \"out/{table}/data.csv\"", "");
    user.run(false);

    assertThat(user.status("job").path("tables")).hasSize(2);
  }

  @Test
  void aReportsSummaryIsHiddenLikewise() throws IOException {
    db.items(3);
    warehouse.items(3);
    String reconciling = "to: {database: warehouse, table: items}, mode: reconcile, report: ";
    configure("table: items", ", client: acme", reconciling + "\"{tenant}.jsonl\"");
    addSection("clients: {acme: {}}");
    user.write("%none.jsonl.summary", "{}");

    JsonNode result = runs();

    assertThat(files("*.summary")).containsExactly("_%none.jsonl.summary");
    assertThat(
            ReportSummary.beside(new Location.OnDisk(user.file("%none.jsonl")))
                .orElseThrow()
                .pass())
        .isEqualTo(result.path("pass").asText());

    configure("table: items", "", reconciling + "\"{time}.jsonl\"");
    stops("invalid_configuration").contains("{time} is no placeholder");
  }

  @Test
  void verifyTakesTheManifestThatAGroupsResultNames() throws IOException {
    db.items(3);
    db.execute("create table other as select 1 as id");
    export("tables: [public.*]", "file: \"out/{table}.parquet\"", "");
    JsonNode result = runs();
    String manifest = result.path("file").asText();

    JsonNode verified = user.pagekeel("verify", manifest, "--json").succeeded().json();

    assertThat(manifest).endsWith("out/_manifest-job.json");
    assertThat(verified.path("as_of")).isEqualTo(result.path("as_of"));
    assertThat(verified.path("tables")).hasSize(2);
    assertThat(user.pagekeel("verify", manifest).succeeded().out()).contains("4 rows in 2 tables");

    Files.delete(user.file("out/public.other.parquet"));
    assertThat(user.pagekeel("verify", manifest).exited(3).err())
        .contains("public.other.parquet", "missing");
  }
}
