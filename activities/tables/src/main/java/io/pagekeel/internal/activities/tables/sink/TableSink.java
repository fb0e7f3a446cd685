package io.pagekeel.internal.activities.tables.sink;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.tables.ledger.PageRow;
import io.pagekeel.internal.activities.tables.ledger.PendingRows;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TargetSample;
import io.pagekeel.internal.activities.tables.write.AlteringTriggers;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetChangeDetector;
import io.pagekeel.internal.activities.tables.write.TargetRowSecurity;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.activities.tables.write.UnmaskedRows;
import io.pagekeel.internal.activities.tables.write.WithheldColumns;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table. Each page commits with its receipt; under {@code replace} it waits in the ledger for the
 * end.
 */
public final class TableSink implements Sink {

  private final TargetTable table;
  private final WriteMode write;
  private final TableLedger ledger;
  private final WritePolicy policy;
  private final TargetUse use;

  public TableSink(TargetTable table, TableLedger ledger, WriteMode write, WritePolicy policy) {
    this.table = table;
    this.ledger = ledger;
    this.write = write;
    this.policy = policy;
    this.use =
        write == WriteMode.REPLACE && policy.rejects().allowed()
            ? TargetUse.REPLACE_IN_PLACE
            : write.use;
  }

  @Override
  public Traits traits() {
    Discarding discarding =
        write == WriteMode.REPLACE ? Discarding.LEAVES_NO_TRACE : Discarding.LEAVES_ROWS;
    return new Traits(PageFormat.of(RowFormat.CSV), ReadMode.BY_KEY, discarding);
  }

  @Override
  public TableLedger ledger() {
    return ledger;
  }

  @Override
  public void check() {
    table.name();
  }

  @Override
  public void checkFit(Scope scope) {
    use.checkSource(scope.layout());
    transact(
        connection ->
            table.exists(connection) ? Optional.of(fitting(connection, scope)) : Optional.empty());
  }

  private <T> T transact(TableLedger.Work<T> work) {
    // Resolving the name takes a connection of its own, so it comes first.
    table.name();
    return table.database().transact(Database.Session.PLAIN, tx -> work.run(tx.connection()));
  }

  private TableMapping fitting(Connection connection, Scope scope) throws SQLException {
    TableMapping target = TableMapping.of(connection, table.name(), scope.layout(), use);
    TargetTable.refuseOwnSource(connection, target, scope, write == WriteMode.REPLACE);
    if (write == WriteMode.REPLACE && !policy.acceptsRowSecurity()) {
      TargetRowSecurity.refuseHiddenRows(connection, target.table(), scope);
    }
    return target;
  }

  @Override
  public Target prepare(Scope scope) {
    use.checkSource(scope.layout());
    return transact(connection -> prepare(connection, scope));
  }

  private Target prepare(Connection connection, Scope scope) throws SQLException {
    List<String> notes = new ArrayList<>(table.createIfMissing(connection, scope.layout()));
    TableMapping target = fitting(connection, scope);
    boolean empty = !Sql.of("select from " + target.name() + " limit 1").exists(connection);
    if (write == WriteMode.APPEND && !empty && !target.matching().exists()) {
      appendGuard().refuseRenamed(connection, target, identity(target));
      notes.add(
          target.name()
              + " has no unique index on the source's key, so each pass adds its rows again");
    }
    if (write != WriteMode.REPLACE) {
      List<String> withheld =
          new TargetChangeDetector(connection, ledger, target, TargetChangeDetector.Purpose.PASS)
              .withheldColumns(scope);
      WithheldColumns.refuseValues(
          connection, target.table(), withheld, Condition.all(target.tenancy()));
    }
    return new Target(identity(target), empty, notes);
  }

  @Override
  public List<String> alteringTriggers() {
    return AlteringTriggers.of(table);
  }

  @Override
  public void checkWatermark(Scope scope) {
    transact(
        connection -> {
          TableMapping target =
              TableMapping.of(connection, table.name(), scope.layout(), use)
                  .reachingItsTypes(connection);
          return new TargetChangeDetector(
                  connection, ledger, target, TargetChangeDetector.Purpose.WATERMARK)
              .check(/* expectsRows= */ true);
        });
  }

  @Override
  public void checkDelivered(OpenPass pass) {
    ledger.transactions(pass).refuseGaps();
    if (write != WriteMode.REPLACE) {
      boolean expectsRows = pass.totals().rows() > 0;
      ledger
          .transactions(pass)
          .run(
              Database.Session.PLAIN,
              connection -> writer(connection, pass).changeDetector().check(expectsRows));
    }
  }

