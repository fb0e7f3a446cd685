package io.pagekeel.internal.workflows;

import io.pagekeel.internal.contract.JobError;

/** The waits between the attempts at one step. */
final class Backoff {
  private static final long FIRST_MILLIS = 250;
  private static final long MAX_MILLIS = 10_000;

  private static final long LONGEST_MILLIS = 60_000;

  private long waited;
  private long millis = FIRST_MILLIS;

  /** Each wait is twice the last, unless the source has said how long to wait. */
  long after(JobError error) {
    if (!error.usesUpRetries()) {
      millis = FIRST_MILLIS;
      waited = 0;
    }
    long wait = Math.max(atLeast(millis, waited), error.retryAfterMillis());
    waited += wait;
    millis = Math.min(2 * millis, MAX_MILLIS);
    return wait;
  }

  /**
   * The next pause of a long wait. Each costs a timer and an activity, so they grow to a tenth of
   * the time so far.
   */
  static long atLeast(long millis, long waitedMillis) {
    return Math.max(millis, Math.min(waitedMillis / 10, LONGEST_MILLIS));
  }
}
