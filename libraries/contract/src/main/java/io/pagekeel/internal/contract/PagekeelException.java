package io.pagekeel.internal.contract;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A coded error with its cause and next step, safe to show to a caller and to keep in history. */
public final class PagekeelException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final String nextStep;
  private transient @Nullable Map<String, Object> resume;
  private @Nullable Duration retryAfter;
  private transient @Nullable String reason;
  private boolean madeProgress;

  PagekeelException(ErrorCode code, String message, String nextStep) {
    super(message);
    this.code = code;
    this.nextStep = nextStep;
  }

  /** Passes a coded error through. Of any other, only the type is told: its text may quote rows. */
  public static PagekeelException from(Throwable failure) {
    if (failure instanceof PagekeelException coded) {
      return coded;
    }
    String next =
        failure instanceof OutOfMemoryError
            ? "Give Java more memory, such as JAVA_OPTS=-Xmx1g, and run it again."
            : "Run it again with PAGEKEEL_DEBUG=1, and report what that prints.";
    return ErrorCode.INTERNAL
        .error("unexpected " + failure.getClass().getName(), next)
        .causedBy(failure);
  }

  /** Names a failure to read or write {@code path}. */
  public static PagekeelException storage(Object path, IOException failure) {
    String reason = reason(failure);
    String message = "cannot use " + path + ": " + reason;
    if (reason.matches("(?i).*(no space left|quota exceeded|file too large).*")) {
      return ErrorCode.DISK_FULL
          .error(
              message,
              "Make room there, then run the same command again. Committed pages are kept.")
          .causedBy(failure);
    }
    return ErrorCode.STORAGE_ERROR
        .error(message, "Check the path and its permissions, then run the same command again.")
        .causedBy(failure);
  }

  private static String reason(IOException failure) {
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    String reason = failure instanceof FileSystemException e ? e.getReason() : failure.getMessage();
    return reason == null ? failure.getClass().getSimpleName() : reason;
  }

  /**
   * This error for a caller who may not learn its cause.
   *
   * @param whereTheCauseIs how the operator can see it, as in {@code with "pagekeel check"}
   */
  public PagekeelException redacted(String fixedMessage, String whereTheCauseIs) {
    String askOperator = "ask the operator, who can see the cause " + whereTheCauseIs + ".";
    String next =
        code.severity() == ErrorCode.Severity.TRANSIENT
            ? "Try again shortly. If it lasts, " + askOperator
            : "Do not repeat the call, but " + askOperator;
    return code.error(fixedMessage, next).withRetryAfter(retryAfter).causedBy(this);
  }

  public PagekeelException causedBy(Throwable cause) {
    initCause(cause);
    return this;
  }

  /** Adds what a caller needs in order to go on, such as the arguments to go on by key. */
  public PagekeelException withResume(@Nullable Map<String, Object> arguments) {
    resume = arguments;
    return this;
  }

  public PagekeelException withRetryAfter(@Nullable Duration delay) {
    retryAfter = delay;
    return this;
  }

  /**
   * Adds a receiver's own words. They may quote a row, so they are no part of the message, and are
   * kept only with a row that is set aside.
   */
  public PagekeelException withReason(@Nullable String words) {
    reason = words;
    return this;
  }

  public @Nullable String reason() {
    return reason;
  }

  /** Says that the step got some of its work done before it failed, and so uses up no retries. */
  public PagekeelException afterProgress() {
    madeProgress = true;
    return this;
  }

  public boolean madeProgress() {
    return madeProgress;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  public ErrorCode code() {
    return code;
  }

  public String nextStep() {
    return nextStep;
  }

  public @Nullable Map<String, Object> resume() {
    return resume;
  }

  public @Nullable Duration retryAfter() {
    return retryAfter;
  }
}
