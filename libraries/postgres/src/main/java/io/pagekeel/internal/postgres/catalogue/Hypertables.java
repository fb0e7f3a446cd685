package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/**
 * TimescaleDB keeps a hypertable's rows in children by inheritance, which it calls chunks. Unlike
 * other parents, a hypertable holds no row itself, and its unique indexes cover its children.
 */
public final class Hypertables {
  /** Holds the chunks, unless a hypertable names another schema, and all compressed rows. */
  public static final String INTERNAL_SCHEMA = "_timescaledb_internal";

  private static final String IS_INSTALLED =
      """
      select from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where nspname = '_timescaledb_catalog' and relname = 'hypertable'
        and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')
      """;
  private static final String ALL =
      """
      select c.oid from _timescaledb_catalog.hypertable h
      join pg_namespace n on n.nspname = h.schema_name
      join pg_class c on c.relnamespace = n.oid and c.relname = h.table_name
      """;

  private Hypertables() {}

  /** The oids of the database's hypertables. */
  public static Set<Long> all(Connection connection) throws SQLException {
    if (!Sql.of(IS_INSTALLED).exists(connection)) {
      return Set.of();
    }
    return Set.copyOf(Sql.of(ALL).list(connection, row -> row.getLong(1)));
  }
}
