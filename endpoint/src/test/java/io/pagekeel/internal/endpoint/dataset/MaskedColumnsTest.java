package io.pagekeel.internal.endpoint.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.OwnPostgres;
import io.pagekeel.internal.testing.Page;
import io.pagekeel.internal.testing.Program;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What an agent gets of a masked column. */
class MaskedColumnsTest extends EndpointScenario {

  @BeforeEach
  void givenNotes() {
    db.items(12);
    db.execute(
        "alter table items add salary int default 98765, add updated_at timestamptz default now()");
  }

  private static TestDataset masked() {
    return TestDataset.table("items").mask("note", "hash").mask("salary", "value:1");
  }

  @Test
  void pagesHaveTheMaskedValuesWhicheverColumnsAreChosen() {
    Caller agent = serve(masked());

    List<Page> pages = agent.pages(5);
    Page chosen = agent.page(Map.of("columns", List.of("NOTE", "salary")));

    assertThat(Page.ids(pages)).isEqualTo(itemIds());
    assertThat(List.of(pages.toString(), chosen.toString()))
        .allSatisfy(
            text ->
                assertThat(text)
                    .containsPattern("\"note\":\"[0-9a-f]{20}\"")
                    .doesNotContain("note 1", "98765"));
  }

  @Test
  void aServerThatLogsEveryStatementAndParameterDoesNotLogTheSecret() throws IOException {
    String secret = HexFormat.of().formatHex("k".repeat(16).getBytes(UTF_8));
    try (OwnPostgres server = new OwnPostgres(folder.resolve("data"))) {
      server.execute(
          "create table items as select 1 as id, 'note 1' as note",
          "alter table items add primary key (id)",
          "alter system set logging_collector = on",
          "alter system set log_statement = 'all'");
      server.close();
      server.start();
      TestDataset dataset = TestDataset.table("items").mask("note", "hash").maskSecret("k");

      Page page = serve(server.url(), EndpointSettings.Limits.DEFAULT, dataset).page(Map.of());

      String hash = Hashing.sha256().hashString("k".repeat(16) + "note 1", UTF_8).toString();
      assertThat(page.toString()).contains(hash.substring(0, 20));
      Supplier<String> log =
          () -> server.column("select pg_read_file(pg_current_logfile())").get(0);
      Program.until(() -> log.get().contains("pg_read_file"));
      assertThat(log.get()).contains("= 'pagekeel.mask_secret'").doesNotContain(secret);
    }
  }

  @Test
  void theScopeNamesEachMask() {
    serve(masked());

    JsonNode scope = endpoint.as("bulk").call(BulkTools.DESCRIBE, Map.of("dataset", "items"));

    assertThat(scope.toString())
        .containsPattern("mask note as hash with secret \\w{8}")
        .contains("mask salary as value:1");
  }

  static Stream<TestDataset> datasetsThatGiveAValueAway() {
    return Stream.of(
        masked().filter("least", "salary", ">="),
        masked().order("note desc"),
        masked().namedOrder("richest", "salary desc"),
        masked().group("pay", "salary", null),
        masked().measure("total", Measure.Statistic.SUM, "salary"),
        masked().measure("salaries", Measure.Statistic.COUNT_DISTINCT, "salary"),
        masked().key("note"),
        masked().tenantColumn("note"),
        masked().changedAt("updated_at").mask("updated_at", "null"));
  }

  @ParameterizedTest
  @MethodSource("datasetsThatGiveAValueAway")
  void aDatasetThatWouldGiveAValueAwayIsRefused(TestDataset dataset) {
    assertThat(serve(dataset).error(Map.of()).path("code").asText())
        .isEqualTo("invalid_configuration");
    JsonNode error = endpoint.as("bulk").error(Map.of());

    assertThat(error.path("code").asText()).isEqualTo("invalid_configuration");
    assertThat(error.path("message").asText()).containsAnyOf("masks", "cannot be masked");
  }

  @Test
  void aRotationKeepsTheSecretAndOtherKeysHaveAnother() {
    KeyRing keys = new KeyRing(folder.resolve("one"));
    byte[] secret = keys.maskSecret();

    keys.rotate();

    assertThat(new KeyRing(folder.resolve("one")).maskSecret()).isEqualTo(secret);
    assertThat(new KeyRing(folder.resolve("two")).maskSecret()).isNotEqualTo(secret);
  }
}
