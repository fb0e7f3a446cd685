package io.pagekeel.internal.postgres.dump;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads what pg_dump writes inside CREATE TABLE as definitions of their own, so that a table which
 * has rows can follow a change in one of them.
 */
public final class TableProperties {
  public static final String DEFAULT = "COLUMN DEFAULT";
  public static final String CHECK = "CHECK";
  public static final String NOT_NULL = "NOT NULL";

  /** Such as a storage parameter. Another value takes the place of the last. */
  public static final String SETTING = "SETTING";

  /**
   * What no ALTER TABLE changes, such as the order of the columns, or the partition key. Its text
   * is no statement.
   */
  public static final String LAYOUT = "LAYOUT";

  private static final String QUERY =
      """
      with tables as (select c.*, c.oid::regclass::text as name, 'ALTER TABLE ONLY ' || c.oid::regclass as only_it
        from pg_class c where oid = any(?::oid[])),
      columns as (select a.*, name, format('%s ALTER COLUMN %I', only_it, attname) as altering
        from tables t join pg_attribute a on attrelid = t.oid and attnum > 0 and not attisdropped)
      select attrelid, 'COLUMN DEFAULT', attname::text, altering || ' SET DEFAULT ' || pg_get_expr(adbin, adrelid), altering || ' DROP DEFAULT'
        from columns join pg_attrdef on adrelid = attrelid and adnum = attnum where attgenerated = ''
      union all
      select attrelid, 'NOT NULL', attname, format('ALTER TABLE %s ALTER COLUMN %I SET NOT NULL', name, attname),
          format('ALTER TABLE %s ALTER COLUMN %I DROP NOT NULL', name, attname)
        from columns where attnotnull and not exists (select from pg_constraint
          where conrelid = attrelid and contype = 'n' and conkey = array[attnum] and not convalidated)
      union all
      select conrelid, 'CHECK', conname, format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(k.oid)),
          format('ALTER TABLE %s DROP CONSTRAINT %I', name, conname)
        from tables t join pg_constraint k on conrelid = t.oid and contype = 'c' and conislocal
      union all
      select attrelid, 'SETTING', attname || ' ' || setting, altering || ' SET ' || setting || ' ' || own, altering || ' SET ' || setting || ' ' || usual
        from columns c join pg_type y on y.oid = atttypid, lateral (values
          ('STATISTICS', coalesce(attstattarget, -1)::text, '-1'),
          ('STORAGE', '{"p": "PLAIN", "e": "EXTERNAL", "m": "MAIN", "x": "EXTENDED"}'::jsonb ->> attstorage::text,
            '{"p": "PLAIN", "e": "EXTERNAL", "m": "MAIN", "x": "EXTENDED"}'::jsonb ->> typstorage::text),
          ('COMPRESSION', case attcompression when 'p' then 'pglz' when 'l' then 'lz4' else 'default' end, 'default')) s (setting, own, usual)
        where own <> usual
      union all
      select attrelid, 'SETTING', attname || ' ' || option_name, format('%s SET (%s = %L)', altering, option_name, option_value),
          format('%s RESET (%s)', altering, option_name)
        from columns, pg_options_to_table(attoptions)
      union all
      select oid, 'SETTING', option_name, format('%s SET (%s = %L)', only_it, option_name, option_value), format('%s RESET (%s)', only_it, option_name)
        from tables, pg_options_to_table(reloptions)
      union all
      select oid, 'SETTING', setting, only_it || ' ' || own, only_it || ' ' || usual
        from tables, lateral (values
          ('row security', case when relforcerowsecurity then 'FORCE ROW LEVEL SECURITY' end, 'NO FORCE ROW LEVEL SECURITY'),
          ('logging', case relpersistence when 'u' then 'SET UNLOGGED' end, 'SET LOGGED'),
          ('replica identity', 'REPLICA IDENTITY ' || case relreplident when 'f' then 'FULL' when 'n' then 'NOTHING' when 'd' then 'DEFAULT' end,
            'REPLICA IDENTITY DEFAULT')) s (setting, own, usual)
        where own is not null
      union all
      select oid, 'LAYOUT', '', row(pg_get_partkeydef(oid), reloftype::regtype,
          array(select inhparent::regclass from pg_inherits where inhrelid = t.oid and not relispartition order by inhseqno),
          array(select row(attname, format_type(atttypid, atttypmod), attcollation::regcollation, attgenerated)
            from pg_attribute where attrelid = t.oid and attnum > 0 and not attisdropped order by attnum))::text, ''
        from tables t
      union all
      select attrelid, 'LAYOUT', attname, pg_get_expr(adbin, adrelid), ''
        from columns join pg_attrdef on adrelid = attrelid and adnum = attnum where attgenerated <> ''
      order by 1, 2, 3
      """;

