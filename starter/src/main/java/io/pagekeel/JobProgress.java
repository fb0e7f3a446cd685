package io.pagekeel;

import org.jspecify.annotations.Nullable;

/**
 * How a run stands.
 *
 * @param state {@code running}, {@code waiting}, {@code paused}, {@code blocked}, {@code
 *     completed}, {@code cancelled} or {@code failed}
 * @param rows those that its pass has stored so far
 * @param result null unless it has completed
 * @param error why it waits or has stopped, if it does or has
 */
public record JobProgress(
    String state, long rows, @Nullable JobResult result, @Nullable Cause error) {
  /** One of the documented codes, with the cause and what to do. */
  public record Cause(String code, String message, String nextStep) {}
}
