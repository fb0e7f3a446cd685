package io.pagekeel.internal.activities.engine.repair;

import io.pagekeel.internal.activities.engine.job.SingleJob;
import java.util.Optional;

/** A consumer whose differences can be repaired later, once a person has approved that. */
public interface Repairer {

  /**
   * Applies the request's lines whose two sides are still as reported, in one transaction. A repeat
   * gives the same result, and changes nothing. Empty if a later comparison has begun.
   */
  Optional<RepairRequest.Result> repair(SingleJob job, RepairRequest request);

  /** Whether a job that reads its report has yet to get lines that no later report may have. */
  boolean owesLines();
}
