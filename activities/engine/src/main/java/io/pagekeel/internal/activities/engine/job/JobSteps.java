package io.pagekeel.internal.activities.engine.job;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.SourceConclusion;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.engine.source.SnapshotSource;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PageArrays;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageOutcome;
import io.pagekeel.internal.workflows.PassRef;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Position;
import java.util.Optional;

/**
 * Open, copy a page, finish. Each is safe to repeat, and to run beside a slower attempt of itself.
 */
public final class JobSteps {
  private JobSteps() {}

  public static OpenOutcome open(SingleJob job, JobActivities.Opening opening) {
    return new PassOpener(job, opening).open();
  }

  /** Replaces the run's pass, which is outdated or is to be discarded, with a new one. */
  public static OpenOutcome reopen(SingleJob job, JobActivities.Opening opening) {
    return new PassOpener(job, opening).reopen();
  }

  /**
   * Gives the run a closing pass, which brings the pages of {@code complete} to the job's snapshot.
   */
  public static OpenOutcome openClosing(
      SingleJob job, JobActivities.Opening opening, OpenPass complete) {
    return new PassOpener(job, opening).openClosing(complete);
  }

  public static PageOutcome copyPage(SingleJob job, PassRef ref, Position at) {
    SingleJob reader = job.under(ref.snapshot());
    try (SnapshotSource.Renewal unused = keepRenewing(job, ref)) {
      return copyOrOutdate(reader, passToCopy(job, ref), at);
    } catch (PagekeelException e) {
      if (e.code() == ErrorCode.SNAPSHOT_LOST && ref.snapshot() != null) {
        return new PageOutcome.SnapshotLost(JobError.of(e));
      }
      throw e.code() == ErrorCode.PASS_CLOSED ? whyClosed(job, ref) : e;
    }
  }

  private static SnapshotSource.Renewal keepRenewing(SingleJob job, PassRef ref) {
    return job.source()
        .snapshots()
        .map(snapshots -> snapshots.keepRenewing(ref.snapshot()))
        .orElse(() -> {});
  }

  /**
   * The error for a pass that a step found closed. If it is open again now, the ledger has lost
   * commits, as in a failover.
   */
  private static PagekeelException whyClosed(SingleJob job, PassRef ref) {
    boolean isOpenAgain = ref.id().equals(head(job, ref).open());
    return isOpenAgain && job.ledger().mayGoBack()
        ? LedgerRecords.wentBack()
        : LedgerRecords.closed();
  }

  private static PageOutcome copyOrOutdate(SingleJob job, OpenPass pass, Position at) {
    try {
      return copy(job, pass, at);
    } catch (PagekeelException e) {
      throw outdatedOr(job, pass, e);
    }
  }

  private static PageOutcome copy(SingleJob job, OpenPass pass, Position at) {
    Optional<Receipt> held = pass.receipt(at.range(), at.page());
    if (held.isEmpty()) {
      Optional<ClosingPage> closing = ClosingPage.at(pass, at);
      held = fetch(job, pass, at, closing).map(page -> commit(job, pass, page, closing));
    }
    if (held.isEmpty()) {
      return new PageOutcome.CursorExpired();
    }
    job.consumer().deliver(pass, held.get());
    return new PageOutcome.Committed(held.get().next());
  }

  private static Receipt commit(
      SingleJob job, OpenPass pass, Source.Page page, Optional<ClosingPage> closing) {
    if (pass.plan().asOf() != null && !pass.plan().isOfItsInstant(page.receipt().evidence())) {
      pass.ledger().stopVouchingForInstant(pass.id());
    }

    if (closing.isPresent() && ClosingPage.isUnchanged(page)) {
      return job.consumer()
          .commitStored(pass, page.receipt(), closing.get().earlier(), closing.get().stored());
    }
    Receipt held = job.consumer().commit(pass, page.receipt(), page.rows());
    PageArrays.giveBack(page.rows());
    return held;
  }

  /** Empty if the cursor has expired. */
  private static Optional<Source.Page> fetch(
      SingleJob job, OpenPass pass, Position at, Optional<ClosingPage> closing) {
    try {
      int maxBytes = job.consumer().traits().format().maxBytes();
      int pageSize = job.pace().pageSize();
      return Optional.of(
          closing.isPresent()
              ? closing.get().read(job.source(), pageSize, maxBytes)
              : job.source().read(pass, at, pageSize, maxBytes));
    } catch (PagekeelException e) {
      if (e.code() == ErrorCode.CURSOR_EXPIRED && at.cursor() != null) {
        return Optional.empty();
      }
      boolean leavesRows =
          job.consumer().traits().discarding() == PageConsumer.Discarding.LEAVES_ROWS;
      boolean lostSpool = e.code() == ErrorCode.SNAPSHOT_LOST && pass.plan().snapshot() != null;
      if (lostSpool && leavesRows && pass.totals().rows() > 0) {
        throw ErrorCode.WOULD_REPEAT.error(
            "the snapshot of the unfinished pass is lost, and "
                + job.consumer()
                + " already has "
                + pass.totals().rows()
                + " rows of that instant",
            "If a new pass may follow them, run \"pagekeel resume "
                + job.id().forCommands()
                + "\" and the job with --restart.");
      }
      throw e;
    }
  }

