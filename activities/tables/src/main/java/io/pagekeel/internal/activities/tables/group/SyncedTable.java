package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.TableFailures;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.activities.tables.schema.CopyFingerprint;
import io.pagekeel.internal.activities.tables.write.KeyCollisions;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.SetAsideRows;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetRowSecurity;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.workflows.Totals;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table during one attempt at a step of its group: its plan, its progress, and where its rows
 * come from and go.
 */
final class SyncedTable {
  /** The statements on staged rows sort and hash whole tables. */
  static final Database.Session SESSION =
      new Database.Session(
          ImmutableMap.<String, String>builder()
              .putAll(TableLedger.UNHURRIED.settings())
              .put("work_mem", "64MB")
              // By the default costs, PostgreSQL would scan a whole copy to find a hundredth of its
              // rows.
              .put("random_page_cost", "1.1")
              .put("cpu_tuple_cost", "0.03")
              .put("maintenance_work_mem", "256MB")
              .buildOrThrow(),
          List.of());

  final TableGroupJob group;
  final TableLedger ledger;
  final StagedTables staged;
  TableSyncPlan plan;
  TableProgress progress;

  /** Whether the ledger lacks a change to the progress that no staged row depends on. */
  boolean unsaved;

  /** The rows that its open pass has committed. */
  Totals openPass = Totals.NONE;

  /** Whether the source has rows for the job's other runs. */
  boolean hasRowsOutsideWindow;

  private @Nullable Scope scope;

  SyncedTable(TableGroupJob group, TableSyncPlan plan, TableProgress progress) {
    this.group = group;
    this.plan = plan;
    this.progress = progress;
    this.ledger = group.ledgerOf(plan.member());
    this.staged = new StagedTables(ledger.id());
  }

  String target() {
    return plan.target();
  }

  boolean isNew() {
    return plan.change().creates();
  }

  /** Whether it is read whole, and cannot be asked for single rows. */
  boolean isSpooled() {
    return plan.source().materialized()
        || plan.source().key().isEmpty()
        || plan.change().awaitsKey();
  }

  boolean replaces() {
    return isSpooled() || group.settings().replaces();
  }

  boolean deletes() {
    return replaces() || group.settings().mirrors();
  }

  boolean hasStamp() {
    return plan.source().stamped() && group.settings().readsChanges() && !replaces();
  }

  boolean hasFailed() {
    return plan.problem() != null || progress.error != null;
  }

  /** Its failure, if that may have nothing to do with the table. */
  Optional<JobError> failureByChance() {
    PagekeelException problem = plan.problem();
    if (problem != null) {
      return isOwn(problem) ? Optional.empty() : Optional.of(JobError.of(problem));
    }
    return Optional.ofNullable(progress.error)
        .filter(error -> !progress.isAtFault && !TableFailures.isSurelyOwn(error.code()));
  }

  /** Unlike an error that was stored, one that was just thrown still has PostgreSQL's state. */
  static boolean isOwn(PagekeelException failure) {
    return TableFailures.mayBeOwn(failure.code()) && !SqlErrors.concernsSession(failure);
  }

  DatasetSource source() {
    return group.source().member(plan.member().dataset());
  }

  Scope scope() {
    if (scope == null) {
      scope = source().describe(ReadMode.BY_KEY);
    }
    return scope;
  }

  /** Call {@link #scope} first. */
  TableLayout layout() {
    return CopyLayout.of(group, plan.source(), requireNonNull(scope));
  }

  /** Saves a call where a plan has shown the scope already. */
  void knows(Scope described) {
    scope = described;
  }

  /**
   * Names all that keeps the copy from taking the source's rows. Call {@link #scope} before the
   * transaction.
   */
  TableMapping mapping(Connection connection) throws SQLException {
    Scope described = requireNonNull(scope);
    TargetUse use =
        replaces()
            ? TargetUse.REPLACE_IN_PLACE
            : group.settings().mirrors() ? TargetUse.REPAIR : TargetUse.UPSERT;
    if (isNew()) {
      use.checkSource(layout());
      return TableMapping.of(connection, staged.rows(), layout(), TargetUse.APPEND)
          .reachingItsTypes(connection);
    }
    TableLayout layout = plan.change().awaitsKey() ? layout().withoutKey() : layout();
    TableMapping mapping =
        TableMapping.of(connection, target(), layout, use).reachingItsTypes(connection);
    TargetTable.refuseOwnSource(connection, mapping, described, deletes());
    if (use == TargetUse.REPAIR) {
      KeyCollisions.refuseNullKeys(connection, mapping);
    }
    if (deletes() && !group.settings().acceptsRowSecurity()) {
      TargetRowSecurity.refuseHiddenRows(connection, mapping.table(), described);
    }
    return mapping;
  }

  CopyFingerprint fingerprint(Connection connection, TableMapping mapping, boolean scans)
      throws SQLException {
    boolean ownsAllRows = mapping.conditions().isEmpty() && mapping.where() == null;
    return CopyFingerprint.read(
        connection,
        target(),
        ownsAllRows ? null : mapping.inScope(),
        scans && mapping.traits().selectable());
  }

  RefusedRows refusedRows(Connection connection, TableMapping mapping) {
    return SetAsideRows.of(
        mapping, ledger.held(connection), progress.id, group.policy(plan.member()).rejects());
  }

  <T> T read(TableLedger.Work<T> work) {
    return group
        .database()
        .transact(SESSION, tx -> group.onAllRowsOf(target(), work).run(tx.connection()));
  }

  /**
   * Changes the staged tables and the progress together. If that fails, the progress stays as it
   * was.
   */
  void change(TableLedger.Action action) {
    undoingOnFailure(
        () ->
            read(
                connection -> {
                  action.run(connection);
                  save(connection);
                  return true;
                }));
  }

  void undoingOnFailure(Runnable change) {
    TableProgress before =
        Json.MAPPER.convertValue(Json.MAPPER.valueToTree(progress), TableProgress.class);
    try {
      change.run();
    } catch (RuntimeException e) {
      progress = before;
      throw e;
    }
  }

  void save(Connection connection) throws SQLException {
    saveAll(connection, group, List.of(this));
  }

  static void saveAll(Connection connection, TableGroupJob group, List<SyncedTable> tables)
      throws SQLException {
    List<TableRecords.Entry> entries = new ArrayList<>();
    for (SyncedTable table : tables) {
      String expected = "\"revision\":" + Json.write(table.progress.revision);
      table.progress.revision = Digests.randomHex(8);
      table.unsaved = false;
      entries.add(new TableRecords.Entry(table.target(), table.progress, expected));
    }
    if (!group.ledger().ofTables(connection).write(TableProgress.KIND, entries)) {
      throw LedgerRecords.overtaken();
    }
  }

  /** Drops whatever is staged. The table is then compared, or read whole. */
  void discard() {
    change(
        connection -> {
          ledger.records(connection).closeOpenPass();
          staged.dropAll(connection);
          progress = progress.cleared();
        });
    openPass = Totals.NONE;
  }
}
