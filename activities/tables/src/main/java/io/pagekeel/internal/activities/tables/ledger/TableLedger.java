package io.pagekeel.internal.activities.tables.ledger;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.RejectedRow;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.activities.engine.ledger.StoredPlan;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.workflows.JobId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of one job and one table, in the schema {@code pagekeel_ledger} of that table's
 * database.
 */
public final class TableLedger implements Ledger {
  /** A step over a whole pass takes as long as its rows do. */
  public static final Database.Session UNHURRIED =
      new Database.Session(
          Map.of("statement_timeout", "0", "idle_in_transaction_session_timeout", "10min"),
          List.of());

  private final Database database;
  private final LedgerKey key;
  private final RunnerLock runnerLock;
  private final RecordParser parser;

  /** Whether the schema was found, in a version that this release can read. */
  private volatile boolean isReadable;

  /** Asks {@code table} for the table's full name when it first needs it. */
  public TableLedger(Database database, JobId job, Supplier<String> table, RunnerLock runnerLock) {
    this(database, new LedgerKey(job.text(), table, /* forComparisons= */ false), runnerLock);
  }

  private TableLedger(Database database, LedgerKey key, RunnerLock runnerLock) {
    this.database = database;
    this.key = key;
    this.runnerLock = runnerLock;
    this.parser = new RecordParser("a row of job \"" + key.job() + "\" in " + this);
  }

  /** The same job's ledger for a table of its group. Takes that table's full name. */
  public TableLedger of(String table) {
    return new TableLedger(
        database, new LedgerKey(key.job(), () -> table, /* forComparisons= */ false), runnerLock);
  }

  /** The ledger that all the dates and arguments of this job share. */
  public TableLedger ofAllRuns() {
    return new TableLedger(
        database,
        new LedgerKey(JobId.parse(key.job()).name(), key.table(), key.forComparisons()),
        runnerLock);
  }

  /** The footprints that this job has left on its table, with whichever date or arguments. */
  public List<TargetSample> footprintsOfAllRuns(Connection connection) throws SQLException {
    String query =
        """
        select m.mark from pagekeel_ledger.jobs j join pagekeel_ledger.marks m on m.job = j.id
        where j.target = ? and split_part(j.job, ?, 1) = ? and m.kind = ?
        """;
    return Sql.of(query, key.table().get(), "?", ofAllRuns().job(), JobRecords.FOOTPRINT)
        .list(connection, row -> parser.parse(row.getString(1), TargetSample.class));
  }

  /** The ledger of this table's comparisons, which run beside its other passes in a group. */
  public TableLedger forComparisons() {
    return new TableLedger(
        database, new LedgerKey(key.job(), key.table(), /* forComparisons= */ true), runnerLock);
  }

  public JobRecords records(Connection connection) {
    return job(connection, id());
  }

  public TableRecords ofTables(Connection connection) {
    return new TableRecords(connection, key.job(), parser);
  }

  public PendingRows held(Connection connection) {
    return new PendingRows(connection, key.job(), key.table().get());
  }

  public DifferenceStore findings(Connection connection, String pass) {
    return new DifferenceStore(connection, key.findingsOf(pass));
  }

  /** Work in a transaction, with a result. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  /** Work in a transaction, with none. */
  public interface Action {
    void run(Connection connection) throws SQLException;
  }

  @Override
  public Optional<LedgerHead> head() {
    String id = id();
    return read(
        connection -> {
          isReadable = isReadable || LedgerMigrations.version(connection) > 0;
          return isReadable ? job(connection, id).head() : Optional.empty();
        });
  }

  @Override
  public LedgerHead headOrCreate() {
    String id = id();
    Optional<LedgerHead> head =
        database.transact(
            Database.Session.PLAIN,
            tx ->
                LedgerMigrations.upgradeIfPresent(tx.connection())
                    ? job(tx.connection(), id).head()
                    : Optional.empty());
    if (head.isPresent()) {
      return head.get();
    }
    run(
        Database.Session.PLAIN,
        connection -> {
          LedgerMigrations.apply(connection);
          job(connection, id).createHead(key.job(), key.table().get());
        });
    return head().orElseThrow();
  }

  @Override
  public void open(LedgerHead seen, LedgerHead next, @Nullable StoredPlan fresh) {
    String id = id();
    run(
        UNHURRIED,
        connection -> {
          LedgerMigrations.apply(connection);
          JobRecords records = job(connection, id);
          if (!records.lockHead().equals(seen)) {
            return;
          }
          if (seen.open() != null && !seen.open().equals(next.open())) {
            pass(connection, seen.open()).dropExcept(fresh == null ? next.open() : fresh.earlier());
          }
          if (fresh != null) {
            if (fresh.plan().reading().changedFrom() == null) {
              records.storeFootprint(records.lockFootprint().orElse(TargetSample.NONE).emptied());
            }
            if (key.forComparisons()) {
              findings(connection, fresh.plan().pass()).clear();
            }
            pass(connection, requireNonNull(next.open())).create(fresh);
          }
          records.storeHead(next);
        });
  }

