package io.pagekeel.internal.postgres.dump;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * A digest of the catalogue's rows that definitions are read from, as one transaction sees them.
 */
public final class SchemaVersion {
  /** Objects with a lower oid come with PostgreSQL. */
  private static final String OWN = " >= 16384";

  private static final String IN_OWN_SCHEMA = " in (table schemas)";
  private static final String OF_OWN_RELATION = " in (select oid from relations)";

  /**
   * The rows that count, of each catalogue whose rows change only with a definition. Temporary
   * objects do not.
   */
  private static final Map<String, String> CATALOGUES =
      ImmutableMap.<String, String>builder()
          .put("pg_namespace", "oid" + IN_OWN_SCHEMA)
          .put("pg_type", "typnamespace" + IN_OWN_SCHEMA)
          .put("pg_proc", "pronamespace" + IN_OWN_SCHEMA)
          .put("pg_constraint", "connamespace" + IN_OWN_SCHEMA)
          .put("pg_statistic_ext", "stxnamespace" + IN_OWN_SCHEMA)
          .put("pg_attribute", "attnum > 0 and attrelid" + OF_OWN_RELATION)
          .put("pg_attrdef", "adrelid" + OF_OWN_RELATION)
          .put("pg_inherits", "inhrelid" + OF_OWN_RELATION)
          .put("pg_trigger", "tgrelid" + OF_OWN_RELATION)
          .put("pg_rewrite", "ev_class" + OF_OWN_RELATION)
          .put("pg_policy", "polrelid" + OF_OWN_RELATION)
          .put("pg_sequence", "seqrelid" + OF_OWN_RELATION)
          .put("pg_description", "objoid" + OWN + " and classoid <> 'pg_largeobject'::regclass")
          .put("pg_depend", "classid = 'pg_class'::regclass and objid" + OF_OWN_RELATION)
          .put("pg_enum", "true")
          .put("pg_extension", "true")
          .put("pg_collation", "oid" + OWN)
          .put("pg_operator", "oid" + OWN)
          .put("pg_opclass", "oid" + OWN)
          .put("pg_cast", "oid" + OWN)
          .put("pg_ts_config", "oid" + OWN)
          .put("pg_ts_config_map", "mapcfg" + OWN)
          .put("pg_ts_dict", "oid" + OWN)
          .put("pg_foreign_server", "true")
          .put("pg_foreign_table", "true")
          .buildOrThrow();

  /** TRUNCATE, VACUUM and REFRESH write to pg_class and pg_index too, so there the values count. */
  private static final String QUERY =
      """
      with schemas as (
        select oid from pg_namespace where nspname !~ '^(pg_|information_schema$|pagekeel_ledger$)'),
      relations as materialized (
        select oid, relname, relnamespace, relkind, relpersistence, reloptions, relreplident, relrowsecurity, relforcerowsecurity
        from pg_class where relnamespace in (table schemas))
      select md5(row(
        (select sum(hashtextextended(r::text, 0)) from relations r),
        (select sum(hashtextextended(row(indexrelid, indisvalid, indisclustered, indisreplident)::text, 0))
          from pg_index where indrelid in (select oid from relations)),
        %s)::text)
      """;

  private SchemaVersion() {}

  public static String read(Connection connection) throws SQLException {
    String versions =
        CATALOGUES.entrySet().stream()
            .map(
                catalogue ->
                    "(select sum(hashtextextended(xmin::text, 0)) from pg_catalog.%s where %s)"
                        .formatted(catalogue.getKey(), catalogue.getValue()))
            .collect(joining(", "));
    return Sql.of(QUERY.formatted(versions)).text(connection);
  }
}
