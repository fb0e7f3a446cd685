package io.pagekeel.internal.activities.engine.repair;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.workflows.JobId;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A request to repair lines of one report, and what has become of it.
 *
 * @param keys of those lines; null for all
 * @param result null until it is applied
 * @param error why it is not applied although it was approved, if an attempt has failed
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RepairRequest(
    int version,
    String id,
    JobId job,
    String pass,
    @Nullable List<Key> keys,
    long lines,
    String askedBy,
    String askedAt,
    State state,
    @Nullable String decidedBy,
    @Nullable String decidedAt,
    @Nullable Result result,
    @Nullable JobError error) {
  static final int VERSION = 1;
  public static final Duration LIFETIME = Duration.ofDays(7);

  /** How far it has come. */
  public enum State {
    WAITING,
    APPROVED,
    APPLIED,
    DENIED,
    /** A later comparison has begun, or it has grown too old. */
    VOID;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * What applying it has done.
   *
   * @param moved the lines that were left alone, because a side was no longer as reported
   * @param altered the lines that were written, and that a trigger of the target kept from being as
   *     the source has them
   * @param before the file with the rows as they were
   */
  public record Result(
      int version,
      String request,
      RowChanges changes,
      long repaired,
      long moved,
      long altered,
      String before) {}

  public static RepairRequest of(
      JobId job, String pass, @Nullable List<Key> keys, long lines, String askedBy, Instant now) {
    return new RepairRequest(
        VERSION,
        Digests.randomHex(8),
        job,
        pass,
        keys,
        lines,
        askedBy,
        timeOf(now),
        State.WAITING,
        null,
        null,
        null,
        null);
  }

  /** Whether it may yet be applied. */
  @JsonIgnore
  public boolean isOpen() {
    return state == State.WAITING || state == State.APPROVED;
  }

  /** Whether it was approved. Its rows may then be written before its result is stored. */
  public boolean mayHaveWritten() {
    return decidedBy != null && state != State.DENIED;
  }

  public Instant expiresAt() {
    return Instant.parse(askedAt).plus(LIFETIME);
  }

  /** As it stands now. Takes the job's latest pass, if that is known. */
  public RepairRequest asOf(Instant now, @Nullable String latestPass) {
    boolean isOutdated =
        now.isAfter(expiresAt()) || (latestPass != null && !latestPass.equals(pass));
    return isOpen() && isOutdated ? voided() : this;
  }

  public RepairRequest voided() {
    return with(State.VOID, null, null);
  }

  public RepairRequest decided(State decision, String by, Instant now) {
    return new RepairRequest(
        version,
        id,
        job,
        pass,
        keys,
        lines,
        askedBy,
        askedAt,
        decision,
        by,
        timeOf(now),
        null,
        null);
  }

  public RepairRequest applied(Result done) {
    return with(State.APPLIED, done, null);
  }

  public RepairRequest failing(JobError cause) {
    return with(state, null, cause);
  }

  private RepairRequest with(State next, @Nullable Result done, @Nullable JobError cause) {
    return new RepairRequest(
        version, id, job, pass, keys, lines, askedBy, askedAt, next, decidedBy, decidedAt, done,
        cause);
  }

  /** For the operator, without a full stop. */
  public String describe() {
    String repair =
        "the repair of %d %s of pass %s, which %s asked for"
            .formatted(lines, lines == 1 ? "line" : "lines", pass, askedBy);
    return switch (state) {
      case WAITING ->
          "%s, waits for approval until %s. Run \"pagekeel approve %s --pass %s\" or \"pagekeel deny %3$s\""
              .formatted(repair, expiresAt(), job.forCommands(), pass);
      case APPROVED ->
          repair
              + " and "
              + decidedBy
              + " approved, is not applied yet"
              + (error == null
                  ? ""
                  : ": " + error.message() + ". " + error.nextStep() + " Then approve it again");
      case APPLIED ->
          repair
              + " and "
              + decidedBy
              + " approved, is applied: "
              + describe(requireNonNull(result));
      case DENIED -> repair + ", was denied by " + decidedBy;
      case VOID ->
          repair
              + ", is void, since a later comparison has begun, the job has another table, or seven"
              + " days have passed";
    };
  }

  private static String describe(Result done) {
    String altered =
        done.altered() == 0 ? "" : ", " + done.altered() + " altered by the target's triggers";
    return "%d repaired, %d left alone because they had moved%s. The rows as they were are in %s"
        .formatted(done.repaired(), done.moved(), altered, done.before());
  }

  private static String timeOf(Instant time) {
    return time.truncatedTo(ChronoUnit.MILLIS).toString();
  }
}
