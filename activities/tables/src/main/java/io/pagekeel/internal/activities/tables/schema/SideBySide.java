package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.Tracing;
import io.pagekeel.internal.workflows.GroupPlan;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/** Works on several tables at a time, within one step. */
public final class SideBySide {
  private SideBySide() {}

  /** Returns once no work is under way. After a failure it begins no more, and throws the first. */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    if (items.size() == 1) {
      return List.of(work.apply(items.get(0)));
    }
    ExecutorService threads = Executors.newFixedThreadPool(GroupPlan.TABLES_AT_ONCE);
    AtomicReference<RuntimeException> failure = new AtomicReference<>();
    try {
      List<CompletableFuture<Optional<R>>> results =
          items.stream()
              .map(
                  item ->
                      CompletableFuture.supplyAsync(
                          Tracing.carried(
                              Cancellation.carried(
                                  () -> unlessFailed(failure, () -> work.apply(item)))),
                          threads))
              .toList();
      List<R> done =
          results.stream().map(CompletableFuture::join).flatMap(Optional::stream).toList();
      RuntimeException first = failure.get();
      if (first != null) {
        throw first;
      }
      return done;
    } finally {
      threads.shutdown();
    }
  }

  private static <R> Optional<R> unlessFailed(
      AtomicReference<RuntimeException> failure, Supplier<R> work) {
    try {
      return failure.get() == null ? Optional.of(work.get()) : Optional.empty();
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
      return Optional.empty();
    }
  }
}
