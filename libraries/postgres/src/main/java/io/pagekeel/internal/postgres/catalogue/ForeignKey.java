package io.pagekeel.internal.postgres.catalogue;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A foreign key. That of a partition counts as its partitioned table's.
 *
 * @param holder the table or partition that has it
 * @param bound true of those of the child's rows that belong in the holder
 * @param onDelete as {@code pg_constraint.confdeltype} spells it
 * @param updatesCascade whether an update of the referenced columns changes the children too
 * @param temporal whether its last column is a PERIOD, which the parents must cover
 * @param readable whether the role may read both tables
 */
public record ForeignKey(
    String name,
    String holder,
    String bound,
    String child,
    List<String> columns,
    String parent,
    List<String> referenced,
    char onDelete,
    boolean updatesCascade,
    boolean temporal,
    boolean validated,
    boolean readable) {
  private static final String ALL =
      """
      with tables as not materialized (
        select c.oid, format('%I.%I', n.nspname, c.relname) as name,
          has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select') as readable
        from pg_class c join pg_namespace n on n.oid = c.relnamespace)
      select f.conname, holder.name, coalesce(pg_get_partition_constraintdef(f.conrelid), 'true'),
        child.name,
        array(select attname::text from unnest(f.conkey) with ordinality k (attnum, n)
              join pg_attribute a on attrelid = f.conrelid and a.attnum = k.attnum order by n),
        parent.name,
        array(select attname::text from unnest(f.confkey) with ordinality k (attnum, n)
              join pg_attribute a on attrelid = f.confrelid and a.attnum = k.attnum order by n),
        f.confdeltype, f.convalidated, holder.readable and parent.readable,
        to_jsonb(f) @> '{"conperiod": true}', f.confupdtype in ('c', 'n', 'd')
      from pg_constraint f
      join tables holder on holder.oid = f.conrelid
      join tables child on child.oid = coalesce(pg_partition_root(f.conrelid), f.conrelid)
      join tables parent on parent.oid = coalesce(pg_partition_root(f.confrelid), f.confrelid)
      where f.contype = 'f' and f.conparentid = 0
      order by f.oid
      """;

  /** Those that lead from or to one of {@code tables}. */
  public static List<ForeignKey> around(Connection connection, Set<String> tables)
      throws SQLException {
    return Sql.of(ALL).list(connection, ForeignKey::from).stream()
        .filter(key -> tables.contains(key.child) || tables.contains(key.parent))
        .toList();
  }

  private static ForeignKey from(ResultSet row) throws SQLException {
    return new ForeignKey(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        Sql.texts(row, 5),
        row.getString(6),
        Sql.texts(row, 7),
        row.getString(8).charAt(0),
        row.getBoolean(12),
        row.getBoolean(11),
        row.getBoolean(9),
        row.getBoolean(10));
  }

  /** Whether deleting a parent deletes or changes its children. Otherwise they block it. */
  public boolean cascades() {
    return onDelete != 'a' && onDelete != 'r';
  }

  /** Whether it lets one statement delete a parent and add it again. */
  public boolean looksOnlyAtTheEnd() {
    return onDelete == 'a';
  }

  /** True where the row {@code childAlias} points to the row {@code parentAlias}. */
  public String joins(String childAlias, String parentAlias) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                childAlias
                    + "."
                    + Sql.identifier(columns.get(i))
                    + (temporal && i == columns.size() - 1 ? " && " : " = ")
                    + parentAlias
                    + "."
                    + Sql.identifier(referenced.get(i)))
        .collect(joining(" and "));
  }

  /** True where the row {@code alias} has to have a parent. */
  public String points(String alias) {
    return columns.stream()
        .map(column -> alias + "." + Sql.identifier(column) + " is not null")
        .collect(joining(" and "));
  }

  /** Selects from the child's rows that have no parent, which are {@code t}. */
  public Sql orphans(String what) {
    return Sql.format(
        "select %s from %s t where %s and not exists (select from %s p where %s)",
        what, holder, points("t"), parent, joins("t", "p"));
  }

  /** How many rows break it, as they can once triggers were skipped. */
  public long countOrphans(Connection connection) throws SQLException {
    return orphans("count(*)").number(connection);
  }
}
