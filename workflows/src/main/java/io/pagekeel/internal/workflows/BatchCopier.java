package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Copies the pages of a {@link PageBatch}. Each lane takes the next range of any pass, and follows
 * it to its end.
 */
final class BatchCopier {
  private final JobRun run;
  private final RunState state;
  private final StepCaller steps;
  private final PageBatch batch;
  private final Throttle throttle;
  private final Queue<Range> untaken = new ArrayDeque<>();
  private final Map<JobId, JobError> failures = new LinkedHashMap<>();
  private @Nullable JobError snapshotLost;
  private @Nullable String lostToken;
  private boolean historyIsFull;

  private record Range(PassRef pass, Position start) {}

  BatchCopier(JobRun run, RunState state, StepCaller steps, PageBatch batch) {
    this.run = run;
    this.state = state;
    this.steps = steps;
    this.batch = batch;
    this.throttle = new Throttle(batch.maxRowsPerSecond(), Workflow.currentTimeMillis());
    for (PageBatch.Ranges ranges : batch.passes()) {
      ranges.positions().forEach(position -> untaken.add(new Range(ranges.pass(), position)));
    }
  }

  /** Returns once every range has ended or failed, or the snapshot is lost. */
  PageBatch.Result copyAll() {
    List<Promise<Void>> lanes = new ArrayList<>();
    for (int lane = 0; lane < batch.lanes(); lane++) {
      ActivityDispatch dispatch = ActivityDispatch.ofLane(lane);
      lanes.add(Async.procedure(() -> runLane(dispatch)));
    }
    Promise.allOf(lanes).get();
    steps.throwIfStopped();
    if (historyIsFull) {
      throw new StepCaller.HistoryFull();
    }
    return new PageBatch.Result(
        snapshotLost,
        failures.entrySet().stream()
            .map(failure -> new PageBatch.Failure(failure.getKey(), failure.getValue()))
            .toList(),
        lostToken);
  }

  private void runLane(ActivityDispatch dispatch) {
    try {
      while (!untaken.isEmpty()) {
        copyRangeOrFail(untaken.remove(), dispatch);
      }
    } catch (StepCaller.HistoryFull e) {
      historyIsFull = true;
    } catch (RuntimeException e) {
      steps.stop(e);
    }
  }

  private void copyRangeOrFail(Range range, ActivityDispatch dispatch) {
    try {
      copyRange(range, dispatch);
    } catch (ActivityFailure e) {
      JobError error = TemporalFailures.errorOf(e);
      JobId job = range.pass().job();
      if (job.tablePass() == null || error.code() == ErrorCode.INTERRUPTED) {
        throw e;
      }
      failures.putIfAbsent(job, error);
      if (error.kind() == JobError.Kind.BLOCKED) {
        untaken.clear();
      }
    }
  }

  private void copyRange(Range range, ActivityDispatch dispatch) {
    PassRef pass = range.pass();
    Position at = range.start();
    while (!at.done() && snapshotLost == null && !failures.containsKey(pass.job())) {
      Position asked = at;
      PageOutcome outcome =
          steps.call(
              summary(pass, asked),
              dispatch,
              run.retryForMillis(),
              job -> job.copyPage(pass, asked));
      if (outcome instanceof PageOutcome.SnapshotLost lost) {
        snapshotLost = lost.cause();
        lostToken = pass.snapshot();
        return;
      }
      at = outcome.next(asked);
      Totals page = at.totals().minus(asked.totals());
      state.advanceBatch(pass.job(), page);
      if (!at.done() || !untaken.isEmpty()) {
        steps.throttle(throttle.delayAfter(page.rows(), Workflow.currentTimeMillis()));
      }
    }
  }

  private static String summary(PassRef pass, Position at) {
    JobId.TablePass table = pass.job().tablePass();
    return (table == null ? "" : table.member().table() + ", ") + at.summary();
  }
}
