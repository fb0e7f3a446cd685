package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.ledger.SuspectKeys;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.SetAsideRows;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TypeCompatibility;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What the steps of one reconciling pass share: the source, and the target as it is now. */
record ComparisonContext(
    OpenPass pass,
    DatasetSource source,
    TableLedger ledger,
    TableMapping target,
    ReconcileSettings settings,
    WritePolicy policy) {
  /** A page's worth of keys is always best looked up in the index, whatever the statistics say. */
  private static final Database.Session BY_INDEX =
      new Database.Session(Map.of("enable_seqscan", "off", "enable_mergejoin", "off"), List.of());

  <T> T transact(TableLedger.Work<T> work) {
    return transact(BY_INDEX, work);
  }

  /** Fails, to be tried again, rather than overwrite a row that changed after it was looked at. */
  <T> T isolated(TableLedger.Work<T> work) {
    return transact(BY_INDEX.repeatable(), work);
  }

  <T> T transact(Database.Session session, TableLedger.Work<T> work) {
    return ledger
        .transactions(pass)
        .run(
            session,
            connection -> {
              target.reachingItsTypes(connection);
              return work.run(connection);
            });
  }

  void run(Database.Session session, TableLedger.Action action) {
    transact(
        session,
        connection -> {
          action.run(connection);
          return true;
        });
  }

  DifferenceStore findings(Connection connection) {
    return ledger.findings(connection, pass.id());
  }

  SuspectKeys suspects(Connection connection, String batch) {
    return new SuspectKeys(connection, pass.id(), batch);
  }

  /** What becomes of a row that the target refuses while pages are compared. */
  RefusedRows refusedRows(Connection connection) {
    return SetAsideRows.of(target, ledger.held(connection), pass.id(), policy.rejects())
        .exceptConflicts();
  }

  /**
   * Writes the staged page. A row that conflicts with others, or whose update might cascade, stays
   * as it is until the end of the repair.
   */
  void writeStaged(Connection connection) throws SQLException {
    if (UpdateCascades.mayStartIn(connection, target)) {
      return;
    }
    ChangeApplier.apply(
        connection,
        new TableChanges(
                connection,
                target,
                WriteMode.UPSERT,
                StagingTable.page(target),
                refusedRows(connection))
            .toleratingDroppedRows());
  }

  /**
   * Whether what seems to differ can be repaired at once, with no second look and no reading back.
   */
  boolean repairsInBulk() {
    return settings.repair()
        && !settings.keepsRows()
        && settings.settled() == null
        && target.isPlain()
        && target.traits().computed().isEmpty()
        && rangesAgree(target)
        && !(target.traits().updatesCascade()
            && transact(connection -> UpdateCascades.mayStartIn(connection, target)));
  }

  /** Whether a range of the source's keys is the same range of the target's index. */
  static boolean rangesAgree(TableMapping target) {
    TableLayout layout = target.layout();
    List<String> owners = layout.tenancyColumns();
    List<String> key = without(owners, layout.key());
    boolean sortsAlike =
        target.key().stream()
            .allMatch(column -> TypeCompatibility.alike(column, target.source(column)));
    boolean hasIndex =
        target.traits().indexes().stream()
            .anyMatch(index -> beginsWith(without(owners, index.columns()), key));
    return sortsAlike && hasIndex;
  }

  private static List<String> without(List<String> leftOut, List<String> columns) {
    return columns.stream().filter(name -> !leftOut.contains(name)).toList();
  }

  private static boolean beginsWith(List<String> columns, List<String> start) {
    return columns.size() >= start.size() && columns.subList(0, start.size()).equals(start);
  }

  KeysetSql keyset() {
    return new KeysetSql(
        target.name(),
        target.key().stream().map(column -> new SortColumn(column, false, false)).toList(),
        target.conditions(),
        List.of(),
        target.where());
  }

  /** Joins the target's row, within the job's tenant, to the key of {@code s}. */
  Sql joinTarget() {
    return Sql.format(
        "left join %s t on %s and %s",
        target.name(), target.same(target.layout().key()), Condition.all(target.tenancy()));
  }

  /** True of a row that changed too recently to be judged. */
  Sql recent(Function<Column, String> name) {
    Duration settled = settings.settled();
    if (settled == null) {
      return Sql.of("false");
    }
    Column stamp =
        target.table().exactColumn(requireNonNull(target.layout().changedAt())).orElseThrow();
    String zone = target.layout().changedAtZone();
    Sql instant =
        zone == null
            ? Sql.of(name.apply(stamp) + "::timestamptz")
            : Sql.of("(" + name.apply(stamp) + "::timestamp at time zone ?::text)", zone);
    Sql interval = Sql.of("?::interval", settled.toMillis() + " ms");
    // A stamp far in the future would otherwise keep its row from ever being compared.
    return Sql.format(
        "coalesce(%s between now() - %s and now() + %s, false)", instant, interval, interval);
  }
}
