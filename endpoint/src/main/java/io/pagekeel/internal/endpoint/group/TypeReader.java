package io.pagekeel.internal.endpoint.group;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Collations;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The types of some relations' columns, spelled in full, and the types and collations behind them.
 */
final class TypeReader {
  /**
   * Selects the spelling of the type {@code type} with its {@code modifier}, its enum or domain,
   * whether it is an array, and its own oid unless it is built in.
   */
  private static final String TYPE =
      """
      select format_type(type, modifier),
        case when coalesce(e.typtype, t.typtype) in ('e', 'd') and n.nspname <> 'information_schema'
          then coalesce(e.oid, t.oid) else 0 end,
        e.oid is not null,
        case when n.nspname not in ('pg_catalog', 'information_schema') then coalesce(e.oid, t.oid) else 0 end
      from pg_type t join pg_namespace n on n.oid = t.typnamespace
      left join pg_type e on e.oid = t.typelem and e.typarray = t.oid
      where t.oid = type
      """;

  private static final String COLUMNS =
      """
      select d.*, a.relation, a.attnum, a.attcollation
      from (select attrelid as relation, attnum, attcollation, atttypid as type, atttypmod as modifier
        from pg_attribute where attrelid = any(?::oid[]) and attnum > 0 and not attisdropped) a,
        lateral (%s) d
      """;

  private static final String OTHER_TYPE =
      """
      select n.nspname, format_type(coalesce(r.rngtypid, t.oid), null),
        (select extname from pg_depend join pg_extension x on x.oid = refobjid
          where classid = 'pg_type'::regclass and objid = t.oid and deptype = 'e'),
        format_type(r.rngmultitypid, null)
      from pg_type t join pg_namespace n on n.oid = t.typnamespace
      left join pg_range r on t.oid in (r.rngtypid, r.rngmultitypid)
      where t.oid = ?::oid
      """;

  /** A composite type's attributes, or a range's subtype. */
  private static final String PARTS =
      """
      select d.*, p.number, p.name, p.sorting, coalesce(nullif(o.collname, 'default'), '')
      from (
        select attnum as number, attname as name, attcollation as sorting, atttypid as type, atttypmod as modifier
        from pg_class c join pg_attribute on attrelid = c.oid
        where c.reltype = ?::oid and c.relkind = 'c' and not attisdropped
        union all
        select 0, '', rngcollation, rngsubtype, -1 from pg_range join pg_opclass c on c.oid = rngsubopc
        where ?::oid in (rngtypid, rngmultitypid) and c.opcdefault and rngcanonical = 0) p
      left join pg_collation o on o.oid = p.sorting, lateral (%s) d
      order by p.number
      """;

  private static final String NAMES =
      """
      select c.oid, nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace
      where c.oid = any(?::oid[])
      """;
  private static final String FOREIGN_KEYS =
      """
      select coalesce(pg_partition_root(conrelid), conrelid)::oid, coalesce(pg_partition_root(confrelid), confrelid)::oid
      from pg_constraint where contype = 'f'
      """;

  private static final String USER_TYPES =
      """
      select d.*, u.oid, u.nspname, u.typname,
        array(select enumlabel::text from pg_enum where enumtypid = u.oid order by enumsortorder)
      from (select t.oid, nspname, typname, typbasetype as type, typtypmod as modifier
            from pg_type t join pg_namespace n on n.oid = t.typnamespace where typtype in ('e', 'd')) u
      left join lateral (%s) d on true
      """;

  private final Map<Long, List<String>> names = new HashMap<>();
  private final Map<Attribute, Declared> columns = new HashMap<>();
  private final Multimap<Long, Long> parents = HashMultimap.create();
  private final Map<Long, Defined> defined = new HashMap<>();
  private final Map<Long, SourceTables.UserType> used = new LinkedHashMap<>();

  private final Map<String, Long> others = new LinkedHashMap<>();
  private final Set<Long> collations = new HashSet<>();

  private record Attribute(long relation, int number) {}

  /**
   * A type as it is declared.
   *
   * @param named the oid of the type, or of its elements; 0 if that is built in
   */
  private record Declared(String spelling, long userType, boolean array, long named) {
    static Declared from(ResultSet row) throws SQLException {
      return new Declared(row.getString(1), row.getLong(2), row.getBoolean(3), row.getLong(4));
    }
  }

