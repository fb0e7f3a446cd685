package io.pagekeel.internal.activities.tables.ledger;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One job's head and its other records that outlive a pass, as one transaction sees them. */
public final class JobRecords {

  static final String FOOTPRINT = "footprint";

  private final Connection connection;
  private final String id;
  private final RecordParser parser;

  JobRecords(Connection connection, String id, RecordParser parser) {
    this.connection = connection;
    this.id = id;
    this.parser = parser;
  }

  /**
   * False until some job has made the ledger's tables in this database. Nothing can be read before.
   */
  public boolean areKept() throws SQLException {
    return LedgerMigrations.version(connection) > 0;
  }

  public Optional<LedgerHead> head() throws SQLException {
    return parser.first(
        connection,
        Sql.of("select head from pagekeel_ledger.jobs where id = ?", id),
        LedgerHead.class);
  }

  public LedgerHead lockHead() throws SQLException {
    return parser
        .first(
            connection,
            Sql.of("select head from pagekeel_ledger.jobs where id = ? for update", id),
            LedgerHead.class)
        .orElseThrow(LedgerRecords::closed);
  }

  /**
   * The name of another table for which the same job has an open pass that writes to {@code
   * identity}, as after a rename.
   */
  public Optional<String> formerName(String identity) throws SQLException {
    String query =
        """
        select other.target from pagekeel_ledger.jobs own
        join pagekeel_ledger.jobs other on other.job = own.job and other.id <> own.id
        join pagekeel_ledger.passes p on strpos(other.head, '"open":"' || p.id || '"') > 0
        where own.id = ? and strpos(p.plan, ?) > 0
        """;
    return Sql.of(query, id, "\"target\":" + Json.write(identity))
        .first(connection, row -> row.getString(1));
  }

  /** Unless the job has one. */
  void createHead(String job, String table) throws SQLException {
    Sql.of(
            "insert into pagekeel_ledger.jobs values (?, ?, ?, ?) on conflict do nothing",
            id,
            job,
            table,
            Json.write(LedgerHead.empty()))
        .run(connection);
  }

  void erase() throws SQLException {
    String open = lockHead().open();
    if (open != null) {
      new PassRecords(connection, open, parser).drop();
    }
    Sql.of("delete from pagekeel_ledger.marks where job = ?", id).run(connection);
    Sql.of("delete from pagekeel_ledger.jobs where id = ?", id).run(connection);
  }

  /**
   * Discards the unfinished pass, if there is one. It waits for the pages that are being committed.
   */
  public void closeOpenPass() throws SQLException {
    if (head().map(LedgerHead::open).isEmpty()) {
      return;
    }
    LedgerHead head = lockHead();
    if (head.open() != null) {
      new PassRecords(connection, head.open(), parser).drop();
      storeHead(
          new LedgerHead(
              head.version(),
              head.storage(),
              null,
              head.finished(),
              head.runs(),
              null,
              head.withdrawals()));
    }
  }

  void storeHead(LedgerHead head) throws SQLException {
    Sql.of("update pagekeel_ledger.jobs set head = ? where id = ?", Json.write(head), id)
        .run(connection);
  }

  /** The job has at most one record of each kind. */
  public <T> Optional<T> read(String kind, Class<T> type) throws SQLException {
    return parser.first(connection, selecting(kind), type);
  }

  Optional<String> text(String kind) throws SQLException {
    return selecting(kind).first(connection, row -> row.getString(1));
  }

  /** Whether this is the stored record. If so, it stays that until the transaction ends. */
  public boolean holds(String kind, Object record) throws SQLException {
    return Sql.of(
            "select from pagekeel_ledger.marks where job = ? and kind = ? and mark = ? for share",
            id,
            kind,
            Json.write(record))
        .exists(connection);
  }

  private Sql selecting(String kind) {
    return Sql.of("select mark from pagekeel_ledger.marks where job = ? and kind = ?", id, kind);
  }

  /**
   * Locked for the rest of the transaction. Empty for a pass or a watermark of release 0.1.0, and
   * then the caller stores one.
   */
  public Optional<TargetSample> lockFootprint() throws SQLException {
    return lock(FOOTPRINT, TargetSample.class);
  }

  /** Reads a record, and locks it for the rest of the transaction even if there is none yet. */
  <T> Optional<T> lock(String kind, Class<T> type) throws SQLException {
    Sql.of("select pg_advisory_xact_lock(hashtext(?), hashtext(?))", kind, id).run(connection);
    return read(kind, type);
  }

  public void storeFootprint(TargetSample footprint) throws SQLException {
    set(FOOTPRINT, footprint);
  }

  /** Stores the record, or with null removes it. */
  public void set(String kind, @Nullable Object record) throws SQLException {
    if (record == null) {
      Sql.of("delete from pagekeel_ledger.marks where job = ? and kind = ?", id, kind)
          .run(connection);
      return;
    }
    Sql.of(
            "insert into pagekeel_ledger.marks values (?, ?, ?) on conflict (job, kind) do update"
                + " set mark = excluded.mark",
            id,
            kind,
            Json.write(record))
        .run(connection);
  }
}
