package io.pagekeel.internal.postgres.dump;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a database's {@link Schema}. pg_dump takes definitions from the present catalogue whatever
 * snapshot it is given, so it is given none: the schema's version says which instants they are
 * those of.
 */
public final class SchemaReader {
  private static final int ATTEMPTS = 5;
  private static final Database.Session QUALIFYING =
      new Database.Session(Map.of("search_path", ""), List.of());

  /** These are about the session or the database itself, or hold another server's password. */
  private static final Set<String> NEVER_COPIED =
      Set.of(
          "ENCODING",
          "STDSTRINGS",
          "SEARCHPATH",
          "DATABASE",
          "DATABASE PROPERTIES",
          "DEFAULT ACL",
          "USER MAPPING",
          "EVENT TRIGGER");

  /** pg_dump locks each table that it writes, which takes the right to read all of it. */
  private static final String UNREADABLE =
      """
      select format('"%s"."%s"', replace(nspname, '"', '""'), replace(relname, '"', '""')),
             format('%I.%I', nspname, relname),
             exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
      from pg_class c join pg_namespace n on n.oid = relnamespace
      where relkind in ('r', 'p') and nspname !~ '^(pg_|information_schema$|pagekeel_ledger$)'
        and not (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))
      order by 1
      """;

  private static final String ENUMS =
      """
      select enumtypid, array_agg(enumlabel::text order by enumsortorder) from pg_enum group by enumtypid
      """;

  private static final String DOMAINS =
      """
      select t.oid, concat(format_type(typbasetype, typtypmod), ' ', typcollation::regcollation),
        array_remove(array_agg(adding), null), array_remove(array_agg(dropping), null)
      from pg_type t left join lateral (
        select 'SET DEFAULT ' || pg_get_expr(typdefaultbin, 0), 'DROP DEFAULT' where typdefaultbin is not null
        union all select 'SET NOT NULL', 'DROP NOT NULL' where typnotnull
        union all select format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)), format('DROP CONSTRAINT %I', conname)
          from pg_constraint where contypid = t.oid and contype = 'c') clauses (adding, dropping) on true
      where typtype = 'd' and typnamespace <> 'information_schema'::regnamespace group by 1, 2
      """;

  private final Database database;
  private final boolean withGrants;

  private SchemaReader(Database database, boolean withGrants) {
    this.database = database;
    this.withGrants = withGrants;
  }

  public static Schema read(Database database) {
    return new SchemaReader(database, /* withGrants= */ false).read();
  }

  /** An object's grants are a definition of the kind {@code ACL}. */
  public static Schema readWithGrants(Database database) {
    return new SchemaReader(database, /* withGrants= */ true).read();
  }

  private record Start(String version, PgDump program, List<Unreadable> unreadable) {}

  /** Has the pattern by which pg_dump finds the table. */
  private record Unreadable(String pattern, String name, boolean ofExtension) {}

  private Schema read() {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Start start = database.transact(QUALIFYING, tx -> start(tx.connection()));
      List<Schema.Definition> dumped =
          ArchiveContents.read(start.program().run(options(start.unreadable())));
      Optional<Schema> schema =
          database.transact(
              QUALIFYING,
              tx -> {
                Schema described = describe(tx.connection(), start, dumped);
                return start.version().equals(SchemaVersion.read(tx.connection()))
                    ? Optional.of(described)
                    : Optional.empty();
              });
      if (schema.isPresent()) {
        return schema.get();
      }
    }
    throw ErrorCode.UNAVAILABLE.error(
        "the schema of " + database + " keeps changing while it is read",
        "Run the job again, once no migration is under way.");
  }

  private Start start(Connection connection) throws SQLException {
    String version = SchemaVersion.read(connection);
    PgDump program = new PgDump(database, connection);
    List<Unreadable> unreadable =
        Sql.of(UNREADABLE)
            .list(
                connection,
                row -> new Unreadable(row.getString(1), row.getString(2), row.getBoolean(3)));
    return new Start(version, program, unreadable);
  }

  private List<String> options(List<Unreadable> unreadable) {
    List<String> options = new ArrayList<>(withGrants ? List.of() : List.of("--no-privileges"));
    unreadable.forEach(table -> options.add("--exclude-table=" + table.pattern()));
    return options;
  }

  private Schema describe(Connection connection, Start start, List<Schema.Definition> dumped)
      throws SQLException {
    refuseOldStrings(dumped);
    TableProperties properties =
        new TableProperties(
            connection, dumped.stream().filter(entry -> entry.is("TABLE")).toList());
    List<Schema.Definition> definitions = new ArrayList<>(copied(dumped));
    definitions.addAll(
        properties.definitions(
            dumped.stream().mapToInt(Schema.Definition::number).max().orElse(0)));
    Map<Long, List<String>> enums = new HashMap<>();
    Sql.of(ENUMS).forEach(connection, row -> enums.put(row.getLong(1), Sql.texts(row, 2)));
    Map<Long, Schema.Domain> domains = new HashMap<>();
    Sql.of(DOMAINS)
        .forEach(
            connection,
            row ->
                domains.put(
                    row.getLong(1),
                    new Schema.Domain(row.getString(2), Sql.texts(row, 3), Sql.texts(row, 4))));
    List<String> notes = new ArrayList<>();
    List<String> unreadable =
        start.unreadable().stream()
            .filter(table -> !table.ofExtension())
            .map(Unreadable::name)
            .toList();
    if (!unreadable.isEmpty()) {
      notes.add(
          "the role may not read "
              + unreadable.size()
              + " of the source's tables, such as "
              + unreadable.get(0)
              + ", so their definitions are left out");
    }
    dumped.stream()
        .filter(entry -> entry.is("EVENT TRIGGER"))
        .forEach(
            trigger ->
                notes.add(
                    trigger + " is left out, since it would fire on Pagekeel's own statements"));
    return new Schema(
        start.version(), definitions, properties.tables(), enums, domains, unreadable, notes);
  }

  /**
   * Leaves out what is never copied, with its comments, and what {@link TableProperties} stands
   * for.
   */
  private static List<Schema.Definition> copied(List<Schema.Definition> dumped) {
    Set<Integer> tables =
        dumped.stream()
            .filter(entry -> entry.is("TABLE"))
            .map(Schema.Definition::number)
            .collect(toSet());
    Set<Integer> neverCopied =
        dumped.stream()
            .filter(entry -> NEVER_COPIED.contains(entry.kind()))
            .map(Schema.Definition::number)
            .collect(toSet());
    return dumped.stream()
        .filter(
            entry ->
                !neverCopied.contains(entry.number())
                    && Collections.disjoint(entry.needs(), neverCopied))
        .filter(
            entry ->
                !entry.is("DEFAULT", "CHECK CONSTRAINT")
                    || Collections.disjoint(entry.needs(), tables))
        // The schema public exists everywhere, and pg_dump writes only a remark for it.
        .filter(entry -> !(entry.is("SCHEMA") && entry.create().startsWith("--")))
        .toList();
  }

  private void refuseOldStrings(List<Schema.Definition> dumped) {
    if (dumped.stream()
        .anyMatch(entry -> entry.is("STDSTRINGS") && entry.create().contains("'off'"))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          database
              + " has standard_conforming_strings off, so the backslashes in its definitions would"
              + " be misread",
          "Run: ALTER ROLE ... SET standard_conforming_strings = on; for the role of that URL.");
    }
  }
}