  public PassTransactions transactions(OpenPass pass) {
    return new PassTransactions(database, id(), parser, pass);
  }

  @Override
  public void erase() {
    for (TableLedger ledger : List.of(forComparisons(), this)) {
      if (ledger.head().isPresent()) {
        String id = ledger.id();
        run(UNHURRIED, connection -> job(connection, id).erase());
      }
    }
  }

  /** The job whose ledger it is, as {@link JobId#text} spells it. */
  public String job() {
    return key.job();
  }

  public String table() {
    return key.table().get();
  }

  @Override
  public Optional<StoredPlan> plan(String pass) {
    return read(connection -> pass(connection, pass).plan());
  }

  @Override
  public void amend(String pass, StoredPlan plan) {
    if (!database.transact(Database.Session.PLAIN, tx -> pass(tx.connection(), pass).amend(plan))) {
      throw LedgerRecords.closed();
    }
  }

  @Override
  public Optional<Receipt> receipt(String pass, int range, long page) {
    return read(connection -> pass(connection, pass).receipt(range, page));
  }

  @Override
  public Optional<Receipt> last(String pass, int range) {
    return read(connection -> pass(connection, pass).last(range));
  }

  @Override
  public boolean claim(String pass, String name) {
    return database.transact(
        Database.Session.PLAIN, tx -> new PassClaims(tx.connection(), pass).claim(name));
  }

  @Override
  public void unclaim(String pass, String name) {
    run(Database.Session.PLAIN, connection -> new PassClaims(connection, pass).unclaim(name));
  }

  @Override
  public <T> Optional<T> record(String kind, Class<T> type) {
    String id = id();
    return read(connection -> job(connection, id).read(kind, type));
  }

  @Override
  public void setRecord(String kind, @Nullable Object record) {
    String id = id();
    // Every step removes the last error, which is seldom there. Looking takes one round trip, and a
    // transaction seven.
    if (record == null && read(connection -> job(connection, id).text(kind)).isEmpty()) {
      return;
    }
    run(
        Database.Session.PLAIN,
        connection -> {
          JobRecords records = job(connection, id);
          if (records.areKept()) {
            records.set(kind, record);
          }
        });
  }

  @Override
  public <T> boolean replaceRecord(String kind, Class<T> type, Optional<T> seen, T record) {
    String id = id();
    return database.transact(
        Database.Session.PLAIN,
        tx -> {
          JobRecords records = job(tx.connection(), id);
          if (!records.areKept() || !records.lock(kind, type).equals(seen)) {
            return false;
          }
          records.set(kind, record);
          return true;
        });
  }

  @Override
  public RunnerLock runnerLock() {
    return runnerLock;
  }

  @Override
  public Optional<String> configuredPath() {
    return Optional.empty();
  }

  @Override
  public boolean mayGoBack() {
    return true;
  }

  @Override
  public void forEachRejected(Consumer<RejectedRow> reader) {
    run(
        UNHURRIED,
        connection -> {
          if (LedgerMigrations.upgradeIfPresent(connection)) {
            PendingRows.forEachRejected(connection, key.job(), reader);
          }
        });
  }

  @Override
  public Optional<RowChanges> takeChanges() {
    if (head().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        database.transact(Database.Session.PLAIN, tx -> ChangeCounts.take(tx.connection(), key)));
  }

  /** Empty if the database has no ledger. */
  private <T> Optional<T> read(Work<Optional<T>> query) {
    try {
      return database.withAutocommit(tx -> query.run(tx.connection()));
    } catch (PagekeelException e) {
      if (SqlErrors.hasState(e, SqlErrors.UNDEFINED_TABLE)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private void run(Database.Session session, Action action) {
    database.transact(
        session,
        tx -> {
          action.run(tx.connection());
          return true;
        });
  }

  private JobRecords job(Connection connection, String id) {
    return new JobRecords(connection, id, parser);
  }

  private PassRecords pass(Connection connection, String pass) {
    return new PassRecords(connection, pass, parser);
  }

  /** The first call takes a connection of its own, so it comes before a transaction begins. */
  public String id() {
    return key.id();
  }

  @Override
  public String toString() {
    return "the schema pagekeel_ledger of " + database;
  }
}
