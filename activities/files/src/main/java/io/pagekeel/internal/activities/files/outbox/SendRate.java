package io.pagekeel.internal.activities.files.outbox;

import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.contract.Cancellation;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code max_rows_per_second}, of which each lane gets an equal share. Lanes may run on
 * different workers, so none can use what another leaves.
 *
 * @param settings with no more lanes than rows in a second
 */
public record SendRate(ReadSettings settings, Pacer.Time time) {
  public static final SendRate UNLIMITED =
      new SendRate(ReadSettings.of(0, 0, 0), Pacer.Time.SYSTEM);

  /** The courier for one step of one lane, in a pass that has this many ranges. */
  Courier pacing(Courier courier, DeliveryUnit per, int ranges) {
    if (settings.maxRowsPerSecond() == 0) {
      return courier;
    }
    int lanes = Math.max(1, Math.min(settings.lanes(), ranges));
    int rows = Math.max(1, settings.maxRowsPerSecond() / lanes);
    Pacer pacer =
        per == DeliveryUnit.ROW
            ? Pacer.forSeries(rows, time)
            : Pacer.forOne(Math.max(1, rows / settings.pageSize()), time);
    return new Paced(courier, pacer);
  }

  private record Paced(Courier courier, Pacer pacer) implements Courier {
    @Override
    public String identity() {
      return courier.identity();
    }

    @Override
    public void deliver(String key, @Nullable String id, String json) {
      pacer.inTurn(
          () -> {
            Cancellation.check();
            courier.deliver(key, id, json);
          });
    }

    @Override
    public String toString() {
      return courier.toString();
    }
  }
}
