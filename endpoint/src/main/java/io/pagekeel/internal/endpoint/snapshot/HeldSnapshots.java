package io.pagekeel.internal.endpoint.snapshot;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.catalogue.Servers;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes snapshots for jobs, and lets each go when its job releases it, stops renewing it, or has
 * had it for too long.
 */
public final class HeldSnapshots implements AutoCloseable {
  public static final Duration SWEEP_INTERVAL = Duration.ofSeconds(2);

  /** The most snapshots of one client. Each takes a connection, and holds back vacuum. */
  private static final int MAX_OF_ONE_CLIENT = 16;

  private final KeyRing keys;
  private final Clock clock;
  private final Duration lifetime;
  private final Map<String, HeldSnapshot> held = new ConcurrentHashMap<>();

  public HeldSnapshots(KeyRing keys, Clock clock, Duration lifetime) {
    this.keys = keys;
    this.clock = clock;
    this.lifetime = lifetime;
  }

  /** The source's present horizon and WAL position, with no snapshot held. */
  public static SourceSnapshot describe(Database database) {
    return database.transact(
        Database.Session.PLAIN.repeatable(),
        tx -> {
          Connection connection = tx.connection();
          long horizon = XminHorizon.ofSnapshot(connection).xid();
          SourceFingerprint.Server server = Servers.identify(connection);
          Long wal = Servers.walBytes(connection, server.standby()).orElse(null);
          return new SourceSnapshot(
              Digests.randomHex(16),
              null,
              null,
              horizon,
              server.database(),
              server.standby(),
              wal,
              wal);
        });
  }

  /** Takes a snapshot and holds it. A job's {@code closing} snapshot has no time limit. */
  public SourceSnapshot take(Database database, Identity client, boolean closing) {
    refuseTooMany(client);
    HoldingTransaction holder = HoldingTransaction.connect(database);
    try {
      return take(holder, database, client, closing);
    } catch (SQLException e) {
      holder.close();
      throw database.explain(e);
    }
  }

  private SourceSnapshot take(
      HoldingTransaction holder, Database database, Identity client, boolean closing)
      throws SQLException {
    String id = Digests.randomHex(16);
    Before before = holder.before(tx -> Before.read(tx.connection()));
    SourceFingerprint.Server server = before.server();
    Database.Transaction transaction = holder.begin(id, null);
    Connection connection = transaction.connection();
    Database.ExportedSnapshot exported = server.standby() ? null : export(connection);
    long horizon = XminHorizon.ofSnapshot(connection, before.otherTransactions()).xid();
    Long walAfter = Servers.walBytes(connection, server.standby()).orElse(null);
    // A standby that has replayed no commit since it started does not say how old its rows are.
    String asOf = requireNonNullElse(transaction.asOf(), clock.instant().toString());
    Long expiresAt = closing ? null : clock.millis() + lifetime.toMillis();
    SnapshotToken token =
        new SnapshotToken(id, owner(database, client), exported, asOf, horizon, expiresAt);
    held.put(id, new HeldSnapshot(token, client.withoutScopes(), database, holder, server, clock));
    return new SourceSnapshot(
        id,
        token.write(keys),
        asOf,
        horizon,
        server.database(),
        server.standby(),
        before.wal(),
        walAfter);
  }

  /** What is read just before a snapshot is taken. */
  private record Before(
      SourceFingerprint.Server server, @Nullable Long wal, List<Long> otherTransactions) {
    static Before read(Connection connection) throws SQLException {
      SourceFingerprint.Server server = Servers.identify(connection);
      Long wal = Servers.walBytes(connection, server.standby()).orElse(null);
      return new Before(server, wal, XminHorizon.transactionsOfOtherDatabases(connection));
    }
  }

  private static Database.ExportedSnapshot export(Connection connection) throws SQLException {
    return Sql.of("select pg_export_snapshot(), " + Database.SNAPSHOT_DIGEST)
        .list(connection, row -> new Database.ExportedSnapshot(row.getString(1), row.getString(2)))
        .get(0);
  }

  private void refuseTooMany(Identity client) {
    long own =
        held.values().stream()
            .filter(snapshot -> snapshot.client().equals(client.withoutScopes()))
            .count();
    if (own >= MAX_OF_ONE_CLIENT) {
      throw ErrorCode.RATE_LIMITED
          .error(
              "client \""
                  + client.client()
                  + "\" already has "
                  + MAX_OF_ONE_CLIENT
                  + " snapshots, each for a job that is running",
              "The job goes on by itself when one of those has ended.")
          .withRetryAfter(Duration.ofSeconds(1));
    }
  }

  /** Renews its lease, or throws {@code snapshot_lost}. */
  public HeldSnapshot use(String text, Database database, Identity client) {
    SnapshotToken token = own(text, database, client).orElseThrow(() -> SnapshotErrors.ended());
    if (token.hasExpired(clock)) {
      drop(token.id());
      throw SnapshotErrors.expired();
    }
    HeldSnapshot snapshot = held.computeIfAbsent(token.id(), id -> share(token, database, client));
    snapshot.renew();
    return snapshot;
  }

  /** Like {@link #use}, and also asks the server. */
  public void renew(String text, Database database, Identity client) {
    use(text, database, client).requireAlive();
  }

  /**
   * Holds a snapshot that another instance has taken, which tells that instance that the job is
   * alive.
   */
  private HeldSnapshot share(SnapshotToken token, Database database, Identity client) {
    if (token.exported() == null) {
      throw SnapshotErrors.endedByStandby();
    }
    HoldingTransaction holder = HoldingTransaction.connect(database);
    try {
      holder.begin(token.id(), token.exported());
      return new HeldSnapshot(token, client.withoutScopes(), database, holder, null, clock);
    } catch (SQLException e) {
      holder.close();
      PagekeelException failure = database.explain(e);
      throw SqlErrors.isMissingSnapshot(failure)
          ? SnapshotErrors.ended().causedBy(failure)
          : failure;
    }
  }

  public void release(String text, Database database, Identity client) {
    own(text, database, client).map(SnapshotToken::id).ifPresent(this::drop);
  }

  private Optional<SnapshotToken> own(String text, Database database, Identity client) {
    return SnapshotToken.read(text, keys)
        .filter(token -> token.owner().equals(owner(database, client)));
  }

  private static String owner(Database database, Identity client) {
    return Digests.id(client.client(), client.tenant(), client.environment(), database.name());
  }

  /** Call it every {@link #SWEEP_INTERVAL}. */
  public void sweep() {
    held.forEach(
        (id, snapshot) -> {
          if (!mayStay(snapshot)) {
            drop(id);
          }
        });
  }

  private boolean mayStay(HeldSnapshot snapshot) {
    try {
      return !snapshot.token().hasExpired(clock) && snapshot.isAlive() && snapshot.isWanted();
    } catch (PagekeelException unreachable) {
      return false;
    }
  }

  private void drop(String id) {
    HeldSnapshot snapshot = held.remove(id);
    if (snapshot != null) {
      snapshot.close();
    }
  }

  @Override
  public void close() {
    held.keySet().forEach(this::drop);
  }
}
