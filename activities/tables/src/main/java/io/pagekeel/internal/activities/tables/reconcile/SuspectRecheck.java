package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.postgres.database.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads each suspect again on both sides, records those that still differ, and repairs them.
 *
 * <p>It notes the version of the target's row, then asks the source, then looks at the target
 * again. If the version is the same, the source's row is at least as new as whatever was written
 * there. If not, something else is writing the row, and it is left alone.
 */
record SuspectRecheck(ComparisonContext context) {
  private static final int KEYS_AT_ONCE = 1000;

  /** Keeps a request well within the endpoint's limit. */
  private static final int KEY_BYTES_AT_ONCE = 256 << 10;

  /** One of the target's rows with a suspect's key; or, with no version, none. */
  private record Seen(
      int suspect,
      @Nullable String version,
      boolean inScope,
      boolean inSource,
      boolean recentInSource,
      boolean recentInTarget,
      List<String> columns) {
    /** A row that has left the run's window on both sides is equal, and not in scope. */
    boolean equalsSource() {
      return version != null && inSource && columns.isEmpty();
    }

    int copiesInSource() {
      return inSource ? 1 : 0;
    }
  }

  void recheckAll(String batch) {
    List<Key> keys = next(batch, null);
    while (!keys.isEmpty()) {
      recheck(batch, keys);
      keys = next(batch, keys.get(keys.size() - 1));
    }
  }

  private List<Key> next(String batch, @Nullable Key after) {
    return context.transact(
        connection -> context.suspects(connection, batch).next(after, KEYS_AT_ONCE));
  }

  private void recheck(String batch, List<Key> keys) {
    if (keys.size() == 1 || Json.write(keys).length() < KEY_BYTES_AT_ONCE) {
      Map<Integer, List<Seen>> before =
          context.transact(
              connection -> {
                new RowStager(connection, context.target(), RefusedRows.FAIL).fillPage(List.of());
                return look(connection, keys);
              });
      SignedPage fresh = context.source().lookUp(context.pass().plan(), keys);
      if (!fresh.evidence().hasMore()) {
        context.isolated(connection -> judge(connection, batch, keys, before, fresh.rows()));
        return;
      }
    }
    recheck(batch, keys.subList(0, keys.size() / 2));
    recheck(batch, keys.subList(keys.size() / 2, keys.size()));
  }

  private int judge(
      Connection connection,
      String batch,
      List<Key> keys,
      Map<Integer, List<Seen>> before,
      ByteBuffer rows)
      throws SQLException {
    new RowStager(connection, context.target(), context.refusedRows(connection))
        .fillPage(List.of(rows));
    boolean maySetAside = context.policy().rejects().allowed();
    Set<Key> setAside =
        maySetAside
            ? Set.copyOf(context.ledger().held(connection).keysOf(context.pass().id()))
            : Set.of();
    Map<Integer, List<Seen>> now = look(connection, keys);
    List<DifferenceStore.Difference> found = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (!setAside.contains(keys.get(i))) {
        found.addAll(
            differences(keys.get(i), requireNonNull(before.get(i)), requireNonNull(now.get(i))));
      }
    }
    new DifferingValues(
            context.target(), StagingTable.page(context.target()), context.settings().keepsRows())
        .keep(context.findings(connection), found);
    List<Key> writes =
        found.stream()
            .filter(DifferenceStore.Difference::repaired)
            .map(DifferenceStore.Difference::key)
            .toList();
    if (!writes.isEmpty()) {
      write(connection, writes);
      Set<Key> equal = new HashSet<>();
      look(connection, writes)
          .forEach(
              (place, after) -> {
                if (after.stream().anyMatch(Seen::equalsSource)) {
                  equal.add(writes.get(place));
                }
              });
      // The row may be held, or a trigger or a policy of the target may have altered or dropped it.
      found.replaceAll(
          one -> one.repaired() && !equal.contains(one.key()) ? one.unrepaired() : one);
    }
    context.suspects(connection, batch).remove(keys);
    context.findings(connection).settle(keys, found);
    return found.size();
  }

  /** Writes the staged rows that have these keys. */
  private void write(Connection connection, List<Key> keys) throws SQLException {
    TableMapping target = context.target();
    Sql.format(
            "delete from %s t where not exists (select from %s s where %s)",
            StagingTable.page(target), target.asTable(keys), target.same(target.layout().key()))
        .run(connection);
    context.writeStaged(connection);
  }

  private List<DifferenceStore.Difference> differences(Key key, List<Seen> before, List<Seen> now) {
    Seen first = now.get(0);
    List<Seen> own = now.stream().filter(Seen::inScope).toList();
    List<String> columns =
        own.stream().map(Seen::columns).min(Comparator.comparingInt(List::size)).orElse(List.of());
    boolean repair = context.settings().repair();
    List<DifferenceStore.Difference> found = new ArrayList<>();
    if (first.inSource() && now.stream().noneMatch(Seen::equalsSource)) {
      DifferenceStore.Kind kind =
          own.isEmpty() ? DifferenceStore.Kind.MISSING : DifferenceStore.Kind.CHANGED;
      found.add(new DifferenceStore.Difference(kind, key, columns, own.size(), repair));
    }
    if (own.size() > first.copiesInSource()) {
      // Extra rows go only at the end of a repair, once they are counted.
      found.add(DifferenceStore.Difference.extra(key, own.size()));
    }
    // The page has counted the rows that are recent in the source.
    if (found.isEmpty() || first.recentInSource()) {
      return List.of();
    }
    boolean moving =
        !versions(before).equals(versions(now)) || now.stream().anyMatch(Seen::recentInTarget);
    return moving ? List.of(DifferenceStore.Difference.unsettled(key, own.size())) : found;
  }

  private static List<String> versions(List<Seen> rows) {
    return rows.stream().map(row -> String.valueOf(row.version())).sorted().toList();
  }

  /** Joins each key to the target's rows, and to the source's that are staged. */
  private Map<Integer, List<Seen>> look(Connection connection, List<Key> keys) throws SQLException {
    TableMapping target = context.target();
    String query =
        """
        select s.pagekeel_place - 1 as suspect, t.xmin::text as version,
          t.xmin is not null and %s as in_scope, f.xmin is not null as in_source,
          %s as recent_in_source, %s as recent_in_target, %s as differing
        from %s s left join %s f on %s %s
        """;
    Sql looking =
        Sql.format(
            query,
            target.inScope(),
            context.recent(column -> column.expression("f")),
            context.recent(column -> column.expression("t")),
            new ColumnComparison(target).differing("f"),
            target.asTable(keys),
            StagingTable.page(target),
            target.same(target.layout().key(), "f"),
            context.joinTarget());
    return looking.list(connection, SuspectRecheck::seen).stream()
        .collect(Collectors.groupingBy(Seen::suspect));
  }

  private static Seen seen(ResultSet row) throws SQLException {
    return new Seen(
        row.getInt("suspect"),
        row.getString("version"),
        row.getBoolean("in_scope"),
        row.getBoolean("in_source"),
        row.getBoolean("recent_in_source"),
        row.getBoolean("recent_in_target"),
        Sql.texts(row, row.findColumn("differing")));
  }
}
