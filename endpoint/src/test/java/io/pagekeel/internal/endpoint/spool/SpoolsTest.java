package io.pagekeel.internal.endpoint.spool;

import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.endpoint.fixture.EndpointScenario;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Page;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SpoolsTest extends EndpointScenario {
  private final TestDataset materialized = table("items").consistency(Consistency.MATERIALIZED);

  private String[] spools() {
    return endpoint.folder.resolve(".pagekeel/spools").toFile().list();
  }

  @Test
  void aSpoolLastsWhileItIsReadAndIsThenSweptAway() {
    db.items(6);
    Caller agent = serve(materialized);
    Page first = agent.page(Map.of("page_size", 2));
    for (int i = 0; i < 2; i++) {
      endpoint.clock.advance(Duration.ofMinutes(50));
      assertThat(agent.page(first.byKey()).ids()).isEqualTo(ids(30, 40));
    }

    endpoint.clock.advance(Duration.ofMinutes(61));

    assertThat(agent.error(first.byKey()).path("code").asText()).isEqualTo("snapshot_lost");
    assertThat(agent.error(Map.of("snapshot", "../..")).path("code").asText())
        .isEqualTo("snapshot_lost");
    agent.page(Map.of());
    assertThat(spools()).doesNotContain(first.evidence().snapshot());
  }

  @Test
  void aListingPastTheQuotaIsRefusedAndLeavesNothing() {
    db.items(1000);
    Caller agent = serve(db.url(), limits(8, 10_000, 1000), materialized);

    assertThat(agent.error(Map.of()).path("next_step").asText()).contains("spool_quota");
    assertThat(spools()).isEmpty();
  }

  @Test
  void manyRowsWithoutAColumnFit() {
    db.execute("create table items ()", "insert into items select from generate_series(1, 200000)");

    Caller agent = serve(materialized);

    assertThat(
            agent
                .page(
                    Map.of(
                        "after",
                        List.of("199998"),
                        "snapshot",
                        agent.page(Map.of()).evidence().snapshot()))
                .evidence()
                .count())
        .isEqualTo(2);
  }
}
