package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.contract.BarrierStatus;
import org.junit.jupiter.api.Test;

class StampBarrierIT extends GroupScenario {
  private static final String BEFORE_SNAPSHOT = "2026-01-31T09:00:00Z";
  private static final String AFTER_SNAPSHOT = "2026-01-31T10:00:00Z";

  @Test
  void aStalledAttemptCannotGiveItsRunALaterMark() {
    job(mirror());
    Ledger ledger = wiredGroup().ledger();
    ledger.headOrCreate();
    StampBarrier retry =
        new StampBarrier(token -> new BarrierStatus(BEFORE_SNAPSHOT, null, null), ledger);
    StampBarrier stalled =
        new StampBarrier(
            token -> {
              retry.of("run");
              return new BarrierStatus(AFTER_SNAPSHOT, null, null);
            },
            ledger);

    assertThatThrownBy(() -> stalled.of("run")).hasMessageContaining("overtaken");

    assertThat(retry.of("run").passed()).isEqualTo(BEFORE_SNAPSHOT);
  }
}
