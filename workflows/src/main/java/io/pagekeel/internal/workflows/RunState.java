package io.pagekeel.internal.workflows;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.JobError;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a run knows about itself. Its status is made from this, and so is its next history. */
final class RunState {
  private final JobRun run;
  private final RowRate rate = new RowRate(Workflow.currentTimeMillis());

  /** The cause of each step that waits to be tried again. */
  private final List<JobError> waits = new ArrayList<>();

  /** Of a job on a group, by their names. */
  private final Map<String, TableStatus> tables = new TreeMap<>();

  private @Nullable Pass pass;
  private @Nullable GroupPlan group;

  /** The status while a batch of pages is being read. */
  private @Nullable JobStatus reading;

  private OpenOutcome.@Nullable HeldBack heldBack;
  private @Nullable JobStatus ended;
  private @Nullable RunTrace trace;
  private boolean paused;
  private boolean wasSignalled;

  RunState(JobRun run) {
    this.run = run;
    this.pass = run.carried().pass();
    this.paused = run.carried().paused();
    this.trace = run.carried().trace();
  }

  @Nullable RunTrace trace() {
    return trace;
  }

  void traced(RunTrace begun) {
    trace = begun;
  }

  /** Records the status with which the pass over one of the group's tables has ended. */
  void tableEnded(JobStatus table) {
    if (trace != null && table.trace() != null) {
      trace = trace.including(table.trace());
    }
  }

  /** The run begins no pass, because an earlier one has done what it was asked for. */
  JobStatus repeats(JobStatus earlier) {
    if (trace != null) {
      trace = trace.repeating();
    }
    return earlier.traced(trace);
  }

  boolean hasPass() {
    return pass != null;
  }

  Pass pass() {
    return requireNonNull(pass);
  }

  void opened(Pass opened) {
    pass = opened;
    if (reading != null) {
      // Keep the notes of the first batch, which alone says what was done to get the target ready.
      reading.notes().forEach(note -> pass = pass().noting(note));
    }
    reading = null;
    heldBack = null;
    show();
  }

  void reading(JobStatus status) {
    List<String> earlier = reading == null ? List.of() : reading.notes();
    reading = status;
    earlier.stream()
        .filter(note -> !status.notes().contains(note))
        .forEach(note -> reading = requireNonNull(reading).noting(note));
    heldBack = null;
    show();
  }

  /** Adds what one attempt at a page of the batch has committed. */
  void advanceBatch(JobId job, Totals page) {
    if (trace != null && page.pages() > 0) {
      trace = trace.progressing(Workflow.currentTimeMillis());
    }
    rate.add(page.rows(), Workflow.currentTimeMillis());
    reading = requireNonNull(reading).adding(job, page, rate.perSecond());
    show();
  }

  void planned(GroupPlan plan) {
    group = plan;
    heldBack = null;
    plan.units().forEach(unit -> unit.tables().forEach(table -> tables.put(table.table(), table)));
    show();
  }

  boolean isGroup() {
    return group != null;
  }

  GroupPlan group() {
    return requireNonNull(group);
  }

  TableStatus table(String name) {
    return requireNonNull(tables.get(name));
  }

  void update(TableStatus table) {
    tables.put(table.table(), table);
  }

  /** A refusal that one table has met. The others would meet it too. */
  Optional<JobError> block() {
    return tables.values().stream()
        .filter(table -> table.state() == JobState.BLOCKED)
        .findFirst()
        .map(TableStatus::error);
  }

  JobStatus groupStatus() {
    return JobStatus.ofGroup(run.job(), group(), List.copyOf(tables.values()));
  }

  void heldBack(OpenOutcome.HeldBack barrier) {
    heldBack = barrier;
    show();
  }

  /** The token of the commit barrier that is being waited for, if there is one. */
  @Nullable String barrier() {
    return heldBack == null ? run.carried().barrier() : heldBack.barrier();
  }

  void advance(Position next, long rows) {
    if (trace != null && next.page() > pass().ranges().get(next.range()).page()) {
      trace = trace.progressing(Workflow.currentTimeMillis());
    }
    pass = pass().with(next);
    rate.add(rows, Workflow.currentTimeMillis());
    show();
  }

  void beginWait(JobError cause) {
    if (trace != null) {
      trace = trace.retrying(cause);
    }
    waits.add(cause);
    show();
  }

  void endWait(@Nullable JobError cause) {
    waits.remove(cause);
  }

  boolean paused() {
    return paused;
  }

  void setPaused(boolean paused) {
    this.paused = paused;
    wasSignalled = true;
    show();
  }

  /**
   * Records that the job was paused before this run began, unless a signal has said otherwise
   * since.
   */
  void foundPaused() {
    if (!wasSignalled) {
      paused = true;
      show();
    }
  }

  /** Leaves the last status in a memo, where it can be read without a worker. */
  void end(JobStatus status) {
    ended = status;
    show();
    Workflow.upsertMemo(Map.of(JobStatus.MEMO, status));
  }

  JobStatus status() {
    if (ended != null) {
      return ended;
    }
    JobStatus running = progress().traced(trace);
    if (heldBack != null) {
      running = running.after(heldBack.last());
    }
    if (paused) {
      return running.in(JobState.PAUSED, null);
    }
    if (!waits.isEmpty()) {
      return running.in(JobState.WAITING, waits.get(0));
    }
    if (heldBack != null) {
      return running.in(JobState.WAITING, heldBack.cause());
    }
    return running;
  }

  private JobStatus progress() {
    if (reading != null) {
      return reading;
    }
    return isGroup() ? groupStatus() : JobStatus.of(run.job(), pass, rate.perSecond());
  }

  /** Shows the status in Temporal's Web UI. */
  void show() {
    Workflow.setCurrentDetails(status().details());
  }

  /** What the next history needs in order to go on from here. */
  JobRun.Carried carried(long failingSince) {
    JobRun.Carried before = run.carried();
    return new JobRun.Carried(
        pass, barrier(), paused, failingSince, before.snapshotLost(), before.reopenings(), trace);
  }
}
