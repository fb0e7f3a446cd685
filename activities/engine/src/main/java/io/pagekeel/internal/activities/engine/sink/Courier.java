package io.pagekeel.internal.activities.engine.sink;

import io.pagekeel.internal.contract.TableLayout;
import org.jspecify.annotations.Nullable;

/**
 * Takes stored rows to where they go. A repeat has the same key and the same bytes. Its text form
 * holds no secret.
 */
public interface Courier {
  /** Differs if the rows would go elsewhere. */
  String identity();

  /**
   * Returns once the receiver has it. Otherwise it throws an {@code ErrorCode}'s error: {@code
   * UNAVAILABLE} to be tried again, {@code ROW_REJECTED} for a refusal of these bytes, or {@code
   * UNAUTHORIZED} to block the job.
   *
   * @param id the row's; null for a page
   */
  void deliver(String key, @Nullable String id, String json);

  /** The courier for rows of this layout. Refuses a layout that it could never deliver. */
  default Courier forRows(TableLayout layout) {
    return this;
  }

  /** Refuses to begin if this process could never deliver. It sends nothing. */
  default void check() {}
}
