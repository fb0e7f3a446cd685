package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.activities.tables.schema.MigrationFence;
import io.pagekeel.internal.activities.tables.schema.RewrittenTable;
import io.pagekeel.internal.activities.tables.schema.SchemaStatement;
import io.pagekeel.internal.activities.tables.schema.ShortLocks;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.database.ServerErrors;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Makes the copies fit their sources' columns, before any row is read. Each change commits at once,
 * and never keeps a reader waiting for long.
 */
final class CopyPreparer {

  private final TableGroupJob group;
  private final SyncPlan plan;
  private final MigrationFence fence;

  /** The statements about schemas and types that have been run. Several tables may need one. */
  private final Set<String> done = new HashSet<>();

  CopyPreparer(TableGroupJob group, SyncPlan plan, MigrationFence fence) {
    this.fence = fence;
    this.group = group;
    this.plan = plan;
  }

  /** The same plan, with each copy's record as it is now, or with why that table fails. */
  SyncPlan prepare() {
    return new SyncPlan(
        plan.tables().stream().map(this::prepare).toList(),
        plan.keys(),
        plan.former(),
        plan.notes(),
        plan.sourceDatabase(),
        plan.protections(),
        plan.schema());
  }

  private TableSyncPlan prepare(TableSyncPlan table) {
    if (table.problem() != null) {
      return table;
    }
    try {
      // A new label of an enum cannot be used before it is committed.
      for (SchemaStatement step : table.change().steps()) {
        if (step.shared() && !done.contains(step.statement())) {
          transact(connection -> run(connection, step, table));
          done.add(step.statement());
        }
      }
      if (table.change().rewrites()) {
        return table.recordedAs(rewriteTable(table));
      }
      return table.change().creates() || isAsRecorded(table)
          ? table
          : table.recordedAs(transact(connection -> changeTable(connection, table)));
    } catch (PagekeelException e) {
      if (!ChildJob.concernsOneChild(e)) {
        throw e;
      }
      return table.failing(e);
    }
  }

  private static boolean isAsRecorded(TableSyncPlan table) {
    CopyRecord record = table.record();
    return record != null
        && table.change().steps().isEmpty()
        && !table.change().needsComparison()
        && record.owned() == table.owned()
        && Objects.equals(record.comparedAt(), table.comparedAt())
        && table.source().key().equals(record.key())
        && record.dropped().equals(table.change().dropped())
        && record.columns().stream()
            .map(CopyRecord.Pair::source)
            .toList()
            .equals(table.source().columns());
  }

  /**
   * The record commits with the statements, so that it always says what the copy's columns stand
   * for.
   */
  private CopyRecord changeTable(Connection connection, TableSyncPlan table) throws SQLException {
    for (SchemaStatement step : table.change().steps()) {
      if (!step.shared() && step.kind() != SchemaStatement.Kind.WITH_ROWS) {
        run(connection, step, table);
      }
    }
    CopyRecord last = table.record();
    if (last != null
        && !table.source().key().equals(last.key())
        && !table.change().steps().isEmpty()) {
      // What an earlier run has staged goes by the former key.
      new StagedTables(group.ledgerOf(table.member()).id()).dropAll(connection);
    }
    CopyRecord record =
        CopyRecord.of(
            plan.sourceDatabase(),
            table.source(),
            Catalogue.read(connection, table.target()),
            table.change(),
            table.owned(),
            table.comparedAt(),
            table.lastSynced().orElse(null));
    group
        .ledger()
        .ofTables(connection)
        .write(CopyRecord.KIND, List.of(new TableRecords.Entry(table.target(), record, null)));
    return record;
  }

  private <T> T transact(TableLedger.Work<T> work) {
    return new ShortLocks(group.database())
        .transact(
            ShortLocks.LONGEST_WAIT,
            connection -> {
              fence.check(connection);
              return work.run(connection);
            });
  }

  /** A transaction from before the last run would see rows that are newer than its snapshot. */
  private CopyRecord rewriteTable(TableSyncPlan table) {
    Optional<Integer> holder =
        new ShortLocks(group.database()).awaitOpenSnapshots(ShortLocks.LONGEST_WAIT);
    if (holder.isPresent()) {
      throw readerInTheWay(table, "process " + holder.get() + " has an older snapshot");
    }
    try {
      return transact(
          connection -> {
            CopyRecord record = changeTable(connection, table);
            new RewrittenTable(connection, table.target()).keepVisible();
            return record;
          });
    } catch (PagekeelException e) {
      throw SqlErrors.hasState(e, SqlErrors.LOCK_NOT_AVAILABLE)
          ? readerInTheWay(table, e.getMessage())
          : e;
    }
  }

  private static PagekeelException readerInTheWay(TableSyncPlan table, String cause) {
    return ErrorCode.TARGET_MISMATCH.error(
        "the target "
            + table.target()
            + " needs a wider type, and a reader is in the way: "
            + cause,
        "Run the job again while nobody reads the target. Or run: "
            + table.change().script()
            + " then run the job again.");
  }

  private static boolean run(Connection connection, SchemaStatement step, TableSyncPlan table)
      throws SQLException {
    try {
      Sql.of(step.statement()).run(connection);
      return true;
    } catch (PSQLException e) {
      ServerErrorMessage error = e.getServerErrorMessage();
      if (error == null || !String.valueOf(e.getSQLState()).matches("(0A|2[23B]|42|54).*")) {
        throw e;
      }
      String cause = ServerErrors.describe(error);
      throw ErrorCode.TARGET_MISMATCH
          .error(
              "the target "
                  + table.member().target()
                  + " cannot be made to fit the source: "
                  + cause,
              "Mend that, or run as its owner: "
                  + table.change().script()
                  + " then run the job again.")
          .causedBy(e);
    }
  }
}
