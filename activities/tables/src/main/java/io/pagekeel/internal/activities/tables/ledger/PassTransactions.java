package io.pagekeel.internal.activities.tables.ledger;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The transactions of one pass into a table. None outlasts the pass, and each fails once that is
 * closed.
 */
public final class PassTransactions {

  private final Database database;
  private final String ledgerId;
  private final RecordParser parser;
  private final OpenPass pass;

  PassTransactions(Database database, String ledgerId, RecordParser parser, OpenPass pass) {
    this.database = database;
    this.ledgerId = ledgerId;
    this.parser = parser;
    this.pass = pass;
  }

  /** Runs work in a transaction, and stores how many rows it has changed. */
  public <T> T run(Database.Session session, TableLedger.Work<T> work) {
    return whileOpen(
        session,
        connection -> {
          T result = work.run(connection);
          ChangeCounts.store(connection, jobRecords(connection));
          return result;
        });
  }

  private <T> T whileOpen(Database.Session session, TableLedger.Work<T> work) {
    return database.transact(
        session,
        tx -> {
          lockPass(tx.connection());
          return work.run(tx.connection());
        });
  }

  private void lockPass(Connection connection) throws SQLException {
    try {
      if (passRecords(connection).lock()) {
        return;
      }
    } catch (SQLException e) {
      if (SqlErrors.UNDEFINED_TABLE.equals(e.getSQLState())) {
        throw LedgerRecords.wentBack().causedBy(e);
      }
      throw e;
    }
    boolean wasOpened =
        jobRecords(connection).head().filter(head -> head.knows(pass.id())).isPresent();
    throw wasOpened ? LedgerRecords.closed() : LedgerRecords.wentBack();
  }

  /**
   * Commits {@code mine} together with what {@code write} does, unless another attempt has
   * committed the page. Returns the receipt of whichever won.
   */
  public Receipt commit(Receipt mine, TableLedger.Action write) {
    return commitStaged(
        mine,
        connection -> {
          write.run(connection);
          ChangeCounts.store(connection, jobRecords(connection));
        });
  }

  /** Like {@link #commit}, but stores no change counts. A page that is only staged has none. */
  public Receipt commitStaged(Receipt mine, TableLedger.Action write) {
    boolean won =
        whileOpen(
            Database.Session.PLAIN,
            connection -> {
              // The receipt goes first, so that a rival waits here, and writes no row.
              if (!passRecords(connection).add(mine)) {
                return false;
              }
              write.run(connection);
              return true;
            });
    return won ? mine : pass.receipt(mine.range(), mine.page()).orElseThrow(LedgerRecords::closed);
  }

  /** Where the ranges end, once the signed pages are seen to tile them. */
  public List<Position> verify(SignatureVerifier trust) {
    List<Position> ends = pass.positions(0);
    if (!ends.stream().allMatch(Position::done) || hasGaps()) {
      throw LedgerRecords.wentBack();
    }
    pass.verify(trust);
    return ends;
  }

  /** Release 0.1.0 went on past the pages that a failover had lost. */
  public void refuseGaps() {
    if (hasGaps()) {
      throw ErrorCode.TARGET_CHANGED.error(
          "the target lost some pages of the unfinished pass, as after a failover",
          "Run the job again.");
    }
  }

  private boolean hasGaps() {
    return run(Database.Session.PLAIN, connection -> passRecords(connection).hasGaps());
  }

  /**
   * Closes the pass together with what {@code publish} does, which returns what the head records.
   */
  public void finish(Totals verified, TableLedger.Work<LedgerHead.Finished> publish) {
    finish(TableLedger.UNHURRIED, verified, publish);
  }

  public void finish(
      Database.Session session, Totals verified, TableLedger.Work<LedgerHead.Finished> publish) {
    database.transact(
        session,
        tx -> {
          Connection connection = tx.connection();
          JobRecords job = jobRecords(connection);
          LedgerHead head = job.lockHead();
          head.requireOpen(pass.id());
          PassRecords records = passRecords(connection);
          if (records.pages() != verified.pages()) {
            throw LedgerRecords.wentBack();
          }
          waitForDiskAtCommit(connection);
          LedgerHead.Finished finished = publish.run(connection);
          job.storeHead(head.finishing(finished));
          records.drop();
          ChangeCounts.store(connection, job);
          return finished;
        });
  }

  /** The pages may have been committed without waiting for the disk. This waits for them all. */
  public static void waitForDiskAtCommit(Connection connection) throws SQLException {
    Sql.of(
            "select set_config('synchronous_commit', 'local', true) where"
                + " current_setting('synchronous_commit') = 'off'")
        .run(connection);
  }

  private JobRecords jobRecords(Connection connection) {
    return new JobRecords(connection, ledgerId, parser);
  }

  private PassRecords passRecords(Connection connection) {
    return new PassRecords(connection, pass.id(), parser);
  }

  /** Whether every page's evidence says that it was read under this snapshot. */
  public boolean isOfSnapshot(Connection connection, String id) throws SQLException {
    return passRecords(connection).receipts().stream()
        .map(receipt -> receipt.evidence().instant())
        .allMatch(instant -> instant != null && instant.id().equals(id));
  }
}