  private record Defined(
      String schema, String name, List<String> labels, @Nullable Declared base) {}

  TypeReader(Connection connection, List<Long> relations) throws SQLException {
    Sql.of("set local search_path = pg_catalog").run(connection);
    Sql.of(COLUMNS.formatted(TYPE), Sql.array(relations))
        .forEach(
            connection,
            row -> {
              columns.put(new Attribute(row.getLong(5), row.getInt(6)), Declared.from(row));
              collations.add(row.getLong(7));
            });
    Sql.of(NAMES, Sql.array(relations))
        .forEach(
            connection,
            row -> names.put(row.getLong(1), List.of(row.getString(2), row.getString(3))));
    Sql.of(FOREIGN_KEYS).forEach(connection, row -> parents.put(row.getLong(1), row.getLong(2)));
    Sql.of(USER_TYPES.formatted(TYPE))
        .forEach(
            connection,
            row -> {
              Declared base = row.getString(1) == null ? null : Declared.from(row);
              defined.put(
                  row.getLong(5),
                  new Defined(row.getString(6), row.getString(7), Sql.texts(row, 8), base));
            });
  }

  List<String> schemaAndName(Relation relation) {
    return requireFound(names.get(relation.oid()));
  }

  SourceTables.Type of(Relation relation, Column column) {
    return type(requireFound(columns.get(new Attribute(relation.oid(), column.number()))));
  }

  /** Those behind the types that were asked for, each after the one that it is built on. */
  List<SourceTables.UserType> used() {
    return List.copyOf(used.values());
  }

  /**
   * The other types behind those that were asked for. Call it before {@link #used} and {@link
   * #collations}, since their parts add to those.
   */
  Map<String, SourceTables.OtherType> otherTypes(Connection connection) throws SQLException {
    Map<String, SourceTables.OtherType> found = new HashMap<>();
    while (found.size() < others.size()) {
      for (Map.Entry<String, Long> type : Map.copyOf(others).entrySet()) {
        if (!found.containsKey(type.getKey())) {
          found.put(type.getKey(), otherType(connection, type.getValue().toString()));
        }
      }
    }
    return found;
  }

  private SourceTables.OtherType otherType(Connection connection, String oid) throws SQLException {
    List<SourceTables.Field> parts =
        Sql.of(PARTS.formatted(TYPE), oid, oid)
            .list(
                connection,
                row -> {
                  collations.add(row.getLong(7));
                  return new SourceTables.Field(
                      row.getInt(5),
                      row.getString(6),
                      type(Declared.from(row)),
                      /* notNull= */ false,
                      row.getString(8),
                      null);
                });
    return requireFound(
        Sql.of(OTHER_TYPE, oid)
            .first(
                connection,
                row -> {
                  String multirange = row.getString(4);
                  SourceTables.Field subtype =
                      multirange == null || parts.isEmpty() ? null : parts.get(0);
                  return new SourceTables.OtherType(
                      row.getString(1),
                      row.getString(2),
                      row.getString(3),
                      multirange == null ? parts : List.of(),
                      subtype,
                      multirange);
                })
            .orElse(null));
  }

  Map<String, String> collations(Connection connection) throws SQLException {
    return Collations.options(connection, collations);
  }

  private SourceTables.Type type(Declared type) {
    if (type.userType() == 0) {
      if (type.named() != 0) {
        others.put(type.spelling(), type.named());
      }
      return new SourceTables.Type(type.spelling(), type.spelling(), 0, type.array());
    }
    Defined own = requireFound(defined.get(type.userType()));
    SourceTables.Type base = own.base() == null ? null : type(own.base());
    used.putIfAbsent(
        type.userType(),
        new SourceTables.UserType(type.userType(), own.schema(), own.name(), own.labels(), base));
    String plain = base == null ? type.spelling() : base.plain() + (type.array() ? "[]" : "");
    return new SourceTables.Type(type.spelling(), plain, type.userType(), type.array());
  }

  private static <T> T requireFound(@Nullable T found) {
    if (found == null) {
      throw ErrorCode.UNAVAILABLE.error(
          "the source's tables changed while they were being described", "Try again shortly.");
    }
    return found;
  }

  /** The tables that its foreign keys, or its partitions', point to. */
  List<Long> parentsOf(Relation relation) {
    return List.copyOf(parents.get(relation.oid()));
  }
}
