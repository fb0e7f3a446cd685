package io.pagekeel.internal.activities.engine.history;

import io.pagekeel.internal.workflows.JobState;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** A change in a job's health. */
public enum HealthEvent {
  FAILED,
  BLOCKED,
  RECOVERED,
  DIFFERENCES,
  OVERDUE,
  /** A repair waits for a person. It changes no health. */
  APPROVAL;

  /**
   * The event that an ended run causes, if it changes the job's health and is among those {@code
   * wanted}.
   *
   * @param before the job's run before it, if it had one
   * @param wasOverdue whether the job was found overdue after its last complete run
   */
  public static Optional<HealthEvent> after(
      Optional<RunRecord> before, boolean wasOverdue, RunRecord run, Set<HealthEvent> wanted) {
    boolean endsStall = wasOverdue && wanted.contains(OVERDUE) && !run.requireOutcome().isFailure();
    HealthEvent was =
        endsStall ? OVERDUE : before.map(last -> healthAfter(last, wanted)).orElse(RECOVERED);
    return Optional.of(healthAfter(run, wanted)).filter(now -> now != was && wanted.contains(now));
  }

  /** The health in which a run leaves its job, as the event that leads there. */
  private static HealthEvent healthAfter(RunRecord run, Set<HealthEvent> wanted) {
    RunRecord.Outcome outcome = run.requireOutcome();
    if (outcome.isFailure()) {
      return outcome.state() == JobState.BLOCKED ? BLOCKED : FAILED;
    }
    boolean differs = outcome.differences() > 0 || outcome.rejected() > 0;
    return differs && wanted.contains(DIFFERENCES) ? DIFFERENCES : RECOVERED;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
