package io.pagekeel.internal.activities.engine.repair;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PassResult;
import java.util.Map;
import java.util.Optional;

/**
 * The jobs that read the report of a reconciliation that repairs. A repaired line is in no later
 * report, so they must have read each report before the next takes its place.
 */
public record ReportReaders(Map<JobId, Ledger> ledgers) {
  public static final ReportReaders NONE = new ReportReaders(Map.of());

  /** Throws an error that passes once each of them has delivered the report. */
  public void requireDelivered(Location report) {
    Optional<JobId> late = yetToDeliver(report);
    if (late.isEmpty()) {
      return;
    }
    throw ErrorCode.UNAVAILABLE.error(
        "job \""
            + late.get()
            + "\" has not delivered the last report yet, and the next would lack its repaired"
            + " lines",
        "Run \"pagekeel run "
            + late.get().forCommands()
            + "\" until it completes. To give up those lines, take that job out of the"
            + " configuration for one run.");
  }

  /**
   * Whether they may yet need lines that only this report, or the unfinished pass in this ledger,
   * has.
   */
  public boolean areOwedLines(Location report, Ledger reconciliation) {
    return !ledgers.isEmpty()
        && (reconciliation.head().map(LedgerHead::open).isPresent()
            || yetToDeliver(report).isPresent());
  }

  private Optional<JobId> yetToDeliver(Location report) {
    ReportRows rows = ReportRows.beside(report);
    if (ledgers.isEmpty() || rows.header().filter(ReportRows.Header::complete).isEmpty()) {
      return Optional.empty();
    }
    ReportRows.Part first = rows.read(0, 1, Long.MAX_VALUE);
    if (first.lines().isEmpty()) {
      return Optional.empty();
    }
    Optional<String> pass = Optional.of(first.header().pass());
    return ledgers.keySet().stream()
        .filter(job -> !lastDelivered(requireNonNull(ledgers.get(job))).equals(pass))
        .findFirst();
  }

  private static Optional<String> lastDelivered(Ledger ledger) {
    return ledger
        .head()
        .flatMap(LedgerHead::lastSuccess)
        .map(PassResult::remarks)
        .map(PassResult.Remarks::report);
  }
}
