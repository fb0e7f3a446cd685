package io.pagekeel.internal.activities.engine.job;

import com.google.common.cache.CacheBuilder;
import io.pagekeel.internal.workflows.PageOutcome;
import io.pagekeel.internal.workflows.PassRef;
import io.pagekeel.internal.workflows.Position;
import java.util.Collections;
import java.util.Set;

/**
 * Says which of one worker's page steps must read the job's block, and clear its last error. In a
 * bucket each of those is a request, so an export does without them while all goes well. Any other
 * step always does both.
 */
public final class PageErrorChecks {
  /** This often a range looks for what another worker has recorded. */
  private static final int EVERY_PAGES = 100;

  private static final int MAX_PASSES = 1000;

  /** The passes for which no page has failed here since the last check began. */
  private final Set<String> untroubled =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().maximumSize(MAX_PASSES).<String, Boolean>build().asMap());

  /** Runs a page step, which is told whether the checks are due, and records its own failure. */
  public PageOutcome around(Job job, PassRef pass, Position at, Step step) {
    boolean areDue =
        !JobSteps.mayCopyInVain(job.as(SingleJob.class))
            || untroubled.add(pass.id())
            || at.page() % EVERY_PAGES == 0;
    try {
      return step.run(areDue);
    } catch (RuntimeException | OutOfMemoryError e) {
      untroubled.remove(pass.id());
      throw e;
    }
  }

  /** A page step. */
  public interface Step {
    PageOutcome run(boolean checksErrors);
  }
}
