package io.pagekeel.internal.endpoint.page;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyShapesTest extends EndpointScenario {
  @Test
  void tiesAreBrokenByThePrimaryKey() {
    db.execute(
        "create table t (id int primary key, day date not null)",
        "insert into t select n, '2026-05-05' from generate_series(1, 25) n");
    Caller agent = serve(table("t").order("day"));

    assertThat(agent.ids(2)).isEqualTo(db.column("select id from t order by id"));
    assertThat(agent.page(Map.of()).evidence().order()).containsExactly("day asc", "id asc");
  }

  @ParameterizedTest
  @CsvSource({
    "k, 1 3 5 2 4",
    "k desc, 4 2 5 3 1",
    "k nulls first, 2 4 1 3 5",
    "k DESC NULLS LAST, 5 3 1 4 2"
  })
  void nullsHaveTheirPlace(String order, String expected) {
    db.execute(
        "create table t (id int primary key, k int)",
        "insert into t values (1, 10), (2, null), (3, 20), (4, null), (5, 30)");
    Caller agent = serve(table("t").order(order));

    for (int size = 1; size <= 3; size++) {
      assertThat(agent.ids(size)).containsExactly(expected.split(" "));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"asc", "desc"})
  void timestampsOneMicrosecondApartStayApart(String direction) {
    db.execute(
        "create table t (id int, at timestamptz primary key)",
        "insert into t select n, timestamptz '2026-06-30 23:59:59.999990Z' + n * interval '1"
            + " microsecond' from generate_series(1, 24) n");

    assertThat(serve(table("t").order("at " + direction)).ids(1))
        .isEqualTo(db.column("select id from t order by id " + direction));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from items where id = 20",
        "update items set tenant = 'other' where id = 20"
      })
  void theNextRowsFollowABoundaryRowThatIsGone(String change) {
    db.items(5);
    Caller agent = serve(table("items").filter("owner", "tenant", "="));
    Page first = agent.page(Map.of("page_size", 2, "owner", "acme"));
    db.execute(change);

    assertThat(Page.ids(agent.from(first))).isEqualTo(ids(10, 20, 30, 40, 50));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a, b", "a asc, b desc", "a desc, b asc", "a desc, b desc"})
  void aCompositeKeyGivesEachRowOnce(String order) {
    db.execute(
        "create table t (id serial, a int, b int, primary key (a, b))",
        "insert into t (a, b) values (1, 8), (1, 9), (2, 1), (2, 2)",
        "insert into t (a, b) select 3 + n / 4, n % 4 from generate_series(0, 19) n");
    Caller agent = serve(table("t").order(order));

    for (int size = 1; size <= 3; size++) {
      assertThat(agent.ids(size)).isEqualTo(db.column("select id from t order by " + order));
    }
  }

  @Test
  void textResumesInItsCollationAfterAnExpiry() {
    db.execute(
        "create table t (id text collate \"en-x-icu\" primary key)",
        "insert into t values ('Date'), ('apple'), ('cherry'), ('Berry')");
    Caller agent = serve(table("t"));
    Page first = agent.page(Map.of("page_size", 2));
    endpoint.expireCursors();
    JsonNode resume = agent.error(Map.of("cursor", first.cursor())).path("resume");

    assertThat(first.ids()).containsExactly("apple", "Berry");
    assertThat(
            agent.page(Map.of("after", resume.path("after"), "until", resume.path("until"))).ids())
        .containsExactly("cherry", "Date");
  }

  @Test
  void anEnumAndAUuidAreBoundedInTheirOwnOrder() {
    db.execute(
        "create type size as enum ('small', 'medium', 'large')",
        "create table t (size size, id uuid, primary key (size, id))",
        "insert into t select (enum_range(null::size))[1 + n % 3], md5(n::text)::uuid from"
            + " generate_series(1, 24) n");
    List<Page> pages = serve(table("t")).pages(2);

    assertThat(Page.ids(pages)).isEqualTo(db.column("select id from t order by size, id"));
    assertThat(pages.get(0).evidence().until().values().get(0)).isEqualTo("large");
  }

  @Test
  void bigintsThatOneDoubleWouldHoldAreTwoKeys() {
    db.execute(
        "create table t (id bigint primary key)",
        "insert into t values (9007199254740992), (9007199254740993)");

    assertThat(serve(table("t")).pages(1))
        .extracting(page -> page.evidence().lastKey().toString())
        .containsExactly("[\"9007199254740992\"]", "[\"9007199254740993\"]");
  }

  @Test
  void paddedAndCaseBlindTextKeepTheirOwnComparison() {
    db.execute(
        "create schema ext",
        "create extension citext schema ext",
        "create table t (id serial, code char(4), name ext.citext, primary key (code, name))",
        "insert into t (code, name) select c, n from unnest('{a,ab,abc,abcd}'::text[]) c,"
            + " unnest('{alpha,Bravo,charlie,Delta}'::text[]) n");

    assertThat(serve(table("t")).ids(1))
        .isEqualTo(db.column("select id from t order by code, name"));
  }

  @Test
  void aPartitionedTableGivesEveryRow() {
    db.execute(
        "create table t (id int primary key) partition by hash (id)",
        "create table t0 partition of t for values with (modulus 2, remainder 0)",
        "create table t1 partition of t for values with (modulus 2, remainder 1)",
        "insert into t select generate_series(1, 30)");

    assertThat(serve(table("t")).ids(2)).isEqualTo(db.column("select id from t order by id"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create table t (id int)",
        "create table t (id int unique)",
        "create table t (id int not null); create unique index on t (id) where id > 0",
        "create table t (id int primary key); create table heir () inherits (t)"
      })
  void aTableWithNoUniqueKeyIsRefused(String table) {
    db.execute(table);

    serve(table("t"));

    assertThat(endpoint.as("bulk").error(Map.of()).path("next_step").asText())
        .contains("materialized");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 10})
  void aDeclaredKeyThatIsFalseFailsAlsoAtAPageBoundary(int pageSize) {
    db.execute("create view v as select unnest('{1,2,2,3}'::int[]) as id");

    JsonNode error = serve(table("v").key("id")).error(Map.of("page_size", pageSize));

    assertThat(error.path("code").asText()).isEqualTo("key_not_unique");
    assertThat(error.path("message").asText()).contains("[\"2\"]");
  }

  @ParameterizedTest
  @CsvSource({"0, 0, false", "10, 10, false", "11, 10, true"})
  void hasMoreIsExact(int rows, int count, boolean more) {
    db.items(rows);

    Page page = serve(table("items")).page(Map.of("page_size", 10));

    assertThat(page.result().at("/structuredContent/items").size()).isEqualTo(count);
    assertThat(page.result().at("/structuredContent/items").isArray()).isTrue();
    assertThat(page.result().path("content").size()).isEqualTo(count == 0 ? 1 : 2);
    assertThat(page.evidence().hasMore()).isEqualTo(more);
    assertThat(page.cursor() != null).isEqualTo(more);
    assertThat(page.evidence().truncated()).isFalse();
  }

  @Test
  void oddNamesAreKeptExactly() {
    db.execute(
        "create schema \"Sales Ops\"",
        "create table \"Sales Ops\".\"order\" (\"lineNo\" int, \"a.b\" text, \"x\"\"y\" text,"
            + " \"why?\" int, primary key (\"x\"\"y\", \"lineNo\"))",
        "insert into \"Sales Ops\".\"order\" values (1, 'dot', 'quote', 7), (2, 'dot', 'quote',"
            + " 8)");

    assertThat(serve(table("\"Sales Ops\".\"order\"")).pages(1))
        .extracting(Page::rows)
        .containsExactly(
            "{\"lineNo\":1,\"a.b\":\"dot\",\"x\\\"y\":\"quote\",\"why?\":7}\n",
            "{\"lineNo\":2,\"a.b\":\"dot\",\"x\\\"y\":\"quote\",\"why?\":8}\n");
  }
}
