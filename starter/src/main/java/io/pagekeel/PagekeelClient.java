package io.pagekeel;

import com.fasterxml.jackson.databind.MappingIterator;
import com.google.common.base.Stopwatch;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.RunRequests;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts a configuration's jobs on a Temporal server, and reads what they have come to. Each call
 * may throw a {@link JobException}. It is safe for several threads.
 */
public final class PagekeelClient {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final JobsConfig jobs;
  private final Cluster cluster;

  PagekeelClient(JobsConfig jobs, Cluster cluster) {
    this.jobs = jobs;
    this.cluster = cluster;
  }

  /**
   * Begins a new pass, or resumes the unfinished one. Returns false if the run was under way
   * already.
   */
  public boolean start(JobRequest request) {
    return call(() -> cluster.startAsConfigured(identify(request), StartRequest.PLAIN));
  }

  /** Empty if it never ran. */
  public Optional<JobProgress> status(JobRequest request) {
    return call(() -> cluster.statuses().status(identify(request)).map(Results::progressOf));
  }

  /** The same, once the run has ended or that time is up. */
  public Optional<JobProgress> await(JobRequest request, Duration limit)
      throws InterruptedException {
    JobId run = call(() -> identify(request));
    Stopwatch waited = Stopwatch.createStarted();
    while (waited.elapsed().compareTo(limit) < 0 && call(() -> cluster.isRunning(run))) {
      TimeUnit.MILLISECONDS.sleep(POLL_INTERVAL.toMillis());
    }
    return status(request);
  }

  /** Stops the run, and keeps its pages. Returns false if it was not running. */
  public boolean cancel(JobRequest request) {
    return call(() -> cluster.cancel(identify(request)));
  }

  /**
   * Reads each line of the report of a reconciliation whose latest run has completed. This process
   * must see the report.
   */
  public void report(JobRequest request, Consumer<Difference> reader) {
    var unused =
        call(
            () ->
                reportOf(identify(request))
                    .read(
                        in -> {
                          try (MappingIterator<Difference> lines =
                              Json.MAPPER.readerFor(Difference.class).readValues(in)) {
                            lines.forEachRemaining(reader);
                            return true;
                          }
                        }));
  }

  private Location reportOf(JobId run) {
    return jobs.report(run, Optional.of(completed(run)))
        .orElseThrow(
            () ->
                ErrorCode.INVALID_ARGUMENT.error(
                    "job \"" + run.name() + "\" is no reconciliation, so it has no report",
                    "Ask for its status or its output."));
  }

  /**
   * What the latest run has published, which must have completed: the path or the URL of each file,
   * of the manifest of parts, or of each Iceberg table.
   */
  public List<String> output(JobRequest request) {
    JobStatus status = call(() -> completed(identify(request)));
    Stream<@Nullable PassResult> results =
        status.tables() == null
            ? Stream.of(status.last())
            : status.tables().stream().map(TableStatus::result);
    return results
        .flatMap(result -> Stream.ofNullable(result == null ? null : result.file()))
        .toList();
  }

  /** An earlier run's report or files must not pass for the latest one's. */
  private JobStatus completed(JobId run) {
    return cluster
        .statuses()
        .status(run)
        .filter(status -> status.state() == JobState.COMPLETED)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_ARGUMENT.error(
                    "the latest run of job \"" + run.name() + "\" has not completed",
                    "Start it, and wait for its end."));
  }

  private JobId identify(JobRequest request) {
    return new RunRequests(jobs).idOf(Results.inputOf(request));
  }

  private static <T> T call(Supplier<T> work) {
    try {
      return work.get();
    } catch (PagekeelException e) {
      throw new JobException(e);
    }
  }
}
