package io.pagekeel.internal.endpoint.page;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static io.pagekeel.internal.testing.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.dataset.Grouping;
import io.pagekeel.internal.endpoint.dataset.Measure;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregatorTest extends EndpointScenario {
  @BeforeEach
  void givenSales() {
    db.execute(
        "create table items (id int primary key, tenant text, at timestamptz, amount numeric, big"
            + " bigint, ratio float8)",
        """
        insert into items values
          (1, 'acme', '2026-01-31 23:59:59Z', 0.10, 9223372036854775807, 0.1),
          (2, 'acme', '2026-02-01 00:30:00+01', 0.20, 9223372036854775807, 0.2),
          (3, 'acme', '2026-02-01Z', 1e30, 1, 1e20),
          (4, 'acme', null, null, null, null),
          (5, 'globex', '2026-01-01Z', 7, 7, 7)
        """);
  }

  private static TestDataset sales() {
    return table("items")
        .filter("from", "at", ">=")
        .filter("to", "at", "<")
        .group("month", "at", Grouping.Period.MONTH)
        .group("id", "id", null)
        .measure("total", Measure.Statistic.SUM, "amount")
        .measure("big", Measure.Statistic.SUM, "big")
        .measure("ratio", Measure.Statistic.SUM, "ratio");
  }

  private String rows(String client, Map<String, ?> arguments) {
    JsonNode result = endpoint.as(client).call("aggregate_items", arguments);
    assertThat(result.path("isError").asBoolean()).as(result.toString()).isFalse();
    return result.at("/content/1/text").asText();
  }

  @Test
  void sumsAreExactAndOnlyOfTheCallersTenant() {
    serve(sales().tenantColumn("tenant"));

    assertThat(rows("acme", Map.of("group_by", List.of("month"))))
        .isEqualTo(
            """
            {"month":"2026-01-01T00:00:00.000000Z","count":2,"total":"0.30","big":"18446744073709551614","ratio":"0.3"}
            {"month":"2026-02-01T00:00:00.000000Z","count":1,"total":"1000000000000000000000000000000","big":"1","ratio":"100000000000000000000"}
            {"month":null,"count":1,"total":null,"big":null,"ratio":null}
            """);
    assertThat(rows("globex", Map.of())).startsWith("{\"count\":1,\"total\":\"7\"");
    assertThat(rows("globex", Map.of("from", "2027-01-01")))
        .startsWith("{\"count\":0,\"total\":null");
    assertThat(endpoint.as("bulk").error("aggregate_items", Map.of()).path("message").asText())
        .contains("divided by tenant");
  }

  @Test
  void rowSecurityHolds() {
    db.execute(
        "alter table items enable row level security",
        "create policy own on items using (tenant = current_setting('pagekeel.tenant'))");
    serve(db.reader(), EndpointSettings.Limits.DEFAULT, sales());

    assertThat(rows("globex", Map.of())).startsWith("{\"count\":1,");
  }

  @Test
  void theAnswerIsSignedAndCannotPassForAPage() {
    Caller agent = serve(sales());
    JsonNode result = agent.call("aggregate_items", Map.of());
    String statement = result.at("/content/0/text").asText();
    String signature = result.at("/structuredContent/signature").asText();

    assertThat(Exports.json(statement).path("kind").asText()).isEqualTo("aggregate");
    assertThat(statement)
        .contains(Digests.sha256Hex(UTF_8.encode(result.at("/content/1/text").asText())));
    assertFails(ErrorCode.BAD_REPLY, () -> agent.trust().page(new Signed(statement, signature)));
    assertFails(
        ErrorCode.BAD_SIGNATURE, () -> agent.trust().page(new Signed(statement + " ", signature)));
  }

  @Test
  void tooManyGroupsAreAnErrorAndNeverACut() {
    Caller agent = serve(sales().maxPageSize(4));

    assertThat(agent.error("aggregate_items", Map.of("group_by", List.of("id"))).toString())
        .contains("too many groups", "coarser", "from, to");
    assertThat(rows("agent", Map.of("group_by", List.of("id"), "from", "2026-01-01")))
        .hasLineCount(4);
  }

  @Test
  void theSpanAndTheNamesOfGroupsAreChecked() {
    Caller agent = serve(sales().maxSpan("from", "to", 31));

    assertThat(
            agent
                .error("aggregate_items", Map.of("from", "2026-01-01", "to", "2026-03-01"))
                .path("message")
                .asText())
        .contains("more than 31d");
    assertThat(
            agent
                .error("aggregate_items", Map.of("group_by", List.of("tenant")))
                .path("message")
                .asText())
        .contains("has no group");
  }

  /** Customer 3 has only NULL, and 2, 4 and the unknown one tie. As text, 9 would be above 10. */
  private Caller servePayments(int maxPageSize) {
    db.execute(
        "create table payments (id serial primary key, tenant text, customer int, shop text, amount"
            + " numeric)",
        """
        insert into payments (tenant, customer, shop, amount) values
          ('acme', null, 'a', 10), ('acme', 4, 'a', 10.0), ('acme', 3, null, null), ('acme', 2, 'a', 4),
          ('acme', 2, 'a', 6), ('acme', 1, 'a', 9), ('acme', 5, 'a', 50), ('acme', 5, 'b', 50),
          ('acme', 5, null, 0), ('globex', 1, 'c', 1000), ('globex', 6, 'd', 1000)
        """);
    serve(
        table("payments")
            .tenantColumn("tenant")
            .maxPageSize(maxPageSize)
            .group("customer", "customer", null)
            .group("shop", "shop", null)
            .measure("total", Measure.Statistic.SUM, "amount")
            .measure("shops", Measure.Statistic.COUNT_DISTINCT, "shop"));
    return endpoint.as("acme-test");
  }

  private static Map<String, Object> top(String orderBy, int limit) {
    return Map.of("group_by", List.of("customer"), "order_by", orderBy, "limit", limit);
  }

  private static JsonNode signedStatement(JsonNode result) {
    return Exports.json(result.at("/content/0/text").asText());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          total desc              | 9 | 5 2 4 null 1 3 | 0 | false
          total desc              | 6 | 5 2 4 null 1 3 | 0 | false
          total desc              | 4 | 5 2 4 null     | 2 | false
          total DESC              | 2 | 5 2            | 4 | true
          total                   | 2 | 1 2            | 4 | true
          count desc              | 1 | 5              | 5 | false
          shops asc               | 1 | 3              | 5 | false
          customer desc           | 2 | 5 4            | 4 | false
          total desc,customer desc| 2 | 5 4            | 4 | false
          """)
  void theTopGroupsTakeOneCall(
      String orderBy, int limit, String customers, int leftOut, boolean splitsTie) {
    JsonNode result = servePayments(100).call("aggregate_items", top(orderBy, limit));

    assertThat(result.at("/structuredContent/items").findValuesAsText("customer"))
        .containsExactly(customers.split(" "));
    JsonNode statement = signedStatement(result);
    assertThat(statement.path("groups_left_out").asInt(-1)).isEqualTo(leftOut);
    assertThat(statement.path("has_more").asBoolean()).isEqualTo(leftOut > 0);
    String notes = statement.path("notes").toString();
    assertThat(notes.contains("only the first " + limit + " of 6 groups")).isEqualTo(leftOut > 0);
    assertThat(notes.contains("ties with the last")).isEqualTo(splitsTie);
  }

  @Test
  void theOrderAndTheLimitAreSigned() {
    Caller acme = servePayments(100);

    JsonNode statement = signedStatement(acme.call("aggregate_items", top("total desc", 2)));

    assertThat(statement.path("order_by")).hasToString("[\"total desc\",\"customer asc\"]");
    assertThat(statement.path("limit").asInt()).isEqualTo(2);
    assertThat(
            List.of(
                top("total desc", 2),
                top("total desc", 3),
                top("total", 2),
                Map.of("group_by", List.of("customer"))))
        .map(arguments -> signedStatement(acme.call("aggregate_items", arguments)).path("scope"))
        .doesNotHaveDuplicates();
  }

  @Test
  void aLimitWorksWithPeriodsAndWithoutAnOrderOrGroups() {
    serve(sales());

    assertThat(
            rows(
                "agent",
                Map.of("group_by", List.of("month"), "order_by", "month desc", "limit", 1)))
        .hasLineCount(1)
        .startsWith("{\"month\":\"2026-02-01");
    assertThat(rows("agent", Map.of("group_by", List.of("month", "id"), "limit", 2)))
        .hasLineCount(2)
        .contains("\"id\":1,", "\"id\":2,");
    assertThat(rows("agent", Map.of("order_by", "total desc", "limit", 1)))
        .startsWith("{\"count\":5,");
    assertThat(rows("agent", Map.of("limit", Integer.MAX_VALUE))).startsWith("{\"count\":5,");
  }

  @Test
  void theAdviceForTooManyGroupsWorks() {
    Caller acme = servePayments(3);

    for (Map<String, ?> tooMany :
        List.of(Map.of("group_by", List.of("customer")), top("count", 4))) {
      assertThat(acme.error("aggregate_items", tooMany).path("next_step").asText())
          .contains("\"order_by\": \"total desc\", \"limit\": 3");
    }
    assertThat(rows("acme", top("total desc", 3))).hasLineCount(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          totl desc              | 1 | total
          amount desc            | 1 | do not have
          shop                   | 1 | Add it to group_by
          total desc nulls first | 1 | NULLs always come last
          total; select 1        | 1 | asc or desc
          total,                 | 1 | asc or desc
          ''                     | 1 | asc or desc
          total                  | 0 | whole number from 1
          """)
  void aWrongOrderOrLimitIsExplained(String orderBy, int limit, String advice) {
    assertThat(servePayments(100).error("aggregate_items", top(orderBy, limit)).toString())
        .contains("invalid_argument", advice);
  }

  @Test
  void distinctValuesAreCountedWithoutNullsOrOtherTenants() {
    servePayments(100);

    assertThat(rows("acme", Map.of())).isEqualTo("{\"count\":9,\"total\":\"139.0\",\"shops\":2}\n");
    assertThat(rows("acme", top("shops desc", 1)))
        .isEqualTo("{\"customer\":5,\"count\":3,\"total\":\"100\",\"shops\":2}\n");
  }
}
