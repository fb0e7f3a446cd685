package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.endpoint.fingerprint.RelationDescription;
import io.pagekeel.internal.endpoint.fingerprint.RowFilter;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshot;
import io.pagekeel.internal.endpoint.snapshot.SnapshotErrors;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.RelationVersion;
import io.pagekeel.internal.postgres.database.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A dataset and its database. Work that was done under a stale description of the table is
 * discarded, and done again.
 */
public final class ServedDataset {
  /** A page notices a change at once. This bounds how long a list of tools lags behind. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final long FRESH_UNDER_SNAPSHOT_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final int ATTEMPTS = 5;

  private final DatasetSpec spec;
  private final Database database;
  private final TenantIsolation isolation;
  private volatile @Nullable Seen seen;

  /** The latest description, and the {@link System#nanoTime} at which it was read. */
  private record Seen(RelationDescription description, Dataset dataset, long at) {}

  public ServedDataset(DatasetSpec spec, Database database) {
    this.spec = spec;
    this.database = database;
    this.isolation = new TenantIsolation(spec);
  }

  public DatasetSpec spec() {
    return spec;
  }

  public Dataset current() {
    return recent().dataset();
  }

  public Dataset refresh() {
    return describe().dataset();
  }

  /**
   * Whether a row may join or leave it without being written, because its {@code where} is not
   * immutable.
   */
  public boolean hasUnsteadyWhere() {
    RowFilter filter = recent().description().filter();
    return filter != null && filter.where().unsteady() != null;
  }

  private Seen recent() {
    return recent(null);
  }

  /**
   * Under a snapshot, each call compares the relation's version too, and the server stays the same.
   */
  private Seen recent(@Nullable HeldSnapshot snapshot) {
    Seen last = seen;
    if (last == null) {
      return describe();
    }
    boolean isOfItsServer =
        snapshot != null && last.description().home().server().equals(snapshot.server());
    long freshNanos = isOfItsServer ? FRESH_UNDER_SNAPSHOT_NANOS : FRESH_NANOS;
    return System.nanoTime() - last.at() < freshNanos ? last : describe();
  }

