package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.JobError;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.ChildWorkflowCancellationType;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.Promise;
import io.temporal.workflow.SignalExternalWorkflowException;
import io.temporal.workflow.Workflow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs the passes of a group's tables, each as a child workflow with the loop of any other job. */
final class TablePassRunner {
  private final JobRun group;
  private final RunState state;

  /** How many of each table's passes have been run. */
  private final Map<String, Integer> done = new HashMap<>();

  private int children;

  TablePassRunner(JobRun group, RunState state) {
    this.group = group;
    this.state = state;
  }

  /** Runs those of the table's passes that are still to be run, unless one fails. */
  void run(String table) {
    List<TableMethod> methods = state.table(table).methods();
    for (int index = done.getOrDefault(table, 0); index < methods.size(); index++) {
      Workflow.await(() -> !state.paused());
      done.put(table, index + 1);
      JobStatus ended = runChild(table, methods.get(index), index == 0);
      state.tableEnded(ended);
      state.update(state.table(table).as(ended));
      if (ended.error() != null) {
        state.update(state.table(table).stoppedBy(ended.error()));
        return;
      }
    }
  }

  private JobStatus runChild(String table, TableMethod method, boolean isFirst) {
    children++;
    String id =
        WorkflowIds.ofPart(
            Workflow.getInfo().getWorkflowId(), table + "/" + state.group().id() + "-" + children);
    JobWorkflow child =
        Workflow.newChildWorkflowStub(
            JobWorkflow.class,
            ChildWorkflowOptions.newBuilder()
                .setWorkflowId(id)
                .setWorkflowTaskTimeout(JobWorkflow.TASK_TIMEOUT)
                .setCancellationType(ChildWorkflowCancellationType.TRY_CANCEL)
                .build());
    JobRun run = childRun(method, state.table(table).member(), isFirst);
    state.update(state.table(table).runBy(id));
    Promise<JobStatus> end = Async.function(child::run, run);
    passOnPauses(child, end);
    try {
      return end.get();
    } catch (ChildWorkflowFailure e) {
      return statusOf(run, e);
    }
  }

  private JobRun childRun(TableMethod method, TableStatus.Member member, boolean isFirst) {
    StartRequest asked = group.start();
    boolean restart = isFirst && asked.restart();
    StartRequest start =
        StartRequest.ofMember(
            restart, isFirst && asked.full(), asked.since(), state.group().definition());
    String committedBefore = state.group().mark();
    String barrier =
        committedBefore == null || method != TableMethod.INCREMENTAL
            ? null
            : GroupPlan.BARRIER_PASSED + committedBefore;
    JobRun.Carried carried = new JobRun.Carried(null, barrier, false, 0, false, List.of(), null);
    return new JobRun(
        group.job().child(method, member),
        start,
        /* attended= */ false,
        group.retryForMillis(),
        0,
        carried);
  }

  /** Forwards pauses and resumes to the child, and returns once it has ended. */
  private void passOnPauses(JobWorkflow child, Promise<JobStatus> end) {
    while (!end.isCompleted()) {
      Workflow.await(() -> end.isCompleted() || state.paused());
      signal(child, end, JobWorkflow::pause);
      Workflow.await(() -> end.isCompleted() || !state.paused());
      signal(child, end, JobWorkflow::resume);
    }
  }

  private static void signal(
      JobWorkflow child, Promise<JobStatus> end, Consumer<JobWorkflow> signal) {
    if (end.isCompleted()) {
      return;
    }
    try {
      signal.accept(child);
    } catch (SignalExternalWorkflowException endedMeanwhile) {
      Workflow.await(end::isCompleted);
    }
  }

  /** The status of a child workflow that has failed. */
  static JobStatus statusOf(JobRun run, ChildWorkflowFailure failure) {
    if (failure.getCause() instanceof ApplicationFailure ended
        && ended.getDetails().getSize() > 0) {
      return ended.getDetails().get(0, JobStatus.class);
    }
    return JobStatus.unopened(run.job()).stoppedBy(JobError.CANCELLED);
  }
}
