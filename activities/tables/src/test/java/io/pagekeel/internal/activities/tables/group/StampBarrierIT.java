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
              retry.of("run", () -> false);
              return new BarrierStatus(AFTER_SNAPSHOT, null, null);
            },
            ledger);

    assertThatThrownBy(() -> stalled.of("run", () -> false)).hasMessageContaining("overtaken");

    assertThat(retry.of("run", () -> false).passed()).isEqualTo(BEFORE_SNAPSHOT);
  }

  @Test
  void aRunThatHasASnapshotAlreadyGetsNoMark() {
    job(mirror());
    Ledger ledger = wiredGroup().ledger();
    ledger.headOrCreate();

    StampBarrier late =
        new StampBarrier(token -> new BarrierStatus(AFTER_SNAPSHOT, null, null), ledger);

    assertThat(late.of("run", () -> true).passed()).isNull();
  }
}
