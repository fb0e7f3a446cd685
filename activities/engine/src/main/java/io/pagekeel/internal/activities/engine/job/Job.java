package io.pagekeel.internal.activities.engine.job;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import java.util.List;
import java.util.Optional;

/**
 * What a workflow can be asked to run: a {@link SingleJob}, a group of tables, or a pass over one
 * of those.
 */
public interface Job {
  JobId id();

  Ledger ledger();

  JobFingerprint definition();

  /** Refuses a place that could never take the rows. It changes nothing. */
  void check();

  OpenOutcome open(JobActivities.Opening opening);

  /** An id that is the same for every run that writes to the same place. */
  String storageId();

  /** What it writes to, for messages. */
  String destination();

  /** What a person must do before {@code --restart}, as a sentence. */
  default Optional<String> beforeRestart() {
    return Optional.empty();
  }

  default StoredErrors storedErrors() {
    return new StoredErrors(ledger());
  }

  /**
   * The configured job, of which this may be one table or date. Its ledger keeps the errors of all
   * its parts.
   */
  default Job root() {
    return this;
  }

  /**
   * The job whose ledger's id is recorded on the Temporal server, so that a worker notices if it
   * sees other storage. All runs of a job with parameters share one.
   */
  default Job pinHolder() {
    return this;
  }

  /** This job without the wrappers that make it a child or an indexed run. */
  default Job bare() {
    return this;
  }

  /**
   * This job as the given type. Throws {@code job_changed} if it is of another, as on a worker with
   * another configuration.
   */
  default <T> T as(Class<T> kind) {
    if (kind.isInstance(bare())) {
      return kind.cast(bare());
    }
    throw JobFingerprint.mismatch(
        "a worker has",
        id().text(),
        List.of("its sink"),
        "If the job was edited, restart every worker.");
  }

  /** The failure of a worker whose storage holds another ledger than the job's, or none. */
  default PagekeelException ledgerOutOfSight() {
    return ErrorCode.LEDGER_UNREACHABLE.error(
        "a worker cannot see the job's ledger in " + ledger(),
        "Give every worker the same storage there. If it is lost for good, cancel the job, and run"
            + " \"pagekeel resume "
            + id().forCommands()
            + " --new-storage\".");
  }

  /**
   * The rows that a run has changed, and any that a killed run before it did. Empty unless they lie
   * in tables.
   */
  default Optional<RowChanges> takeChanges(JobStatus ended) {
    return ledger().takeChanges();
  }

  /** Deletes the pages of a pass that no run will go on with. */
  default void discardUnfinished() {}

  /**
   * Keeps a process on another machine from running the job in the foreground too. Empty if one
   * does.
   */
  default Optional<RunnerLock.Held> lockAcrossMachines() {
    return Optional.of(() -> {});
  }

  /**
   * This job as one date or one run of another, in whose ledger it remembers the columns that its
   * rules have kept back. A group into a database finds that ledger itself.
   */
  default Job keepingProtectionsIn(Ledger shared) {
    return this;
  }
}
