package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.tables.schema.SideBySide;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.InvertibleBloomFilter;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.KeyHashes;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds the few rows that a staged copy has and its source has not, without reading every key from
 * the source.
 *
 * <p>The hashes only say where to look. The source is then asked for each such row, and the two
 * counts must agree.
 */
record DeletedRowFinder(SyncedTable table, TableSteps steps) {
  /**
   * Rows that join or leave a dataset without being written may make up for each other in its
   * count.
   */
  private static final int SPARE_CAPACITY = 1000;

  /**
   * Takes how many more rows the staged copy has than the source. Returns false, with nothing
   * staged, if hashes do not tell which.
   */
  boolean begin(long surplus) {
    long capacity = surplus + requireNonNullElse(table.progress.stagedDeletes, 0L) + SPARE_CAPACITY;
    if (surplus < 0 || capacity > InvertibleBloomFilter.MAX_CAPACITY) {
      return false;
    }
    List<Supplier<InvertibleBloomFilter>> sides =
        List.of(
            () -> steps.source().hashKeys((int) capacity),
            () -> table.read(connection -> hashKeys(steps.copy(connection), (int) capacity)));
    List<InvertibleBloomFilter> filters = SideBySide.map(sides, Supplier::get);
    Optional<Set<Long>> hashes = filters.get(0).difference(filters.get(1));
    hashes.ifPresent(
        differing ->
            steps.askFor(TableProgress.Step.DELETED_ROWS, copy -> remove(copy, differing)));
    return hashes.isPresent();
  }

  /** It disregards the deletes that are staged, which {@link #remove} finds again. */
  private InvertibleBloomFilter hashKeys(StagedCopy copy, int capacity) throws SQLException {
    InvertibleBloomFilter filter = InvertibleBloomFilter.withCapacity(capacity);
    TableMapping mapping = copy.mapping();
    if (!table.progress.holdsAllRows) {
      toggleAll(copy, mapping.name(), mapping.inScope(), filter);
    }
    if (table.progress.stagedRows != null) {
      toggleAll(
          copy,
          table.staged.rows(),
          table.progress.holdsAllRows ? Sql.of("true") : copy.isNew("t"),
          filter);
    }
    return filter;
  }

  private static void toggleAll(
      StagedCopy copy, String name, Sql condition, InvertibleBloomFilter filter)
      throws SQLException {
    long oid = Sql.of("select ?::regclass::oid", name).number(copy.connection());
    KeysetSql rows = new KeysetSql(name, List.of(), List.of(), List.of(), condition);
    KeyHashes.toggleAll(copy.connection(), oid, rows, key(copy.mapping()), filter);
  }

  private long remove(StagedCopy copy, Set<Long> hashes) throws SQLException {
    Sql hasHash =
        Sql.of(KeyHashes.of(key(copy.mapping())) + " = any(?::bigint[])", Sql.array(hashes));
    long wanted =
        hashes.isEmpty() && table.progress.stagedDeletes == null ? 0 : copy.removeAndWant(hasHash);
    // Otherwise the source has a row that the staged copy lacks.
    table.progress.mustCompareKeys = wanted != hashes.size();
    return wanted;
  }

  private static List<Column> key(TableMapping mapping) {
    return mapping.layout().key().stream()
        .map(name -> mapping.table().exactColumn(name).orElseThrow())
        .toList();
  }
}
