package io.pagekeel.internal.starter.setup;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.starter.fixture.Workspace;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedConfigIT extends Scenario {
  private static String firstConfig(String url) {
    return GeneratedConfig.from(DatabaseUrl.parse(url, Map.of()), false)
        .yaml("URL", "TOKEN", Optional.empty());
  }

  private static List<String> toolNames(Caller agent) {
    return agent
        .rpc("tools/list", Map.of())
        .path("tools")
        .valueStream()
        .map(tool -> tool.path("name").asText())
        .toList();
  }

  private Caller serveFirstConfig() {
    String yaml = firstConfig(db.url());
    Workspace server = new Workspace(endpointFolder());
    server.configure(yaml);
    server.environment.putAll(Map.of("URL", db.url(), "TOKEN", "agent-token"));
    assertThat(ConfigCheck.of(server.config())).allMatch(server.config().accepted());
    EndpointConfig config = server.config().endpoint();
    return serve(config.settings(), config.listener(), config.clients().authenticator());
  }

  @Test
  void anAgentCanAskRealQuestionsAfterAPlainInit() {
    db.execute(
        "create type kind as enum ('book', 'film')",
        "create table people (id int primary key, last_name text, \"passwordHash\" text, api_token"
            + " text)",
        "create table sessions (token text primary key, person int)",
        "create table items (id int primary key, person int references people, kind kind, price"
            + " numeric, updated_at timestamptz not null default now(), lent_on date not null,"
            + " back_on date)",
        "comment on table items is e'What was\\nlent: ${HOME} # all'",
        "comment on column items.kind is 'Its shelf'",
        "insert into people values (1, 'Smith', 'hush', 'hush'), (2, 'Jones', 'hush', 'hush')",
        "insert into items (id, person, kind, price, lent_on, back_on) values (1, 1, 'book', 1.5,"
            + " '2026-01-05', null), (2, 1, 'film', 2, '2026-02-01', null), (3, 2, 'film', 4,"
            + " '2026-02-09', '2026-03-01')");
    Caller agent = serveFirstConfig();

    assertThat(
            agent
                .call("list_people", Map.of("last_name_contains", "MIT"))
                .at("/content/1/text")
                .asText())
        .isEqualTo("{\"id\":1,\"last_name\":\"Smith\"}\n");
    assertThat(agent.page(Map.of("back_on_is_null", true, "order", "newest")).ids())
        .isEqualTo(ids(2, 1));
    assertThat(agent.page(Map.of("person", 1, "kind", "film")).ids()).isEqualTo(ids(2));
    assertThat(
            agent
                .call("aggregate_items", Map.of("group_by", List.of("month")))
                .at("/structuredContent/items")
                .findValuesAsText("total_price"))
        .containsExactly("1.5", "6");
    assertThat(agent.rpc("tools/list", Map.of()).toString())
        .contains("What was\\nlent: ${HOME} # all.", "Its shelf.")
        .doesNotContain("password", "token", "sessions");
  }

  @Test
  void awkwardNamesMakeAValidConfiguration() {
    db.execute(
        """
        create table items (id int primary key, "order" bool, cursor bool, count bool, month bool, "null" bool, "Null" bool, "a, b" date,
          "x desc" numeric, "ü#: [" bool, "ö#: [" bool, "2" bool, "q""q_name" text, "${X}" bool, doc json, tags text[], m money)
        """,
        "insert into items (id, \"order\") values (1, true), (2, false)");

    assertThat(serveFirstConfig().page(Map.of("order_2", true, "order", "newest")).ids())
        .isEqualTo(ids(1));
  }

  @Test
  void amountsHaveRangesAndIdsHaveNone() {
    db.execute(
        "create table people (id numeric primary key)",
        "create table items (id int primary key, person numeric references people, \"shopId\""
            + " numeric, price numeric, quantity int, weight real, fee money, \"limit\" bool)",
        "insert into items (id, price, quantity, weight, fee) values (1, 9.99, 1, 0.1, 1), (2, 10,"
            + " 2, 0.2, 2), (3, 20, 3, 0.3, 3), (4, 20.01, 4, 0.4, 4)");

    Caller agent = serveFirstConfig();

    assertThat(agent.page(Map.of("price_min", 10, "price_max", "20")).ids()).isEqualTo(ids(2, 3));
    assertThat(agent.page(Map.of("quantity_min", 4)).ids()).isEqualTo(ids(4));
    assertThat(agent.page(Map.of("weight_max", 0.1)).ids()).isEqualTo(ids(1));
    assertThat(agent.page(Map.of("fee_max", "2")).ids()).isEqualTo(ids(1, 2));
    assertThat(firstConfig(db.url()))
        .contains("limit_2")
        .doesNotContain("id_min", "Id_min", "person_min");
  }

  @Test
  void aViewIsListedInFullThoughItsRowsRepeat() {
    db.execute(
        "create table sales (id int primary key, shop_id int, amount numeric, sold_on date,"
            + " password text)",
        "insert into sales values (1, 7, 5, '2026-01-01'), (2, 7, 6, '2026-01-02'), (3, 8, 1,"
            + " '2026-01-03')",
        "create view items as select id, shop_id, amount, sold_on, '{}'::json as doc_id from sales,"
            + " generate_series(1, 2)",
        "create materialized view totals as select shop_id, sum(amount) as amount from sales group"
            + " by 1");

    Caller agent = serveFirstConfig();
    Page first = agent.page(Map.of("shop_id", 7, "order", "newest", "page_size", 3));
    Page second = agent.page(Map.of("shop_id", 7, "order", "newest", "cursor", first.cursor()));

    assertThat(Page.ids(List.of(first, second))).isEqualTo(ids(2, 2, 1, 1));
    assertThat(agent.page(Map.of("id", 3)).ids()).isEqualTo(ids(3, 3));
    assertThat(
            agent
                .call("aggregate_totals", Map.of("group_by", List.of("shop_id"), "amount_min", 2))
                .at("/structuredContent/items")
                .findValuesAsText("total_amount"))
        .containsExactly("11");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          view v as select id, password as p from people                 | may show public.people.password
          view v as select id, to_jsonb(p) as doc from people p          | may show public.people.password
          view v as select p from renamed                                | may show public.people.password
          materialized view v as select password as p from people        | may show public.people.password
          view v as select value from api_keys_0                         | may show public.api_keys.value
          view v as select peek()                                        | which may read any table
          view v as select rolpassword as p from pg_authid               | belongs to PostgreSQL
          view v as select query from pg_stat_activity                   | belongs to PostgreSQL
          view v as select n from generate_series(1, 200000) n           | large or slow
          view v as select sum(n) from generate_series(1, 2000000000) n  | large or slow
          view v as select id from guarded                               | skips the policies of guarded
          materialized view v as select id from people with no data      | Left out
          """)
  void aViewThatIsNotSafeToServeIsLeftOutWithItsReason(String view, String reason) {
    db.execute(
        "create table people (id int primary key, password text)",
        "insert into people values (1, 'hush')",
        "create table api_keys (id int primary key, value text) partition by hash (id)",
        "create table api_keys_0 partition of api_keys for values with (modulus 1, remainder 0)",
        "create table guarded (id int primary key)",
        "alter table guarded enable row level security",
        "create view renamed as select password as p from people",
        "create function peek() returns text stable language sql as 'select min(password) from"
            + " public.people'",
        "create " + view);

    assertThat(toolNames(serveFirstConfig())).contains("list_people").doesNotContain("list_v");
    List<String> entries = List.of(firstConfig(db.url()).split("\n\n"));
    assertThat(entries)
        .filteredOn(entry -> entry.contains("# v:"))
        .singleElement()
        .asString()
        .contains(reason);
  }

  @Test
  void moreThanFortyToolsBecomeThree() {
    for (int n = 0; n < 20; n++) {
      db.execute("create table t" + n + " (id int primary key, price numeric)");
    }
    assertThat(toolNames(serveFirstConfig())).hasSize(40);

    db.execute("create table one_more (id int primary key)");
    assertThat(toolNames(serveFirstConfig()))
        .containsExactly("describe_datasets", "list_rows", "aggregate_rows");
  }
}
