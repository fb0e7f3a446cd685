package io.pagekeel.internal.activities.engine.run;

import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.OpenOutcome;
import java.util.function.Function;

/**
 * A job that cannot run until it has its arguments.
 *
 * @param ledger holds no pass, only what the runs' rules have kept back. It lies where the runs'
 *     ledgers do, and shows whether a worker sees them
 */
public record JobTemplate(
    JobId id, Ledger ledger, JobFingerprint definition, RunIndex index, Function<JobId, Job> jobs)
    implements Job {
  public Job run(JobId run) {
    return new IndexedRun(jobs.apply(run).keepingProtectionsIn(ledger), this);
  }

  @Override
  public void check() {
    throw needsArguments();
  }

  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    throw needsArguments();
  }

  @Override
  public String storageId() {
    return ledger.headOrCreate().storage();
  }

  @Override
  public String destination() {
    return ledger.toString();
  }

  private PagekeelException needsArguments() {
    return ErrorCode.INVALID_ARGUMENT.error(
        "job \"" + id + "\" takes parameters or a caller, and was given none",
        "From a workflow, start it with the workflow type pagekeel.run. If the job was edited,"
            + " remove its schedule.");
  }
}
