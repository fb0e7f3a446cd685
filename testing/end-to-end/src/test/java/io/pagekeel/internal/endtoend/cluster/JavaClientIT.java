package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.grpc.StatusRuntimeException;
import io.pagekeel.Difference;
import io.pagekeel.JobException;
import io.pagekeel.JobProgress;
import io.pagekeel.JobRequest;
import io.pagekeel.JobResult;
import io.pagekeel.Pagekeel;
import io.pagekeel.PagekeelClient;
import io.pagekeel.internal.testing.Program;
import io.temporal.api.workflowservice.v1.SetWorkerDeploymentCurrentVersionRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowOptions;
import io.temporal.common.WorkerDeploymentVersion;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerDeploymentOptions;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Jobs that a team starts from Java, on a worker of its own. */
class JavaClientIT extends ClusterScenario {
  private final List<String> handled = new CopyOnWriteArrayList<>();
  private Pagekeel pagekeel;
  private WorkflowClient client;

  record Item(int id) {}

  @WorkflowInterface
  public interface Parent {
    @WorkflowMethod
    JobResult run(JobRequest request);
  }

  public static final class ParentWorkflow implements Parent {
    @Override
    public JobResult run(JobRequest request) {
      return Pagekeel.runAsChild(request, Duration.ofMinutes(1));
    }
  }

  @BeforeEach
  void givenJobs() throws Exception {
    use(TemporalServer.shared());
    db.items(4);
    db.execute(
        "update items set tenant = 'globex' where id = 40",
        "create table copy (like items including all)",
        "insert into copy values (20, 'acme', 'old')");
    pagekeel =
        user.closedAtEnd(
            Pagekeel.fromText(
                """
                temporal: {task_queue: %s, encryption_key: "%s="}
                databases: {db: "%s"}
                clients: {acme: {token: acme, tenant: acme}}
                datasets: {items: {table: items, tenant_column: tenant, filters: {least: {column: id, op: ">="}}}}
                jobs:
                  handled: {from: {dataset: items, client: caller}, parameters: [least], to: {handler: note}}
                  audit: {from: {dataset: items, client: caller}, parameters: [least], to: {table: copy}, mode: reconcile}
                  export: {from: {dataset: items, client: acme}, to: {file: "%s"}}
                """
                    .formatted(queue, "a".repeat(43), db.url(), user.file("out.csv")),
                Map.of("PAGEKEEL_HOME", user.file("home").toString())));
    pagekeel.handlerForEachRun(
        "note",
        Item.class,
        run ->
            (item, id, key) -> handled.add(run.tenant() + " " + run.arguments() + " " + item.id()));
    client =
        WorkflowClient.newInstance(
            temporal.client().getWorkflowServiceStubs(),
            WorkflowClientOptions.newBuilder()
                .setDataConverter(pagekeel.dataConverter("default"))
                .build());
  }

  private void work(WorkflowClient own, WorkerOptions options, Class<?>... workflows) {
    WorkerFactory factory = WorkerFactory.newInstance(own);
    Worker worker = factory.newWorker(queue, options);
    worker.registerWorkflowImplementationTypes(workflows);
    pagekeel.registerOn(worker);
    factory.start();
    user.<AutoCloseable>closedAtEnd(factory::shutdownNow);
  }

  private static JobRequest from20(String job) {
    return new JobRequest(job, Map.of("least", 20), "acme");
  }

  private JobProgress complete(PagekeelClient jobs, JobRequest request)
      throws InterruptedException {
    assertThat(jobs.start(request)).isTrue();
    return jobs.await(request, Program.PATIENCE).orElseThrow();
  }

  @Test
  void aWorkflowRunsAJobWithArgumentsAndItsHandlerKnowsThem() {
    work(client, WorkerOptions.getDefaultInstance(), ParentWorkflow.class);

    JobResult result =
        client
            .newWorkflowStub(Parent.class, WorkflowOptions.newBuilder().setTaskQueue(queue).build())
            .run(from20("handled"));

    assertThat(handled).containsExactly("acme {least=20} 20", "acme {least=20} 30");
    assertThat(pagekeel.client(client).status(from20("handled")).orElseThrow().result())
        .isEqualTo(result);
  }

  @Test
  void aClientReadsAReportAndAnOutput() throws InterruptedException {
    work(client, WorkerOptions.getDefaultInstance());
    PagekeelClient jobs = pagekeel.client(client);
    List<Difference> lines = new ArrayList<>();
    assertThat(jobs.status(from20("audit"))).isEmpty();
    assertThatThrownBy(() -> jobs.report(from20("audit"), lines::add))
        .isInstanceOf(JobException.class)
        .hasMessageContaining("has not completed");
    assertThatThrownBy(() -> jobs.start(JobRequest.of("audit"))).isInstanceOf(JobException.class);

    assertThat(complete(jobs, from20("audit")).result().differences()).isEqualTo(2);
    jobs.report(from20("audit"), lines::add);
    complete(jobs, JobRequest.of("export"));

    assertThat(lines)
        .containsExactlyInAnyOrder(
            new Difference(
                null,
                "changed",
                List.of("20"),
                List.of("note"),
                Map.of("note", new Difference.Values("note 2", "old", false)),
                false),
            new Difference(null, "missing", List.of("30"), List.of(), Map.of(), false));
    assertThat(jobs.output(JobRequest.of("export")))
        .containsExactly(user.file("out.csv").toString());
  }

  @Test
  void aWorkerWhoseClientWouldNotEncryptReadsNoRow() throws InterruptedException {
    work(temporal.client(), WorkerOptions.getDefaultInstance());

    assertThat(
            complete(pagekeel.client(temporal.client()), JobRequest.of("export"))
                .error()
                .nextStep())
        .contains("dataConverter");
    assertThat(user.file("out.csv")).doesNotExist();
  }

  @Test
  void aWorkerWithVersioningRunsJobs() throws InterruptedException {
    WorkerDeploymentVersion version = new WorkerDeploymentVersion(queue, "1");
    work(
        client,
        WorkerOptions.newBuilder()
            .setDeploymentOptions(
                WorkerDeploymentOptions.newBuilder()
                    .setVersion(version)
                    .setUseVersioning(true)
                    .build())
            .build());
    SetWorkerDeploymentCurrentVersionRequest current =
        SetWorkerDeploymentCurrentVersionRequest.newBuilder()
            .setNamespace("default")
            .setDeploymentName(queue)
            .setBuildId("1")
            .setIdentity("test")
            .build();
    await()
        .atMost(Program.PATIENCE)
        .ignoreExceptionsInstanceOf(StatusRuntimeException.class)
        .until(
            () ->
                client
                        .getWorkflowServiceStubs()
                        .blockingStub()
                        .setWorkerDeploymentCurrentVersion(current)
                    != null);

    assertThat(complete(pagekeel.client(client), from20("handled")).state()).isEqualTo("completed");
    assertThat(handled).hasSize(2);
  }
}
