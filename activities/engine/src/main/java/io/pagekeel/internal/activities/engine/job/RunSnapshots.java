package io.pagekeel.internal.activities.engine.job;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.source.SnapshotSource;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.PageBatch;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a run its snapshot, and another whenever that is lost. The job's ledger remembers which it
 * is, from the first page until the result is published.
 *
 * @param wanted whether the job reads under a snapshot if its dataset names no consistency
 */
public record RunSnapshots(SnapshotSource source, Ledger ledger, boolean wanted) {
  private static final String KIND = "snapshot";
  private static final int MAX_CLOSING_LOSSES = 3;

  /**
   * The snapshot that a job reads under now.
   *
   * @param run the one that took it. A later run never reads under it
   * @param closing whether it was taken only to bring pages that were read before up to one instant
   * @param pagesBefore how many pages the job had when it was taken
   * @param lost how many the job has lost since its last result
   * @param closingLost how many closing snapshots this run has lost
   */
  public record Current(
      int version,
      String run,
      SourceSnapshot snapshot,
      boolean closing,
      long pagesBefore,
      int lost,
      int closingLost) {}

  /**
   * How far a job has come.
   *
   * @param pages any count that grows with each page that is committed
   * @param isClosing whether every row has been read once, under whichever snapshot
   */
  public record Progress(long pages, boolean isClosing) {}

  /**
   * The run's snapshot, or a new one if it has none or has lost it. {@code loss} is the error that
   * its last pages have met, if any.
   */
  public Current current(String run, @Nullable JobError loss, Supplier<Progress> progress) {
    Optional<Current> stored = stored();
    if (stored.isEmpty()) {
      Progress first = progress.get();
      return take(stored, run, first, first.isClosing(), 0, 0);
    }
    Current last = stored.get();
    String token = last.snapshot().token();
    boolean isOwn = last.run().equals(run);
    JobError cause = isOwn && loss == null && token != null ? lossOf(token) : loss;
    if (isOwn && cause == null) {
      return last;
    }
    if (token != null) {
      source.release(token);
    }
    Progress now = progress.get();
    int lost = last.lost() + (token == null ? 0 : 1);
    if (!isOwn) {
      return take(stored, run, now, now.isClosing(), now.pages() == 0 ? 0 : lost, 0);
    }
    int closingLost = last.closingLost() + (last.closing() ? 1 : 0);
    boolean isStuck = now.pages() <= last.pagesBefore();
    if (closingLost >= MAX_CLOSING_LOSSES) {
      throw keepsLosing(requireNonNull(cause));
    }
    return take(stored, run, now, now.isClosing() || isStuck, lost, closingLost);
  }

  /**
   * The loss that a batch has met, unless an earlier attempt of this step has replaced that
   * snapshot.
   */
  public @Nullable JobError lossIn(PageBatch.Result batch) {
    boolean isNews =
        batch.snapshotLost() != null
            && stored()
                .filter(last -> Objects.equals(last.snapshot().token(), batch.lostToken()))
                .isPresent();
    return isNews ? batch.snapshotLost() : null;
  }

  /**
   * Runs {@code work} under the run's snapshot, and again under the next whenever it loses that.
   */
  public <T> T under(
      String run,
      PageBatch.Result lastBatch,
      Supplier<Progress> progress,
      Function<Current, T> work) {
    JobError loss = lossIn(lastBatch);
    while (true) {
      Current current = current(run, loss, progress);
      try (SnapshotSource.Renewal unused = source.keepRenewing(current.snapshot().token())) {
        return work.apply(current);
      } catch (PagekeelException e) {
        if (e.code() != ErrorCode.SNAPSHOT_LOST || !current.snapshot().isHeld()) {
          if (e.code().severity() != ErrorCode.Severity.TRANSIENT) {
            release(current);
          }
          throw e;
        }
        loss = JobError.of(e);
      }
    }
  }

  private @Nullable JobError lossOf(String token) {
    try {
      source.renew(token);
      return null;
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.SNAPSHOT_LOST) {
        throw e;
      }
      return JobError.of(e);
    }
  }

  /**
   * Takes a snapshot to follow the one that was {@code seen}. Pages can be brought up to a later
   * snapshot but not back to an earlier one, so a stalled attempt must not store its own late.
   */
  private Current take(
      Optional<Current> seen,
      String run,
      Progress progress,
      boolean closing,
      int lost,
      int closingLost) {
    Current taken =
        new Current(
            LedgerRecords.VERSION,
            run,
            source.open(wanted, closing),
            closing,
            progress.pages(),
            lost,
            closingLost);
    if (!ledger.replaceRecord(KIND, Current.class, seen, taken)) {
      release(taken);
      throw LedgerRecords.overtaken();
    }
    return taken;
  }

  public Optional<Current> stored() {
    return ledger.record(KIND, Current.class);
  }

  public Optional<Current> ofRun(String run) {
    return stored().filter(current -> current.run().equals(run));
  }

  /** Releases the snapshot and deletes its record. The next run counts its losses from 0. */
  public void end(Current current) {
    release(current);
    forget();
  }

  /** Frees the snapshot, and keeps the count of losses for the result. */
  public void release(Current current) {
    String token = current.snapshot().token();
    if (token != null) {
      source.release(token);
    }
  }

  /** Deletes the record, once the snapshot is released and the result is published. */
  public void forget() {
    ledger.setRecord(KIND, null);
  }

  private static PagekeelException keepsLosing(JobError cause) {
    return ErrorCode.SNAPSHOT_LOST.error(
        "the pages could not be brought to one instant in "
            + MAX_CLOSING_LOSSES
            + " attempts: "
            + cause.message(),
        cause.nextStep()
            + " Every page is kept. To finish from those pages, without one instant, use"
            + " --consistency bounded (\"consistency: bounded\" on the dataset).");
  }
}
