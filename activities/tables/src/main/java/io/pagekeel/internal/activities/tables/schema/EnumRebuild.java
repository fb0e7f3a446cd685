package io.pagekeel.internal.activities.tables.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Makes an enum of the target anew, since PostgreSQL can neither remove a label nor move one. The
 * domains over it and its columns go with it. No value changes.
 */
public final class EnumRebuild {
  private static final String OUTDATED =
      """
      select w.name from jsonb_to_recordset(?::jsonb) w (name text, labels text[]) join pg_type t on t.oid = to_regtype(w.name)
      where %s <> w.labels
      """
          .formatted(UnderlyingType.LABELS);

  /** The enum, and the arrays and domains that are built on it. */
  private static final String FAMILY =
      """
      with recursive family (oid, depth) as (
        select ?::regtype::oid, 0
        union
        select t.oid, depth + 1 from pg_type t join family f on f.oid in (t.typbasetype, t.typelem))
      """;

  private static final String DOMAINS =
      FAMILY
          + """
          select format('%I.%I', nspname, typname), format_type(typbasetype, null)
          from family join pg_type using (oid) join pg_namespace n on n.oid = typnamespace where typtype = 'd' order by depth
          """;

  private static final String COLUMNS =
      FAMILY
          + """
          select format('%I.%I', nspname, relname), attrelid, attname, attnum, format_type(atttypid, null)
          from family f join pg_attribute on atttypid = f.oid join pg_class c on c.oid = attrelid and relkind in ('r', 'p')
          join pg_namespace n on n.oid = relnamespace where attinhcount = 0 order by 1, attnum
          """;

  /** What is built on them apart from tables' columns, and what others have added to them. */
  private static final String OTHER_USES =
      FAMILY
          + """
          select pg_describe_object(classid, objid, objsubid) from pg_depend
          where refclassid = 'pg_type'::regclass and refobjid in (select oid from family)
            and (classid, objid) not in (select 'pg_type'::regclass, oid from family)
            and not exists (select from pg_class c where (tableoid, c.oid) = (classid, objid) and relkind in ('r', 'p') and objsubid > 0)
          union all
          select 'a grant, default or NOT NULL of ' || oid::regtype from family join pg_type using (oid)
          where typacl is not null or typnotnull or typdefault is not null
          """;

  private static final String NOT_OWN =
      FAMILY
          + """
          select oid::regtype::text from family join pg_type using (oid)
          where typtype in ('e', 'd') and obj_description(oid, 'pg_type') is distinct from ? order by depth
          """;

  private final EnumLabels wanted;
  private final List<Domain> domains;
  private final List<Use> columns;

  private record Domain(String name, String base) {}

  private record Use(String table, long tableOid, String column, int number, String type) {}

  public EnumRebuild(Connection connection, EnumLabels wanted) throws SQLException {
    this.wanted = wanted;
    this.domains =
        Sql.of(DOMAINS, wanted.name())
            .list(connection, row -> new Domain(row.getString(1), row.getString(2)));
    this.columns =
        Sql.of(COLUMNS, wanted.name())
            .list(
                connection,
                row ->
                    new Use(
                        row.getString(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getInt(4),
                        row.getString(5)));
  }

  /**
   * Those that have other labels or another order. One that stands for several enums is left as it
   * is.
   */
  public static List<EnumLabels> outdated(Connection connection, Set<EnumLabels> wanted)
      throws SQLException {
    List<String> names =
        Sql.of(OUTDATED, Json.write(wanted)).list(connection, row -> row.getString(1));
    Map<String, Long> meanings = wanted.stream().collect(groupingBy(EnumLabels::name, counting()));
    return wanted.stream()
        .filter(one -> names.contains(one.name()) && requireNonNull(meanings.get(one.name())) == 1)
        .toList();
  }

  /** The statements that let Pagekeel replace those of the types that it has not created. */
  public List<String> handOver(Connection connection) throws SQLException {
    return Sql.of(NOT_OWN, wanted.name(), TableDefinition.OWN_COMMENT)
        .list(connection, row -> TableDefinition.markType(row.getString(1)));
  }

  /** What would be lost or broken by it. Takes the copies that are equal to their sources now. */
  public Set<String> obstacles(Connection connection, Set<String> copies) throws SQLException {
    Set<String> found =
        new TreeSet<>(Sql.of(OTHER_USES, wanted.name()).list(connection, row -> row.getString(1)));
    for (Use use : columns) {
      if (!copies.contains(use.table())) {
        found.add("table " + use.table());
      }
      Dependent.ofColumn(connection, use.tableOid(), use.number()).stream()
          .filter(dependent -> dependent.kind() != Dependent.Kind.FOLLOWS)
          .forEach(dependent -> found.add(dependent.description()));
    }
    return found;
  }

  /** Those that it rewrites. */
  public List<String> tables() {
    return columns.stream().map(Use::table).distinct().toList();
  }

  /** For one transaction. Once the old types have stepped aside, their names mean the new ones. */
  public List<String> statements() {
    List<String> statements = new ArrayList<>();
    List<String> old = new ArrayList<>();
    for (String type :
        Stream.concat(Stream.of(wanted.name()), domains.stream().map(Domain::name)).toList()) {
      String aside = "pagekeel_replaced_" + old.size();
      statements.add("ALTER TYPE " + type + " RENAME TO " + aside);
      old.add(Sql.identifier(NamePattern.namesIn(type).get(0)) + "." + aside);
    }
    statements.addAll(wanted.create());
    domains.forEach(
        domain -> statements.addAll(CopyTypes.createDomain(domain.name(), domain.base())));
    columns.stream()
        .collect(
            groupingBy(
                Use::table, LinkedHashMap::new, mapping(EnumRebuild::retyping, joining(", "))))
        .forEach((table, retypings) -> statements.add("ALTER TABLE " + table + " " + retypings));
    statements.add("DROP TYPE " + String.join(", ", old));
    return statements;
  }

  private static String retyping(Use use) {
    return "ALTER COLUMN %1$s TYPE %2$s USING %1$s::text::%2$s"
        .formatted(Sql.identifier(use.column()), use.type());
  }
}
