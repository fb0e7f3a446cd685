package io.pagekeel.internal.starter.demo;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import javax.sql.DataSource;

/** Keeps a database changing while the demo reads it. */
final class SteadyWriter {
  private static final long PAUSE_MILLIS = 20;

  private final DataSource database;
  private final LongFunction<List<Sql>> statementsOfRound;
  private final AtomicLong rounds = new AtomicLong();
  private final AtomicLong commits = new AtomicLong();
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

  /** Each statement is committed by itself. Rounds are numbered from 1. */
  SteadyWriter(DataSource database, LongFunction<List<Sql>> statementsOfRound) {
    this.database = database;
    this.statementsOfRound = statementsOfRound;
  }

  void start() {
    Future<?> unused =
        thread.scheduleWithFixedDelay(this::writeRound, 0, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
  }

  private void writeRound() {
    try (Connection connection = database.getConnection()) {
      for (Sql statement : statementsOfRound.apply(rounds.incrementAndGet())) {
        statement.run(connection);
        commits.incrementAndGet();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns how many statements were committed. */
  long stop() throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(10, TimeUnit.SECONDS);
    return commits.get();
  }
}
