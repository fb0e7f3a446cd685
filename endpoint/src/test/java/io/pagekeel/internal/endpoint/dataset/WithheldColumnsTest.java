package io.pagekeel.internal.endpoint.dataset;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WithheldColumnsTest extends EndpointScenario {
  private static final String SALARY = "98765";

  @BeforeEach
  void givenSalaries() {
    db.items(12);
    db.execute(
        "alter table items add salary int", "update items set salary = " + SALARY + "000 - id");
  }

  static Stream<TestDataset> datasetsThatGiveTheSalaryAway() {
    return Stream.of(
        table("items").exclude("salary").filter("least", "salary", ">="),
        table("items").exclude("SALARY").order("salary desc"),
        table("items").exclude("salary").namedOrder("richest", "note", "salary desc"),
        table("items").exclude("salary").group("pay", "salary", null),
        table("items").exclude("salary").measure("total", Measure.Statistic.SUM, "salary"),
        table("items")
            .exclude("salary")
            .measure("salaries", Measure.Statistic.COUNT_DISTINCT, "salary"),
        table("items")
            .columns("id")
            .measure("salaries", Measure.Statistic.COUNT_DISTINCT, "salary"),
        table("items").columns("id").measure("most", Measure.Statistic.MAX, "salary"));
  }

  @ParameterizedTest
  @MethodSource("datasetsThatGiveTheSalaryAway")
  void aDatasetThatWouldGiveAColumnAwayIsRefused(TestDataset dataset) {
    assertThat(serve(dataset).error(Map.of()).path("code").asText())
        .isEqualTo("invalid_configuration");
    JsonNode error = endpoint.as("bulk").error(Map.of());

    assertThat(error.path("code").asText()).isEqualTo("invalid_configuration");
    assertThat(error.path("message").asText()).contains("uses \"salary\"");
  }

  static Stream<TestDataset> brokenDatasets() {
    return Stream.of(table("items").columns("id", "celery"), table("itemz"));
  }

  @ParameterizedTest
  @MethodSource("brokenDatasets")
  void onlyTheOperatorLearnsNamesFromABrokenDataset(TestDataset dataset) {
    JsonNode error = serve(dataset).error(Map.of());

    assertThat(error.path("code").asText()).isEqualTo("invalid_configuration");
    assertThat(error.toString()).contains("pagekeel check").doesNotContain("salary", "item");
    assertThat(endpoint.as("bulk").error(Map.of()).toString()).containsAnyOf("salary", "items");
  }

  @Test
  void aFailedQueryNamesNothingBehindAViewToAnAgent() {
    db.execute(
        "create domain salary_band as int check (value < 0)",
        "create view pay as select id, (salary::salary_band > 0)::text as paid from items");

    JsonNode error = serve(table("pay").key("id")).error(Map.of());

    assertThat(error.path("code").asText()).isEqualTo("database_error");
    assertThat(error.toString()).contains("PostgreSQL's log").doesNotContain("salary");
    assertThat(endpoint.as("bulk").error(Map.of()).toString()).contains("salary_band");
  }

  @Test
  void anAgentIsNotToldWhereTheDatabaseIs() {
    Caller agent =
        serve(
            "postgres://reader@127.0.0.1:1/payroll",
            EndpointSettings.Limits.DEFAULT,
            table("items"));

    assertThat(agent.error(Map.of()).path("code").asText()).isEqualTo("unavailable");
    assertThat(agent.error(Map.of()).toString()).doesNotContain("reader", "127.0.0.1", "payroll");
    assertThat(agent.post(Caller.request("tools/list", Map.of())).body())
        .contains("cannot be reached")
        .doesNotContain("reader", "127.0.0.1", "payroll");
  }

  private Caller sortedBySalary() {
    return serve(table("items").columns("id", "note").order("salary"));
  }

  @Test
  void noPageCursorOrErrorShowsASortValueThatIsNotServed() {
    Caller agent = sortedBySalary();
    List<Page> pages = agent.pages(5);
    endpoint.expireCursors();
    JsonNode expired = agent.error(Map.of("cursor", pages.get(0).cursor()));

    assertThat(Page.ids(pages)).isEqualTo(db.column("select id from items order by salary"));
    String cursorPayload =
        new String(Base64.getUrlDecoder().decode(pages.get(0).cursor().split("\\.", -1)[2]), UTF_8);
    assertThat(pages + cursorPayload + expired).doesNotContain("9876");
  }

  @Test
  void anEncryptedKeyResumesTheListingAlsoAfterARotation() {
    Caller agent = sortedBySalary();
    Page first = agent.page(Map.of("page_size", 5));
    endpoint.keys().rotate();

    List<String> rest = Page.ids(agent.from(agent.page(first.byKey())));

    assertThat(rest).isEqualTo(db.column("select id from items order by salary offset 5"));
  }

  @Test
  void anAgentCannotChooseWhereSuchAListingStarts() {
    Caller agent = sortedBySalary();

    assertThat(agent.error(Map.of("after", List.of("98764950", "0"))).path("message").asText())
        .contains("encrypted");
    assertThat(agent.error(Map.of("until", List.of("encrypted.1.x.y"))).path("message").asText())
        .contains("encrypted");
  }

  @Test
  void anEncryptedKeyOpensInNoOtherOrder() {
    Caller agent =
        serve(table("items").columns("id", "note").order("salary").namedOrder("plain", "note"));
    Key last = agent.page(Map.of("page_size", 1)).evidence().lastKey();

    assertThat(agent.error(Map.of("order", "plain", "after", last)).path("code").asText())
        .isEqualTo("invalid_argument");
  }

  @Test
  void twoRowsWithOneKeyAreReportedWithoutIt() {
    db.execute("create view v as select id, " + SALARY + " as salary from items");

    assertThat(serve(table("v").key("salary").exclude("salary")).error(Map.of()).toString())
        .contains("key_not_unique", "(not served)")
        .doesNotContain(SALARY);
  }
}
