package io.pagekeel.internal.activities.tables.apply;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Notices a trigger, a rule or a foreign key that writes to other rows than those that were staged,
 * as one that keeps a count in a parent does.
 */
record WriteCounters(Map<String, Long> rowsByTable) {
  /** This session's counters. Only their growth within a transaction means anything. */
  private static final String WRITES =
      """
      select format('%I.%I', n.nspname, r.relname), sum(w.rows)
      from (select oid, pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid)
                        + pg_stat_get_xact_tuples_deleted(oid) as rows
            from pg_class where relkind = 'r' and relpersistence <> 't') w
      join pg_class r on r.oid = coalesce(pg_partition_root(w.oid), w.oid)
      join pg_namespace n on n.oid = r.relnamespace
      where w.rows > 0 and n.nspname not in ('pg_catalog', 'pagekeel_ledger')
      group by 1
      """;

  static WriteCounters read(Connection connection) throws SQLException {
    Map<String, Long> writes = new TreeMap<>();
    Sql.of(WRITES).forEach(connection, row -> writes.put(row.getString(1), row.getLong(2)));
    return new WriteCounters(writes);
  }

  /** The tables in which more rows were written since {@code earlier} than the job itself wrote. */
  Set<String> beyond(WriteCounters earlier, Map<String, Long> own) {
    return rowsByTable.keySet().stream()
        .filter(table -> rows(table) - earlier.rows(table) > own.getOrDefault(table, 0L))
        .collect(toSet());
  }

  private long rows(String table) {
    return rowsByTable.getOrDefault(table, 0L);
  }
}
