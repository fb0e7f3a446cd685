package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads the definitions of collations. */
public final class Collations {
  /** The catalogue's columns for a locale differ between versions. */
  private static final String OPTIONS =
      """
      select collname, concat_ws(', ',
        'PROVIDER = ' || case collprovider when 'i' then 'icu' when 'b' then 'builtin' else 'libc' end,
        case collprovider when 'c' then format('LC_COLLATE = %L, LC_CTYPE = %L', d ->> 'collcollate', d ->> 'collctype')
          else format('LOCALE = %L', coalesce(d ->> 'colllocale', d ->> 'colliculocale', d ->> 'collcollate')) end,
        'RULES = ' || quote_literal(d ->> 'collicurules'),
        'DETERMINISTIC = ' || collisdeterministic)
      from pg_collation c, to_jsonb(c) d
      """;

  private Collations() {}

  /** The options of CREATE COLLATION for each of these, by its name. */
  public static Map<String, String> options(Connection connection, Collection<Long> oids)
      throws SQLException {
    Map<String, String> options = new TreeMap<>();
    Sql.of(OPTIONS + "where oid = any(?::oid[])", Sql.array(oids))
        .forEach(connection, row -> options.put(row.getString(1), row.getString(2)));
    return options;
  }

  /** Those of the collation that this name leads to, if there is one. */
  public static Optional<String> options(Connection connection, String name) throws SQLException {
    return Sql.of(OPTIONS + "where collname = ? and pg_collation_is_visible(oid)", name)
        .first(connection, row -> row.getString(2));
  }
}
