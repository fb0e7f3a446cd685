package io.pagekeel.internal.starter.run;

import com.google.protobuf.Timestamp;
import com.uber.m3.tally.RootScopeBuilder;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.micrometer.core.instrument.MeterRegistry;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.tracing.TemporalTracing;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.taskqueue.v1.PollerInfo;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.api.workflowservice.v1.ListScheduleMatchingTimesRequest;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowException;
import io.temporal.client.schedules.ScheduleException;
import io.temporal.common.converter.CodecDataConverter;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DataConverterException;
import io.temporal.common.reporter.MicrometerClientStatsReporter;
import io.temporal.envconfig.ClientConfigProfile;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/** A Temporal server: the one that the environment names, or else one inside this process. */
public final class TemporalConnection implements AutoCloseable {
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(20);

  /** Ends the identity of a process that has a key or a codec, so that others can tell. */
  private static final String ENCODES = " (encodes payloads)";

  private final WorkflowClient client;
  private final String name;
  private final @Nullable EmbeddedTemporal ownServer;

  private TemporalConnection(
      WorkflowClient client, String name, @Nullable EmbeddedTemporal ownServer) {
    this.client = client;
    this.name = name;
    this.ownServer = ownServer;
  }

  /** Its state ends with this process. The ledger's does not. */
  public static TemporalConnection inProcess() {
    EmbeddedTemporal server = new EmbeddedTemporal();
    return new TemporalConnection(
        WorkflowClient.newInstance(
            WorkflowServiceStubs.newServiceStubs(
                WorkflowServiceStubsOptions.newBuilder().setChannel(server.channel()).build()),
            TemporalTracing.traced(WorkflowClientOptions.newBuilder()).build()),
        "the in-process Temporal server",
        server);
  }

