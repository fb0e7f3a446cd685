package io.pagekeel.internal.workflows;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import io.pagekeel.internal.contract.JobError;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's state and progress.
 *
 * @param pass null until one is open
 * @param rowsPerSecond over the last few seconds; 0 unless it is running
 * @param last its last complete pass, which is this one once it is completed
 * @param tables null unless the job is on a group of tables
 * @param definition the job as its worker knows it; null until a pass is open
 * @param trace null unless a workflow on a shared task queue has given this status
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record JobStatus(
    JobId job,
    @Nullable String pass,
    JobState state,
    Totals totals,
    long estimatedRows,
    long resumedAtRows,
    long rowsPerSecond,
    List<String> notes,
    @JsonProperty("trouble") @Nullable JobError error,
    @Nullable PassResult last,
    @Nullable JobFingerprint definition,
    @JsonSerialize(using = LongLists.Writer.class)
        @JsonDeserialize(using = LongLists.OfTables.class)
        @Nullable List<TableStatus> tables,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RunTrace trace) {

  /** A status that does not come from a run's workflow. */
  public JobStatus(
      JobId job,
      @Nullable String pass,
      JobState state,
      Totals totals,
      long estimatedRows,
      long resumedAtRows,
      long rowsPerSecond,
      List<String> notes,
      @Nullable JobError error,
      @Nullable PassResult last,
      @Nullable JobFingerprint definition,
      @Nullable List<TableStatus> tables) {
    this(
        job,
        pass,
        state,
        totals,
        estimatedRows,
        resumedAtRows,
        rowsPerSecond,
        notes,
        error,
        last,
        definition,
        tables,
        null);
  }

  /**
   * The key of the memo in which a workflow leaves its last status, to be read without a worker.
   */
  public static final String MEMO = "status";

  /** A running job. */
  public static JobStatus of(JobId job, @Nullable Pass pass, long rowsPerSecond) {
    if (pass == null) {
      return unopened(job);
    }
    return new JobStatus(
        job,
        pass.ref().id(),
        JobState.RUNNING,
        Totals.of(pass.ranges()),
        pass.estimatedRows(),
        pass.resumedAtRows(),
        rowsPerSecond,
        pass.notes(),
        null,
        pass.last(),
        pass.definition(),
        null);
  }

  /** A running job on a group, whose counts are the sums of its tables'. */
  public static JobStatus ofGroup(JobId job, GroupPlan plan, List<TableStatus> tables) {
    Totals totals = tables.stream().map(TableStatus::totals).reduce(Totals.NONE, Totals::plus);
    long resumedAtRows = tables.stream().mapToLong(TableStatus::resumedAtRows).sum();
    return new JobStatus(
        job,
        plan.id(),
        JobState.RUNNING,
        totals,
        0,
        resumedAtRows,
        0,
        plan.notes(),
        null,
        plan.last(),
        plan.definition(),
        tables);
  }

  /** This group's status, with its tables as they stand now. */
  public JobStatus with(List<TableStatus> now) {
    Totals sum = now.stream().map(TableStatus::totals).reduce(Totals.NONE, Totals::plus);
    return new JobStatus(
        job,
        pass,
        state,
        sum,
        estimatedRows,
        resumedAtRows,
        rowsPerSecond,
        notes,
        error,
        last,
        definition,
        now,
        trace);
  }

  /**
   * Whether it completed, and yet the sink is known not to hold every row or definition as the
   * source does.
   */
  public boolean leavesDifferences() {
    if (state != JobState.COMPLETED || last == null) {
      return false;
    }
    return last.rejected() > 0 || last.remainingDifferences() > 0 || last.schemaDifferences() > 0;
  }

  /** Those that this run has left, once it has completed. */
  public long remainingDifferences() {
    return state == JobState.COMPLETED && last != null
        ? last.remainingDifferences() + last.schemaDifferences()
        : 0;
  }

  /** The latest date of this run, if the job uses {@code {date}}. */
  public Optional<TableStatus> lastDate() {
    return Stream.ofNullable(tables)
        .flatMap(List::stream)
        .filter(TableStatus::isDate)
        .reduce((earlier, later) -> later);
  }

  public static JobStatus unopened(JobId job) {
    return new JobStatus(
        job, null, JobState.RUNNING, Totals.NONE, 0, 0, 0, List.of(), null, null, null, null);
  }

  public JobStatus in(JobState newState, @Nullable JobError cause) {
    return new JobStatus(
        job,
        pass,
        newState,
        totals,
        estimatedRows,
        resumedAtRows,
        0,
        notes,
        cause,
        last,
        definition,
        tables == null ? null : tables.stream().map(table -> table.withGroupIn(newState)).toList(),
        trace);
  }

  public JobStatus noting(String note) {
    List<String> all = Stream.concat(notes.stream(), Stream.of(note)).toList();
    return new JobStatus(
        job,
        pass,
        state,
        totals,
        estimatedRows,
        resumedAtRows,
        rowsPerSecond,
        all,
        error,
        last,
        definition,
        tables,
        trace);
  }

  /** This status, once its pass has ended so. */
  public JobStatus completed(PassResult success) {
    JobStatus status = in(JobState.COMPLETED, null).after(success);
    for (String note : success.remarks() == null ? List.<String>of() : success.remarks().notes()) {
      status = status.noting(note);
    }
    return status;
  }

  public JobStatus stoppedBy(JobError cause) {
    return in(JobState.after(cause), cause);
  }

  public JobStatus after(@Nullable PassResult success) {
    return new JobStatus(
        job,
        pass,
        state,
        totals,
        estimatedRows,
        resumedAtRows,
        rowsPerSecond,
        notes,
        error,
        success == null ? last : success,
        definition,
        tables,
        trace);
  }

  /** The parts in which its run's definition differs from that one. Empty until a pass is open. */
  public List<String> differencesFrom(JobFingerprint expected) {
    return definition == null ? List.of() : expected.differences(definition);
  }

  public JobStatus definedAs(JobFingerprint now) {
    return new JobStatus(
        job,
        pass,
        state,
        totals,
        estimatedRows,
        resumedAtRows,
        rowsPerSecond,
        notes,
        error,
        last,
        now,
        tables,
        trace);
  }

  public JobStatus traced(@Nullable RunTrace now) {
    return new JobStatus(
        job,
        pass,
        state,
        totals,
        estimatedRows,
        resumedAtRows,
        rowsPerSecond,
        notes,
        error,
        last,
        definition,
        tables,
        now);
  }

  /** When its run last committed a page, if its workflow has said so. */
  public Optional<Instant> lastProgress() {
    if (trace == null || trace.progressAtMillis() == 0) {
      return Optional.empty();
    }
    return Optional.of(Instant.ofEpochMilli(trace.progressAtMillis()));
  }

  /** What this pass found, if it was a reconciliation and is completed. */
  public Optional<Differences> differences() {
    if (state != JobState.COMPLETED || last == null) {
      return Optional.empty();
    }
    return Optional.ofNullable(last.differences());
  }

  /** For Temporal's Web UI, which reads Markdown. The cause is a code block, and so stays text. */
  String details() {
    String progress =
        state
            + ": "
            + totals.rows()
            + " rows, "
            + totals.pages()
            + " pages, "
            + rowsPerSecond
            + " rows/s, "
            + totals.expiries()
            + " cursor expiries. Last success: "
            + (last == null ? "none" : last.at());
    if (error == null) {
      return progress;
    }
    String cause = error.message() + ". " + error.nextStep();
    return progress + "\n\n    " + cause.replaceAll("\\R", " ");
  }

  /** This status after one more page of the job, or of one of its tables. */
  JobStatus adding(JobId pageOf, Totals page, long rate) {
    JobId.TablePass pass = pageOf.tablePass();
    List<TableStatus> now =
        tables == null || pass == null
            ? tables
            : tables.stream()
                .map(
                    table ->
                        table.table().equals(pass.member().table()) ? table.adding(page) : table)
                .toList();
    return new JobStatus(
        job,
        this.pass,
        state,
        totals.plus(page),
        estimatedRows,
        resumedAtRows,
        rate,
        notes,
        error,
        last,
        definition,
        now,
        trace);
  }
}
