package io.pagekeel.internal.starter.run;

import io.pagekeel.internal.activities.apis.listing.ReportSource;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.engine.repair.Repairer;
import io.pagekeel.internal.activities.engine.run.RunIndex;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.tables.reconcile.ReportSummary;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PassResult;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/**
 * Clears away the runs that ended longer ago than their job's {@code keep_runs}: their ledger, and
 * their report if it lies where Pagekeel chose.
 */
public record RunCleaner(Config config, JobCatalog catalog, Predicate<JobId> isRunning) {
  /** Never throws: what cannot be cleared away now is tried again next time. */
  public void clear(String job) {
    quietly(
        () -> {
          RunIndex.Runs runs = config.jobs().runIndex().ofJob(job);
          Instant limit = Instant.now().minus(config.jobs().keepRuns(job));
          for (RunIndex.Entry entry : runs.all()) {
            quietly(() -> clear(runs, entry, limit));
          }
        });
  }

  private void clear(RunIndex.Runs runs, RunIndex.Entry entry, Instant limit) {
    if (Instant.parse(entry.at()).isAfter(limit)
        || !(catalog.named(entry.run()).bare() instanceof SingleJob run)) {
      return;
    }
    Ledger ledger = run.ledger();
    Optional<LedgerHead> head = ledger.head();
    if (head.isPresent() && mustStay(run, head.get(), limit)) {
      return;
    }
    boolean awaitsRepair =
        new Repairs(config)
            .beside(entry.run(), Optional.empty())
            .filter(RepairRequest::isOpen)
            .isPresent();
    if (awaitsRepair || ledger.runnerLock().isHeld() || isRunning.test(entry.run())) {
      return;
    }
    config.jobs().reportInStorage(entry.run()).ifPresent(ReportSummary::deleteWith);
    config.jobs().repairRequests().forget(entry.run());
    // The last pass is what keeps a repeated start from delivering every row again.
    boolean guardsAgainstRepeats =
        config.jobs().repeatsRows(entry.run().name()) && head.map(LedgerHead::finished).isPresent();
    // It also shows a reconciliation that its report was delivered.
    boolean hasReadAKeptReport =
        run.source() instanceof ReportSource source && source.report().exists();
    if (!guardsAgainstRepeats && !hasReadAKeptReport) {
      ledger.erase();
    }
    config.history().forgetHealth(entry.run());
    runs.remove(entry);
  }

  /** Whether it ended lately, or its ledger holds something that a later run needs. */
  private static boolean mustStay(SingleJob run, LedgerHead head, Instant limit) {
    Optional<PassResult> last = head.lastSuccess();
    if (last.filter(
            result -> result.watermark() != null || Instant.parse(result.at()).isAfter(limit))
        .isPresent()) {
      return true;
    }
    boolean leavesRows =
        run.consumer().traits().discarding() == PageConsumer.Discarding.LEAVES_ROWS;
    if (head.publishing() != null
        || (head.open() != null && leavesRows)
        || run.storedErrors().block().isPresent()) {
      return true;
    }
    if (run.consumer() instanceof Repairer reconciliation && reconciliation.owesLines()) {
      return true;
    }
    AtomicBoolean hasRejects = new AtomicBoolean();
    run.ledger().forEachRejected(row -> hasRejects.set(true));
    return hasRejects.get();
  }

  private static void quietly(Runnable work) {
    try {
      work.run();
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(RunCleaner.class).debug("runs not cleared away", e);
    }
  }
}
