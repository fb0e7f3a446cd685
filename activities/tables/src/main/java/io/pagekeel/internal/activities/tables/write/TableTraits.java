package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What decides how a table can be written. Its partitions and children count too.
 *
 * @param plain whether it is a table, and not a view or a foreign table
 * @param referenced whether a foreign key points to it
 * @param cascade a foreign key that would change rows when one of this table's is deleted, if any
 * @param updatesCascade whether a foreign key changes rows when one of this table's is updated
 * @param triggers whether it has triggers of the user's that are enabled; likewise {@code rules}
 * @param heirs whether it has children by inheritance. Partitions are not such
 * @param selectable whether the role may select every column, the system's included
 * @param partitionKey the columns that it is partitioned by. An expression has an empty name
 * @param computed the columns that the table generates
 * @param identities the columns that can be inserted, but never updated
 * @param required the columns that an insert must give
 */
public record TableTraits(
    boolean plain,
    boolean referenced,
    @Nullable String cascade,
    boolean updatesCascade,
    boolean triggers,
    boolean rules,
    boolean heirs,
    boolean selectable,
    List<String> partitionKey,
    List<String> computed,
    List<String> identities,
    List<String> required,
    List<Index> indexes) {

  private static final String TRAITS =
      """
      with recursive tree(oid) as (
          select ?::oid
        union
          select inhrelid from pg_inherits join tree on inhparent = tree.oid),
      own as (select * from pg_class where oid = ?::oid),
      columns as (select a.* from own join pg_attribute a on a.attrelid = own.oid and attnum > 0 and not attisdropped),
      referring as (
        select f.* from pg_constraint f, own
        where f.confrelid = own.oid or (own.relkind = 'p' and f.confrelid in (table tree)))
      select relkind in ('r', 'p') as plain,
        exists (table referring) as referenced,
        (select min(format('%I of %s', conname, conrelid::regclass)) from referring
         where confdeltype in ('c', 'n', 'd') and conrelid not in (table tree)
           and (pg_relation_size(conrelid) > 0 or exists (select from pg_inherits where inhparent = conrelid))) as cascade,
        exists (select from referring where confupdtype in ('c', 'n', 'd')) as updates_cascade,
        exists (select from pg_trigger where tgrelid in (table tree) and not tgisinternal and tgenabled <> 'D'
          and (tgenabled <> 'O' or current_setting('session_replication_role') <> 'replica')) as triggers,
        exists (select from pg_rewrite where ev_class = own.oid and ev_type <> '1') as rules,
        relkind = 'r' and (select count(*) from tree) > 1 as heirs,
        has_table_privilege(oid, 'select') as selectable,
        array(select distinct coalesce(a.attname::text, '')
              from pg_partitioned_table p cross join unnest(p.partattrs::int2[]) k (attnum)
              left join pg_attribute a on a.attrelid = p.partrelid and a.attnum = k.attnum
              where p.partrelid in (table tree)) as partition_key,
        array(select attname::text from columns where attgenerated <> '') as computed,
        array(select attname::text from columns where attidentity = 'a') as identities,
        array(select attname::text from columns
              where attnotnull and not atthasdef and attidentity = '' order by attnum) as required
      from own
      """;

  private static final String INDEXES =
      """
      select array_agg(coalesce(a.attname::text, '') order by k.n), i.indisunique, i.indimmediate,
        bool_and(k.coll = a.attcollation and o.opcdefault and m.amname = 'btree')
      from pg_index i
      cross join unnest(i.indkey::int2[], i.indcollation::oid[], i.indclass::oid[])
        with ordinality k(attnum, coll, class, n)
      left join pg_attribute a on a.attrelid = i.indrelid and a.attnum = k.attnum
      join pg_opclass o on o.oid = k.class
      join pg_class c on c.oid = i.indexrelid join pg_am m on m.oid = c.relam and (m.amname = 'btree' or i.indisunique)
      where i.indrelid = ?::oid and i.indisvalid and i.indpred is null and k.n <= i.indnkeyatts
      group by i.indexrelid, i.indisunique, i.indimmediate
      order by count(*), i.indexrelid
      """;

  /**
   * A B-tree over the whole table, or the index of a key that is WITHOUT OVERLAPS.
   *
   * @param columns an expression has an empty name
   * @param immediate false if it is deferrable
   * @param usual whether it compares values as its columns do
   */
  public record Index(List<String> columns, boolean unique, boolean immediate, boolean usual) {}

  public static TableTraits of(Connection connection, Relation table) throws SQLException {
    String oid = Long.toString(table.oid());
    List<Index> indexes =
        Sql.of(INDEXES, oid)
            .listWithGenericPlan(
                connection,
                row ->
                    new Index(
                        Sql.texts(row, 1),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        row.getBoolean(4)));
    return Sql.of(TRAITS, oid, oid)
        .listWithGenericPlan(connection, row -> traits(row, indexes))
        .get(0);
  }

  private static TableTraits traits(ResultSet row, List<Index> indexes) throws SQLException {
    return new TableTraits(
        row.getBoolean("plain"),
        row.getBoolean("referenced"),
        row.getString("cascade"),
        row.getBoolean("updates_cascade"),
        row.getBoolean("triggers"),
        row.getBoolean("rules"),
        row.getBoolean("heirs"),
        row.getBoolean("selectable"),
        Sql.texts(row, row.findColumn("partition_key")),
        Sql.texts(row, row.findColumn("computed")),
        Sql.texts(row, row.findColumn("identities")),
        Sql.texts(row, row.findColumn("required")),
        indexes);
  }

  /** Whether a statement may do something else than it says. */
  public boolean interferes() {
    return triggers || rules;
  }
}
