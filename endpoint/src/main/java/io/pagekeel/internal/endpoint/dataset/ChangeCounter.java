package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.InvertibleBloomFilter;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.endpoint.fingerprint.RelationDescription;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.RelationVersion;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.KeyHashes;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts the rows of a dataset that were written since a horizon, in one scan. */
public final class ChangeCounter {
  private ChangeCounter() {}

  public static RowChangeCount count(
      Selection selection, BulkArguments.CountChanges since, Connection connection)
      throws SQLException {
    RelationDescription description = selection.description();
    RelationVersion relation =
        selection.version() != null
            ? selection.version()
            : RelationVersion.read(connection, description.dependencies().relations());
    String version = version(selection, relation);
    boolean showsXmin = showsXmin(selection, connection);
    Long horizon = since.horizon();
    boolean isTrusted =
        horizon != null
            && showsXmin
            && version.equals(since.version())
            && new XminHorizon(horizon).isUsable(connection);
    RowChangeCount.Scan scan =
        isTrusted ? scan(selection, new XminHorizon(requireNonNull(horizon)), connection) : null;
    return new RowChangeCount(
        version,
        relation.storage(),
        showsXmin,
        description.isSteady(),
        description.dependencies().remote(),
        scan);
  }

  /**
   * Whether the keys above {@code after}, up to and including {@code until}, hold exactly the rows
   * that they held when a page of {@code count} rows was read under an earlier snapshot. A row that
   * was not written since is one of those, so equal counts mean equal rows.
   */
  public static boolean isUnchanged(
      Selection selection,
      SnapshotFacts then,
      @Nullable Key after,
      @Nullable Key until,
      int count,
      Connection connection)
      throws SQLException {
    SnapshotFacts now = selection.instant();
    XminHorizon horizon = new XminHorizon(then.horizon());
    boolean isTrusted =
        now != null
            && now.tableVersion().equals(then.tableVersion())
            && selection.description().isSteady()
            && showsXmin(selection, connection)
            && horizon.isUsable(connection);
    if (!isTrusted) {
      return false;
    }
    Column written =
        Column.computedBigint("written", "(" + horizon.writtenSince() + ")::int::bigint");
    Sql rows =
        selection.sql().page(List.of(written), after, until, count + 1L, /* ranked= */ false);
    return Sql.format(
            "select from (%s) w having count(*) = %s and coalesce(sum(%s), 0) = 0",
            rows, count, KeysetSql.alias(0))
        .exists(connection);
  }

  /** Only for a table whose changes can be counted, and whose key is served. */
  public static InvertibleBloomFilter hashKeys(
      Selection selection, int capacity, Connection connection) throws SQLException {
    Dataset dataset = selection.dataset();
    if (dataset.key().isEmpty()
        || !dataset.columns().containsAll(dataset.key())
        || !showsXmin(selection, connection)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the keys of dataset \"" + dataset.spec().name() + "\" cannot be hashed",
          "Read its pages.");
    }
    InvertibleBloomFilter filter = InvertibleBloomFilter.withCapacity(capacity);
    KeyHashes.toggleAll(
        connection, dataset.relation().oid(), selection.sql(), dataset.key(), filter);
    return filter;
  }

  /**
   * A digest that changes when rows may have changed without being written. It is the same for
   * every query of one caller's rows, whatever its columns, order and keys.
   */
  static String version(Selection selection, RelationVersion relation) {
    RelationDescription description = selection.description();
    Dataset dataset = selection.dataset();
    TableLayout layout = selection.scope().layout();
    return Digests.id(
        relation.shape(),
        description.home().server(),
        new TreeMap<>(description.dependencies().aspects()),
        description.money(),
        dataset.unserved().stream().map(Column::name).sorted().toList(),
        layout.key(),
        layout.tenancy(),
        layout.filters(),
        layout.where(),
        layout.masks(),
        selection.scope().tenant(),
        selection.scope().environment());
  }

  /**
   * Whether {@code xmin} can be read, and shows every change. It does not for a regclass, whose
   * text changes when its object is renamed.
   */
  private static boolean showsXmin(Selection selection, Connection connection) throws SQLException {
    Relation relation = selection.dataset().relation();
    boolean isTable =
        (relation.kind() == 'r' || relation.kind() == 'p')
            && relation.hasSystemColumns()
            && !selection.description().dependencies().remote();
    return isTable
        && selection.dataset().columns().stream().noneMatch(Column::holdsNames)
        && Sql.of(
                "select where has_table_privilege(?::oid, 'select')", Long.toString(relation.oid()))
            .exists(connection);
  }

  private static RowChangeCount.Scan scan(
      Selection selection, XminHorizon horizon, Connection connection) throws SQLException {

    return selection
        .sql()
        .select(List.of("count(*)", "count(*) filter (where " + horizon.writtenSince() + ")"))
        .list(connection, row -> new RowChangeCount.Scan(row.getLong(1), row.getLong(2)))
        .get(0);
  }
}
