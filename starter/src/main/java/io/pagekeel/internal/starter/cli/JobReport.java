package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.starter.cluster.ScheduleDrift;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * All that {@code status} says about one job.
 *
 * @param status empty if it never ran
 * @param overdue why it is overdue, if it is
 * @param noWorker present if the job needs a worker, and has none
 */
record JobReport(
    JobId id,
    Optional<JobStatus> status,
    Optional<RunHistory.Health> health,
    ScheduleDrift schedule,
    Optional<String> overdue,
    Optional<JobError> noWorker,
    Optional<RepairRequest> repair) {

  /** For an export, which has no configuration and no history. */
  static JobReport ofFile(JobId file, Optional<JobStatus> status) {
    return new JobReport(
        file,
        status,
        Optional.empty(),
        ScheduleDrift.notOnServer(false),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  boolean needsAttention() {
    return !problems().isEmpty();
  }

  /**
   * Why {@code --check} fails the job. The last run's problems still count while the next run is
   * under way.
   */
  private List<String> problems() {
    JobState state = status.map(JobStatus::state).orElse(JobState.WAITING);
    Optional<RunRecord.Outcome> lastRun = health.map(known -> known.last().requireOutcome());
    List<String> problems = new ArrayList<>();
    if (state == JobState.FAILED || state == JobState.BLOCKED) {
      problems.add(state.toString());
    } else if (state != JobState.COMPLETED) {
      lastRun
          .filter(RunRecord.Outcome::isFailure)
          .ifPresent(failure -> problems.add(failure.state().toString()));
    }
    if (overdue.isPresent()) {
      problems.add("overdue");
    }
    if (noWorker.isPresent()) {
      problems.add("no_worker");
    }
    if (!backlog().missing().isEmpty()) {
      problems.add("missing_dates");
    }
    if (differences() > 0 || backlog().differences() > 0) {
      problems.add("differences");
    }
    if (rejected() > 0) {
      problems.add("rejected");
    }
    if (repair.filter(RepairRequest::isOpen).isPresent()) {
      problems.add("approval");
    }
    return problems;
  }

  private PassResult.Backlog backlog() {
    return status.map(JobStatus::last).map(PassResult::backlog).orElse(PassResult.Backlog.NONE);
  }

  /** Less those that an approved repair has removed since. */
  private long differences() {
    return foundDifferences()
        - repair.map(RepairRequest::result).map(RepairRequest.Result::repaired).orElse(0L);
  }

  private long foundDifferences() {
    return status
        .map(JobStatus::last)
        .map(last -> last.differences() == null ? 0 : last.differences().remaining())
        .or(() -> health.map(known -> known.last().requireOutcome().differences()))
        .orElse(0L);
  }

  private long rejected() {
    return status
        .map(JobStatus::last)
        .map(PassResult::rejected)
        .or(() -> health.map(known -> known.last().requireOutcome().rejected()))
        .orElse(0L);
  }

  Optional<RunRecord.Outcome> lastFailure() {
    return health.map(RunHistory.Health::lastFailure).map(RunRecord::requireOutcome);
  }

  /** What its status does not say, in whole sentences. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    Optional<JobError> current = status.map(JobStatus::error);
    lastFailure()
        .map(RunRecord.Outcome::error)
        .filter(error -> !current.map(JobError::message).equals(Optional.of(error.message())))
        .ifPresent(error -> remarks.add("last failure: " + error.message() + "."));
    boolean isCompleted = status.filter(known -> known.state() == JobState.COMPLETED).isPresent();
    if (!isCompleted && differences() > 0) {
      remarks.add(
          "its last complete run left "
              + Terminal.count(differences(), "difference", "differences")
              + ".");
    }
    if (!isCompleted && rejected() > 0) {
      remarks.add(
          "its last complete run left "
              + Terminal.count(rejected(), "row", "rows")
              + " set aside.");
    }
    String runAgain = "pagekeel run " + id.forCommands() + " --date DAY";
    if (!backlog().missing().isEmpty()) {
      remarks.add(
          "these dates are missing, or ran before all their rows were there: "
              + backlog().missing()
              + ". Do each with: "
              + runAgain);
    }
    if (backlog().differences() > 0) {
      remarks.add(
          "these dates have left differences: "
              + backlog().differing()
              + ". Mend those, and do each date again with: "
              + runAgain);
    }
    repair.ifPresent(request -> remarks.add(request.describe() + "."));
    overdue.ifPresent(reason -> remarks.add("it is overdue: " + reason + "."));
    if (!noWorker.equals(current)) {
      noWorker.ifPresent(cause -> remarks.add(cause.message() + ". " + cause.nextStep()));
    }
    if (!schedule.applied()) {
      remarks.add(
          "its schedule is not applied as the file has it. Run \"pagekeel schedule apply\", or"
              + " \"pagekeel dev\".");
    }
    return remarks;
  }

  ObjectNode json() {
    ObjectNode json = StatusJson.naming(id, StatusJson.of(id, status));
    json.set(
        "last_failure",
        lastFailure()
            .map(
                failure ->
                    StatusJson.of(requireNonNull(failure.error())).put("at", failure.endedAt()))
            .orElse(null));
    repair.ifPresent(request -> json.set("repair", StatusJson.inFull(request)));
    problems().forEach(json.putArray("problems")::add);
    return json.put("next_tick", schedule.next())
        .put("schedule_applied", schedule.applied())
        .put("overdue", overdue.isPresent())
        .put("healthy", !needsAttention());
  }
}
