package io.pagekeel;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Totals;
import java.util.Map;

/** Translates between the public types and a run's own. */
final class Results {
  private Results() {}

  /** As the workflow type {@code pagekeel.run} takes it. */
  static String inputOf(JobRequest request) {
    return Json.write(request);
  }

  /** Takes the status of a run that has completed. */
  static JobResult of(JobStatus status) {
    Totals totals = status.totals();
    PassResult result = requireNonNull(status.last());
    return new JobResult(
        requireNonNull(status.pass()),
        totals.rows(),
        totals.pages(),
        totals.expiries(),
        status.remainingDifferences(),
        result.rejected(),
        result.asOf(),
        result.snapshotsLost());
  }

  static JobProgress progressOf(JobStatus status) {
    JobError error = status.error();
    return new JobProgress(
        status.state().toString(),
        status.totals().rows(),
        status.state() == JobState.COMPLETED ? of(status) : null,
        error == null
            ? null
            : new JobProgress.Cause(error.code().wireName(), error.message(), error.nextStep()));
  }

  static JobRunInfo infoOf(JobId run, RowOwner owner) {
    Map<String, String> arguments =
        Maps.transformValues(
            run.parameters(), value -> value.isArray() ? value.toString() : value.asText());
    return new JobRunInfo(run.name(), Map.copyOf(arguments), owner.tenant(), owner.environment());
  }
}
