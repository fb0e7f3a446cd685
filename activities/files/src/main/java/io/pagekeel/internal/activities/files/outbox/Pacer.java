package io.pagekeel.internal.activities.files.outbox;

import io.pagekeel.internal.contract.ErrorCode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;

/**
 * Spaces the requests of one step, so that its lane's receiver sees at most N in any second.
 *
 * <p>A request arrives at some time between its start and its reply. So it starts a second after
 * the reply to the Nth request before it, and an Nth of a second after the start of the last one.
 * Lost time is never made up.
 *
 * <p>The lane's previous step may have run in another process, and have ended just now. So a step
 * waits before its first request too, and needs no shared state.
 */
public final class Pacer {
  /** A second, and a margin for a receiver whose clock is coarse or slow. */
  private static final long WINDOW = Duration.ofMillis(1010).toNanos();

  private final int perSecond;
  private final Time time;
  private final Queue<Long> replies = new ArrayDeque<>();
  private long nextStart;

  /** A monotonic clock, in nanoseconds. */
  public interface Time {
    Time SYSTEM =
        new Time() {
          @Override
          public long now() {
            return System.nanoTime();
          }

          @Override
          public void sleep(long nanos) {
            LockSupport.parkNanos(nanos);
          }
        };

    long now();

    /** May return early. */
    void sleep(long nanos);
  }

  private Pacer(int perSecond, int firstIntervals, Time time) {
    this.perSecond = perSecond;
    this.time = time;
    this.nextStart = time.now() + Math.min(WINDOW, firstIntervals * interval());
  }

  /** For a lane whose steps make one request each. */
  static Pacer forOne(int perSecond, Time time) {
    return new Pacer(perSecond, 1, time);
  }

  /**
   * For a lane whose steps make several. It first waits two intervals, since the previous step's
   * last two requests may both have arrived just now: a slow one, and a fast one right after it.
   */
  static Pacer forSeries(int perSecond, Time time) {
    return new Pacer(perSecond, 2, time);
  }

  void inTurn(Runnable request) {
    sleepUntil(nextStart);
    if (replies.size() == perSecond) {
      sleepUntil(replies.remove() + WINDOW);
    }
    nextStart = time.now() + interval();
    try {
      request.run();
    } finally {
      replies.add(time.now());
    }
  }

  private long interval() {
    return WINDOW / perSecond + 1;
  }

  private void sleepUntil(long due) {
    for (long left = due - time.now(); left > 0; left = due - time.now()) {
      if (Thread.currentThread().isInterrupted()) {
        throw ErrorCode.UNAVAILABLE.error(
            "the worker was stopped while a request waited for its turn", "Run the job again.");
      }
      time.sleep(left);
    }
  }
}
