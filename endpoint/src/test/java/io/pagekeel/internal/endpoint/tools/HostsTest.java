package io.pagekeel.internal.endpoint.tools;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the hosts of agents do to tools and calls. */
class HostsTest extends EndpointScenario {
  private Caller serveItems() {
    db.items(4);
    db.execute("alter table items add day date");
    return serve(
        table("items")
            .shared()
            .filter("notes", "note", "in")
            .filter("note", "note", "=")
            .filter("day", "day", "="));
  }

  @Test
  void noArgumentHasWhatGeminiRefuses() {
    List<JsonNode> schemas = serveItems().rpc("tools/list", Map.of()).findValues("inputSchema");
    schemas.addAll(Json.MAPPER.valueToTree(CompactSchemas.ALL).findValues("input_schema"));

    assertThat(schemas).hasSizeGreaterThan(CompactSchemas.ALL.size());
    for (JsonNode schema : schemas) {
      assertThat(schema.findValues("type")).noneMatch(JsonNode::isArray);
      assertThat(schema.findValuesAsText("format")).doesNotContain("date");
    }
  }

  @Test
  void numbersAndArraysMayComeAsStrings() {
    Caller agent = serveItems();

    Page page =
        agent.page(
            Map.of(
                "page_size",
                "1",
                "columns",
                "[\"id\"]",
                "after",
                "[\"10\"]",
                "notes",
                "[\"note 1\", \"note 3\", \"note 4\"]"));

    assertThat(Page.ids(List.of(page))).isEqualTo(ids(30));
    assertThat(agent.error(Map.of("page_size", "1 2")).path("message").asText())
        .contains("whole number");
  }

  @Test
  void aTextThatLooksLikeAnArrayStaysTextWhereTextIsWanted() {
    Caller agent = serveItems();
    db.execute("update items set note = '[1]' where id = 20");

    assertThat(Page.ids(List.of(agent.page(Map.of("note", "[1]"))))).isEqualTo(ids(20));
    assertThat(Page.ids(List.of(agent.page(Map.of("notes", List.of("[1]")))))).isEqualTo(ids(20));
  }

  @Test
  void theWordsOnPagingSurviveACutAt2kB() {
    db.items(1);
    for (int i = 0; i < 100; i++) {
      db.execute("alter table items add a_column_with_a_long_name_" + i + " int");
    }

    String description =
        serve(table("items").shared())
            .rpc("tools/list", Map.of())
            .at("/tools/0/description")
            .asText();

    assertThat(description.substring(0, 2000)).contains(DatasetSchemas.ONE_PAGE);
  }

  @Test
  void anUnknownToolIsAnErrorOfTheProtocol() {
    Caller agent = serveItems();

    assertThat(agent.unknownTool("drop_items")).contains("tools/list");
    assertThat(agent.unknownTool("list_itms")).contains("items");
  }

  @Test
  void soItIsInTheProtocolWithoutSessions() {
    Map<String, Object> meta =
        Map.of(
            "io.modelcontextprotocol/protocolVersion", "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities", Map.of(),
            "io.modelcontextprotocol/clientInfo", Map.of("name", "test", "version", "1"));
    String request = Caller.request("tools/call", Map.of("name", "drop_items", "_meta", meta));

    String reply =
        serveItems()
            .post(
                request,
                "MCP-Protocol-Version",
                "2026-07-28",
                "Mcp-Method",
                "tools/call",
                "Mcp-Name",
                "drop_items")
            .body();

    assertThat(reply).contains("-32602", "Unknown tool");
  }
}
