package io.pagekeel.internal.starter.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.workflows.JobState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run in the output of {@code history}.
 *
 * @param underWay whether it is still running. A run that is not, and has no outcome, was killed
 */
record HistoryEntry(RunRecord run, boolean underWay) {
  static final List<String> HEADINGS =
      List.of(
          "JOB",
          "STARTED",
          "DURATION",
          "STATE",
          "ROWS",
          "INSERTED",
          "UPDATED",
          "DELETED",
          "SET ASIDE",
          "EXPIRIES",
          "AS OF");

  private static final String INTERRUPTED = ErrorCode.INTERRUPTED.wireName();
  private static final JobError KILLED =
      JobError.of(
          ErrorCode.INTERRUPTED,
          "it did not record its end, as when its process is killed or its workflow is terminated",
          "The job's next run goes on from its last page.");

  String state() {
    RunRecord.Outcome outcome = run.outcome();
    if (run.repair() != null) {
      return run.repair().state().toString();
    }
    if (outcome == null) {
      return underWay ? JobState.RUNNING.toString() : INTERRUPTED;
    }
    // Without a server, only a signal to the process cancels a run.
    return outcome.state() == JobState.CANCELLED && !run.onServer()
        ? INTERRUPTED
        : outcome.state().toString();
  }

  private @Nullable JobError error() {
    if (run.outcome() == null) {
      return underWay ? null : KILLED;
    }
    return run.outcome().error();
  }

  String duration() {
    if (run.outcome() == null) {
      return "-";
    }
    Duration time = run.duration();
    return time.toSeconds() < 10
        ? String.format(Locale.ROOT, "%.1fs", time.toMillis() / 1000.0)
        : StatusText.duration(time.toSeconds());
  }

  /** One for each of {@link #HEADINGS}. */
  List<String> cells() {
    Optional<RunRecord.Outcome> outcome = Optional.ofNullable(run.outcome());
    Optional<RowChanges> changes = outcome.map(RunRecord.Outcome::changes);
    Stream<String> counts =
        Stream.of(
                outcome.map(end -> end.totals().rows()),
                changes.map(RowChanges::inserted),
                changes.map(RowChanges::updated),
                changes.map(RowChanges::deleted),
                outcome.map(RunRecord.Outcome::rejected),
                outcome.map(end -> end.totals().expiries()))
            .map(count -> count.map(Terminal::number).orElse("-"));
    List<String> cells =
        new ArrayList<>(
            List.of(
                run.job().text(),
                StatusText.time(Optional.of(run.startedAt())),
                duration(),
                state()));
    counts.forEach(cells::add);
    cells.add(StatusText.time(outcome.map(RunRecord.Outcome::asOf)));
    return cells;
  }

  /** The sentences that are printed below the run's line. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    for (RunRecord.Wait wait : run.allWaits()) {
      String from = StatusText.time(Optional.of(wait.firstAt()));
      String until = StatusText.time(Optional.of(wait.lastAt()));
      String when = from.equals(until) ? "at " + from : "from " + from + " to " + until;
      remarks.add(
          "waited "
              + when
              + ", because "
              + wait.cause().message()
              + " ["
              + wait.cause().code()
              + "].");
    }
    RunRecord.Outcome outcome = run.outcome();
    if (outcome != null) {
      if (outcome.repeated()) {
        remarks.add("it delivered nothing, because an earlier run had completed this pass.");
      }
      if (outcome.snapshotsLost() > 0) {
        remarks.add(StatusText.losses(outcome.snapshotsLost()) + ".");
      }
      outcome.notes().forEach(note -> remarks.add("note: " + note + "."));
      if (outcome.differences() > 0) {
        remarks.add(
            Terminal.count(outcome.differences(), "difference was", "differences were") + " left.");
      }
      if (outcome.lastRetried() != null && !outcome.lastRetried().equals(outcome.error())) {
        remarks.add(
            Terminal.count(outcome.retries(), "retry", "retries")
                + ", the last because "
                + outcome.lastRetried().message()
                + ".");
      }
    }
    JobError error = error();
    if (error != null) {
      remarks.add(error.message() + " [" + error.code() + "].");
    }
    return remarks;
  }

  /** What is not known is null. */
  ObjectNode json() {
    Optional<RunRecord.Outcome> outcome = Optional.ofNullable(run.outcome());
    Optional<RowChanges> changes = outcome.map(RunRecord.Outcome::changes);
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("job", run.job().text())
            .put("pass", outcome.map(RunRecord.Outcome::pass).orElse(null))
            .put("state", state())
            .put("started_at", run.startedAt())
            .put("ended_at", outcome.map(RunRecord.Outcome::endedAt).orElse(null))
            .put(
                "duration_seconds",
                outcome.map(end -> run.duration().toMillis() / 1000.0).orElse(null))
            .put("rows", outcome.map(end -> end.totals().rows()).orElse(null))
            .put("resumed_at_rows", outcome.map(RunRecord.Outcome::resumedAtRows).orElse(null))
            .put("inserted", changes.map(RowChanges::inserted).orElse(null))
            .put("updated", changes.map(RowChanges::updated).orElse(null))
            .put("deleted", changes.map(RowChanges::deleted).orElse(null))
            .put("rejected", outcome.map(RunRecord.Outcome::rejected).orElse(null))
            .put("differences", outcome.map(RunRecord.Outcome::differences).orElse(null))
            .put("cursor_expiries", outcome.map(end -> end.totals().expiries()).orElse(null))
            .put("as_of", outcome.map(RunRecord.Outcome::asOf).orElse(null))
            .put("snapshots_lost", outcome.map(RunRecord.Outcome::snapshotsLost).orElse(null))
            .put("retries", outcome.map(RunRecord.Outcome::retries).orElse(null))
            .putPOJO("notes", outcome.map(RunRecord.Outcome::notes).orElse(List.of()));
    ArrayNode waits = json.putArray("waits");
    for (RunRecord.Wait wait : run.allWaits()) {
      waits.add(
          StatusJson.of(wait.cause())
              .put("first_at", wait.firstAt())
              .put("last_at", wait.lastAt()));
    }
    if (run.repair() != null) {
      json.putPOJO("repair", run.repair());
    }
    json.put("repeated", outcome.map(RunRecord.Outcome::repeated).orElse(null));
    json.set(
        "last_retried",
        outcome.map(RunRecord.Outcome::lastRetried).map(StatusJson::of).orElse(null));
    json.set("error", Optional.ofNullable(error()).map(StatusJson::of).orElse(null));
    return StatusJson.naming(run.job(), json);
  }
}
