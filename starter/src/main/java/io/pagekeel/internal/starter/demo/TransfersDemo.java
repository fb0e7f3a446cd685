package io.pagekeel.internal.starter.demo;

import com.google.common.util.concurrent.Uninterruptibles;
import io.pagekeel.internal.postgres.database.Sql;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/** A mirror of two tables between which money moves, with a real SIGKILL while it writes. */
final class TransfersDemo {
  private static final String SOURCE = "bank";
  private static final String COPY = "bank_copy";
  private static final int ACCOUNTS = 20_000;
  private static final int FIRST_BALANCE = 100;
  private static final long TOTAL = 2L * ACCOUNTS * FIRST_BALANCE;
  private static final Duration POLL = Duration.ofMillis(20);

  private static final String TRANSFER =
      """
      with taken as (update checking set balance = balance - 7 where id = ?::int)
      update savings set balance = balance + 7 where id = ?::int
      """;

  private final DemoRunner runner;
  private final EmbeddedPostgres postgres;

  TransfersDemo(DemoRunner runner, EmbeddedPostgres postgres) {
    this.runner = runner;
    this.postgres = postgres;
  }

  /** Returns whether everything went as promised. */
  boolean run() throws IOException, SQLException, InterruptedException {
    createDatabases();
    SteadyWriter writer = new SteadyWriter(database(SOURCE), TransfersDemo::transfer);
    writer.start();
    try {
      return tell();
    } finally {
      writer.stop();
    }
  }

  private void createDatabases() throws SQLException {
    try (Connection connection = postgres.getPostgresDatabase().getConnection()) {
      Sql.of("create database " + SOURCE).run(connection);
      Sql.of("create database " + COPY).run(connection);
    }
    try (Connection connection = database(SOURCE).getConnection()) {
      for (String table : List.of("checking", "savings")) {
        Sql.format("create table %s (id int primary key, balance bigint)", table).run(connection);
        Sql.format(
                "insert into %s select generate_series(1, %s), %s", table, ACCOUNTS, FIRST_BALANCE)
            .run(connection);
      }
    }
  }

  private static List<Sql> transfer(long round) {
    String from = Long.toString(1 + round * 7919 % ACCOUNTS);
    String to = Long.toString(1 + round * 104_729 % ACCOUNTS);
    return List.of(Sql.of(TRANSFER, from, to));
  }

  private boolean tell() throws IOException, SQLException, InterruptedException {
    runner.say(
        "Mirroring two tables that hold %,d in all, while a writer moves money between them.",
        TOTAL);
    DemoRunner.result(startSync());
    Balances loaded = show("After the first run");

    boolean killed = killWhileItWrites();
    Balances interrupted = show("After the kill");

    DemoRunner.result(startSync());
    Balances followed = show("After the same command again");

    return killed
        && loaded.total() == TOTAL
        && interrupted.equals(loaded)
        && followed.total() == TOTAL
        && followed.savings() > loaded.savings();
  }

  /** Locks the copy's savings, so that the run stops at a known place in its transaction. */
  private boolean killWhileItWrites() throws IOException, SQLException, InterruptedException {
    try (Connection locker = database(COPY).getConnection()) {
      locker.setAutoCommit(false);
      Sql.of("select from savings for update").run(locker);
      Process sync = startSync();
      Sql waiting = Sql.of("select from pg_locks where locktype = 'transactionid' and not granted");
      while (sync.isAlive() && !waiting.exists(locker)) {
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
      if (!sync.isAlive()) {
        return false;
      }
      runner.say("The second run is writing to the copy: kill -9 of it (pid %d).", sync.pid());
      sync.destroyForcibly().waitFor();
      return true;
    }
  }

  private Process startSync() throws IOException {
    return runner.start(
        "sync", postgres.getJdbcUrl("postgres", SOURCE), postgres.getJdbcUrl("postgres", COPY));
  }

  private record Balances(long checking, long savings) {
    long total() {
      return checking + savings;
    }
  }

  private Balances show(String when) throws SQLException {
    try (Connection connection = database(COPY).getConnection()) {
      Balances copy =
          Sql.of("select (select sum(balance) from checking), (select sum(balance) from savings)")
              .list(connection, row -> new Balances(row.getLong(1), row.getLong(2)))
              .get(0);
      runner.say(
          "%s, the copy holds %,d + %,d = %,d.",
          when, copy.checking(), copy.savings(), copy.total());
      return copy;
    }
  }

  private DataSource database(String name) {
    return postgres.getDatabase("postgres", name);
  }
}
