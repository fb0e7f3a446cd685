package io.pagekeel.internal.endpoint.limit;

import io.pagekeel.internal.endpoint.identity.Identity;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * A semaphore that is fair between clients. The last few permits, here called turns, go only to
 * clients that hold none, so no one client can keep the others out.
 */
public final class ConcurrencyLimiter {
  private final int perClient;
  private final int reserved;
  private final Map<Identity, Integer> held = new HashMap<>();
  private final Deque<Ticket> line = new ArrayDeque<>();
  private int free;

  /** One call's place in the line. */
  private static final class Ticket {
    final Identity client;
    final int mustLeave;

    /** Its own signal, so that a free turn wakes one thread and not the whole line. */
    final CountDownLatch called = new CountDownLatch(1);

    Ticket(Identity client, int mustLeave) {
      this.client = client;
      this.mustLeave = mustLeave;
    }
  }

  /** Closing it gives the turn back. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  /** {@code reserved} of the {@code total} turns are kept for clients that hold none. */
  public ConcurrencyLimiter(int total, int perClient, int reserved) {
    this.free = total;
    this.perClient = perClient;
    this.reserved = reserved;
  }

  /**
   * Empty if there was none within {@code patience}. Calls that may go, go in the order of their
   * arrival.
   *
   * @param mustLeave how many must be free afterwards, even if this is the client's first
   */
  public Optional<Turn> take(Identity caller, int mustLeave, Duration patience) {
    Ticket mine = new Ticket(caller.withoutScopes(), mustLeave);
    join(mine);
    boolean hasTurn = isCalledWithin(mine, patience) || !leave(mine);
    return hasTurn ? Optional.of(() -> giveBack(mine.client)) : Optional.empty();
  }

  private static boolean isCalledWithin(Ticket ticket, Duration patience) {
    try {
      return ticket.called.await(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private synchronized void join(Ticket ticket) {
    line.add(ticket);
    handOutTurns();
  }

  /** Returns false if the ticket has got its turn meanwhile. */
  private synchronized boolean leave(Ticket ticket) {
    return line.remove(ticket);
  }

  private void handOutTurns() {
    Iterator<Ticket> waiting = line.iterator();
    while (free > 0 && waiting.hasNext()) {
      Ticket next = waiting.next();
      if (mayGo(next)) {
        waiting.remove();
        free--;
        held.merge(next.client, 1, Integer::sum);
        next.called.countDown();
      }
    }
  }

  private boolean mayGo(Ticket ticket) {
    int own = held.getOrDefault(ticket.client, 0);
    return own < perClient && free > ticket.mustLeave && (own == 0 || free > reserved);
  }

  private synchronized void giveBack(Identity client) {
    free++;
    held.merge(client, -1, Integer::sum);
    held.remove(client, 0);
    handOutTurns();
  }
}
