package io.pagekeel.internal.endpoint.dataset;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Consistency.class)
class TenantsTest extends EndpointScenario {
  private final Consistency consistency;

  TenantsTest(Consistency consistency) {
    this.consistency = consistency;
  }

  @BeforeEach
  void givenTwoTenants() {
    db.items(60);
    db.execute("update items set tenant = 'globex' where id % 20 = 0");
  }

  private void serveThroughOneConnection(boolean byPolicy) {
    if (byPolicy) {
      db.execute(
          "alter table items enable row level security",
          "create policy own on items using (tenant = current_setting('pagekeel.tenant'))");
    }
    TestDataset items =
        table("items").order("note").filter("note", "note", "=").consistency(consistency);
    serve(
        db.reader(),
        limits(1, Long.MAX_VALUE, 1000),
        byPolicy ? items : items.tenantColumn("tenant"));
  }

  private List<String> idsOf(String tenant) {
    return db.column("select id from items where tenant = '" + tenant + "' order by note, id");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoTenantsPageAtOnceThroughOneConnection(boolean byPolicy) {
    serveThroughOneConnection(byPolicy);

    Map<String, CompletableFuture<List<String>>> listings =
        Stream.of("acme", "globex")
            .collect(
                Collectors.toMap(
                    tenant -> tenant,
                    tenant ->
                        CompletableFuture.supplyAsync(
                            () -> endpoint.as(tenant).ids(1), task -> new Thread(task).start())));

    listings.forEach((tenant, ids) -> assertThat(ids.join()).hasSize(30).isEqualTo(idsOf(tenant)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBorrowedPlaceShowsNothingOfItsOwner(boolean byPolicy) {
    serveThroughOneConnection(byPolicy);
    Map<String, Object> borrowed = endpoint.as("acme").page(Map.of("page_size", 2)).byKey();
    Caller globex = endpoint.as("globex");

    if (consistency == Consistency.MATERIALIZED) {
      assertThat(globex.error(borrowed).path("code").asText()).isEqualTo("cursor_scope_mismatch");
    } else {
      assertThat(Page.ids(globex.from(globex.page(borrowed))))
          .isNotEmpty()
          .isSubsetOf(idsOf("globex"));
    }
  }

  @Test
  void aTenantCannotBeAskedFor() {
    serveThroughOneConnection(false);

    assertThat(endpoint.as("globex").error(Map.of("tenant", "acme")).path("code").asText())
        .isEqualTo("invalid_argument");
    assertThat(endpoint.as("bulk").error(Map.of()).path("message").asText())
        .contains("divided by tenant");
  }

  @Test
  void sqlInAnArgumentStaysText() {
    String sql = "x' or true; drop table items; --";
    db.execute("update items set note = $$" + sql + "$$ where id = 10");
    serveThroughOneConnection(false);
    Caller acme = endpoint.as("acme");
    Map<String, Object> place = acme.page(Map.of("page_size", 1)).byKey();
    place.put("after", List.of("note 1", "0 or true"));

    assertThat(acme.page(Map.of("note", sql)).ids()).isEqualTo(ids(10));
    assertThat(acme.error(place).path("code").asText()).isEqualTo("invalid_argument");
    assertThat(acme.error(Map.of("cursor", sql)).path("code").asText()).isEqualTo("cursor_invalid");
    assertThat(acme.ids(1)).isEqualTo(idsOf("acme"));
  }
}
