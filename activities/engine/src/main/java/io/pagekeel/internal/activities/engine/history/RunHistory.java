package io.pagekeel.internal.activities.engine.history;

import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.engine.location.JsonFileStore;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.RunTrace;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The past runs of each job, with a file for each. */
public record RunHistory(Location folder, int runsKept) {
  public static final int RUNS_KEPT = 5_000;

  /**
   * The latest result and the latest failure of a job, or of one set of its arguments. A cancelled
   * run does not count.
   *
   * @param last the latest that completed, failed or was blocked
   */
  public record Health(int version, RunRecord last, @Nullable RunRecord lastFailure) {}

  /**
   * Adds a run that has begun, or stores how one has ended and deletes the job's oldest runs beyond
   * the limit. Returns the run with the waits that were recorded meanwhile.
   */
  public RunRecord put(RunRecord run) {
    JsonFileStore runs = runsOf(run.job().name());
    String name = nameOf(run);
    if (run.outcome() == null) {
      runs.create(name, run);
      return run;
    }
    RunRecord ended =
        runs.read(name, RunRecord.class).map(begun -> run.withWaits(begun.allWaits())).orElse(run);
    runs.put(name, ended);
    List<String> others = runs.names().stream().filter(other -> !other.equals(name)).toList();
    others.subList(0, Math.max(0, others.size() + 1 - runsKept)).forEach(runs::delete);
    return ended;
  }

  /**
   * Adds a cause of waiting to the job's run that is under way, if its beginning is recorded here.
   */
  public void addWait(JobId job, JobError cause, Instant now) {
    JsonFileStore runs = runsOf(job.name());
    // A run that seems to begin in the future is from before the clock was set back.
    String limit = JsonFileStore.nameAt(now.plus(StoredTime.CLOCK_SKEW), "");
    for (String name : Lists.reverse(runs.names())) {
      Optional<JsonFileStore.Found<RunRecord>> found =
          name.compareTo(limit) > 0 ? Optional.empty() : runs.find(name, RunRecord.class);
      if (found.isEmpty()
          || !found.get().value().job().equals(job)
          || found.get().value().repair() != null) {
        continue;
      }
      RunRecord latest = found.get().value();
      if (latest.outcome() == null
          && !runs.replace(name, found.get(), latest.waiting(cause, now))) {
        addWait(job, cause, now);
      }
      return;
    }
  }

  /** The record of the run that has this trace. */
  public Optional<RunRecord> find(JobId job, RunTrace trace) {
    return runsOf(job.name()).read(nameOf(RunRecord.begun(job, trace, true)), RunRecord.class);
  }

  private static String nameOf(RunRecord run) {
    return JsonFileStore.nameAt(Instant.parse(run.startedAt()), run.id());
  }

  /** When each job last made progress, and whether it has been reported as overdue. */
  public ProgressLog progress() {
    return new ProgressLog(folder.resolve("progress"));
  }

  /**
   * The runs of the job with this name that began at {@code since} or later, newest first. Each is
   * read when it is asked for.
   */
  public Stream<RunRecord> of(String name, Instant since) {
    return withRepairs(name, since).filter(run -> run.repair() == null);
  }

  /** The same, with the ends of the requests for repairs among them. */
  public Stream<RunRecord> withRepairs(String name, Instant since) {
    JsonFileStore runs = runsOf(name);
    String first = JsonFileStore.nameAt(since, "");
    return Lists.reverse(runs.names()).stream()
        .filter(file -> file.compareTo(first) >= 0)
        .flatMap(file -> runs.read(file, RunRecord.class).stream());
  }

  public Optional<Health> health(JobId job) {
    return healths().read(healthName(job), Health.class);
  }

  /** When the job's current series of failed runs began. Empty if its latest run did not fail. */
  public Optional<Instant> failingSince(JobId job) {
    if (health(job).filter(known -> known.last().requireOutcome().isFailure()).isEmpty()) {
      return Optional.empty();
    }
    return of(job.name(), Instant.EPOCH)
        .filter(run -> run.job().equals(job) && run.outcome() != null)
        .takeWhile(run -> run.requireOutcome().state() != JobState.COMPLETED)
        .map(run -> Instant.parse(run.startedAt()))
        .min(Comparator.naturalOrder());
  }

  /** Records the job's health after a run that has ended, and was not cancelled. */
  public void updateHealth(RunRecord run) {
    RunRecord lastFailure =
        run.requireOutcome().isFailure()
            ? run
            : health(run.job()).map(Health::lastFailure).orElse(null);
    healths().put(healthName(run.job()), new Health(RunRecord.VERSION, run, lastFailure));
  }

  public void forgetHealth(JobId job) {
    healths().delete(healthName(job));
  }

  private JsonFileStore runsOf(String name) {
    // A job's name can look like a name with arguments, and a worker then reads it as that.
    String stem = JobId.parse(name).name();
    return new JsonFileStore(folder.resolve("job-" + Digests.id(stem)), RunRecord.VERSION);
  }

  private JsonFileStore healths() {
    return new JsonFileStore(folder.resolve("health"), RunRecord.VERSION);
  }

  private static String healthName(JobId job) {
    return Digests.id(job.text()) + ".json";
  }
}
