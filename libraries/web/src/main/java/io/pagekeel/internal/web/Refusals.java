package io.pagekeel.internal.web;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What an HTTP status other than success means for a job. */
public final class Refusals {
  private static final Pattern SECONDARY_LIMIT =
      Pattern.compile("(?i)secondary rate limit|abuse detection mechanism");
  private static final Duration SECONDARY_WAIT = Duration.ofMinutes(1);

  private Refusals() {}

  /**
   * Empty if the status neither blocks the job nor is worth a retry. Takes headers by their names
   * in lower case.
   */
  public static Optional<PagekeelException> of(
      String who, int status, Map<String, String> headers) {
    RateLimits limits = new RateLimits(headers);
    if (status == 429 || (status == 403 && limits.askToWait())) {
      return Optional.of(tooManyCalls(who, limits.untilReset()));
    }
    if (status == 401 || status == 403) {
      return Optional.of(
          ErrorCode.UNAUTHORIZED.error(
              who + " refused the job's credentials with HTTP " + status,
              "Correct them or their rights, then lift the block with \"pagekeel resume JOB\"."));
    }
    if (status >= 500 || status == 408) {
      return Optional.of(unreachable(who, "HTTP " + status).withRetryAfter(limits.retryAfter()));
    }
    return Optional.empty();
  }

  public static PagekeelException tooManyCalls(String who, @Nullable Duration wait) {
    return ErrorCode.RATE_LIMITED
        .error(who + " asked for fewer calls", "Wait, or lower the job's lanes or its rate.")
        .withRetryAfter(wait);
  }

  /** Whether the text tells of GitHub's secondary limit, which no header need show. */
  public static boolean namesSecondaryLimit(String text) {
    return SECONDARY_LIMIT.matcher(text).find();
  }

  /** While calls are left, the time of the reset is that of the primary limit, and says nothing. */
  public static PagekeelException secondaryLimit(String who, Map<String, String> headers) {
    RateLimits limits = new RateLimits(headers);
    Duration stated = limits.askToWait() ? limits.untilReset() : null;
    return tooManyCalls(who, requireNonNullElse(stated, SECONDARY_WAIT));
  }

  public static PagekeelException unreachable(String who, String reason) {
    return ErrorCode.UNAVAILABLE.error(
        "cannot reach " + who + ": " + reason, "Check the URL, and that the server is running.");
  }
}
