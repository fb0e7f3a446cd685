package io.pagekeel.internal.activities.engine.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.RunTrace;
import io.pagekeel.internal.workflows.Totals;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job, as its history keeps it.
 *
 * @param job as {@link JobId#text} spells it
 * @param onServer whether a Temporal server runs it. Otherwise one process does
 * @param outcome null until it has ended, and for ever if it is killed
 * @param waits why it has waited, in the order in which the causes were first met
 * @param repair null unless it is no run, but the end of a request for a repair
 */
public record RunRecord(
    int version,
    JobId job,
    String id,
    String startedAt,
    boolean onServer,
    @Nullable Outcome outcome,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<Wait> waits,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Repair repair) {
  static final int VERSION = 1;
  private static final int MAX_NOTES = 50;
  private static final int MAX_WAITS = 20;

  /** Who asked for a repair, and who approved or denied it. */
  public record Repair(RepairRequest.State state, String askedBy, @Nullable String decidedBy) {}

  /** One cause for which a run has waited, with the first and the last time that it was met. */
  public record Wait(JobError cause, String firstAt, String lastAt) {}

  /**
   * How a run has ended.
   *
   * @param totals of its pass, with the rows of earlier runs that it resumed
   * @param changes null unless it wrote to tables, and could ask them
   * @param differences those that a reconciliation found and did not repair, or else the rows that
   *     a trigger of the target altered. Those that remain on earlier dates count too
   * @param lastRetried the last cause for which a step was tried again
   * @param repeated whether it began no pass, and ended with the result of an earlier one
   * @param asOf the instant that its result is of, if it has completed with one
   */
  public record Outcome(
      JobState state,
      String endedAt,
      @Nullable String pass,
      Totals totals,
      long resumedAtRows,
      @Nullable RowChanges changes,
      long rejected,
      long differences,
      List<String> notes,
      long retries,
      @Nullable JobError lastRetried,
      @Nullable JobError error,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean repeated,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String asOf,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) int snapshotsLost) {
    /**
     * False for a run that was cancelled, or only repeated an earlier result. Those leave the job's
     * health as it is.
     */
    public boolean countsForHealth() {
      return state != JobState.CANCELLED && !repeated;
    }

    public boolean isFailure() {
      return state == JobState.FAILED || state == JobState.BLOCKED;
    }
  }

  public static RunRecord begun(JobId job, RunTrace trace, boolean onServer) {
    return new RunRecord(
        VERSION,
        job,
        trace.id(),
        Instant.ofEpochMilli(trace.startedAtMillis()).toString(),
        onServer,
        null,
        null,
        null);
  }

  /** A request for a repair that is applied, denied or void. It changes no health. */
  public static RunRecord ofRepair(RepairRequest request, boolean onServer) {
    RepairRequest.Result result = request.result();
    Outcome end =
        new Outcome(
            result == null ? JobState.CANCELLED : JobState.COMPLETED,
            Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
            request.pass(),
            new Totals(0, request.lines(), 0, 0, 0),
            0,
            result == null ? null : result.changes(),
            0,
            result == null ? 0 : result.moved() + result.altered(),
            List.of(request.describe()),
            0,
            null,
            null,
            false,
            null,
            0);
    return new RunRecord(
        VERSION,
        request.job(),
        request.id(),
        requireNonNullElse(request.decidedAt(), request.askedAt()),
        onServer,
        end,
        null,
        new Repair(request.state(), request.askedBy(), request.decidedBy()));
  }

  /** This run, ended now. {@code configuredJob} is asked how many rows the run changed. */
  public RunRecord ended(RunTrace trace, JobStatus status, Supplier<Job> configuredJob) {
    PassResult own = status.state() == JobState.COMPLETED ? status.last() : null;
    Outcome end =
        new Outcome(
            status.state(),
            Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
            status.pass(),
            status.totals(),
            status.resumedAtRows(),
            changes(status, configuredJob).orElse(null),
            own == null ? 0 : own.rejected(),
            status.remainingDifferences()
                + (own == null || own.backlog() == null ? 0 : own.backlog().differences()),
            notes(status),
            trace.retries(),
            trace.lastRetried(),
            status.error(),
            trace.repeated(),
            own == null ? null : own.asOf(),
            own == null ? 0 : own.snapshotsLost());
    return new RunRecord(version, job, id, startedAt, onServer, end, waits, repair);
  }

  public List<Wait> allWaits() {
    return requireNonNullElse(waits, List.of());
  }

  /** A copy that records this cause of waiting. At the limit, it replaces the newest cause. */
  RunRecord waiting(JobError cause, Instant now) {
    String at = now.truncatedTo(ChronoUnit.MILLIS).toString();
    List<Wait> all = new ArrayList<>(allWaits());
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).cause().message().equals(cause.message())) {
        all.set(i, new Wait(cause, all.get(i).firstAt(), at));
        return withWaits(all);
      }
    }
    if (all.size() == MAX_WAITS) {
      all.remove(MAX_WAITS - 1);
    }
    all.add(new Wait(cause, at, at));
    return withWaits(all);
  }

  RunRecord withWaits(List<Wait> all) {
    return new RunRecord(version, job, id, startedAt, onServer, outcome, all, repair);
  }

  /**
   * The rows that the run changed. If the target cannot be reached now, the next run counts them.
   */
  private static Optional<RowChanges> changes(JobStatus status, Supplier<Job> configuredJob) {
    try {
      return status.pass() == null ? Optional.empty() : configuredJob.get().takeChanges(status);
    } catch (PagekeelException unreachable) {
      return Optional.empty();
    }
  }

  private static List<String> notes(JobStatus status) {
    Stream<String> ofTables =
        Stream.ofNullable(status.tables())
            .flatMap(List::stream)
            .flatMap(table -> table.notes().stream().map(note -> table.table() + ": " + note));
    return Stream.concat(status.notes().stream(), ofTables).limit(MAX_NOTES).toList();
  }

  /** The outcome of a run that is known to have ended. */
  public Outcome requireOutcome() {
    return requireNonNull(outcome);
  }

  /** How long a run that has ended took. */
  public Duration duration() {
    return Duration.between(Instant.parse(startedAt), Instant.parse(requireOutcome().endedAt()));
  }
}
