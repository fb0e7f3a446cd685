package io.pagekeel.internal.activities.tables.apply;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A unique index or an exclusion constraint of the target.
 *
 * @param expressions its columns or expressions, as SQL over unqualified columns
 * @param operators by which two rows clash in each expression; empty for a plain unique index
 * @param predicate true of the rows that it covers
 * @param uses the columns that those read
 */
record UniqueIndex(
    String name,
    List<String> expressions,
    List<String> operators,
    String predicate,
    List<String> uses) {
  private static final String OF_TABLE =
      """
      select c.relname,
        array(select pg_get_indexdef(i.indexrelid, k, false) from generate_series(1, i.indnkeyatts) k),
        coalesce(pg_get_expr(i.indpred, i.indrelid), 'true'),
        array(select attname::text from pg_attribute a
              where attrelid = i.indrelid and (attnum = any(i.indkey::int2[]) or exists (
                select from pg_depend where classid = 'pg_class'::regclass and objid = i.indexrelid
                  and refobjid = i.indrelid and refobjsubid = a.attnum))),
             array(select format('operator(%s.%s)', oprnamespace::regnamespace, oprname)
                   from pg_constraint k, unnest(conexclop) with ordinality e (oid, place) join pg_operator o using (oid)
                   where conrelid = i.indrelid and conindid = i.indexrelid order by place)
      from pg_index i join pg_class c on c.oid = i.indexrelid
      where i.indrelid = ?::oid and (i.indisunique or i.indisexclusion) and i.indisready
      order by i.indexrelid
      """;

  /**
   * Those whose values follow from the job's columns. The driver would take a question mark for a
   * parameter.
   */
  static List<UniqueIndex> of(Connection connection, TableMapping target) throws SQLException {
    return Sql.of(OF_TABLE, Long.toString(target.table().oid()))
        .list(
            connection,
            row ->
                new UniqueIndex(
                    row.getString(1),
                    Sql.texts(row, 2),
                    Sql.texts(row, 5),
                    row.getString(3),
                    Sql.texts(row, 4)))
        .stream()
        .filter(index -> target.layout().names().containsAll(index.uses))
        .filter(index -> !(index.expressions + index.predicate + index.operators).contains("?"))
        .toList();
  }

  /**
   * A subquery with {@code what} of the rows of {@code table}, which are {@code t}, and their
   * values in this index.
   */
  Sql entries(String what, String table, Sql condition) {
    String values =
        IntStream.range(0, expressions.size())
            .mapToObj(i -> "(" + expressions.get(i) + ") as " + value(i))
            .collect(joining(", "));
    String notNull =
        expressions.stream()
            .map(expression -> "(" + expression + ") is not null")
            .collect(joining(" and "));
    return Sql.format(
        "(select %s, %s from %s t where (%s) and %s and %s)",
        what, values, table, predicate, notNull, condition);
  }

  boolean isExclusion() {
    return !operators.isEmpty();
  }

  /** True where two of the {@link #entries}, with these aliases, cannot both be in the table. */
  String clash(String one, String other) {
    return IntStream.range(0, expressions.size())
        .mapToObj(
            i ->
                "%s.%s %s %s.%2$s"
                    .formatted(one, value(i), isExclusion() ? operators.get(i) : "=", other))
        .collect(joining(" and "));
  }

  /** The names that {@link #entries} gives to those values. */
  String values() {
    return IntStream.range(0, expressions.size())
        .mapToObj(UniqueIndex::value)
        .collect(joining(", "));
  }

  private static String value(int place) {
    return "pagekeel_value_" + place;
  }
}
