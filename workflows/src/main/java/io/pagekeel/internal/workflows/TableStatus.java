package io.pagekeel.internal.workflows;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.pagekeel.internal.contract.JobError;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one table of a group has come to. A group's status holds one for each, so it is kept small.
 *
 * @param methods its passes in this run, in turn
 * @param totals of its latest pass
 * @param result of its passes together, once one has completed
 * @param comparedAt when its copy was last made equal to it as a whole
 * @param workflow the id of the child workflow that is at work on it, if one is
 * @param asOf the instant that its copy shows. For a table that has failed, that is an earlier
 *     run's
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableStatus(
    Member member,
    List<TableMethod> methods,
    JobState state,
    Totals totals,
    long resumedAtRows,
    @Nullable PassResult result,
    @Nullable String comparedAt,
    List<String> notes,
    @JsonProperty("trouble") @Nullable JobError error,
    @Nullable String workflow,
    @Nullable String asOf) {
  /** For a table that is of no instant. */
  public TableStatus(
      Member member,
      List<TableMethod> methods,
      JobState state,
      Totals totals,
      long resumedAtRows,
      @Nullable PassResult result,
      @Nullable String comparedAt,
      List<String> notes,
      @Nullable JobError error,
      @Nullable String workflow) {
    this(
        member,
        methods,
        state,
        totals,
        resumedAtRows,
        result,
        comparedAt,
        notes,
        error,
        workflow,
        null);
  }

  /**
   * A table of a group.
   *
   * @param table its name in the source
   * @param dataset the name by which the endpoint serves it
   * @param target the name of its copy
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Member(String table, String dataset, String target) {}

  /** A table that waits for its turn. */
  public static TableStatus planned(
      Member member, List<TableMethod> methods, @Nullable String comparedAt, List<String> notes) {
    return new TableStatus(
        member, methods, JobState.WAITING, Totals.NONE, 0, null, comparedAt, notes, null, null);
  }

  public String table() {
    return member.table();
  }

  /** Whether it stands for one date of a job, and not for a table. */
  @JsonIgnore
  public boolean isDate() {
    return methods.contains(TableMethod.DATE);
  }

  /** The method of its last pass. */
  public TableMethod method() {
    return methods.get(methods.size() - 1);
  }

  public TableStatus stoppedBy(JobError cause) {
    return new TableStatus(
        member,
        methods,
        JobState.after(cause),
        totals,
        resumedAtRows,
        result,
        comparedAt,
        notes,
        cause,
        null,
        asOf);
  }

  /** This table, whose copy is of that instant. */
  public TableStatus showing(@Nullable String instant) {
    return new TableStatus(
        member,
        methods,
        state,
        totals,
        resumedAtRows,
        result,
        comparedAt,
        notes,
        error,
        workflow,
        instant);
  }

  public TableStatus noting(List<String> more) {
    List<String> all = Stream.concat(notes.stream(), more.stream()).distinct().toList();
    return new TableStatus(
        member,
        methods,
        state,
        totals,
        resumedAtRows,
        result,
        comparedAt,
        all,
        error,
        workflow,
        asOf);
  }

  public TableStatus settled(PassResult outcome, @Nullable String lastComparison) {
    return new TableStatus(
        member, methods, state, totals, resumedAtRows, outcome, lastComparison, notes, error, null);
  }

  /** This table, which has completed without a pass, since its copy has its rows already. */
  public TableStatus foundUnchanged(Totals counted, PassResult outcome) {
    return new TableStatus(
        member,
        methods,
        JobState.COMPLETED,
        counted,
        0,
        outcome,
        comparedAt,
        notes,
        null,
        null,
        outcome.asOf());
  }

  /** This table with one more pass to take. */
  public TableStatus then(TableMethod method) {
    List<TableMethod> all = Stream.concat(methods.stream(), Stream.of(method)).toList();
    return new TableStatus(
        member,
        all,
        JobState.WAITING,
        totals,
        resumedAtRows,
        result,
        comparedAt,
        notes,
        null,
        null);
  }

  TableStatus runBy(String child) {
    return new TableStatus(
        member,
        methods,
        JobState.RUNNING,
        totals,
        resumedAtRows,
        result,
        comparedAt,
        notes,
        null,
        child);
  }

  /** This table, as the run of one of its passes now stands or has ended. */
  public TableStatus as(JobStatus pass) {
    boolean completed = pass.state() == JobState.COMPLETED;
    PassResult outcome = completed ? together(requireNonNull(pass.last())) : result;
    long resumed = Math.max(resumedAtRows, pass.resumedAtRows());
    return new TableStatus(
            member,
            methods,
            pass.state(),
            pass.totals(),
            resumed,
            outcome,
            comparedAt,
            notes,
            pass.error(),
            completed ? null : workflow,
            completed ? requireNonNull(outcome).asOf() : asOf)
        .noting(pass.notes());
  }

  /**
   * The result of the table's passes so far and a later one. The later one's differences replace
   * the earlier ones, since it has met them again.
   */
  private PassResult together(PassResult later) {
    Differences found = later.differences();
    String watermark = later.watermark();
    if (result != null && watermark == null) {
      watermark = result.watermark();
    }
    Differences counts = found == null ? null : Differences.NONE.plus(found);
    long altered =
        found != null || result == null
            ? later.altered()
            : Math.max(result.altered(), later.altered());
    return new PassResult(later.at(), watermark, counts, altered, 0, later.rejected(), later.file())
        .ofInstant(later.asOf(), later.snapshotsLost());
  }

  /** The same as the status of a job. */
  public JobStatus asJob(JobId job) {
    return new JobStatus(
        job, null, state, totals, 0, resumedAtRows, 0, notes, error, result, null, null);
  }

  /** A table whose pages its group reads is paused, cancelled or stopped with that group. */
  TableStatus withGroupIn(JobState group) {
    boolean follows =
        state == JobState.RUNNING
            && workflow == null
            && group != JobState.WAITING
            && group != JobState.COMPLETED;
    return follows
        ? new TableStatus(
            member,
            methods,
            group,
            totals,
            resumedAtRows,
            result,
            comparedAt,
            notes,
            error,
            null,
            asOf)
        : this;
  }

  TableStatus adding(Totals page) {
    return new TableStatus(
        member,
        methods,
        JobState.RUNNING,
        totals.plus(page),
        resumedAtRows,
        result,
        comparedAt,
        notes,
        error,
        workflow,
        asOf);
  }
}
