package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Repairs a stretch of keys in which most rows differ, with a few statements. It gives up if
 * anything has written to those rows since before it asked the source, so that it never overwrites
 * a newer row.
 */
record BulkRepair(ComparisonContext context) {
  private static final String SERIALIZATION_FAILURE = "40001";

  /** Notes the target's rows that the staged page should have, and has not. */
  interface Extras {
    void note(Connection connection, SignedPage page) throws SQLException;
  }

  /** Fetches and repairs one page. Empty, with nothing changed, if its rows need a closer look. */
  Optional<SignedPage> attempt(
      @Nullable Key after,
      @Nullable Key until,
      int pageSize,
      Supplier<SignedPage> fetch,
      Extras extras) {
    Stretch stretch = context.transact(connection -> stretch(connection, after, until, pageSize));
    SignedPage page = fetch.get();
    try {
      return context.isolated(
          connection ->
              isUnwritten(connection, stretch, page)
                  ? repair(connection, page, extras)
                  : Optional.empty());
    } catch (PagekeelException e) {
      boolean liesInRows = e.code() == ErrorCode.ROW_REJECTED || e.code() == ErrorCode.KEY_TAKEN;
      if (liesInRows || SqlErrors.hasState(e, SERIALIZATION_FAILURE)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * The versions of the target's rows, from where a page begins.
   *
   * @param until null if they are all the rows up to the end of the keys
   */
  private record Stretch(@Nullable Key after, @Nullable Key until, long limit, String versions) {}

  /** It takes more rows than a page has, since the target may have extra ones. */
  private Stretch stretch(
      Connection connection, @Nullable Key after, @Nullable Key until, int pageSize)
      throws SQLException {
    long limit = 2L * pageSize;
    KeysetSql keyset = context.keyset();
    Key end = keyset.key(connection, keyset.nthKey(after, until, limit)).orElse(until);
    return new Stretch(after, end, limit + 1, versions(connection, after, end, limit + 1));
  }

  private String versions(
      Connection connection, @Nullable Key after, @Nullable Key until, long limit)
      throws SQLException {
    Column version = Column.computedBigint("xmin", "hash_record(row(t.xmin))");
    return Sql.format(
            "select count(*) || ' ' || coalesce(sum(c0), 0) from (%s) r",
            context.keyset().page(List.of(version), after, until, limit, false))
        .text(connection);
  }

  private boolean isUnwritten(Connection connection, Stretch stretch, SignedPage page)
      throws SQLException {
    Evidence evidence = page.evidence();
    Key end = evidence.hasMore() ? evidence.lastKey() : evidence.until();
    KeysetSql keyset = context.keyset();
    boolean reachesPast =
        stretch.until() != null
            && keyset.key(connection, keyset.nthKey(stretch.until(), end, 1)).isPresent();
    return !reachesPast
        && stretch
            .versions()
            .equals(versions(connection, stretch.after(), stretch.until(), stretch.limit()));
  }

  private Optional<SignedPage> repair(Connection connection, SignedPage page, Extras extras)
      throws SQLException {
    TableMapping target = context.target();
    new RowStager(connection, target, RefusedRows.FAIL).fillPage(List.of(page.rows()));
    Comparison.refuseNullKeys(connection, target);
    context.findings(connection).addInBulk(differences());
    extras.note(connection, page);
    ChangeApplier.apply(
        connection,
        new TableChanges(
            connection, target, WriteMode.UPSERT, StagingTable.page(target), RefusedRows.FAIL));
    // The table may have got a trigger since it was found plain, which this snapshot cannot show.
    if (differences().wrap("", " limit 1").exists(connection)) {
      throw ErrorCode.ROW_REJECTED.error(
          target.name() + " does not hold the rows that were written", "Run the job again.");
    }
    return Optional.of(page);
  }

  private Sql differences() {
    TableMapping target = context.target();
    List<Sql> differing =
        target.columns().stream()
            .map(
                column ->
                    Sql.format(
                        "case when %s then %s end",
                        new ColumnComparison(context.target()).differs(column, "s"),
                        Sql.of("?::text", column.name())))
            .toList();
    String query =
        """
        select case when there then 'changed' else 'missing' end, key,
          case when there then columns else '{}' end, there::int, true
        from (select %s as key, (t.xmin is not null and %s) is true as there,
                array_remove(array[%s], null) as columns
              from %s s %s offset 0) j
        where not there or columns <> '{}'
        """;
    return Sql.format(
        query,
        target.keyText("s"),
        target.inScope(),
        Sql.join(", ", differing),
        StagingTable.page(target),
        context.joinTarget());
  }
}
