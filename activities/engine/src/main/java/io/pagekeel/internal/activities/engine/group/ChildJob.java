package io.pagekeel.internal.activities.engine.group;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.source.BarrierPoll;
import io.pagekeel.internal.contract.BarrierStatus;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableMethod;
import org.jspecify.annotations.Nullable;

/**
 * The part of a parent's run that is about one table or one date.
 *
 * @param takesFull whether {@code --full} applies to it
 * @param beforeOpening throws if it must not run now
 */
public record ChildJob(
    Job job, Job root, Unfinished unfinished, boolean takesFull, Runnable beforeOpening)
    implements Job {
  public ChildJob(Job job, Job root, Unfinished unfinished, boolean takesFull) {
    this(job, root, unfinished, takesFull, () -> {});
  }

  /** What becomes of a pass that an earlier run has left. */
  public enum Unfinished {
    /** It is resumed, or the job fails, as any other job would. */
    RESUMED,
    /** One that cannot go on is discarded without asking, since a new pass doubles no row. */
    RESUMED_IF_POSSIBLE
  }

  @Override
  public JobId id() {
    return job.id();
  }

  @Override
  public Ledger ledger() {
    return job.ledger();
  }

  @Override
  public JobFingerprint definition() {
    return job.definition();
  }

  @Override
  public void check() {
    job.check();
  }

  @Override
  public String storageId() {
    return job.storageId();
  }

  @Override
  public String destination() {
    return job.destination();
  }

  @Override
  public Job bare() {
    return job;
  }

  /** This child, as a part of {@code outer}, which may itself be a part of a job. */
  public ChildJob within(Job outer) {
    return new ChildJob(job, outer.root(), unfinished, takesFull, beforeOpening);
  }

  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    beforeOpening.run();
    boolean restart = opening.start().restart();
    try {
      return open(opening, restart);
    } catch (PagekeelException e) {
      if (restart
          || unfinished == Unfinished.RESUMED
          || e.code() == ErrorCode.SNAPSHOT_LOST
          || !concernsOneChild(e)
          || ledger().head().map(LedgerHead::open).isEmpty()) {
        throw e;
      }
      return open(opening, /* restart= */ true);
    }
  }

  private OpenOutcome open(JobActivities.Opening opening, boolean restart) {
    StartRequest asked = opening.start();
    StartRequest start =
        StartRequest.ofMember(restart, asked.full() && takesFull, asked.since(), asked.expected());
    return job.open(
        new JobActivities.Opening(
            opening.job(), opening.run(), start, opening.barrier(), opening.lastBatch()));
  }

  /** Whether a failure is about one table or date, and need not stop the others. */
  public static boolean concernsOneChild(PagekeelException failure) {
    ErrorCode.Severity severity = failure.code().severity();
    return severity == ErrorCode.Severity.FATAL || severity == ErrorCode.Severity.USAGE;
  }

  /** The commit barrier that the pass must wait for. Null unless the pass is incremental. */
  public static @Nullable BarrierPoll barrierOf(TableMethod method, DatasetSource dataset) {
    return method == TableMethod.INCREMENTAL ? token -> awaitBarrier(dataset, token) : null;
  }

  private static BarrierStatus awaitBarrier(DatasetSource dataset, @Nullable String token) {
    if (token != null && token.startsWith(GroupPlan.BARRIER_PASSED)) {
      return new BarrierStatus(token.substring(GroupPlan.BARRIER_PASSED.length()), null, null);
    }
    return dataset.barrier().orElseThrow().await(token);
  }
}