  /**
   * The server that Temporal's own conventions name; or else that of {@code dev}, while it runs in
   * {@code home}.
   */
  public static Optional<TemporalConnection> configured(Path home, List<SecretKey> keys) {
    try {
      ClientConfigProfile profile = ClientConfigProfile.load();
      return profile.getAddress() == null || profile.getAddress().isBlank()
          ? DevServer.runningIn(home).map(running -> at(running.address(), keys))
          : Optional.of(connect(profile, keys));
    } catch (IOException | IllegalArgumentException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              "Temporal's settings cannot be used",
              "Check TEMPORAL_ADDRESS (host:port), TEMPORAL_PROFILE and the file that holds the"
                  + " profiles.")
          .causedBy(e);
    }
  }

  public static Optional<TemporalConnection> configured(Config config) {
    return configured(config.home(), config.temporal().encryptionKeys());
  }

  /** For work that outlives this process. */
  public static TemporalConnection required(Config config) {
    return configured(config)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_CONFIGURATION.error(
                    "this needs a Temporal server, and none is configured",
                    "Set TEMPORAL_ADDRESS or a profile, or start one with \"pagekeel dev\"."
                        + " \"pagekeel run JOB\" needs none."));
  }

  /** The server of a client that someone else closes. */
  public static TemporalConnection of(WorkflowClient client) {
    return new TemporalConnection(client, "Temporal", null);
  }

  /** A server without TLS, in its default namespace. */
  public static TemporalConnection at(String address, List<SecretKey> keys) {
    return connect(ClientConfigProfile.newBuilder().setAddress(address).build(), keys);
  }

  private static TemporalConnection connect(ClientConfigProfile profile, List<SecretKey> keys) {
    WorkflowClientOptions.Builder options =
        WorkflowClientOptions.newBuilder(profile.toWorkflowClientOptions());
    WorkflowClientOptions defaults = options.validateAndBuildWithDefaults();
    DataConverter converter = PayloadCodecs.converter(keys, defaults.getNamespace());
    options.setDataConverter(converter);
    if (converter instanceof CodecDataConverter) {
      options.setIdentity(defaults.getIdentity() + ENCODES);
    }
    WorkflowServiceStubs stubs =
        WorkflowServiceStubs.newServiceStubs(profile.toWorkflowServiceStubsOptions());
    TemporalConnection temporal =
        new TemporalConnection(
            WorkflowClient.newInstance(stubs, TemporalTracing.traced(options).build()),
            "Temporal at " + profile.getAddress(),
            null);
    try {
      temporal.ping();
    } catch (PagekeelException e) {
      temporal.close();
      throw e;
    }
    return temporal;
  }

  /** Another connection to this server, whose calls and workers the SDK measures. */
  public TemporalConnection reportingTo(MeterRegistry metrics) {
    WorkflowServiceStubsOptions options =
        WorkflowServiceStubsOptions.newBuilder(client.getWorkflowServiceStubs().getOptions())
            .setMetricsScope(
                new RootScopeBuilder()
                    .reporter(new MicrometerClientStatsReporter(metrics))
                    .reportEvery(com.uber.m3.util.Duration.ofSeconds(1)))
            .build();
    return new TemporalConnection(
        WorkflowClient.newInstance(
            WorkflowServiceStubs.newServiceStubs(options), client.getOptions()),
        name,
        null);
  }

  /** Fails unless the server answers, and has the namespace. */
  public void ping() {
    var unused =
        call(
            () ->
                service()
                    .describeNamespace(
                        DescribeNamespaceRequest.newBuilder().setNamespace(namespace()).build()));
  }

  /** Whether a worker has polled {@code queue} lately. One that died stays listed for minutes. */
  public boolean listsWorkers(String queue) {
    return !lastPolls(queue).isEmpty();
  }

  /** When each worker that is listed has last polled {@code queue}. */
  public List<Instant> lastPolls(String queue) {
    return pollers(queue).stream()
        .map(poller -> Instant.ofEpochSecond(poller.getLastAccessTime().getSeconds()))
        .toList();
  }

  /**
   * Refuses a run that the workers know by a digest, if this process would send its tenant and
   * arguments in clear, under another id.
   */
  public void requireWorkersIdOf(String queue, JobId run) {
    if (run.arguments().isEmpty() || WorkflowIds.hasCodec(client)) {
      return;
    }
    if (pollers(queue).stream().anyMatch(poller -> poller.getIdentity().endsWith(ENCODES))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the workers encode what Temporal holds, and this process has no key or codec",
          "Give it the workers' temporal.encryption_key, or their TEMPORAL_CODEC_ENDPOINT. If you"
              + " have removed that from the workers, try again once Temporal has stopped listing"
              + " the former ones, in about five minutes.");
    }
  }

  private List<PollerInfo> pollers(String queue) {
    DescribeTaskQueueRequest request =
        DescribeTaskQueueRequest.newBuilder()
            .setNamespace(namespace())
            .setTaskQueue(TaskQueue.newBuilder().setName(queue))
            .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW)
            .build();
    return call(() -> service().describeTaskQueue(request)).getPollersList();
  }

  /** The times of a schedule, as the server reads it. It gives at most the first thousand. */
  public List<Instant> scheduleTimes(String scheduleId, Instant after, Instant until) {
    ListScheduleMatchingTimesRequest request =
        ListScheduleMatchingTimesRequest.newBuilder()
            .setNamespace(namespace())
            .setScheduleId(scheduleId)
            .setStartTime(Timestamp.newBuilder().setSeconds(after.getEpochSecond()))
            .setEndTime(Timestamp.newBuilder().setSeconds(until.getEpochSecond()))
            .build();
    return call(() -> service().listScheduleMatchingTimes(request)).getStartTimeList().stream()
        .map(time -> Instant.ofEpochSecond(time.getSeconds()))
        .toList();
  }

  /** Runs calls to the server with a deadline, and turns their failures into coded errors. */
  public <T> T call(Supplier<T> calls) {
    try {
      return CallDeadline.within(CALL_TIMEOUT, calls);
    } catch (WorkflowException
        | ScheduleException
        | StatusRuntimeException
        | DataConverterException e) {
      throw PayloadCodecs.errorIn(e).orElseGet(() -> explain(Status.fromThrowable(e)).causedBy(e));
    }
  }

  private PagekeelException explain(Status status) {
    return switch (status.getCode()) {
      case NOT_FOUND ->
          ErrorCode.INVALID_CONFIGURATION.error(
              name + " has no namespace \"" + namespace() + "\"",
              "Create it, or correct TEMPORAL_NAMESPACE.");
      case UNAUTHENTICATED, PERMISSION_DENIED ->
          ErrorCode.INVALID_CONFIGURATION.error(
              name + " refused these credentials", "Check TEMPORAL_API_KEY and the TLS settings.");
      case INVALID_ARGUMENT ->
          ErrorCode.INVALID_CONFIGURATION.error(
              name + " refused the request: " + status.getDescription(),
              "Correct the configuration.");
      default ->
          ErrorCode.UNAVAILABLE.error(
              "cannot reach " + name,
              "Start it, or correct TEMPORAL_ADDRESS. Without that variable, export and run need no"
                  + " server.");
    };
  }

  private WorkflowServiceGrpc.WorkflowServiceBlockingStub service() {
    return client.getWorkflowServiceStubs().blockingStub().withDeadlineAfter(5, TimeUnit.SECONDS);
  }

  public WorkflowIds ids(String queue) {
    return WorkflowIds.of(client, queue);
  }

  /** Whether the server is inside this process. */
  boolean isEmbedded() {
    return ownServer != null;
  }

  public String namespace() {
    return client.getOptions().getNamespace();
  }

  public WorkflowClient client() {
    return client;
  }

  @Override
  public String toString() {
    return name;
  }

  @Override
  public void close() {
    client.getWorkflowServiceStubs().shutdownNow();
    if (ownServer != null) {

      ownServer.close();
    }
  }
}
