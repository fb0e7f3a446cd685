package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What lies beneath the domains and arrays of a type of the target.
 *
 * @param arrays a pair of brackets for each array on the way
 * @param labels null unless it is an enum
 */
record UnderlyingType(String spelling, String arrays, @Nullable EnumLabels labels) {
  /** Selects the labels of the type {@code t}, in their order. */
  static final String LABELS =
      "array(select enumlabel::text from pg_enum where enumtypid = t.oid order by enumsortorder)";

  private static final String QUERY =
      """
      with recursive beneath (oid, modifier, arrays) as (
        select to_regtype(?)::oid, -1, ''
        union all
        select case typtype when 'd' then typbasetype else typelem end,
          case typtype when 'd' then typtypmod else modifier end,
          case typtype when 'd' then arrays else arrays || '[]' end
        from pg_type join beneath using (oid) where typtype = 'd' or typcategory = 'A')
      select n.nspname, t.typname, t.typtype = 'e', %s, format_type(t.oid, modifier), arrays
      from pg_type t join beneath using (oid) join pg_namespace n on n.oid = t.typnamespace
      where t.typtype <> 'd' and t.typcategory <> 'A'
      """
          .formatted(LABELS);

  /** Empty if the target has no such type. */
  static Optional<UnderlyingType> of(Connection connection, String type) throws SQLException {
    return Sql.of(QUERY, type).first(connection, UnderlyingType::read);
  }

  private static UnderlyingType read(ResultSet row) throws SQLException {
    String name = Sql.identifier(row.getString(1)) + "." + Sql.identifier(row.getString(2));
    EnumLabels labels = row.getBoolean(3) ? new EnumLabels(name, Sql.texts(row, 4)) : null;
    return new UnderlyingType(row.getString(5), row.getString(6), labels);
  }
}
