package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.fixture.Workspace;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleException;
import io.temporal.client.schedules.ScheduleHandle;
import io.temporal.common.WorkflowExecutionHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(1)
class ControlIT extends ClusterScenario {
  @Test
  void aPausedJobOutlastsItsCursorsAndItsKeys() throws Exception {
    givenJob(24, "table: items, consistency: bounded", "page_size: 2, max_age: 1h");
    Program worker = worker(user);
    endpoint.afterPage(3, () -> user.pagekeel("pause", "job").succeeded());
    JobHandle.shared(temporal, queue, JobId.of("job"))
        .start(
            new JobRun(
                JobId.of("job"), StartRequest.PLAIN, false, 60_000, 8, JobRun.Carried.NOTHING));
    awaitStatus(status -> status.state() == JobState.PAUSED && status.totals().rows() == 6);
    assertThat(user.pagekeel("start", "job").succeeded().out()).contains("was running already");
    assertThat(user.pagekeel("status").succeeded().out()).containsPattern("job +paused +6 ");

    endpoint.expireCursors();
    endpoint.keys().rotate();
    user.write("endpoint/trust.jwks", Json.write(endpoint.keys().publicKeys()));
    user.pagekeel("resume", "job").succeeded();

    assertThat(awaitState(JobState.COMPLETED).totals().expiries()).isEqualTo(1);
    assertThat(endpoint.pagesServed()).hasSize(12);
    user.pagekeel("verify", "out.csv", "--trust", "endpoint/trust.jwks").succeeded();
    assertThat(metrics(worker))
        .contains(
            "pagekeel_rows_total{job_name=\"job\"} 24.0",
            "pagekeel_pages_total{job_name=\"job\"} 12.0",
            "pagekeel_cursor_expiries_total{job_name=\"job\"} 1.0")
        .containsPattern("pagekeel_last_success_timestamp_seconds\\S+ 1\\.\\d+E9");
    String rules = Files.readString(Project.file("examples/prometheus/alerts.yaml"));
    assertThat(metrics(worker))
        .contains("temporal_request_total")
        .contains(
            Pattern.compile("pagekeel_\\w+")
                .matcher(rules)
                .results()
                .map(MatchResult::group)
                .toList());
    keepHistories();
  }

  @Test
  void aPausedJobOutlastsItsSnapshotItsKeysAndItsHistory() throws Exception {
    givenJob(24, "page_size: 2");
    workHere();
    endpoint.afterPage(3, () -> cluster().pause(JobId.of("job")));
    JobHandle.shared(temporal, queue, JobId.of("job"))
        .start(
            new JobRun(
                JobId.of("job"), StartRequest.PLAIN, false, 60_000, 8, JobRun.Carried.NOTHING));
    awaitState(JobState.PAUSED);
    db.execute("delete from items where id = 10");
    endpoint.expireCursors();
    endpoint.keys().rotate();
    user.write("endpoint/trust.jwks", Json.write(endpoint.keys().publicKeys()));

    user.pagekeel("resume", "job").succeeded();

    JobStatus ended = awaitState(JobState.COMPLETED);
    assertThat(ended.last().asOf()).isNotNull();
    assertThat(ended.last().snapshotsLost()).isEqualTo(1);
    assertThat(ended.resumedAtRows()).isZero();
    assertThat(exported()).isEqualTo(itemIds());
    assertThat(rowsSent()).isEqualTo(24 + 1);
  }

  /** From here, a release's histories are copied to the workflow module's replay tests. */
  private void keepHistories() throws IOException {
    String id = new WorkflowIds(queue, false).of(JobId.of("job"));
    String run =
        JobHandle.shared(temporal, queue, JobId.of("job")).describe().orElseThrow().getFirstRunId();
    for (int n = 1; !run.isEmpty(); n++) {
      WorkflowExecutionHistory history = temporal.client().fetchHistory(id, run);
      Files.writeString(Project.scratch().resolve("history-" + n + ".json"), history.toJson(false));
      run =
          history
              .getLastEvent()
              .getWorkflowExecutionContinuedAsNewEventAttributes()
              .getNewExecutionRunId();
    }
  }

  @Test
  void aRefusalBlocksEveryWayOfRunningTheJobUntilResume() throws Exception {
    givenJob(12, "page_size: 2");

    AtomicBoolean forbidden = new AtomicBoolean();
    MockServer proxy =
        user.closedAtEnd(
            new MockServer(
                request ->
                    forbidden.get()
                        ? MockServer.Reply.of(403, "")
                        : MockServer.Reply.ok(endpoint.as("bulk").post(request.body()).body())));
    configure(
        user,
        job("page_size: 2, schedule: \"@every 1s\"").replace(endpoint.url.toString(), proxy.url()));
    endpoint.afterPage(2, () -> forbidden.set(true));
    Program first = worker(user);
    cluster().start(JobId.of("job"), StartRequest.PLAIN);
    assertThat(awaitState(JobState.BLOCKED).error().message()).contains("403");
    forbidden.set(false);
    int before = proxy.requests.size();

    first.kill();
    Program second = worker(user);
    user.pagekeel("cancel", "job").succeeded();
    user.pagekeel("start", "job", "--restart").succeeded();
    user.pagekeel("run", "job").exited(4);
    user.pagekeel("schedule", "apply").succeeded();
    Program.until(() -> schedule().describe().getInfo().getNumActions() >= 3);
    schedule().delete();
    Program.until(
        () ->
            temporal
                    .client()
                    .countWorkflows("TaskQueue = '" + queue + "' AND ExecutionStatus = 'Running'")
                    .getCount()
                == 0);

    assertThat(awaitState(JobState.BLOCKED).totals().rows()).isEqualTo(4);
    assertThat(metrics(second)).contains("pagekeel_blocked{job_name=\"job\"} 1.0");
    assertThat(proxy.requests).hasSize(before);
    elsewhere(job("")).pagekeel("resume", "job").succeeded();
    assertThat(awaitState(JobState.COMPLETED).resumedAtRows()).isEqualTo(4);
  }

