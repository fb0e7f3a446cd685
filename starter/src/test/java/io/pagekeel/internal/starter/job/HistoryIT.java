package io.pagekeel.internal.starter.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.starter.run.JobWorker;
import io.pagekeel.internal.starter.run.LocalRun;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.JobWorkflow;
import io.pagekeel.internal.workflows.StartRequest;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.common.WorkflowExecutionHistory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HistoryIT extends Scenario {
  @AutoClose private final TemporalConnection temporal = TemporalConnection.inProcess();
  private JobStatus ended;

  /** Runs the job, and returns the events of each run in its chain. */
  private List<List<HistoryEvent>> run(int pagesPerHistory) {
    SingleJob job = user.wired();
    try (JobWorker unused =
        new JobWorker(
            temporal, "queue", new TemporalActivities(name -> job), steps -> steps, worker -> {})) {
      WorkflowStub workflow =
          WorkflowStub.fromTyped(
              temporal
                  .client()
                  .newWorkflowStub(
                      JobWorkflow.class,
                      WorkflowOptions.newBuilder()
                          .setWorkflowId("job")
                          .setTaskQueue("queue")
                          .build()));
      String run =
          workflow
              .start(
                  new JobRun(
                      JobId.of("job"),
                      StartRequest.PLAIN,
                      true,
                      60_000,
                      pagesPerHistory,
                      JobRun.Carried.NOTHING))
              .getRunId();
      ended = workflow.getResult(JobStatus.class);
      List<List<HistoryEvent>> histories = new ArrayList<>();
      while (!run.isEmpty()) {
        WorkflowExecutionHistory history = temporal.client().fetchHistory("job", run);
        histories.add(history.getEvents());
        run =
            history
                .getLastEvent()
                .getWorkflowExecutionContinuedAsNewEventAttributes()
                .getNewExecutionRunId();
      }
      return histories;
    }
  }

  @Test
  void historyHoldsKeysButNoSecretAndNoOtherValue() {
    db.execute(
        "create table t (id text primary key, note text)",
        "insert into t select 'sortkey-' || n, 'private-' || n from generate_series(1, 9) n",
        "create table switch as select false as broken",
        "create view v as select id, case when broken then note::int::text else note end as note"
            + " from t, switch");
    serve("table: v, key: [id]");
    user.job(endpoint.from("bulk"), "to: {file: out.jsonl}, page_size: 2");
    endpoint.afterEachPage(
        page -> {
          endpoint.expireCursors();
          db.execute("update switch set broken = " + (page == 3));
        });

    assertThatThrownBy(() -> run(0)).isInstanceOf(WorkflowFailedException.class);
    String failed = temporal.client().fetchHistory("job").getHistory().toString();
    db.execute("update switch set broken = false");
    String completed = run(0).toString();

    assertThat(failed).contains("22P02");
    assertThat(List.of(failed, completed))
        .allSatisfy(
            history ->
                assertThat(history)
                    .contains("sortkey-")
                    .doesNotContain("private-", "bulk-token", "password", "postgres://"));
  }

  @Test
  void aLongPassContinuesAsNew() {
    db.items(50);
    serve("table: items");
    user.job(endpoint.from("bulk"), "to: {file: out.jsonl}, page_size: 1, lanes: 2");

    assertThat(run(10))
        .hasSizeGreaterThanOrEqualTo(5)
        .allSatisfy(events -> assertThat(events).hasSizeLessThan(90));
    assertThat(ended.totals().pages()).isEqualTo(50);
    assertThat(Exports.ids(user.file("out.jsonl"))).isEqualTo(itemIds());
  }

  @Test
  void aRateOfRowsIsKeptWithDurableTimers() {
    db.items(4);
    serve("table: items");
    user.job(endpoint.from("bulk"), "to: {file: out.jsonl}, max_rows_per_second: 2");

    List<HistoryEvent> events = run(0).get(0);

    long first = events.get(0).getEventTime().getSeconds();
    assertThat(events.get(events.size() - 1).getEventTime().getSeconds()).isGreaterThan(first);
    assertThat(ended.totals().pages()).isEqualTo(2);
  }

  @Test
  void aFullHistoryMovesToAnotherServer() throws InterruptedException {
    db.items(30);
    serve("table: items");
    user.job(endpoint.from("bulk"), "to: {file: out.csv}, page_size: 2");
    AtomicInteger servers = new AtomicInteger();
    JobRun run =
        new JobRun(JobId.of("job"), StartRequest.PLAIN, true, 60_000, 5, JobRun.Carried.NOTHING);

    JobStatus status =
        new LocalRun(
                user.catalog("job"),
                run,
                () -> {
                  servers.incrementAndGet();
                  return TemporalConnection.inProcess();
                })
            .run(Duration.ofMinutes(1), progress -> {});

    assertThat(servers).hasValueGreaterThan(3);
    assertThat(status.last().snapshotsLost()).isZero();
    assertThat(endpoint.pagesServed()).hasSize(15);
    assertThat(Exports.ids(user.file("out.csv"))).hasSize(30);
  }
}
