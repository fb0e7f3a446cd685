package io.pagekeel.internal.endtoend.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.starter.cluster.Schedules;
import io.pagekeel.internal.starter.cluster.WorkerService;
import io.pagekeel.internal.starter.run.JobHandle;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.client.schedules.ScheduleClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job does what its operator has said. */
class OrdersIT extends ClusterScenario {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mode: reconcile, repair: true, max_delete: 100%, to: {table: copy}",
        "to: {table: copy, write: replace}"
      })
  void aCancelledJobDeletesNothingMore(String settings) throws Exception {
    givenJob(4, "");
    db.execute(
        "create table copy (like items including all)",
        "insert into copy select * from items",
        "delete from items where id > 20",
        "create sequence gate",
        "create function slow() returns trigger language plpgsql as $$ begin while not (select"
            + " is_called from public.gate) loop perform pg_sleep(0.05); end loop; return old; end"
            + " $$",
        "create trigger slow before delete on copy for each row execute function slow()");
    configure(
        user,
        "databases: {db: \""
            + db.url()
            + "\"}\njobs:\n  job: {from: {"
            + endpoint.from("bulk")
            + "}, "
            + settings
            + "}\n");
    String sessions =
        "select count(*) from pg_stat_activity where datname = current_database() and ";
    workHere();
    cluster().start(JobId.of("job"), StartRequest.PLAIN);
    Program.until(() -> db.value(sessions + "wait_event = 'PgSleep'").equals("1"));

    cluster().cancel(JobId.of("job"));
    db.execute("select nextval('gate')");
    Program.until(() -> db.value(sessions + "backend_xid is not null").equals("0"));

    assertThat(db.value("select count(*) from copy")).isEqualTo("4");
    cluster().start(JobId.of("job"), StartRequest.PLAIN);
    awaitState(JobState.COMPLETED);
    assertThat(user.config().history().of("job", Instant.EPOCH).map(RunRecord::outcome))
        .extracting(
            RunRecord.Outcome::state,
            outcome -> outcome.changes().deleted() - outcome.changes().inserted())
        .containsExactly(tuple(JobState.COMPLETED, 2L), tuple(JobState.CANCELLED, 0L));
  }

  @Test
  void aPauseOutlivesItsRun() throws Exception {
    givenJob(4, "");
    cluster().start(JobId.of("job"), StartRequest.PLAIN);
    cluster().pause(JobId.of("job"));
    assertThat(cluster().statuses().status(JobId.of("job")).orElseThrow().state())
        .isEqualTo(JobState.PAUSED);
    JobHandle handle = JobHandle.shared(temporal, queue, JobId.of("job"));
    temporal
        .client()
        .newUntypedWorkflowStub(new WorkflowIds(queue, false).of(JobId.of("job")))
        .terminate("as when the run ends first");

    cluster().start(JobId.of("job"), StartRequest.PLAIN);
    workHere();

    Program.until(
        () -> handle.query().filter(status -> status.state() == JobState.PAUSED).isPresent());
    assertThat(endpoint.pagesServed()).isEmpty();
    cluster().resume(JobId.of("job"), false, false);
    awaitState(JobState.COMPLETED);
  }

  @Test
  void aRunThatActsAsTheWorkerFailsNoOtherJob() throws Exception {
    givenJob(4, "page_size: 2");
    Semaphore goOn = new Semaphore(0);
    endpoint.afterPage(1, goOn::acquireUninterruptibly);
    Program first = user.start("run", "job");
    Program.until(() -> endpoint.pagesServed().size() == 1);

    configure(user, job("").replace("  job:", "  other:").replace("out.csv", "other.csv"));
    user.pagekeel("run", "other").succeeded();

    goOn.release();
    first.end().succeeded();
    assertThat(Exports.ids(user.file("other.csv"))).isEqualTo(exported()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Europe/Berlin", "America/New_York"})
  void theNextTimesAreThoseOfTheServer(String zone) throws Exception {
    givenJob(0, "");
    List<String> schedules =
        List.of(
            "0 0 3 * * *",
            "0 3 1 * 1",
            "5/20 2-4 * jan,JUL su",
            "0 3 * * 1-7",
            "0 3 * * 5-7",
            "0 3 * * 1/3",
            "30 2 25-31 3,10 0",
            "30 1 1-7 11 0",
            "10 20 3 29 2 * 2090-2100",
            "0 3 31 2 *",
            "@weekly",
            "@every 36h/90m");
    Map<String, String> jobs = new TreeMap<>();
    schedules.forEach(schedule -> jobs.put("job" + jobs.size(), schedule));
    configure(
        user,
        "jobs:\n"
            + jobs.entrySet().stream()
                .map(
                    job ->
                        "  %s: {schedule: \"%s\", time_zone: %s}\n"
                            .formatted(job.getKey(), job.getValue(), zone))
                .collect(joining()));
    Schedules applied = new Schedules(temporal, user.config(), user.file("pagekeel.yaml"));
    applied.apply(applied.compare(false));

    ScheduleClient client = ScheduleClient.newInstance(temporal.client().getWorkflowServiceStubs());
    jobs.forEach(
        (job, schedule) -> {
          List<Instant> times =
              client
                  .getHandle("pagekeel-schedule/" + queue + "/" + job)
                  .describe()
                  .getInfo()
                  .getNextActionTimes();
          assertThat(
                  user.config().jobs().schedule(job).orElseThrow().times().next(Instant.now(), 10))
              .as(schedule)
              .isEqualTo(times);
        });
  }

  @Test
  void aRunDoesNotFollowAnEditToAnotherTable() throws Exception {
    givenJob(6, "");
    String yaml = "databases: {db: \"" + db.url() + "\"}\n" + job("page_size: 2");
    configure(user, yaml.replace("file: out.csv", "table: first, write: replace"));
    WorkerService worker = workHere();
    endpoint.afterPage(
        2,
        () -> {
          configure(user, yaml.replace("file: out.csv", "table: second, write: replace"));
          worker.reload(user.config());
        });

    cluster().start(JobId.of("job"), StartRequest.PLAIN);

    assertThat(awaitState(JobState.FAILED).error().code()).isEqualTo(ErrorCode.JOB_CHANGED);
    assertThat(db.value("select to_regclass('second')")).isNull();
  }
}