  @Test
  void aWorkerThatCannotDoTheJobSaysSoAndDamagesNothing() throws Exception {
    givenJob(12, "page_size: 2");
    assertThat(user.pagekeel("start", "job").succeeded().err()).contains("no worker");
    assertThat(user.pagekeel("status").out()).contains("waiting", "no worker answers");

    Program lacksJob = worker(elsewhere(""));
    assertThat(awaitError("unknown_job").state()).isEqualTo(JobState.WAITING);
    lacksJob.kill();
    Program right = worker(user);
    endpoint.afterPage(3, right::kill);
    right.end();
    assertThat(awaitError("no_worker").totals().rows()).isEqualTo(4);

    Workspace stranger = elsewhere(job("page_size: 2"));
    worker(stranger);
    awaitError("ledger_unreachable");
    user.pagekeel("cancel", "job").succeeded();
    assertThat(user.status("job").path("state").asText()).isEqualTo("cancelled");
    cluster().start(JobId.of("job"), StartRequest.of(true));
    awaitError("ledger_unreachable");
    assertThat(stranger.file(".pagekeel").toFile().list()).containsExactly("history");

    cluster().cancel(JobId.of("job"));
    stranger.pagekeel("resume", "job", "--new-storage").succeeded();
    awaitState(JobState.COMPLETED);
    assertThat(Exports.ids(stranger.file("out.csv"))).isEqualTo(itemIds());
  }

  @Test
  void aScheduleFiresDoesNotOverlapAndGoesWithItsJob() throws Exception {
    givenJob(4, "page_size: 2, schedule: \"@every 1s\", time_zone: europe/berlin");
    Workspace neighbour = elsewhere(job("schedule: \"@yearly\"").replace("  job:", "  other:"));
    neighbour.pagekeel("schedule", "apply").succeeded();
    workHere();
    Semaphore goOn = new Semaphore(0);
    endpoint.afterPage(1, goOn::acquireUninterruptibly);
    cluster().start(JobId.of("job"), StartRequest.PLAIN);

    assertThat(user.pagekeel("schedule", "apply", "--dry-run").out())
        .containsPattern("job +@every 1s +Europe/Berlin +(\\S+, ){2}\\S+ +create");
    assertThat(user.pagekeel("schedule", "list").out()).doesNotContain("@every");
    user.pagekeel("schedule", "apply").succeeded();
    Program.until(() -> schedule().describe().getInfo().getNumActions() >= 3);
    assertThat(endpoint.pagesServed()).hasSize(1);
    goOn.release();
    Program.until(() -> endpoint.pagesServed().size() >= 6);

    configure(user, job("schedule: \"0 3 * * *\""));
    assertThat(user.pagekeel("schedule", "apply").out())
        .containsPattern("(\\S+T03:00:00Z,? +){3}update");
    configure(user, job("schedule: \"0 33 * * *\""));
    assertThat(user.pagekeel("schedule", "apply").exited(2).err())
        .contains("jobs.job.schedule", "hour");
    configure(user, "");
    assertThat(user.pagekeel("schedule", "apply").out()).contains("remove");
    assertThatThrownBy(schedule()::describe).isInstanceOf(ScheduleException.class);
    assertThat(neighbour.pagekeel("schedule", "list").out()).contains("@yearly");
  }

  private ScheduleHandle schedule() {
    return ScheduleClient.newInstance(temporal.client().getWorkflowServiceStubs())
        .getHandle("pagekeel-schedule/" + queue + "/job");
  }

  @Test
  void aJobWaitsForAnOlderEndpointToBeReplaced() throws Exception {
    givenJob(12, "page_size: 2");
    AtomicBoolean isOlder = new AtomicBoolean();
    MockServer proxy =
        user.closedAtEnd(
            new MockServer(
                request ->
                    MockServer.Reply.ok(
                        isOlder.get()
                            ? refusalOfOlderEndpoint(request)
                            : endpoint.as("bulk").post(request.body()).body())));
    configure(user, job("page_size: 2").replace(endpoint.url.toString(), proxy.url()));
    endpoint.afterPage(2, () -> isOlder.set(true));
    workHere();
    cluster().start(JobId.of("job"), StartRequest.PLAIN);

    JobStatus waiting = awaitError("other_release");
    assertThat(waiting.state()).isEqualTo(JobState.WAITING);
    assertThat(waiting.totals().rows()).isEqualTo(4);
    isOlder.set(false);

    assertThat(awaitState(JobState.COMPLETED).pass()).isEqualTo(waiting.pass());
    assertThat(exported()).isEqualTo(itemIds());
    assertThat(endpoint.pagesServed()).hasSize(6);
  }

  /**
   * An endpoint of 0.1.0 or 0.2.0 does not know the argument in which a worker states its release.
   */
  private static Map<String, Object> refusalOfOlderEndpoint(MockServer.Request request) {
    Map<String, Object> error =
        Map.of(
            "error",
            Map.of(
                "code",
                "invalid_argument",
                "message",
                "there is no argument \"protocol\"",
                "next_step",
                "Leave it out.",
                "retryable",
                false));
    Map<String, Object> result =
        Map.of(
            "isError",
            true,
            "content",
            List.of(Map.of("type", "text", "text", Json.write(error))),
            "structuredContent",
            error);
    return Map.of("jsonrpc", "2.0", "id", request.json().path("id"), "result", result);
  }
}
