package io.pagekeel.internal.endpoint.tools;

/**
 * Tells a caller how its call is getting on. It is for the call's own thread, until the call
 * returns.
 */
public interface ProgressListener {
  /** For a caller that has not asked for progress. */
  ProgressListener UNWANTED = (progress, message) -> true;

  /**
   * Sends one notification.
   *
   * @param progress greater than in the one before
   * @return false if the caller has gone, so that the result would reach nobody
   */
  boolean report(long progress, String message);

  default boolean isWanted() {
    return !equals(UNWANTED);
  }
}