  private static final String COLUMNS =
      """
      select c.oid, c.oid::regclass::text, coalesce(pg_partition_root(c.oid)::oid, c.oid), attnum, attname, format_type(atttypid, atttypmod),
        case when attcollation <> typcollation then 'COLLATE ' || attcollation::regcollation else '' end,
        case attgenerated when '' then '' else format('GENERATED ALWAYS AS (%s) %s', pg_get_expr(adbin, adrelid),
          case attgenerated when 's' then 'STORED' else 'VIRTUAL' end) end,
        attnotnull or typnotnull, atthasdef or attidentity <> '' or typdefault is not null, attinhcount > 0,
             coalesce((select min(conname::text) from pg_constraint
                       where conrelid = c.oid and contype = 'n' and conkey = array[attnum]), '')
      from pg_class c
      left join (pg_attribute join pg_type y on y.oid = atttypid) on attrelid = c.oid and attnum > 0 and not attisdropped
      left join pg_attrdef on adrelid = attrelid and adnum = attnum
      where c.oid = any(?::oid[]) order by c.oid, attnum
      """;

  private final Connection connection;
  private final Map<Long, Schema.Definition> tables;

  /**
   * Takes pg_dump's definitions of the tables. The search path must be empty, so that every name
   * has its schema.
   */
  TableProperties(Connection connection, List<Schema.Definition> tables) {
    this.connection = connection;
    this.tables = Maps.uniqueIndex(tables, Schema.Definition::oid);
  }

  public static boolean isOne(Schema.Definition definition) {
    return definition.is(DEFAULT, CHECK, NOT_NULL, SETTING, LAYOUT);
  }

  /** Each needs its table first of all. Takes the number from which they are counted. */
  List<Schema.Definition> definitions(int firstNumber) throws SQLException {
    return Sql.of(QUERY, Sql.array(tables.keySet()))
        .list(
            connection,
            row -> {
              Schema.Definition table = requireNonNull(tables.get(row.getLong(1)));
              String kind = row.getString(2);
              List<Integer> needs = new ArrayList<>(List.of(table.number()));
              if (kind.equals(DEFAULT) || kind.equals(CHECK)) {
                // Among what the table needs are the functions and sequences that these use.
                needs.addAll(table.needs());
              }
              String name = (table.name() + " " + row.getString(3)).strip();
              boolean afterRows = kind.equals(CHECK) || kind.equals(NOT_NULL);
              return new Schema.Definition(
                  firstNumber + row.getRow(),
                  kind,
                  table.schema(),
                  name,
                  0,
                  afterRows,
                  row.getString(4),
                  row.getString(5),
                  needs);
            });
  }

  List<Schema.Table> tables() throws SQLException {
    Map<Long, Schema.Table> found = new LinkedHashMap<>();
    Sql.of(COLUMNS, Sql.array(tables.keySet()))
        .forEach(
            connection,
            row -> {
              found.putIfAbsent(
                  row.getLong(1),
                  new Schema.Table(
                      row.getLong(1), row.getString(2), row.getLong(3), new ArrayList<>()));
              if (row.getString(5) != null) {
                requireNonNull(found.get(row.getLong(1)))
                    .columns()
                    .add(
                        new Schema.Column(
                            row.getInt(4),
                            row.getString(5),
                            row.getString(6),
                            row.getString(7),
                            row.getString(8),
                            row.getBoolean(9),
                            row.getBoolean(10),
                            row.getBoolean(11),
                            row.getString(12)));
              }
            });
    return List.copyOf(found.values());
  }
}
