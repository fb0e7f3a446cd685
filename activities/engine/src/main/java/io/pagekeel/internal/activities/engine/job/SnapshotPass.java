package io.pagekeel.internal.activities.engine.job;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.Pass;
import io.pagekeel.internal.workflows.PassRef;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Position;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The pass that a run under a snapshot has been given, as the ledger has it now.
 *
 * @param open null if the run has finished it
 */
public record SnapshotPass(Pass pass, @Nullable OpenPass open) {
  /** The note for a pass that must end without an instant, although its job wants one. */
  public static final String BEGAN_BOUNDED =
      "the unfinished pass began without a snapshot, so its rows are of no one instant";

  public static SnapshotPass of(SingleJob job, OpenOutcome opened) {
    Pass pass = ((OpenOutcome.Opened) opened).pass();
    boolean isOpen =
        job.ledger().head().filter(head -> pass.ref().id().equals(head.open())).isPresent();
    return new SnapshotPass(pass, isOpen ? OpenPass.in(job.ledger(), pass.ref().id()) : null);
  }

  /**
   * How far the open pass of a ledger has come, whichever run began it, unless this run is about to
   * discard it.
   */
  public static RunSnapshots.Progress progress(Ledger ledger, JobActivities.Opening opening) {
    try {
      Optional<OpenPass> open =
          ledger
              .head()
              .filter(head -> !opening.start().restart() || head.passOf(opening.run()).isPresent())
              .map(LedgerHead::open)
              .map(id -> OpenPass.in(ledger, id));
      if (open.isEmpty()) {
        return new RunSnapshots.Progress(0, false);
      }
      Optional<OpenPass> earlier = open.filter(OpenPass::isClosing).flatMap(OpenPass::earlier);
      long pages =
          open.get().totals().pages() + earlier.map(pass -> pass.totals().pages()).orElse(0L);
      return new RunSnapshots.Progress(pages, earlier.isPresent() || open.get().isComplete());
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.LEDGER_DAMAGED) {
        throw e;
      }
      // Opening the pass will report the damage, or discard the pass.
      return new RunSnapshots.Progress(0, false);
    }
  }

  public boolean isRead() {
    return pass.ranges().stream().allMatch(Position::done);
  }

  /**
   * Whether a closing pass could give it an instant. It cannot if the pass is finished, reads a
   * foreign table, or began without a snapshot.
   */
  public boolean canHaveInstant() {
    return open != null && open.plan().instant() != null && open.plan().asOf() != null;
  }

  /**
   * The instant of a pass that is finished. That is an earlier run's if this one had to publish the
   * files which that run had staged.
   */
  public Optional<String> publishedAsOf() {
    return open == null ? Optional.ofNullable(pass.last()).map(PassResult::asOf) : Optional.empty();
  }

  public boolean beganBounded() {
    return open != null && open.plan().instant() == null;
  }

  /** The id of the snapshot that all its pages are of, if there is one. */
  public Optional<String> snapshot() {
    return Optional.ofNullable(open)
        .filter(found -> found.asOf().isPresent())
        .map(found -> found.plan().instant())
        .map(SnapshotFacts::id);
  }

  /** The ranges that have not ended, to be read under the snapshot that has this token. */
  public PageBatch.Ranges rest(@Nullable String token) {
    PassRef ref = pass.ref();
    return new PageBatch.Ranges(
        new PassRef(ref.job(), ref.id(), ref.storage(), token),
        pass.ranges().stream().filter(range -> !range.done()).toList());
  }
}
