package io.pagekeel.internal.starter.run;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.Context;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Limits the time of the calls to Temporal that this thread makes. */
public final class CallDeadline {
  private static final ScheduledExecutorService DEADLINES =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("pagekeel-deadlines").build());

  private CallDeadline() {}

  public static <T> T within(Duration limit, Supplier<T> calls) {
    Context.CancellableContext timed =
        Context.current().withDeadlineAfter(limit.toMillis(), TimeUnit.MILLISECONDS, DEADLINES);
    Context before = timed.attach();
    try {
      return calls.get();
    } finally {
      timed.detach(before);
    }
  }
}