  @Override
  public void refuseRepeat(OpenPass pass, PagekeelException loss) {
    boolean doubles =
        write == WriteMode.APPEND
            && ledger
                .transactions(pass)
                .run(
                    Database.Session.PLAIN,
                    connection ->
                        !target(connection, pass).matching().exists()
                            && appendGuard().holdsRowsOf(pass, connection));
    if (doubles) {
      throw ErrorCode.TARGET_CHANGED.error(
          loss.getMessage()
              + ", and appending every row again would double those that it still holds",
          "Delete the job's rows from " + table.name() + ", then run the job with --restart.");
    }
  }

  @Override
  public Optional<String> beforeRestart() {
    if (write != WriteMode.APPEND) {
      return Optional.empty();
    }
    return Optional.of(
        "Before a restart, delete the job's rows from " + table + ", or they would be doubled.");
  }

  @Override
  public Optional<String> discarding(OpenPass pass) {
    appendGuard().refuseRestart(pass);
    return Optional.empty();
  }

  private AppendGuard appendGuard() {
    return new AppendGuard(table, ledger, use);
  }

  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    return ledger
        .transactions(pass)
        .commit(
            mine,
            connection -> {
              if (write == WriteMode.REPLACE) {
                PageRow.of(connection, pass, mine).keepRows(rows);
              } else {
                writer(connection, pass).write(rows, mine.evidence().count(), write);
              }
            });
  }

  @Override
  public SnapshotUse snapshotUse() {
    return write == WriteMode.REPLACE ? SnapshotUse.WITH_CLOSING_PASS : SnapshotUse.ON_REQUEST;
  }

  @Override
  public Receipt commitStored(OpenPass pass, Receipt mine, OpenPass earlier, Receipt stored) {
    return ledger
        .transactions(pass)
        .commit(
            mine,
            connection ->
                PageRow.of(connection, pass, mine)
                    .keepRows(PageRow.of(connection, earlier, stored).keptRows()));
  }

  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    List<Position> ends = ledger.transactions(pass).verify(trust);
    Totals totals = Totals.of(ends);
    if (write == WriteMode.REPLACE) {
      replace(pass, ends);
      return;
    }
    long alteredLate =
        new RejectsRetry(ledger, pass, write, policy, connection -> target(connection, pass)).run();
    ledger
        .transactions(pass)
        .finish(
            totals,
            connection -> {
              PendingRows held = ledger.held(connection);
              PageWriter writer = writer(connection, pass);
              long delivered = totals.rows() - held.heldBy(pass.id());
              writer.triggerDeletes().refuseLoss(delivered);
              if (!pass.buildsOnWatermark() && pass.layout().masks() != null) {
                TableMapping masked = target(connection, pass);
                UnmaskedRows.refuse(connection, masked);
                // Its statistics may quote values from before a mask.
                Sql.of("analyze " + masked.name()).run(connection);
              }
              TargetSample.Tally own =
                  writer
                      .changeDetector()
                      .check(delivered > 0)
                      .plus(new TargetSample.Tally(pass.id(), alteredLate, 0));
              return pass.finished(totals, null, own.altered(), own.leftAlone())
                  .rejecting(held.rejected());
            });
  }

  private void replace(OpenPass pass, List<Position> ends) {
    Replacement replacement = new Replacement(ledger, pass, ends, policy, use);
    replacement.askSource(connection -> target(connection, pass));
    Totals totals = Totals.of(ends);
    try {
      ledger
          .transactions(pass)
          .finish(
              totals,
              connection -> {
                long altered = replacement.run(connection, target(connection, pass));
                return pass.finished(totals, null, altered, 0)
                    .rejecting(ledger.held(connection).rejected());
              });
    } catch (PagekeelException e) {
      if (e.code() == ErrorCode.TOO_MANY_DELETES) {
        // The source may have its rows back by the next run, which must not publish these pages.
        pass.outdate("every row is read again, because the last pass would have deleted too many");
      }
      throw e;
    }
  }

  private PageWriter writer(Connection connection, OpenPass pass) throws SQLException {
    return new PageWriter(connection, ledger, target(connection, pass), pass, policy);
  }

  /** Read for each page, so that a table that was mended, altered or made anew is seen at once. */
  private TableMapping target(Connection connection, OpenPass pass) throws SQLException {
    table.lock(connection);
    TableMapping target =
        TableMapping.of(connection, table.name(), pass.layout(), use).reachingItsTypes(connection);
    pass.requireTarget(identity(target));
    return target;
  }

  private String identity(TableMapping target) {
    return new TargetIdentity(target.table().oid(), write).toString();
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
