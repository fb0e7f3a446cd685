package io.pagekeel.internal.workflows;

import io.temporal.workflow.Async;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Copies the pages of a pass. Each lane takes the next range, and follows it to its end. */
final class RangeCopier {

  private final JobRun run;
  private final RunState state;
  private final StepCaller steps;
  private final Queue<Position> untaken;
  private final Throttle throttle;

  RangeCopier(JobRun run, RunState state, StepCaller steps) {
    this.run = run;
    this.state = state;
    this.steps = steps;
    this.untaken = new ArrayDeque<>(state.pass().ranges());
    this.throttle = new Throttle(state.pass().maxRowsPerSecond(), Workflow.currentTimeMillis());
  }

  /** Returns once every range has ended. Otherwise it throws what stopped the first lane. */
  void copyAll() {
    List<Promise<Void>> lanes = new ArrayList<>();
    for (int lane = 0; lane < state.pass().lanes(); lane++) {
      ActivityDispatch dispatch = ActivityDispatch.ofLane(lane);
      lanes.add(Async.procedure(() -> runLane(dispatch)));
    }
    Promise.allOf(lanes).get();
    steps.throwIfStopped();
    if (!state.pass().done()) {
      throw new StepCaller.HistoryFull();
    }
  }

  private void runLane(ActivityDispatch dispatch) {
    try {
      while (!untaken.isEmpty()) {
        copyRange(untaken.remove(), dispatch);
      }
    } catch (StepCaller.HistoryFull e) {
      // Only this lane ends. The others first finish their waits, which the source may have asked
      // for.
    } catch (RuntimeException e) {
      steps.stop(e);
    }
  }

  private void copyRange(Position start, ActivityDispatch dispatch) {
    Position at = start;
    while (!at.done()) {
      Position next = copyPage(at, dispatch);
      long rows = next.totals().rows() - at.totals().rows();
      state.advance(next, rows);
      if (!state.pass().done()) {
        steps.throttle(throttle.delayAfter(rows, Workflow.currentTimeMillis()));
      }
      at = next;
    }
  }

  private Position copyPage(Position at, ActivityDispatch dispatch) {
    PageOutcome outcome =
        steps.call(
            at.summary(),
            dispatch,
            run.retryForMillis(),
            job -> job.copyPage(state.pass().ref(), at));
    return outcome.next(at);
  }
}
