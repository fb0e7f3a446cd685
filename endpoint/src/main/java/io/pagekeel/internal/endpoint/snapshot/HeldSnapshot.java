package io.pagekeel.internal.endpoint.snapshot;

import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A snapshot that this instance of the endpoint holds, under a lease that its job renews. */
public final class HeldSnapshot {
  private static final Duration LEASE = Duration.ofSeconds(20);

  private final SnapshotToken token;
  private final Identity client;
  private final Database database;
  private final HoldingTransaction holder;
  private final SourceFingerprint.@Nullable Server server;
  private final AtomicInteger calls = new AtomicInteger();
  private final Clock clock;
  private volatile long renewedAt;

  HeldSnapshot(
      SnapshotToken token,
      Identity client,
      Database database,
      HoldingTransaction holder,
      SourceFingerprint.@Nullable Server server,
      Clock clock) {
    this.clock = clock;
    this.renewedAt = clock.millis();
    this.token = token;
    this.client = client;
    this.database = database;
    this.holder = holder;
    this.server = server;
  }

  /** Null if another instance has taken the snapshot. */
  public SourceFingerprint.@Nullable Server server() {
    return server;
  }

  private boolean wasTakenHere() {
    return server != null;
  }

  /**
   * Runs {@code work} under the snapshot.
   *
   * @param readsClock whether its rows depend on {@code now()}, which differs in each transaction
   *     that imports the snapshot
   */
  public <T> T transact(Database.Session session, boolean readsClock, Database.Work<T> work) {
    Database.Work<T> atInstant =
        tx -> work.run(new Database.Transaction(tx.connection(), token.asOf()));
    Database.ExportedSnapshot exported = token.exported();
    calls.incrementAndGet();
    try {
      return exported == null || readsClock
          ? readThroughHolder(session, atInstant)
          : database.transact(session.importing(exported), atInstant);
    } catch (PagekeelException e) {
      throw SqlErrors.isMissingSnapshot(e) ? SnapshotErrors.ended().causedBy(e) : e;
    } finally {
      renew();
      calls.decrementAndGet();
    }
  }

  private <T> T readThroughHolder(Database.Session session, Database.Work<T> work) {
    if (!wasTakenHere()) {
      throw SnapshotErrors.heldElsewhere();
    }
    try {
      return holder.read(session, work);
    } catch (SQLException e) {
      requireAlive();
      throw database.explain(e);
    }
  }

  public SnapshotFacts facts(String tableVersion) {
    return new SnapshotFacts(token.id(), token.asOf(), token.horizon(), tableVersion);
  }

  void requireAlive() {
    if (!holder.isAlive()) {
      throw token.exported() == null ? SnapshotErrors.endedByStandby() : SnapshotErrors.ended();
    }
  }

  boolean isAlive() {
    return holder.isAlive();
  }

  void renew() {
    renewedAt = clock.millis();
  }

  /**
   * Whether its job still uses it. The job's calls may go to another instance, which then holds the
   * snapshot too, under the same application name.
   */
  boolean isWanted() {
    if (calls.get() > 0 || Math.abs(clock.millis() - renewedAt) < LEASE.toMillis()) {
      return true;
    }
    Sql holders =
        Sql.of(
            "select count(*) from pg_stat_activity where application_name = ?",
            HoldingTransaction.applicationName(token.id()));
    return wasTakenHere()
        && database.transact(Database.Session.PLAIN, tx -> holders.number(tx.connection())) > 1;
  }

  SnapshotToken token() {
    return token;
  }

  Identity client() {
    return client;
  }

  void close() {
    holder.close();
  }
}
