package io.pagekeel.internal.postgres.catalogue;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads relations from the system catalogue. */
public final class Catalogue {
  private static final String RELATION =
      """
      select c.oid, format('%I.%I', n.nspname, c.relname), row_security_active(c.oid),
        has_function_privilege('pg_control_system()', 'execute'), current_database(), c.relkind,
        exists (select from pg_inherits where inhparent = c.oid), wanted
      from jsonb_array_elements_text(?::jsonb) with ordinality w (wanted, place)
      join pg_class c on c.oid = to_regclass(regexp_replace(wanted, '^only ', ''))
      join pg_namespace n on n.oid = c.relnamespace
      where c.relkind in ('r', 'p', 'v', 'm', 'f')
      order by place
      """;

  private static final String UNIQUE_KEYS =
      """
      select i.indexrelid, array_agg(a.attname::text order by k.n),
        -- An operator class of another type may tell apart what the column's own takes for equal.
        i.indimmediate and bool_and(
          (select o.opcintype = a.atttypid or (o.opcdefault and not exists (
             select from pg_opclass own
             where own.opcdefault and own.opcmethod = o.opcmethod and own.opcintype = a.atttypid))
           from pg_opclass o where o.oid = k.class)),
        i.indrelid
      from pg_index i
      cross join unnest(i.indkey::int2[], i.indcollation::oid[], i.indclass::oid[])
        with ordinality k(attnum, coll, class, n)
      left join pg_attribute a on a.attrelid = i.indrelid and a.attnum = k.attnum
      where i.indrelid = any(?::oid[]) and i.indisunique and i.indisvalid and i.indpred is null
        and k.n <= i.indnkeyatts
      group by i.indrelid, i.indexrelid, i.indisprimary, i.indimmediate
      having bool_and(coalesce(a.attnotnull and a.attcollation = k.coll, false))
      order by i.indisprimary desc, count(*), i.indexrelid
      """;

  private static final String READABLE =
      """
      select c.oid::regclass::text from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition
        and n.nspname !~ '^(pg_|information_schema$|pagekeel_ledger$)' and has_schema_privilege(n.oid, 'usage')
        and has_any_column_privilege(c.oid, 'select')
      order by 1
      """;

  private Catalogue() {}

  private record Found(
      long oid,
      String name,
      boolean rowSecurity,
      boolean mayReadClusterId,
      String database,
      char kind,
      boolean hasChildren,
      String wanted) {
    boolean only() {
      return kind == 'r' && hasChildren && wanted.startsWith(Relation.ONLY);
    }

    boolean hasRowsElsewhere() {
      return (hasChildren && !only()) || kind == 'f';
    }

    boolean hasRowsOfHeirs() {
      return kind == 'r' && hasRowsElsewhere();
    }
  }

  private record Index(long relation, long oid, List<String> columns, boolean provesOrder) {}

  /**
   * Reads the table or view that {@code table} names, spelled as in SQL, perhaps after {@link
   * Relation#ONLY}.
   */
  public static Relation read(Connection connection, String table) throws SQLException {
    Relation relation = readAll(connection, List.of(table)).get(table);
    if (relation != null) {
      return relation;
    }
    List<String> known = readable(connection);
    List<String> elsewhere = known.stream().filter(name -> name.endsWith("." + table)).toList();
    throw ErrorCode.INVALID_CONFIGURATION.error(
        "the database has no table or view " + table,
        Suggestions.suggest(table, elsewhere.isEmpty() ? known : elsewhere));
  }

  /**
   * Those of {@code tables} that exist, by the names given and in their order, in a few statements
   * however many they are.
   */
  public static Map<String, Relation> readAll(Connection connection, Collection<String> tables)
      throws SQLException {
    List<Found> all = find(connection, tables);
    List<Long> oids = all.stream().map(Found::oid).distinct().toList();
    Map<Long, List<Column>> columns =
        Columns.of(
            connection,
            oids,
            all.stream().filter(Found::hasRowsElsewhere).map(Found::oid).toList());
    Map<Long, List<Index>> indexes = uniqueIndexes(connection, oids);
    String cluster =
        all.stream().anyMatch(Found::mayReadClusterId)
            ? Sql.of("select system_identifier from pg_control_system()").text(connection)
            : "";
    Set<Long> hypertables =
        all.stream().anyMatch(Found::hasRowsOfHeirs) ? Hypertables.all(connection) : Set.of();
    Map<String, Relation> relations = new LinkedHashMap<>();
    for (Found found : all) {
      List<Column> own = List.copyOf(columns.getOrDefault(found.oid(), List.of()));
      boolean hypertable = hypertables.contains(found.oid());
      // An index of a parent by inheritance says nothing about its children's rows.
      List<Index> covering =
          found.hasRowsOfHeirs() && !hypertable
              ? List.of()
              : indexes.getOrDefault(found.oid(), List.of());
      relations.put(
          found.wanted(),
          new Relation(
              found.oid(),
              found.name(),
              found.database() + "/" + cluster,
              own,
              uniqueKeys(covering, own, hypertable),
              found.rowSecurity(),
              found.kind(),
              found.hasChildren(),
              found.only(),
              hypertable));
    }
    return relations;
  }

  private static Map<Long, List<Index>> uniqueIndexes(Connection connection, List<Long> relations)
      throws SQLException {
    return Sql.of(UNIQUE_KEYS, Sql.array(relations))
        .listWithGenericPlan(
            connection,
            row -> new Index(row.getLong(4), row.getLong(1), Sql.texts(row, 2), row.getBoolean(3)))
        .stream()
        .collect(Collectors.groupingBy(Index::relation));
  }

  /**
   * A hypertable's index proves nothing, since not every version checks it in compressed chunks.
   */
  private static List<Relation.UniqueKey> uniqueKeys(
      List<Index> indexes, List<Column> columns, boolean hypertable) {
    Set<String> nullable =
        columns.stream().filter(Column::nullable).map(Column::name).collect(toSet());
    List<Relation.UniqueKey> keys = new ArrayList<>();
    for (Index index : indexes) {
      boolean hasNulls = !Collections.disjoint(index.columns(), nullable);
      keys.add(
          new Relation.UniqueKey(
              index.oid(),
              index.columns(),
              hasNulls,
              index.provesOrder() && !hasNulls && !hypertable));
    }
    return keys.stream().sorted(comparing(Relation.UniqueKey::nullable)).toList();
  }

  /** The tables and views that the role may read, partitions aside. */
  public static List<String> readable(Connection connection) throws SQLException {
    return Sql.of(READABLE).list(connection, row -> row.getString(1));
  }

  private static List<Found> find(Connection connection, Collection<String> tables)
      throws SQLException {
    try {
      return Sql.of(RELATION, Json.write(tables))
          .list(
              connection,
              row ->
                  new Found(
                      row.getLong(1),
                      row.getString(2),
                      row.getBoolean(3),
                      row.getBoolean(4),
                      row.getString(5),
                      row.getString(6).charAt(0),
                      row.getBoolean(7),
                      row.getString(8)));
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches("4260[12]|0A000|22021|22P05")) {
        throw e;
      }
      String name = tables.size() == 1 ? tables.iterator().next() : "a dataset's \"table\"";
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              name + " is not a table name",
              "Spell it as in SQL: invoices, sales.invoices or \"Sales Ops\".\"order\".")
          .causedBy(e);
    }
  }
}
