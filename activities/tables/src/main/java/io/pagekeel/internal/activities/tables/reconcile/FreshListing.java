package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.engine.job.JobSteps;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.Pass;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.Totals;

/**
 * Lists an API once more for an approved repair, if it cannot be asked for single items. It has a
 * ledger of its own, so an attempt goes on where the last has stopped.
 */
final class FreshListing extends StoredListing {
  private final TableMapping target;
  private final StagedTables staged;
  private long rows;

  FreshListing(ItemsTable table, TableLedger ledger, TableMapping target, StagedTables staged) {
    super(table, ledger);
    this.target = target;
    this.staged = staged;
  }

  /** Puts every item into the table of rows, and returns how many there are. */
  long list(SingleJob comparison, RepairRequest request) {
    SingleJob job =
        new SingleJob(
            comparison.id(),
            comparison.source(),
            this,
            comparison.pace(),
            null,
            comparison.definition());
    // Only this request's own unfinished listing is as new as its approval.
    String approval = Digests.id(request.id(), request.decidedAt());
    boolean resumes =
        ledger
            .head()
            .filter(
                head ->
                    head.open() != null
                        && head.runs().stream()
                            .anyMatch(
                                run ->
                                    run.id().startsWith(approval)
                                        && run.pass().equals(head.open())))
            .isPresent();
    JobActivities.Opening opening =
        new JobActivities.Opening(
            job.id(), approval + Digests.randomHex(4), StartRequest.of(!resumes), null);
    Pass pass = ((OpenOutcome.Opened) job.open(opening)).pass();
    for (Position at = pass.ranges().get(0); !at.done(); ) {
      Cancellation.check();
      at = JobSteps.copyPage(job, pass.ref(), at).next(at);
    }
    JobSteps.finish(job, pass.ref());
    return rows;
  }

  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    Totals totals = Totals.of(ledger.transactions(pass).verify(trust));
    ledger
        .transactions(pass)
        .finish(
            totals,
            connection -> {
              staged.createEmpty(
                  connection,
                  staged.rows(),
                  Sql.identifiers(target.layout().names()),
                  target.reachingItsTypes(connection));
              stage(connection, pass, totals.pages(), target, staged.rows());
              return pass.finished(totals, null);
            });
    rows = totals.rows();
  }
}
