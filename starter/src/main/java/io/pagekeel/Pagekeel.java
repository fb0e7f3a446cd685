package io.pagekeel;

import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.temporal.TemporalActivities;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.OverdueMonitor;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.starter.run.PayloadCodecs;
import io.pagekeel.internal.starter.run.RepairSteps;
import io.pagekeel.internal.starter.run.RunRequests;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.ChildJobs;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.WorkflowTypes;
import io.temporal.client.WorkflowClient;
import io.temporal.common.converter.DataConverter;
import io.temporal.worker.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Runs a configuration's jobs on a worker of your own. Close it after that worker has stopped. */
public final class Pagekeel implements AutoCloseable {
  private final Supplier<Config> configuration;
  private final Map<String, Lister> sources = new HashMap<>();
  private final Map<String, Extensions.Handler> handlers = new HashMap<>();
  private final Deque<Runnable> closing = new ArrayDeque<>();

  /** The configuration in a file. Its relative paths start at that file's folder. */
  public Pagekeel(Path configuration) {
    this.configuration = () -> Config.load(configuration, System.getenv(), Pagekeel::note);
  }

  private Pagekeel(String yaml, Map<String, String> environment) {
    this.configuration = () -> Config.parse(yaml, environment, Pagekeel::note);
  }

  /**
   * A configuration given as text. Its relative paths start at the working directory.
   *
   * @param variables the values of its {@code ${NAME}}s, and of {@code PAGEKEEL_HOME}. The
   *     process's environment gives those that are not here
   */
  public static Pagekeel fromText(String yaml, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.putAll(variables);
    return new Pagekeel(yaml, environment);
  }

  private static void note(String text) {
    LoggerFactory.getLogger(Pagekeel.class).warn(text);
  }

  /** Registers the source of the jobs that have {@code from: {java: NAME}}. */
  public Pagekeel source(String name, PageSource source) {
    sources.put(name, new SourceLister(name, source));
    return this;
  }

  /** Registers the handler of the jobs that have {@code to: {handler: NAME}}. */
  public Pagekeel handler(String name, RowHandler handler) {
    return handlerForEachRun(name, run -> handler);
  }

  /**
   * Like {@link #handler(String, RowHandler)}, for a handler that needs the run's tenant or
   * arguments. It may be asked for often.
   */
  public Pagekeel handlerForEachRun(String name, Function<JobRunInfo, RowHandler> handler) {
    handlers.put(
        name, (run, owner) -> new HandlerCourier(name, handler.apply(Results.infoOf(run, owner))));
    return this;
  }

  /** The same, with each row read as a {@code type}. */
  public <T> Pagekeel handlerForEachRun(
      String name, Class<T> type, Function<JobRunInfo, TypedRowHandler<T>> handler) {
    return handlerForEachRun(name, run -> new TypedRows<>(type, handler.apply(run)));
  }

  /** Like {@link #handler(String, RowHandler)}, with each row read as a {@code type}. */
  public <T> Pagekeel handler(String name, Class<T> type, TypedRowHandler<T> handler) {
    return handler(name, new TypedRows<>(type, handler));
  }

  /**
   * Reads the configuration, and registers Pagekeel's workflows and activities. For the commands to
   * operate these jobs, {@code temporal.task_queue} must be the worker's.
   */
  public void registerOn(Worker worker) {
    Config config = configuration.get();
    Extensions extensions = new Extensions(Map.copyOf(sources), Map.copyOf(handlers));
    JobCatalog jobs = config.catalog(config.jobs().specs(), extensions);
    closing.push(jobs::close);
    // So that a mistake in the configuration is thrown here, and not in a job.
    jobs.all();
    HistoryRecorder historyRecorder = new HistoryRecorder(config, Pagekeel::note);
    closing.push(historyRecorder::close);
    historyRecorder.checkReceivers();
    TemporalActivities activities =
        new TemporalActivities(
            jobs::named, historyRecorder.sendingInBackground(), config.jobs()::repeatsRows);
    closing.push(activities::close);
    if (!PayloadCodecs.keys(config.temporal().encryptionKeys()).isEmpty()) {
      activities.requireCodec();
    }
    OverdueMonitor monitor =
        new OverdueMonitor(
            config,
            historyRecorder,
            Pagekeel::note,
            () -> activities.client().map(TemporalConnection::of));
    closing.push(monitor.watchingAllOnceConnected()::close);
    WorkflowTypes.registerOn(worker);
    worker.registerActivitiesImplementations(activities);
    worker.registerActivitiesImplementations(
        new RunRequests(config.jobs()), new RepairSteps(config, jobs::named, activities));
  }

  /**
   * The converter that the commands use, for your {@code WorkflowClient} in that namespace. It
   * encrypts with {@code temporal.encryption_key}, and calls {@code TEMPORAL_CODEC_ENDPOINT}, if
   * those are set.
   */
  public DataConverter dataConverter(String namespace) {
    return PayloadCodecs.converter(configuration.get().temporal().encryptionKeys(), namespace);
  }

  /**
   * Starts and watches the configuration's jobs on its {@code temporal.task_queue}. It works until
   * this is closed.
   */
  public PagekeelClient client(WorkflowClient temporal) {
    Config config = configuration.get();
    Resources resources = Resources.forLooking();
    closing.push(resources::close);
    return new PagekeelClient(
        config.jobs(), new Cluster(TemporalConnection.of(temporal), config, resources));
  }

  /**
   * In a workflow: runs or resumes a job as a child, on the same task queue. Throws Temporal's
   * {@code ChildWorkflowFailure} if the job stops short of its end, or is running already. If
   * Temporal retries the calling workflow, a job into a webhook, a handler or an {@code append}
   * that this call has completed answers with that result, and delivers nothing again.
   *
   * @param retryFor how long steps may keep failing for passing reasons
   */
  public static JobResult runAsChild(String job, Duration retryFor) {
    return Results.of(
        ChildJobs.run(JobRun.of(JobId.parse(job), StartRequest.PLAIN, false, retryFor)));
  }

  /**
   * The same for a run with arguments or a client. A request that names no run throws Temporal's
   * {@code ActivityFailure}.
   */
  public static JobResult runAsChild(JobRequest request, Duration retryFor) {
    return Results.of(ChildJobs.run(Results.inputOf(request), retryFor));
  }

  @Override
  public void close() {
    while (!closing.isEmpty()) {
      closing.pop().run();
    }
  }
}
