package io.pagekeel.internal.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/**
 * Reads a series of things in order, and has the next few under way meanwhile. It holds no more
 * than those few.
 */
public final class ReadAhead<K, V> implements AutoCloseable {
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "read-ahead");
            thread.setDaemon(true);
            return thread;
          });

  private final Iterator<K> keys;
  private final int atOnce;
  private final Reader<K, V> reader;
  private final Consumer<V> discard;
  private final Queue<CompletableFuture<V>> underWay = new ArrayDeque<>();

  /** Reads one thing. */
  public interface Reader<K, V> {
    V read(K key) throws IOException;
  }

  /**
   * @param atOnce with 1, each is read in its turn, by the caller's thread
   * @param discard takes what was read ahead and never asked for
   */
  public ReadAhead(Iterator<K> keys, int atOnce, Reader<K, V> reader, Consumer<V> discard) {
    this.keys = keys;
    this.atOnce = atOnce;
    this.reader = reader;
    this.discard = discard;
  }

  /** For things that hold nothing open. */
  public ReadAhead(Iterator<K> keys, int atOnce, Reader<K, V> reader) {
    this(keys, atOnce, reader, unused -> {});
  }

  public boolean hasNext() {
    return !underWay.isEmpty() || keys.hasNext();
  }

  /**
   * The next in order. A read that has failed throws in its own turn, and an {@link IOException}
   * comes as an {@link UncheckedIOException}.
   */
  public V next() {
    if (atOnce == 1) {
      return read(keys.next());
    }

    while (underWay.size() < atOnce && keys.hasNext()) {
      K key = keys.next();
      underWay.add(CompletableFuture.supplyAsync(() -> read(key), THREADS));
    }

    try {
      return underWay.remove().join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  private V read(K key) {
    try {
      return reader.read(key);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Does not wait for the reads that are under way. Each is discarded when it ends. */
  @Override
  public void close() {
    while (!underWay.isEmpty()) {
      var unused = underWay.remove().thenAccept(discard);
    }
  }
}
