package io.pagekeel.internal.activities.engine.run;

import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import java.util.Optional;

/**
 * The job of one set of arguments. Each time it is opened, it is noted in the index of its job's
 * runs.
 */
record IndexedRun(Job job, JobTemplate template) implements Job {
  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    template.index().ofJob(id().name()).add(id());
    return job.open(opening);
  }

  @Override
  public Job pinHolder() {
    return template;
  }

  @Override
  public Job bare() {
    return job;
  }

  @Override
  public JobId id() {
    return job.id();
  }

  @Override
  public Ledger ledger() {
    return job.ledger();
  }

  @Override
  public JobFingerprint definition() {
    return job.definition();
  }

  @Override
  public void check() {
    job.check();
  }

  @Override
  public String storageId() {
    return job.storageId();
  }

  @Override
  public String destination() {
    return job.destination();
  }

  @Override
  public Optional<String> beforeRestart() {
    return job.beforeRestart();
  }

  @Override
  public Optional<RunnerLock.Held> lockAcrossMachines() {
    return job.lockAcrossMachines();
  }

  @Override
  public Optional<RowChanges> takeChanges(JobStatus ended) {
    return job.takeChanges(ended);
  }
}
