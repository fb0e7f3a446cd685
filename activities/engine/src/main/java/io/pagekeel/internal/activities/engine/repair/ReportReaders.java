package io.pagekeel.internal.activities.engine.repair;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PassResult;
import java.util.Map;
import java.util.Optional;

/**
 * The jobs that follow a reconciliation that repairs, and read its report. A repaired line is in no
 * later report, so they must have read each report before the next takes its place.
 */
public record ReportReaders(Map<JobId, Ledger> ledgers) {
  public static final ReportReaders NONE = new ReportReaders(Map.of());

  /** Throws an error that passes once each of them has delivered the report. */
  public void requireDelivered(Location report) {
    ReportRows rows = ReportRows.beside(report);
    if (ledgers.isEmpty() || rows.header().filter(ReportRows.Header::complete).isEmpty()) {
      return;
    }
    ReportRows.Part first = rows.read(0, 1, Long.MAX_VALUE);
    if (first.lines().isEmpty()) {
      return;
    }
    ledgers.forEach(
        (job, ledger) -> {
          if (!lastDelivered(ledger).equals(Optional.of(first.header().pass()))) {
            throw ErrorCode.UNAVAILABLE.error(
                "job \""
                    + job
                    + "\" has not delivered the last report yet, and the next would lack its"
                    + " repaired lines",
                "Run \"pagekeel run "
                    + job.forCommands()
                    + "\" until it completes. To give up those lines, remove its \"after\" for one"
                    + " run.");
          }
        });
  }

  private static Optional<String> lastDelivered(Ledger ledger) {
    return ledger
        .head()
        .flatMap(LedgerHead::lastSuccess)
        .map(PassResult::remarks)
        .map(PassResult.Remarks::report);
  }
}