  /** Gets a pass that has every page ready to be finished, unless it is finished. */
  public static void stage(SingleJob job, PassRef ref) {
    if (head(job, ref).finishedAs(ref.id()).isPresent()) {
      return;
    }
    OpenPass pass = openPass(job, ref);
    try {
      job.consumer().stage(pass, job.source().trust());
    } catch (PagekeelException e) {
      if (head(job, ref).finishedAs(ref.id()).isEmpty()) {
        throw asDamage(outdatedOr(job, pass, e));
      }
    }
  }

  public static PassResult finish(SingleJob job, PassRef ref) {
    try {
      publish(job, openPass(job, ref));
    } catch (PagekeelException e) {
      boolean anotherAttemptFinished = head(job, ref).finishedAs(ref.id()).isPresent();
      if (!anotherAttemptFinished) {
        throw e.code() == ErrorCode.PASS_CLOSED ? whyClosed(job, ref) : asDamage(e);
      }
      job.ledger().forget(ref.id());
    }
    return head(job, ref).finishedAs(ref.id()).orElseThrow(() -> whyClosed(job, ref)).success();
  }

  /**
   * Reports a failed proof as a damaged ledger, since each page was verified before it was
   * committed.
   */
  private static PagekeelException asDamage(PagekeelException failure) {
    if (failure.code() != ErrorCode.PROOF_INVALID) {
      return failure;
    }
    return ErrorCode.LEDGER_DAMAGED.error(
        "the pass was not finished, because its committed pages fail their proof at "
            + failure.getMessage(),
        "Check the disk and the trusted keys, or begin again with --restart.");
  }

  private static void publish(SingleJob job, OpenPass pass) {
    Optional<RunSnapshots> snapshots = job.snapshots();
    Optional<RunSnapshots.Current> last = snapshots.flatMap(RunSnapshots::stored);
    try {
      String asOf = pass.asOf().orElse(null);
      if (asOf == null) {
        job.source().checkAtEnd(pass.plan());
      }
      new DeliveredPlan(job).keep(pass);
      SourceConclusion end =
          job.source()
              .conclude(pass)
              .ofInstant(asOf, last.map(RunSnapshots.Current::lost).orElse(0));
      job.consumer().finish(pass.concluded(end), job.source().trust());
    } catch (PagekeelException e) {
      throw outdatedOr(job, pass, e);
    }
    if (last.isPresent()) {
      snapshots.orElseThrow().forget();
    }
    job.source().release(pass.plan());
  }

  /**
   * Like {@link #openPass}, with one read less where that is safe. Closing a pass deletes its plan
   * next, so the plan may stand for the head if a page that is copied in between leaves no trace.
   */
  private static OpenPass passToCopy(SingleJob job, PassRef ref) {

    Optional<OpenPass> found =
        mayCopyInVain(job) ? OpenPass.find(job.ledger(), ref.id()) : Optional.empty();
    return found.map(pass -> unlessOutdated(job, pass)).orElseGet(() -> openPass(job, ref));
  }

  /** Whether a page does no harm if it is copied after the job should have stopped. */
  static boolean mayCopyInVain(SingleJob job) {
    return !job.ledger().mayGoBack()
        && job.consumer().traits().discarding() == PageConsumer.Discarding.LEAVES_NO_TRACE;
  }

  private static OpenPass openPass(SingleJob job, PassRef ref) {
    head(job, ref).requireOpen(ref.id());
    return unlessOutdated(job, OpenPass.in(job.ledger(), ref.id()));
  }

  private static OpenPass unlessOutdated(SingleJob job, OpenPass pass) {
    if (pass.stored().outdated() != null) {
      throw outdated(pass.stored().outdated());
    }
    if (pass.plan().definition().pin() == null && job.source().pinFor(pass.plan()).isPresent()) {
      throw outdated("the pass was opened by an earlier release");
    }
    return pass;
  }

  private static PagekeelException outdatedOr(
      SingleJob job, OpenPass pass, PagekeelException failure) {
    NextPass next = NextPassRule.afterFailure(job, pass, failure);
    return next instanceof NextPass.ReadAll again
        ? outdated(requireNonNull(again.reason()))
        : failure;
  }

  /** The error that makes the workflow open the job's pass again. */
  private static PagekeelException outdated(String reason) {
    return ErrorCode.PASS_OUTDATED.error(reason, "Run the job again.");
  }

  private static LedgerHead head(SingleJob job, PassRef ref) {
    Optional<LedgerHead> head =
        job.ledger().head().filter(found -> found.storage().equals(ref.storage()));
    boolean knowsPass = head.isPresent() && head.get().knows(ref.id());
    if (!knowsPass && job.ledger().mayGoBack()) {
      throw LedgerRecords.wentBack();
    }
    return head.orElseThrow(() -> job.ledgerOutOfSight());
  }
}
