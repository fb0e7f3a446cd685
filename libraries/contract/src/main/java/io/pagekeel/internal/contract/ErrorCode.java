package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Every way that Pagekeel refuses or fails. The lower-case names are stable. */
public enum ErrorCode {
  CURSOR_EXPIRED(Severity.FATAL),
  CURSOR_INVALID(Severity.FATAL),
  CURSOR_SCOPE_MISMATCH(Severity.FATAL),
  SNAPSHOT_LOST(Severity.FATAL),
  INVALID_ARGUMENT(Severity.USAGE),
  KEY_NOT_UNIQUE(Severity.FATAL),
  ROW_TOO_LARGE(Severity.FATAL),
  VALUE_DOES_NOT_FIT(Severity.FATAL),
  RATE_LIMITED(Severity.TRANSIENT),
  UNAVAILABLE(Severity.TRANSIENT),
  SCHEMA_CHANGED(Severity.FATAL),
  DATABASE_ERROR(Severity.FATAL),
  INVALID_CONFIGURATION(Severity.USAGE),
  UNAUTHORIZED(Severity.BLOCKED),
  UNTRUSTED_KEY(Severity.FATAL),
  BAD_SIGNATURE(Severity.FATAL),
  BAD_REPLY(Severity.FATAL),
  JOB_CHANGED(Severity.USAGE),
  SOURCE_CHANGED(Severity.FATAL),
  TARGET_CHANGED(Severity.FATAL),
  PASS_OUTDATED(Severity.FATAL),
  ROWS_UNREACHABLE(Severity.FATAL),
  SOURCE_BEHIND(Severity.TRANSIENT),
  OPEN_TRANSACTION(Severity.TRANSIENT),
  TARGET_MISMATCH(Severity.FATAL),
  ROW_REJECTED(Severity.FATAL),
  KEY_TAKEN(Severity.FATAL),
  TOO_MANY_DELETES(Severity.FATAL),
  TOO_MANY_REJECTS(Severity.FATAL),
  TARGET_NOT_EMPTY(Severity.FATAL),
  PARENT_FAILED(Severity.FATAL),
  NO_PROGRESS(Severity.FATAL),
  LISTING_SHORT(Severity.FATAL),
  LISTING_UNSTABLE(Severity.FATAL),
  WOULD_REPEAT(Severity.BLOCKED),
  WEBHOOK_GONE(Severity.BLOCKED),
  ALREADY_RUNNING(Severity.FATAL),
  PASS_CLOSED(Severity.FATAL),
  LEDGER_DAMAGED(Severity.FATAL),
  LEDGER_UNREACHABLE(Severity.TRANSIENT),
  UNKNOWN_JOB(Severity.TRANSIENT),
  NO_WORKER(Severity.TRANSIENT),
  OTHER_RELEASE(Severity.TRANSIENT),
  DISK_FULL(Severity.FATAL),
  STORAGE_ERROR(Severity.FATAL),
  PROOF_INVALID(Severity.FATAL),
  INTERRUPTED(Severity.FATAL),
  INTERNAL(Severity.FATAL);

  /** What a caller should do about an error. */
  public enum Severity {
    /** Try again later. */
    TRANSIENT,
    /** Stop; the next run resumes. */
    FATAL,
    /** Stop; the request or the configuration is at fault. */
    USAGE,
    /** Make no more calls until a person says so. */
    BLOCKED
  }

  private final Severity severity;

  ErrorCode(Severity severity) {
    this.severity = severity;
  }

  public Severity severity() {
    return severity;
  }

  @JsonValue
  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return wireName();
  }

  /** Empty for a code that only a later release knows. */
  public static Optional<ErrorCode> named(String wireName) {
    return Arrays.stream(values()).filter(code -> code.wireName().equals(wireName)).findAny();
  }

  /** Neither text may hold a secret, or a row value outside the sort key. */
  public PagekeelException error(String message, String nextStep) {
    return new PagekeelException(this, message, nextStep);
  }
}
