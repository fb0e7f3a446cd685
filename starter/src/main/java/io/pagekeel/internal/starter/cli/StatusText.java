package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Totals;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Jobs' status, for people. */
final class StatusText {
  private StatusText() {}

  /** One line for each job, and below them the cause of each wait or stop. */
  static String table(List<JobReport> jobs) {
    List<List<String>> rows =
        new ArrayList<>(
            List.of(
                List.of(
                    "JOB",
                    "STATE",
                    "ROWS",
                    "RATE",
                    "EXPIRIES",
                    "LAST SUCCESS",
                    "LAST FAILURE",
                    "NEXT TICK")));
    List<String> remarks = new ArrayList<>();
    for (JobReport job : jobs) {
      rows.add(row(job));
      Stream.concat(
              job.status().map(StatusText::remarks).orElse(List.of()).stream(),
              job.remarks().stream())
          .forEach(remark -> remarks.add(Terminal.printable(job.id() + ": " + remark)));
    }
    String table = Terminal.table(rows);
    if (jobs.size() == 1) {
      table +=
          jobs.get(0)
              .status()
              .filter(status -> status.tables() != null)
              .map(status -> "\n\n" + new TablesText(status).table())
              .orElse("");
    }
    return remarks.isEmpty() ? table : table + "\n\n" + String.join("\n", remarks);
  }

  private static List<String> row(JobReport job) {

    Optional<JobStatus> known = job.status();
    JobStatus status = known.orElse(JobStatus.unopened(job.id()));
    PassResult last = status.last();
    return List.of(
        job.id().text(),
        known.isEmpty() ? "never run" : status.state().toString(),
        Terminal.number(status.totals().rows()),
        status.rowsPerSecond() == 0 ? "-" : Terminal.number(status.rowsPerSecond()) + "/s",
        Terminal.number(status.totals().expiries()),
        time(Optional.ofNullable(last).map(PassResult::at)),
        time(job.lastFailure().map(RunRecord.Outcome::endedAt)),
        time(Optional.ofNullable(job.schedule().next())));
  }

  static String time(Optional<String> instant) {
    return instant
        .map(text -> Instant.parse(text).truncatedTo(ChronoUnit.SECONDS).toString())
        .orElse("-");
  }

  private static List<String> remarks(JobStatus status) {
    List<String> remarks = new ArrayList<>();
    PassResult last = status.last();
    if (last != null && last.watermark() != null) {
      String lag = duration(StatusJson.lagSeconds(last.watermark()));
      remarks.add("watermark " + last.watermark() + ", lag " + lag + ".");
    }
    if (last != null && status.state() == JobState.COMPLETED) {
      instant(last).ifPresent(text -> remarks.add("as of " + text + "."));
      exceptions(last).ifPresent(text -> remarks.add(text + "."));
    }
    status.notes().forEach(note -> remarks.add("note: " + note + "."));
    if (status.tables() != null) {
      remarks.addAll(TablesText.notes(status.tables()));
      remarks.addAll(TablesText.failures(status.tables()));
    }
    status.differences().ifPresent(found -> remarks.add(differences(found) + "."));
    if (status.error() != null) {
      remarks.add(status.error().message() + ". " + status.error().nextStep());
    }
    return remarks;
  }

  /** The run's counts in one sentence. {@code destination} follows them, as in " to invoices". */
  static String totals(JobStatus status, String destination) {
    Totals totals = status.totals();
    return Terminal.count(totals.rows(), "row", "rows")
        + " in "
        + Terminal.count(totals.pages(), "page", "pages")
        + destination
        + (totals.expiries() == 0
            ? ""
            : ", " + Terminal.count(totals.expiries(), "cursor expiry", "cursor expiries"))
        + (status.resumedAtRows() == 0
            ? ""
            : ", resumed at row " + Terminal.number(status.resumedAtRows()));
  }

  /** The rows that the target does not hold as they were sent. Empty if there are none. */
  static Optional<String> exceptions(PassResult pass) {
    List<String> parts = new ArrayList<>();
    if (pass.altered() > 0) {
      parts.add(
          Terminal.count(pass.altered(), "row was", "rows were")
              + " altered by a trigger, rule or foreign key of the target");
    }
    if (pass.leftAlone() > 0) {
      parts.add(
          Terminal.count(pass.leftAlone(), "row was", "rows were")
              + " there already and left alone");
    }
    if (pass.rejected() > 0) {
      parts.add(rejected(pass));
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(String.join(", and ", parts));
  }

  /**
   * The instant that a result is of, with the snapshots that were lost on the way. Empty if there
   * is none.
   */
  static Optional<String> instant(PassResult pass) {
    return Optional.ofNullable(pass.asOf())
        .map(
            asOf ->
                pass.snapshotsLost() == 0
                    ? asOf
                    : asOf + " (" + losses(pass.snapshotsLost()) + ")");
  }

  static String losses(int snapshots) {
    return Terminal.count(snapshots, "snapshot was", "snapshots were") + " lost on the way";
  }

  static String rejected(PassResult pass) {
    return Terminal.count(pass.rejected(), "row is", "rows are") + " set aside";
  }

  static String differences(Differences found) {
    return Terminal.number(found.missing())
        + " missing, "
        + Terminal.number(found.extra())
        + " extra, "
        + Terminal.number(found.changed())
        + " changed"
        + (found.repaired() == 0 ? "" : "; " + Terminal.number(found.repaired()) + " repaired")
        + (found.unsettled() == 0
            ? ""
            : "; " + Terminal.number(found.unsettled()) + " left out as not settled");
  }

  static String duration(long seconds) {
    Duration time = Duration.ofSeconds(seconds);
    if (seconds < 90) {
      return seconds + "s";
    }
    if (time.toMinutes() < 90) {
      return time.toMinutes() + "m";
    }
    return time.toHours() + "h " + time.toMinutesPart() + "m";
  }
}