  private Seen describe() {
    Seen last = seen;
    seen = null;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      RelationDescription guess = attempt == 0 && last != null ? last.description() : null;
      Optional<RelationDescription> found =
          database.transact(
              Database.Session.PLAIN,
              tx -> {
                RelationDescription.Draft draft =
                    guess == null
                        ? draft(tx.connection(), Catalogue.read(tx.connection(), spec.table()))
                        : guess.asDraft(spec.table(), spec.tenancy().settings());
                return RelationDescription.confirm(tx.connection(), List.of(draft)).get(0);
              });
      if (found.isPresent()) {
        return remember(found.get());
      }
    }
    throw keepsChanging();
  }

  /**
   * Describes datasets of one database together, which spares each most of its round trips. Takes
   * the relation of each, as it was just read.
   */
  public static void refreshAll(Database database, Map<ServedDataset, Relation> datasets) {
    List<ServedDataset> all = List.copyOf(datasets.keySet());
    all.forEach(dataset -> dataset.seen = null);
    List<Optional<RelationDescription>> found =
        database.transact(
            Database.Session.PLAIN,
            tx -> {
              List<RelationDescription.Draft> drafts = new ArrayList<>();
              for (ServedDataset dataset : all) {
                drafts.add(dataset.draft(tx.connection(), requireNonNull(datasets.get(dataset))));
              }
              return RelationDescription.confirm(tx.connection(), drafts);
            });
    for (int i = 0; i < all.size(); i++) {
      found.get(i).ifPresent(all.get(i)::remember);
    }
  }

  private RelationDescription.Draft draft(Connection connection, Relation relation)
      throws SQLException {
    return RelationDescription.Draft.of(
        connection, spec.table(), spec.tenancy().settings(), spec.subset().where(), relation);
  }

  private Seen remember(RelationDescription description) {
    Dataset dataset = Dataset.resolve(spec, description.relation());
    if (spec.subset().hidesValues()) {
      checkHiddenValues(dataset);
    }
    Seen fresh = new Seen(description, dataset, System.nanoTime());
    seen = fresh;
    return fresh;
  }

  private void checkHiddenValues(Dataset dataset) {
    Database.Session session =
        new Database.Session(Map.of(), dataset.relation().typeSchemas())
            .withSecrets(spec.subset().masking().secrets());
    database.transact(
        session,
        tx -> {
          new HiddenValuesCheck(tx.connection(), dataset).run();
          return true;
        });
  }

  /** What to do with a selection. It is done again if the relation turns out to have changed. */
  public interface Work<T> {
    T run(Selection selection, Database.Transaction transaction) throws SQLException;
  }

  public Database database() {
    return database;
  }

  public CommitBarrier barrier() {
    return new CommitBarrier(database, spec);
  }

  public Selection select(Query query) {
    return read(query, (selection, tx) -> selection);
  }

  /** Runs {@code work} in one transaction, as the query's caller. */
  public <T> T read(Query query, Work<T> work) {
    HeldSnapshot snapshot = query.snapshot();
    Seen known = recent(snapshot);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        Optional<T> result =
            snapshot == null
                ? readIfCurrent(known, query, work)
                : readUnder(snapshot, known, query, work);
        if (result.isPresent()) {
          return result.get();
        }
      } catch (PagekeelException e) {
        if (e.code() == ErrorCode.SNAPSHOT_LOST) {
          throw e;
        }
        if (e.code().severity() == ErrorCode.Severity.TRANSIENT || isCurrent(known)) {
          throw new ReadFailures(database, known.description(), narrowed(known, query), query)
              .explain(e);
        }
        // The table has changed, and the query may succeed under its new description.
      }
      known = describe();
    }
    throw keepsChanging();
  }

  private <T> Optional<T> readIfCurrent(Seen known, Query query, Work<T> work) {
    RelationDescription description = known.description();
    Dataset dataset = narrowed(known, query);
    Database.Session session = Selection.session(description, spec, query.caller());
    Database.Work<Optional<T>> checked =
        tx -> {
          T result =
              confined(
                  description,
                  query,
                  tx,
                  () -> work.run(Selection.of(description, dataset, query, tx.connection()), tx));
          // Asked last, while the locks of the work's statements still keep DDL out.
          return description.stamp().holdsAtEnd(tx.connection())
              ? Optional.of(result)
              : Optional.empty();
        };
    if (query.incremental()) {
      return database.transactOnPrimary(session, () -> CommitBarrier.onStandby(spec), checked);
    }
    return database.transact(session, checked);
  }

  /**
   * A result, and the relation's version under the snapshot that it was read under.
   *
   * @param result empty if another relation had that name
   */
  private record Versioned<T>(Optional<T> result, RelationVersion version) {}

  /**
   * Empty if the description is stale. Throws {@code snapshot_lost} if the snapshot cannot show the
   * relation as it is defined now.
   */
  private <T> Optional<T> readUnder(HeldSnapshot snapshot, Seen known, Query query, Work<T> work) {
    RelationDescription description = known.description();
    Database.Session session = Selection.session(description, spec, query.caller());
    Versioned<T> read =
        snapshot.transact(
            session,
            description.dependencies().readsClock(),
            tx -> {
              Connection connection = tx.connection();
              RelationVersion version =
                  RelationVersion.read(connection, description.dependencies().relations());
              T result =
                  confined(
                      description,
                      query,
                      tx,
                      () -> {
                        Selection selection =
                            Selection.of(description, narrowed(known, query), query, connection);
                        return work.run(selection.under(snapshot, version), tx);
                      });
              Optional<String> rewritten =
                  description.readsUnknownTables()
                      ? RelationVersion.rewrittenTable(connection)
                      : Optional.empty();
              if (rewritten.isPresent()) {
                throw SnapshotErrors.altered(rewritten.get());
              }
              boolean readOwnRelation = description.ownsItsName(connection);
              return new Versioned<T>(
                  readOwnRelation ? Optional.of(result) : Optional.empty(), version);
            });
    return database.transact(
        session,
        fresh -> {
          RelationVersion present =
              RelationVersion.read(fresh.connection(), description.dependencies().relations());
          if (!read.version().equals(present)) {
            throw SnapshotErrors.altered(description.relation().name());
          }
          return description.stamp().holdsAtEnd(fresh.connection())
              ? read.result()
              : Optional.<T>empty();
        });
  }

  private interface Statements<T> {
    T run() throws SQLException;
  }

  /**
   * Refuses a caller whom nothing confines to its tenant, before the statements and again under
   * their locks.
   */
  private <T> T confined(
      RelationDescription description,
      Query query,
      Database.Transaction tx,
      Statements<T> statements)
      throws SQLException {
    isolation.refuseMissingTenant(description, query.caller(), tx.connection());
    isolation.require(description, query.caller(), tx.connection());
    T result = statements.run();
    isolation.require(description, query.caller(), tx.connection());
    return result;
  }

  private boolean isCurrent(Seen known) {
    return database.transact(
        Database.Session.PLAIN, tx -> known.description().stamp().holdsAtEnd(tx.connection()));
  }

  private static Dataset narrowed(Seen known, Query query) {
    Dataset dataset = known.dataset();
    if (!query.order().isEmpty()) {
      dataset = dataset.orderedBy(query.order());
    }

    ReadMode.Projection projection = query.reading().projection();
    if (projection != null) {
      dataset = dataset.projected(projection);
    } else if (!query.columns().isEmpty()) {
      dataset = dataset.withColumns(query.columns());
    }
    return dataset.readAs(query.reading());
  }

  private PagekeelException keepsChanging() {
    return ErrorCode.UNAVAILABLE.error(
        "the definition of " + spec.table() + " keeps changing while it is read",
        "Try again shortly.");
  }
}
