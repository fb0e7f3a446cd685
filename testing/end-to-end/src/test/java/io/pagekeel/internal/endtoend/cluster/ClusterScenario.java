package io.pagekeel.internal.endtoend.cluster;

import static org.awaitility.Awaitility.await;

import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.WorkerService;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.starter.fixture.Workspace;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInfo;

/** A scenario with a real Temporal server, and workers that are the packaged program. */
abstract class ClusterScenario extends Scenario {
  final String queue = "queue-" + Digests.randomHex(4);
  TemporalConnection temporal;

  @BeforeAll
  static void needsTemporal(TestInfo tests) {
    TemporalServer.assumeInstalled(tests.getDisplayName());
  }

  void use(TemporalServer server) {
    user.environment.put("TEMPORAL_ADDRESS", server.address());
    temporal = user.closedAtEnd(TemporalConnection.at(server.address(), List.of()));
  }

  void configure(Workspace workspace, String yaml) {
    workspace.configure("temporal: {task_queue: " + queue + "}\n" + yaml);
  }

  /** Serves that many items, and configures {@code job} to export them to out.csv. */
  void givenJob(int rows, String settings) throws Exception {
    givenJob(rows, "table: items", settings);
  }

  void givenJob(int rows, String dataset, String settings) throws Exception {
    use(TemporalServer.shared());
    db.items(rows);
    serve(dataset);
    configure(user, job(settings));
  }

  String job(String settings) {
    return "jobs:\n  job: {from: {"
        + endpoint.from("bulk")
        + "}, to: {file: out.csv}, "
        + settings
        + "}\n";
  }

  /** Another machine, with none of the user's files. */
  Workspace elsewhere(String yaml) {
    Workspace other =
        user.closedAtEnd(new Workspace(user.file("elsewhere-" + Digests.randomHex(4))));
    other.environment.putAll(user.environment);
    configure(other, yaml);
    return other;
  }

  static Program worker(Workspace workspace) {
    Program worker = workspace.start("worker", "--listen", "0");
    worker.awaitOutput("Metrics: ");
    return worker;
  }

  /** A worker in this process. It starts far sooner than {@link #worker}, but cannot be killed. */
  WorkerService workHere() {
    WorkerService.Log log =
        new WorkerService.Log() {
          @Override
          public void run(RunRecord run) {}

          @Override
          public void warning(String text) {
            user.warnings.add(text);
          }
        };
    WorkerService worker =
        new WorkerService(
            temporal, user.config(), Optional.of(ListenerSettings.ANY_LOOPBACK_PORT.listen()), log);
    user.<AutoCloseable>closedAtEnd(() -> worker.stop(Duration.ZERO));
    return worker;
  }

  static String metrics(Program worker) {
    return Caller.get(URI.create(worker.awaitOutput("http://\\S+/metrics"))).body();
  }

  Cluster cluster() {
    return new Cluster(temporal, user.config());
  }

  JobStatus awaitStatus(Predicate<JobStatus> condition) {
    return await()
        .pollInterval(Duration.ofMillis(200))
        .atMost(Program.PATIENCE)
        .ignoreException(PagekeelException.class)
        .until(
            () -> cluster().statuses().status(JobId.of("job")),
            status -> status.filter(condition).isPresent())
        .orElseThrow();
  }

  JobStatus awaitState(JobState state) {
    return awaitStatus(status -> status.state() == state);
  }

  JobStatus awaitError(String code) {
    return awaitStatus(
        status -> status.error() != null && status.error().code().wireName().equals(code));
  }

  List<String> exported() {
    return Exports.ids(user.file("out.csv"));
  }

  /** A page that a closing pass finds unchanged sends none. */
  int rowsSent() {
    return endpoint.pagesServed().stream().mapToInt(AuditEntry::rows).sum();
  }
}
