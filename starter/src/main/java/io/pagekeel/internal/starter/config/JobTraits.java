package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.sink.OutboxKind;
import io.pagekeel.internal.starter.config.sink.Sinks;
import io.pagekeel.internal.workflows.JobId;
import java.time.LocalDate;
import java.util.Optional;

/**
 * What follows from a job's mode and sink for those who start it or watch it. It needs no secrets.
 */
public record JobTraits(JobEntry job) {

  /** Whether a further pass would deliver the same rows once more, and not just overwrite them. */
  public boolean repeatsRows() {
    if (job.mode() != GroupSettings.Mode.FULL) {
      return false;
    }
    // A report's lines are delivered under the same keys each time.
    boolean hasNewKeys = Sinks.of(job) instanceof OutboxKind && !job.from().get("report").isSet();
    return hasNewKeys || job.write() == WriteMode.APPEND;
  }

  /** The date that it would run for now, if it runs once for each. */
  public Optional<LocalDate> today() {
    return DatesConfig.runsByDate(job) ? Optional.of(LocalDate.now(job.zone())) : Optional.empty();
  }

  /**
   * The id under which a run is checked for being overdue. A run for one window is not meant to be
   * repeated, so the runs of one tenant share an id. An incremental run has its own.
   */
  public JobId watchedAs(JobId run) {
    if (job.mode() == GroupSettings.Mode.INCREMENTAL) {
      return run;
    }
    JobId whole = JobId.of(run.name());
    return run.arguments().containsKey(JobId.TENANT)
        ? whole.ownedBy(run.tenant(), run.environment())
        : whole;
  }
}
