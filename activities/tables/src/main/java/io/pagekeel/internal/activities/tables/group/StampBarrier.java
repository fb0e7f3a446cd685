package io.pagekeel.internal.activities.tables.group;

import com.google.common.base.Stopwatch;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.source.BarrierPoll;
import io.pagekeel.internal.contract.BarrierStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds an instant before which every stamp is committed, without keeping a run waiting. A barrier
 * that an open transaction holds up is asked again by the next run.
 */
record StampBarrier(BarrierPoll source, Ledger ledger) {
  private static final String KIND = "barrier";

  /** Enough for the usual {@code changed_at_margin}. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /**
   * What a run has found before it took its first snapshot.
   *
   * @param passed the mark of the latest barrier that has passed, if any has
   * @param waiting the token of the oldest one that has not
   * @param heldBy names a transaction that holds that one up
   */
  record Marks(
      int version,
      String run,
      @Nullable String passed,
      @Nullable String waiting,
      @Nullable String heldBy) {}

  /** {@code hasSnapshot} says whether the run has taken one already. */
  Marks of(String run, BooleanSupplier hasSnapshot) {
    Optional<Marks> stored = ledger.record(KIND, Marks.class);
    if (stored.isPresent() && stored.get().run().equals(run)) {
      return stored.get();
    }
    BarrierStatus fresh = awaitBriefly();
    Optional<BarrierStatus> earlier =
        stored.map(Marks::waiting).filter(token -> fresh.token() != null).map(source::await);
    String passed =
        Stream.concat(Stream.of(fresh), earlier.stream())
            .filter(barrier -> barrier.token() == null)
            .map(BarrierStatus::mark)
            .findFirst()
            .orElse(null);
    BarrierStatus oldest = earlier.filter(barrier -> barrier.token() != null).orElse(fresh);
    // A mark holds only for a snapshot that is taken after it.
    String usable = hasSnapshot.getAsBoolean() ? null : passed;
    Marks marks = new Marks(LedgerRecords.VERSION, run, usable, oldest.token(), oldest.heldBy());
    ledger.advanceRecord(KIND, Marks.class, stored, marks);
    return marks;
  }

  private BarrierStatus awaitBriefly() {
    Stopwatch waited = Stopwatch.createStarted();
    BarrierStatus barrier = source.await(null);
    while (barrier.token() != null && waited.elapsed().compareTo(PATIENCE) < 0) {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      barrier = source.await(barrier.token());
    }
    return barrier;
  }
}
