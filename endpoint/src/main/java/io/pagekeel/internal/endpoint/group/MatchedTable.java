package io.pagekeel.internal.endpoint.group;

import io.pagekeel.internal.postgres.catalogue.Hypertables;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plain or partitioned table, a partition, or a foreign table that inherits.
 *
 * @param root for a partition, the table through which it is read
 * @param neverCopied whether it is a foreign table, a member of an extension, or storage that
 *     TimescaleDB manages
 * @param heirs its children by inheritance, foreign tables among them. Partitions and the chunks of
 *     a hypertable are not such
 * @param only whether it is read without the rows of those
 */
record MatchedTable(
    long oid,
    String schema,
    String name,
    String qualifiedName,
    boolean onSearchPath,
    boolean readable,
    @Nullable String root,
    Map<String, Integer> columns,
    boolean neverCopied,
    List<String> parents,
    List<String> heirs,
    boolean only) {
  private static final String ALL =
      """
      select n.nspname, c.relname, format('%I.%I', n.nspname, c.relname), pg_table_is_visible(c.oid),
        has_schema_privilege(n.oid, 'usage') and has_any_column_privilege(c.oid, 'select'),
        (select format('%s.%I', root.relnamespace::regnamespace, root.relname) from pg_class root
         where c.relispartition and root.oid = pg_partition_root(c.oid)),
        array(select attnum || ' ' || attname from pg_attribute
                   where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
        exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
          or c.relkind = 'f' or n.nspname = ?
          or exists (select from pg_inherits where inhrelid = c.oid and inhparent = any(?::oid[])),
        array(select format('%s.%I', p.relnamespace::regnamespace, p.relname)
              from pg_inherits join pg_class p on p.oid = inhparent where inhrelid = c.oid),
             c.oid,
        array(select format('%s.%I', h.relnamespace::regnamespace, h.relname)
              from pg_inherits join pg_class h on h.oid = inhrelid
              where inhparent = c.oid and not h.relispartition and h.relpersistence <> 't'
                and c.oid <> all(?::oid[]) order by 1)
      from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where (c.relkind in ('r', 'p') or (c.relkind = 'f' and c.oid in (select inhrelid from pg_inherits)))
        and n.nspname !~ '^(pg_|information_schema$|pagekeel_ledger$)'
      order by 1, 2
      """;

  static List<MatchedTable> all(Connection connection) throws SQLException {
    var hypertables = Sql.array(Hypertables.all(connection));
    return Sql.of(ALL, Hypertables.INTERNAL_SCHEMA, hypertables, hypertables)
        .list(
            connection,
            row ->
                new MatchedTable(
                    row.getLong(10),
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getString(6),
                    numbersByName(Sql.texts(row, 7)),
                    row.getBoolean(8),
                    Sql.texts(row, 9),
                    Sql.texts(row, 11),
                    /* only= */ false));
  }

  List<String> names() {
    return List.of(schema, name);
  }

  /** The schema, the table and the name of each column. */
  Stream<List<String>> columnNames() {
    return columns.keySet().stream().map(column -> List.of(schema, name, column));
  }

  boolean isPartition() {
    return root != null;
  }

  MatchedTable ownRowsOnly() {
    return new MatchedTable(
        oid,
        schema,
        name,
        qualifiedName,
        onSearchPath,
        readable,
        root,
        columns,
        neverCopied,
        parents,
        heirs,
        /* only= */ true);
  }

  /** As a FROM clause names the rows that are read. */
  String from() {
    return only ? Relation.ONLY + qualifiedName : qualifiedName;
  }

  /** Takes each column as its number, a space and its name. */
  private static Map<String, Integer> numbersByName(List<String> columns) {
    Map<String, Integer> numbers = new LinkedHashMap<>();
    for (String column : columns) {
      int space = column.indexOf(' ');
      numbers.put(column.substring(space + 1), Integer.valueOf(column.substring(0, space)));
    }
    return numbers;
  }
}
