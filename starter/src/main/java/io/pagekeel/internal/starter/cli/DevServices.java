package io.pagekeel.internal.starter.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.Schedules;
import io.pagekeel.internal.starter.cluster.WorkerService;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.config.Secrets;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.config.job.JobSchedule;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The endpoint, the worker and the schedules of {@code dev}, which follow its configuration as that
 * is edited.
 */
final class DevServices {
  private final CommonOptions options;
  private final TemporalConnection temporal;
  private final WorkerLog log;
  private final WorkerService worker;
  private Config config;
  private Optional<HttpEndpoint> served;

  /** The {@link #fileVersions} at the last reload. */
  private String reloadedVersions;

  /** The {@link #fileVersions} at the last poll. */
  private String polledVersions;

  /** A run stays here while it opens its pass, which the former worker may still be doing. */
  private final Set<JobId> runsOfEditedJobs = new HashSet<>();

  /** Whether applying the schedules must be retried, because the server did not answer. */
  private boolean schedulesAreDue;

  /** Takes the {@link #fileVersions} from before {@code config} was read. */
  DevServices(
      CommonOptions options, TemporalConnection temporal, Config config, String fileVersions) {
    this.options = options;
    this.temporal = temporal;
    this.log = new WorkerLog(options.json);
    this.config = config;
    this.reloadedVersions = fileVersions;
    this.polledVersions = fileVersions;
    this.served = endpoint(config).map(endpoint -> serve(endpoint, config));
    this.worker = new WorkerService(temporal, config, config.temporal().listen(), log);
    applySchedules();
  }

  /** The modification times and sizes of the configuration and of its secrets. */
  static String fileVersions(CommonOptions options) {
    return Stream.of(options.file(), new Secrets(options.home()).file())
        .map(Path::toFile)
        .map(file -> file.lastModified() + "/" + file.length())
        .collect(joining(" "));
  }

  /** Retries the schedules if needed, and reloads the configuration if it was edited. */
  void poll() {
    if (schedulesAreDue) {
      applySchedules();
    }
    cancelEditedRuns();
    reloadIfEdited();
  }

  Map<String, String> addresses() {
    Map<String, String> addresses = new LinkedHashMap<>();
    served.ifPresent(running -> addresses.put("mcp", running.url().toString()));
    addresses.put("metrics", worker.metricsUrl().toString());
    return addresses;
  }

  /**
   * Reloads only once two polls find the same files, since an editor may be halfway through saving.
   */
  private void reloadIfEdited() {
    String now = fileVersions(options);
    boolean isAtRest = now.equals(polledVersions);
    polledVersions = now;
    if (!isAtRest || now.equals(reloadedVersions)) {
      return;
    }
    reloadedVersions = now;
    JobsConfig before = config.jobs();
    try {
      reload(options.config());
    } catch (RuntimeException e) {
      log.say(
          "reload_failed",
          "error: the configuration was not reloaded, and the old one stays: " + explain(e));
      return;
    }
    findRunsOfEditedJobs(before);
    cancelEditedRuns();
    applySchedules();
    log.say("reloaded", "reloaded " + options.file());
  }

  private void reload(Config next) {
    next.jobs().names().forEach(job -> next.jobs().schedule(job).ifPresent(JobSchedule::times));
    Optional<HttpEndpoint> endpoint = endpoint(next);
    try {
      endpoint.ifPresent(HttpEndpoint::requireEveryDataset);
      worker.reload(next);
    } catch (RuntimeException e) {
      endpoint.ifPresent(HttpEndpoint::close);
      throw e;
    }
    try {
      replaceEndpoint(endpoint, next);
    } catch (RuntimeException e) {
      endpoint.ifPresent(HttpEndpoint::close);
      worker.reload(config);
      replaceEndpoint(endpoint(config), config);
      throw e;
    }
    config = next;
  }

  private void findRunsOfEditedJobs(JobsConfig before) {
    JobsConfig jobs = config.jobs();
    runsOfEditedJobs.removeIf(run -> !jobs.names().contains(run.name()));
    try {
      Sets.intersection(before.names(), jobs.names()).stream()
          .map(JobId::of)
          .filter(
              job ->
                  !jobs.definition(job, /* withFolders= */ true)
                      .equals(before.definition(job, /* withFolders= */ true)))
          .forEach(job -> runsOfEditedJobs.addAll(jobs.runsOf(job.name())));
    } catch (PagekeelException e) {
      log.warning("the runs of edited jobs are not cancelled: " + explain(e));
    }
  }

  /** Cancels the runs that have a former definition, which no worker has any more. */
  private void cancelEditedRuns() {
    for (JobId run : List.copyOf(runsOfEditedJobs)) {
      runsOfEditedJobs.remove(run);
      try {
        Cluster.EditedRun outcome = new Cluster(temporal, config).cancelIfEdited(run);
        if (outcome == Cluster.EditedRun.UNDECIDED) {
          runsOfEditedJobs.add(run);
        } else if (outcome == Cluster.EditedRun.CANCELLED) {
          log.warning("the run of " + run + " is cancelled, because its job was edited");
        }
      } catch (PagekeelException e) {
        log.warning("the run of the edited job " + run + " is not cancelled: " + explain(e));
      }
    }
  }

  /** The old one goes first, because the new one may need its port. */
  private void replaceEndpoint(Optional<HttpEndpoint> endpoint, Config itsConfig) {
    served.ifPresent(HttpEndpoint::close);
    served = Optional.empty();
    served = endpoint.map(next -> serve(next, itsConfig));
  }

  private static Optional<HttpEndpoint> endpoint(Config config) {
    EndpointConfig wanted = config.endpoint();
    return wanted.clients().anyoneCanCall() && wanted.servesAnything()
        ? Optional.of(new HttpEndpoint(config))
        : Optional.empty();
  }

  private HttpEndpoint serve(HttpEndpoint endpoint, Config itsConfig) {
    endpoint.listen(() -> new Cluster(temporal, itsConfig));
    return endpoint;
  }

  private void applySchedules() {
    boolean isRetry = schedulesAreDue;
    schedulesAreDue = false;
    try {
      if (!isRetry) {
        ScheduleCommand.warnings(config.jobs()).forEach(log::warning);
      }
      Schedules schedules = new Schedules(temporal, config, options.file());
      List<Schedules.Entry> entries = schedules.compare(/* adopt= */ false);
      schedules.apply(entries);
      entries.stream()
          .filter(
              entry ->
                  entry.change() != Schedules.Change.UNCHANGED
                      && entry.change() != Schedules.Change.FOREIGN)
          .forEach(
              entry ->
                  log.say(
                      "schedule",
                      "the schedule of " + entry.job() + " is " + entry.change() + "d"));
    } catch (PagekeelException e) {
      schedulesAreDue = e.code() == ErrorCode.UNAVAILABLE;
      if (!isRetry || !schedulesAreDue) {
        log.warning("the schedules are not applied yet: " + explain(e));
      }
    }
  }

  private static String explain(RuntimeException failure) {
    PagekeelException coded = PagekeelException.from(failure);
    return coded.getMessage() + ". " + coded.nextStep();
  }
}
