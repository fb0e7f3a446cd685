package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares an API's staged items, {@code s}, with the target's rows, {@code t}, within one
 * transaction.
 *
 * @param idColumn the column that holds an item's id; null if the job maps none
 */
record ListingComparison(
    Connection connection, TableMapping target, StagedTables staged, @Nullable String idColumn) {
  private static final int DIFFERENCES_AT_ONCE = 1000;
  private static final String FOUND = "pg_temp.pagekeel_differences";

  /**
   * Selects each key that differs. An item and its row count if either lies in the run's window, or
   * if the item has no value by which to tell. Of the rows that share a key, the nearest to the
   * item counts.
   */
  private static final String DIFFERING =
      """
      select distinct on (key) key, case when in_source then coalesce(all_copies, 0) else count(*) over (partition by key) end as copies,
        in_source, version is not null as in_target, columns, id,
        bool_or(is_recent) over (partition by key) as is_recent
      from (
        select case when s.xmin is null then %s else %s end as key, s.xmin is not null as in_source, t.xmin as version, pagekeel_copies as all_copies,
          case when s.xmin is null or t.xmin is null then '{}' else %s end as columns, %s as id, t.xmin is not null and %s as is_recent
        from (select s.*, s.xmin, (select (%s) is not false from (select s.*) t) or %s
                         as pagekeel_in_window from %s s) s
        full join (
          select %s, t.xmin, (%s) is true as pagekeel_in_window, %s as pagekeel_copies
          from %s t where %s and num_nulls(%s) = 0) t on %s
        where (s.pagekeel_in_window or t.pagekeel_in_window) and (s.xmin is null or t.xmin is null or pagekeel_copies > 1 or %s)) pairs
      order by key, cardinality(columns)
      """;

  /** Refuses items that could not be told apart. */
  void refuseUnmatchableItems() throws SQLException {
    List<String> key = target.layout().key();
    String columns = Sql.identifiers(key);
    Optional<Key> unmatchable =
        Sql.format(
                "select %s from %s s group by %s having count(*) > 1 or num_nulls(%s) > 0 limit 1",
                target.keyText("s"), staged.rows(), columns, columns)
            .first(connection, row -> new Key(Sql.texts(row, 1)));
    if (unmatchable.isPresent()) {
      throw ErrorCode.KEY_NOT_UNIQUE.error(
          "the API's items cannot be matched on ("
              + columns
              + "), since "
              + (unmatchable.get().values().contains(null)
                  ? "one has no value there"
                  : "several have " + unmatchable.get()),
          "Set \"match\" to columns that identify every item, or mend those items. Then run the job"
              + " again.");
    }
  }

  /** Selects the ids of the rows that differ, each as an array of one text. */
  Sql differingIds() {
    return Sql.format(
        "select distinct array[id] from (%s) d where id is not null", differing("false"));
  }

  private Sql differing(String isRecent) {
    ColumnComparison comparison = new ColumnComparison(target);
    String key = Sql.identifiers(target.layout().key());
    String id =
        idColumn == null
            ? "null::text"
            : "coalesce(s.%1$s, t.%1$s)::text".formatted(Sql.identifier(idColumn));
    return Sql.format(
        DIFFERING,
        target.keyText("t"),
        target.keyText("s"),
        comparison.differing("s"),
        id,
        isRecent,
        target.inScope(),
        hasRowInWindowUnderAnotherKey(),
        staged.rows(),
        Sql.identifiers(target.layout().names()),
        target.inScope(),
        hasUniqueKey() ? "1::bigint" : "count(*) over (partition by " + key + ")",
        target.name(),
        Condition.all(target.tenancy()),
        key,
        target.same(target.layout().key()),
        comparison.differInAny("s"));
  }

  /**
   * If a filter is on a part of the key, an item that leaves the window gets another key. Its old
   * row is then extra, so its new one must be written in the same run.
   */
  private Sql hasRowInWindowUnderAnotherKey() {
    boolean keyMayMove =
        target.filters().stream()
            .anyMatch(filter -> target.layout().key().contains(filter.column().name()));
    if (idColumn == null || !keyMayMove) {
      return Sql.of("false");
    }
    return Sql.format(
        "exists (select from %s t where %s and %s)",
        target.name(), target.same(List.of(idColumn)), target.inScope());
  }

  /** If so, the target's rows need not be sorted to be counted. */
  private boolean hasUniqueKey() {
    return target.matching().byConflict()
        && !target.traits().heirs()
        && target.layout().key().containsAll(target.matching().columns());
  }

  /**
   * Records the differences with their values. A row is unsettled if it was written since the API
   * was asked, or began to differ only after that.
   *
   * @param wereAskedFor whether the API was asked once more for the wanted ids
   */
  void record(DifferenceStore findings, XminHorizon asked, boolean wereAskedFor)
      throws SQLException {
    if (!asked.isUsable(connection)) {
      throw ErrorCode.TARGET_CHANGED.error(
          "the target cannot tell which rows were written since the API was listed, as after a"
              + " restore",
          "Run the job again.");
    }
    Sql isUnasked =
        Sql.of(
            wereAskedFor
                ? "id is not null and array[id] not in (select key from " + staged.wanted() + ")"
                : "false");
    long keys =
        Sql.format(
                "create temporary table %s on commit drop as select key, copies, in_source,"
                    + " in_target, columns, is_recent or %s as is_unsettled from (%s) d",
                FOUND, isUnasked, differing(asked.writtenSince()))
            .run(connection);
    if (keys > DIFFERENCES_AT_ONCE) {
      // Otherwise each batch of differences would scan every item.
      Sql.format("create index on %s (%s)", staged.rows(), Sql.identifiers(target.layout().key()))
          .run(connection);
    }
    findings.clear();
    DifferingValues values = new DifferingValues(target, staged.rows(), /* keepsRows= */ true);
    Sql.of("table " + FOUND)
        .inBatches(
            connection,
            DIFFERENCES_AT_ONCE,
            ListingComparison::differences,
            batch -> {
              List<DifferenceStore.Difference> found =
                  batch.stream().flatMap(List::stream).toList();
              values.keep(findings, found);
              findings.settle(List.of(), found);
            });
    findings.settle(List.of(), rowsWithoutKey());
  }

  private static List<DifferenceStore.Difference> differences(ResultSet row) throws SQLException {
    Key key = new Key(Sql.texts(row, row.findColumn("key")));
    List<String> columns = Sql.texts(row, row.findColumn("columns"));
    int copies = row.getInt("copies");
    if (row.getBoolean("is_unsettled")) {
      return List.of(DifferenceStore.Difference.unsettled(key, copies));
    }
    List<DifferenceStore.Difference> found = new ArrayList<>();
    if (copies == 0 || !columns.isEmpty()) {
      found.add(
          new DifferenceStore.Difference(
              copies == 0 ? DifferenceStore.Kind.MISSING : DifferenceStore.Kind.CHANGED,
              key,
              columns,
              copies,
              /* repaired= */ false));
    }
    if (copies > (row.getBoolean("in_source") ? 1 : 0)) {
      found.add(DifferenceStore.Difference.extra(key, copies));
    }
    return found;
  }

  /**
   * Repairs what {@link #record} has found. A key that the target holds twice, or that has a NULL,
   * is left to a person.
   */
  void repair(DifferenceStore findings, WritePolicy policy) throws SQLException {
    Corrections corrections = new Corrections(connection, target, staged, policy);
    corrections.apply(
        Sql.of(
            "select case when in_source then 'changed' else 'extra' end as kind, key from "
                + FOUND
                + " where not is_unsettled and copies <= 1"));
    findings.markRepaired(
        DifferenceStore.Kind.EXTRA,
        Sql.format("array_position(d.key, null) is null and %s", corrections.isGone()));
    findings.markRepaired(DifferenceStore.Kind.MISSING, corrections.isEqual());
    findings.markRepaired(DifferenceStore.Kind.CHANGED, corrections.isEqual());
    if (UpdateCascades.mayStartIn(connection, target)) {
      UpdateCascades.reopenRows(connection, target, staged.rows(), findings);
    }
  }

  /** The job's rows that no item can match. Each is extra. */
  private List<DifferenceStore.Difference> rowsWithoutKey() throws SQLException {
    return Sql.format(
            "select %s, count(*) from %s t where %s and num_nulls(%s) > 0 group by 1",
            target.keyText("t"),
            target.name(),
            target.inScope(),
            Sql.identifiers(target.layout().key()))
        .list(
            connection,
            row -> DifferenceStore.Difference.extra(new Key(Sql.texts(row, 1)), row.getInt(2)));
  }
}
