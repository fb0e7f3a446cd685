package io.pagekeel.internal.endpoint;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.directory.SingleDatasets;
import io.pagekeel.internal.endpoint.group.ServedGroup;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which databases answer, and which datasets cannot be served. Each is asked on a thread of its
 * own, and at most once in a few seconds, so that one that hangs delays no answer about another.
 */
public final class Health {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Map<String, Probe<Boolean>> databases = new TreeMap<>();
  private final Map<List<String>, Probe<Map<String, PagekeelException>>> datasets =
      new LinkedHashMap<>();

  Health(Map<String, Database> databases, List<SingleDatasets> singles, List<ServedGroup> groups) {
    databases.forEach(
        (name, database) -> this.databases.put(name, new Probe<>(() -> ping(database))));
    singles.forEach(
        ofOneDatabase -> datasets.put(ofOneDatabase.names(), new Probe<>(ofOneDatabase::faults)));
    for (ServedGroup group : groups) {
      datasets.put(
          List.of(group.spec().name()),
          new Probe<>(
              () -> {
                group.checkFit();
                return Map.of();
              }));
    }
  }

  /** It waits for no connection that calls hold. */
  private static boolean ping(Database database) {
    return database.isBusy()
        || database.withAutocommit(tx -> Sql.of("select 1").exists(tx.connection()));
  }

  /**
   * Returns as soon as one database answers, or if there is none. Otherwise it throws the reason of
   * one.
   */
  void requireSomeDatabase() {
    if (databases.isEmpty()) {
      return;
    }
    List<CompletableFuture<Boolean>> pings =
        databases.values().stream().map(Probe::recent).toList();
    CompletableFuture<Boolean> any = new CompletableFuture<>();
    pings.forEach(
        ping -> {
          Future<?> unused = ping.thenAccept(any::complete);
        });
    Future<?> unused =
        CompletableFuture.allOf(pings.toArray(CompletableFuture[]::new))
            .exceptionally(
                failure -> {
                  if (pings.stream().allMatch(CompletableFuture::isCompletedExceptionally)) {
                    any.completeExceptionally(failure);
                  }
                  return null;
                });
    try {
      any.join();
    } catch (CompletionException e) {
      throw reason(e);
    }
  }

  /** Whether each database answers, by its name. */
  public Map<String, CompletableFuture<Boolean>> databases() {
    Map<String, CompletableFuture<Boolean>> answers = new LinkedHashMap<>();
    databases.forEach(
        (name, probe) -> answers.put(name, probe.recent().exceptionally(failure -> false)));
    return answers;
  }

  /** For each dataset and group, by its name, the reason if it cannot be served. */
  public Map<String, CompletableFuture<Optional<PagekeelException>>> faults() {
    Map<String, CompletableFuture<Optional<PagekeelException>>> answers = new LinkedHashMap<>();
    datasets.forEach(
        (names, probe) -> {
          CompletableFuture<Map<String, PagekeelException>> found = probe.recent();
          for (String name : names) {
            answers.put(
                name,
                found.handle(
                    (faults, failure) ->
                        Optional.ofNullable(failure == null ? faults.get(name) : reason(failure))));
          }
        });
    return answers;
  }

  private static PagekeelException reason(Throwable wrapped) {
    return PagekeelException.from(requireNonNullElse(wrapped.getCause(), wrapped));
  }

  /** One question. Callers share the answer that is under way, or that has just come. */
  private static final class Probe<T> {
    private final Supplier<T> question;
    private @Nullable CompletableFuture<T> answer;
    private volatile long answeredAt;

    Probe(Supplier<T> question) {
      this.question = question;
    }

    synchronized CompletableFuture<T> recent() {
      if (answer == null || (answer.isDone() && System.nanoTime() - answeredAt > FRESH_NANOS)) {
        answer = CompletableFuture.supplyAsync(this::ask, Probe::inBackground);
      }
      return answer;
    }

    private T ask() {
      try {
        return question.get();
      } finally {
        answeredAt = System.nanoTime();
      }
    }

    private static void inBackground(Runnable task) {
      Thread thread = new Thread(task, "pagekeel-health");
      thread.setDaemon(true);
      thread.start();
    }
  }
}
