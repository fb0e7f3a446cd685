package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.OwnTable;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.SetAsideRows;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Ends the repair of one table: it deletes the extra rows, and writes those that conflicted with
 * others. It notes the version of each such row, asks the source for them all, and then changes
 * only those that still have that version.
 */
public final class FinalRepair {
  private final TableMapping target;
  private final TableLedger setAside;
  private final String pass;
  private final WritePolicy policy;
  private final Function<Connection, DifferenceStore> differences;
  private final StagedTables staged;
  private long wanted;

  /** Has the source's rows. A wanted key that it lacks is deleted from the target. */
  private @Nullable OwnTable rows;

  /**
   * Takes the ledger that has the rows which are set aside, and the name of the pass that sets them
   * aside.
   */
  public FinalRepair(
      TableMapping target,
      TableLedger setAside,
      String pass,
      WritePolicy policy,
      Function<Connection, DifferenceStore> differences) {
    this.target = target;
    this.setAside = setAside;
    this.pass = pass;
    this.policy = policy;
    this.differences = differences;
    this.staged = new StagedTables(setAside.id());
  }

  public TableMapping target() {
    return target;
  }

  /** Returns false if nothing differs any more. Otherwise {@link #drop} must follow. */
  public boolean stage(Database database, RowLookup source) {
    wanted = new TargetTransactions(database, target).transact(this::noteVersions);
    if (!hasRows()) {
      return false;
    }
    new WantedRows(staged, requireNonNull(rows), wanted)
        .fetch(source, database, target, this::refusedRows);
    return true;
  }

  private long noteVersions(Connection connection) throws SQLException {
    setAside.held(connection).keepOnly(pass);
    Sql keys = differences.apply(connection).openKeys();
    if (!keys.wrap("select from (", ") k limit 1").exists(connection)) {
      return 0;
    }
    staged.createEmpty(connection, staged.rows(), Sql.identifiers(target.layout().names()), target);
    rows = OwnTable.justMade(connection, staged.rows());
    return staged.want(
        connection, Sql.format("select d.key, %s as version from (%s) d", version(), keys));
  }

  /** The change, for a transaction that is REPEATABLE READ. */
  public TableChanges changes(Connection connection, boolean jobHasOtherRows) throws SQLException {
    target.reachingItsTypes(connection);
    requireNonNull(rows).require(connection);
    if (!StagedTables.hasExactly(connection, staged.wanted(), wanted)) {
      throw LedgerRecords.wentBack();
    }
    leaveRowsThatWereWritten(connection);
    DifferenceStore found = differences.apply(connection);
    found.forgetExtras(
        Sql.format("d.key in (select %s from %s s)", target.keyText("s"), staged.rows()));

    staged.create(
        connection,
        staged.deletes(),
        Sql.format(
            "select %s from %s d join %s t on %s where %s",
            target.matchedColumns(),
            staged.wanted(),
            target.name(),
            target.hasKey("t"),
            target.inScope()));
    // The rows that this run has added must not make its deletes look fewer.
    long before =
        Sql.format("select count(*) from %s t where %s", target.name(), target.inScope())
                .number(connection)
            - found.added();
    TableChanges.DeleteGuard guard =
        new TableChanges.DeleteGuard(policy.maxDelete(), "the repair", before, jobHasOtherRows);
    return new TableChanges(
            connection, target, WriteMode.UPSERT, staged.rows(), refusedRows(connection))
        .toleratingDroppedRows()
        .deleting(staged.deletes(), guard)
        .sparing(setAside.held(connection).keysOf(pass));
  }

  /** Such a row is newer than what the source has said, and counts as unsettled. */
  private void leaveRowsThatWereWritten(Connection connection) throws SQLException {
    List<Key> written =
        Sql.format(
                "delete from %s d where version is distinct from %s returning key",
                staged.wanted(), version())
            .list(connection, row -> new Key(Sql.texts(row, 1)));
    if (written.isEmpty()) {
      return;
    }
    Sql.format(
            "delete from %s t using %s s where %s",
            staged.rows(), target.asTable(written), target.same(target.layout().key()))
        .run(connection);
    differences
        .apply(connection)
        .settle(
            written,
            written.stream().map(key -> DifferenceStore.Difference.unsettled(key, 1)).toList());
  }

  /** Records which differences the change has repaired. */
  public void confirm(Connection connection) throws SQLException {
    DifferenceStore found = differences.apply(connection);
    found.judgeExtras(
        Sql.format(
            "not exists (select from %s t where %s and %s)",
            target.name(), target.hasKey("t"), target.inScope()));
    found.forgetExtras(
        Sql.format("d.key in (select %s from %s s)", target.keyText("s"), staged.rows()));
    Sql isEqual =
        Sql.format(
            "d.key in (select %s from %s s join %s t on %s where not %s)",
            target.keyText("s"),
            staged.rows(),
            target.name(),
            target.same(target.matching().columns()),
            TableMapping.differs(target.layout().names(), "s"));
    found.markRepaired(DifferenceStore.Kind.MISSING, isEqual);
    found.markRepaired(DifferenceStore.Kind.CHANGED, isEqual);
    forgetRowsThatSourceLost(connection, found);
  }

  /**
   * Call it after {@link #confirm}, or in its place if nothing was staged. Returns whether a
   * cascade has changed other rows, which then need another repair.
   */
  public boolean reopenCascadedRows(Connection connection) throws SQLException {
    return UpdateCascades.reopenRows(
        connection,
        target.reachingItsTypes(connection),
        hasRows() ? staged.rows() : null,
        differences.apply(connection));
  }

  public boolean hasRows() {
    return wanted > 0;
  }

  private void forgetRowsThatSourceLost(Connection connection, DifferenceStore found)
      throws SQLException {
    Set<Key> kept = Set.copyOf(setAside.held(connection).keysOf(pass));
    Sql gone =
        Sql.format(
            "select key from %s d where not exists (select from %s s where %s)",
            staged.wanted(), staged.rows(), target.hasKey("s"));
    gone.inBatches(
        connection,
        BulkTools.MAX_KEYS,
        row -> new Key(Sql.texts(row, 1)),
        keys ->
            found.forget(
                keys.stream().filter(key -> !kept.contains(key)).toList(),
                DifferenceStore.Kind.MISSING,
                DifferenceStore.Kind.CHANGED));
  }

  public void drop(Database database) {
    new TargetTransactions(database, target)
        .run(
            connection -> {
              if (requireNonNull(rows).lock(connection)) {
                staged.dropAll(connection);
              }
            });
  }

  private RefusedRows refusedRows(Connection connection) {
    return SetAsideRows.of(target, setAside.held(connection), pass, policy.rejects());
  }

  /** The xmin of the target's row that has the key {@code d.key}. */
  private Sql version() {
    return Sql.format(
        "(select min(t.xmin::text) from %s t where %s and %s)",
        target.name(), target.hasKey("t"), Condition.all(target.tenancy()));
  }
}
