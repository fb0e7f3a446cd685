package io.pagekeel.internal.endpoint.tools;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.endpoint.fixture.TestEndpoint;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a model is told about the data, under each set of tools. */
class DescriptionsTest extends EndpointScenario {
  private static final TestDataset[] SHOP = {
    table("people").named("people").filter("person", "id", "=").filter("mood", "mood", "="),
    table("items").filter("owner", "owner", "in").group("owner", "owner", null),
    table("people").named("secret").filter("id", "id", "=").onlyFor("acme")
  };

  @BeforeEach
  void givenPeopleAndTheirItems() {
    db.execute(
        "create type mood as enum ('glad', 'sad')",
        "create table people (id int primary key, mood mood)",
        "create table items (id int primary key, owner int) partition by hash (id)",
        "create table items_0 partition of items (foreign key (owner) references people) for values"
            + " with (modulus 1, remainder 0)",
        "insert into people values (1, 'glad')",
        "insert into items values (10, 1), (20, 1), (30, null)");
  }

  private Caller serve(DatasetTools.ToolSet tools, TestDataset... datasets) {
    EndpointSettings usual =
        TestEndpoint.settings(
            endpointFolder(), db.url(), EndpointSettings.Limits.DEFAULT, datasets);
    return serve(
        new EndpointSettings(
            usual.home(), usual.databases(), usual.datasets(), List.of(), usual.limits(), tools),
        ListenerSettings.ANY_LOOPBACK_PORT,
        TestEndpoint.knownClients());
  }

  @Test
  void toolsNameColumnsLabelsAndForeignKeysButNoDatasetThatIsHidden() {
    Caller agent = serve(DatasetTools.ToolSet.EACH, SHOP);
    JsonNode tools = agent.rpc("tools/list", Map.of()).path("tools");

    assertThat(tools.valueStream().map(tool -> tool.path("name").asText()))
        .containsExactly("list_people", "list_items", "aggregate_items");
    assertThat(tools.at("/0/description").asText())
        .contains("mood mood [\"glad\",\"sad\"]", "Referred to by list_items(owner=<id>)");
    assertThat(tools.at("/0/inputSchema/properties/mood/enum")).hasSize(2);
    assertThat(tools.at("/1/description").asText())
        .contains("Refers to list_people(person=<owner>).");
    assertThat(tools.toString()).doesNotContain("secret");
    assertThat(agent.rpc("initialize", Map.of()).path("instructions").asText())
        .contains("error.resume");
  }

  @Test
  void aDatasetThatLostItsTableLeavesTheOthersListedAndTheEndpointHealthy() {
    Caller agent = serve(DatasetTools.ToolSet.EACH, table("people").named("people"), table("gone"));

    assertThat(agent.rpc("tools/list", Map.of()).path("tools")).hasSize(1);
    assertThat(Caller.get(endpoint.url.resolve("/healthz")).statusCode()).isEqualTo(200);
  }

  @Test
  void threeCompactToolsDoItAll() {
    Caller agent = serve(DatasetTools.ToolSet.COMPACT, SHOP);
    Map<String, Object> owned = Map.of("owner", List.of(1));

    JsonNode tools = agent.rpc("tools/list", Map.of());
    String described = agent.call("describe_datasets", Map.of()).at("/content/1/text").asText();
    Page first =
        Page.checked(
            agent.call("list_rows", Map.of("dataset", "items", "filters", owned, "page_size", 1)),
            agent.trust());
    Page second =
        Page.checked(
            agent.call(
                "list_rows",
                Map.of("dataset", "items", "filters", owned, "cursor", first.cursor())),
            agent.trust());
    JsonNode counted =
        agent.call("aggregate_rows", Map.of("dataset", "items", "group_by", List.of("owner")));

    assertThat(tools.path("tools")).hasSize(3);
    assertThat(tools.toString()).hasSizeLessThan(4000);
    assertThat(described)
        .hasLineCount(2)
        .contains(
            "\"refers_to\":[{\"columns\":[\"owner\"],\"dataset\":\"people\",\"filters\":[\"person\"]}]")
        .doesNotContain("secret");
    assertThat(Page.ids(List.of(first, second))).isEqualTo(ids(10, 20));
    assertThat(counted.at("/content/1/text").asText())
        .isEqualTo("{\"owner\":1,\"count\":2}\n{\"owner\":null,\"count\":1}\n");
    for (String tool : List.of("describe_datasets", "list_rows", "aggregate_rows")) {
      assertThat(agent.error(tool, Map.of("dataset", "secret")).path("message").asText())
          .contains("no dataset");
    }
    assertThat(
            agent
                .error("list_rows", Map.of("dataset", "items", "filters", Map.of("ownr", 1)))
                .path("next_step")
                .asText())
        .contains("owner");
  }

  @Test
  void manyDatasetsAreDescribedBrieflyPageByPage() {
    Caller agent =
        serve(
            DatasetTools.ToolSet.COMPACT,
            IntStream.range(0, 1000)
                .mapToObj(n -> table("people").named("people_" + n))
                .toArray(TestDataset[]::new));

    List<String> names = new ArrayList<>();
    String cursor = null;
    do {
      JsonNode page =
          agent
              .call("describe_datasets", Collections.singletonMap("cursor", cursor))
              .path("structuredContent");
      assertThat(page.path("brief").asBoolean()).isTrue();
      names.addAll(page.path("items").findValuesAsText("name"));
      cursor = page.path("next_cursor").textValue();
    } while (cursor != null);

    assertThat(names).hasSize(1000).doesNotHaveDuplicates();
    assertThat(
            agent
                .call("describe_datasets", Map.of("search", "E_999"))
                .at("/structuredContent/items/0/order"))
        .hasSize(1);
  }

  @Test
  void theCompactToolsGiveTheTopGroups() {
    Caller agent = serve(DatasetTools.ToolSet.COMPACT, SHOP);

    JsonNode top =
        agent.call(
            "aggregate_rows",
            Map.of(
                "dataset",
                "items",
                "group_by",
                List.of("owner"),
                "order_by",
                "owner desc",
                "limit",
                1));

    assertThat(top.at("/content/1/text").asText()).isEqualTo("{\"owner\":1,\"count\":2}\n");
    assertThat(top.at("/content/0/text").asText()).contains("only the first 1 of 2 groups");
  }

  @Test
  void aNameThatPostgresRefusesToLookUpFailsAlone() {
    Caller agent =
        serve(
            DatasetTools.ToolSet.COMPACT,
            table("a.b.c.d").named("malformed"),
            table("people").named("people"),
            table("other.public.items").named("foreign"),
            table("items"));

    JsonNode described = agent.call("describe_datasets", Map.of());
    assertThat(described.at("/structuredContent/total").asInt())
        .as(described.toString())
        .isEqualTo(2);
    assertThat(
            agent.error("describe_datasets", Map.of("dataset", "malformed")).path("code").asText())
        .isEqualTo("invalid_configuration");
  }
}
