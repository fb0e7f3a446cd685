package io.pagekeel.internal.starter.jobtools;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.tools.ProgressListener;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * How long a call waits for a run to end, and who is told of it meanwhile.
 *
 * <p>Its progress is the seconds that it has waited. MCP wants a number that always increases, and
 * a run's rows stand still, begin again, or are not the caller's to see.
 */
record RunWait(Duration time, ProgressListener progress, BooleanSupplier isStopping) {
  static final RunWait NONE = new RunWait(Duration.ZERO, ProgressListener.UNWANTED, () -> false);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  boolean isZero() {
    return time.isZero();
  }

  RunWait atLeast(Duration least) {
    return new RunWait(Comparators.max(time, least), progress, isStopping);
  }

  /**
   * Returns when the run has ended, the time is up, the caller has gone or the endpoint stops.
   *
   * @param callerStatus what {@code job_status} would answer, which is all that a notification may
   *     tell
   */
  void untilEnd(BooleanSupplier isRunning, Supplier<ObjectNode> callerStatus) {
    Stopwatch waited = Stopwatch.createStarted();
    long reported = 0;
    while (waited.elapsed().compareTo(time) < 0
        && !Thread.currentThread().isInterrupted()
        && !isStopping.getAsBoolean()
        && isRunning.getAsBoolean()) {
      long seconds = waited.elapsed().toSeconds();
      if (progress.isWanted() && seconds > reported) {
        reported = seconds;
        if (!progress.report(seconds, message(callerStatus))) {
          return;
        }
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  /** Asking for progress must not fail a call that would succeed without it. */
  private static String message(Supplier<ObjectNode> callerStatus) {
    try {
      return describe(callerStatus.get());
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(RunWait.class).debug("no status for a progress notification", e);
      return "status unavailable";
    }
  }

  /** Such as {@code running, rows: 1200 of about 5000}. */
  private static String describe(ObjectNode status) {
    StringBuilder text = new StringBuilder(status.path("state").asText("starting"));
    if (status.hasNonNull("error")) {
      text.append(" (").append(status.at("/error/code").asText()).append(')');
    }
    if (status.has("rows")) {
      text.append(", rows: ").append(status.path("rows").asLong());
    }
    if (status.has("estimated_rows")) {
      text.append(" of about ").append(status.path("estimated_rows").asLong());
    }
    return text.toString();
  }
}
