package io.pagekeel.internal.activities.tables.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Collations;
import io.pagekeel.internal.postgres.catalogue.Servers;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table in a database that may be written to. It need not exist yet. */
public final class TargetTable {

  private static final String FULL_NAME =
      """
      select format('%I.%I', coalesce(nullif(?, ''),
        (select n.nspname from pg_class c join pg_namespace n on n.oid = c.relnamespace
         where c.oid = to_regclass(quote_ident(?))), current_schema(), 'public'), ?::text)
      """;

  private final Database database;
  private final String written;
  private volatile @Nullable String name;

  /** Takes the name as SQL spells it. Connects on first use. */
  public TargetTable(Database database, String written) {
    this.database = database;
    this.written = written;
  }

  public Database database() {
    return database;
  }

  /** Qualified, and quoted where SQL needs that. */
  public String name() {
    String known = name;
    if (known == null) {
      known = database.transact(Database.Session.PLAIN, tx -> resolve(tx.connection()));
      name = known;
    }
    return known;
  }

  private String resolve(Connection connection) throws SQLException {
    List<String> parts = List.of();
    try {
      parts =
          Sql.of("select unnest(parse_ident(?))", written)
              .list(connection, row -> row.getString(1));
    } catch (SQLException e) {
      if (!SqlErrors.isBadValue(e)) {
        throw e;
      }
    }
    if (parts.isEmpty() || parts.size() > 2) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          written + " is not a table name",
          "Spell it as in SQL: invoices, sales.invoices or \"Sales Ops\".\"order\".");
    }
    parts.forEach(TargetTable::checkLength);
    String table = parts.get(parts.size() - 1);
    return Sql.of(FULL_NAME, parts.size() == 2 ? parts.get(0) : "", table, table)
        .list(connection, row -> row.getString(1))
        .get(0);
  }

  private static void checkLength(String name) {
    if (name.getBytes(UTF_8).length > TableDefinition.MAX_NAME_BYTES) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the name "
              + Sql.identifier(name)
              + " is longer than "
              + TableDefinition.MAX_NAME_BYTES
              + " bytes, and PostgreSQL would cut it",
          "Choose a shorter one.");
    }
  }

  /**
   * Keeps out TRUNCATE, new triggers and other DDL until the transaction ends, as a write would.
   */
  public void lock(Connection connection) throws SQLException {
    // The right to write only some columns does not allow LOCK.
    if (Sql.of(
            "select where has_table_privilege(to_regclass(?), 'update, delete, truncate')", name())
        .exists(connection)) {
      Sql.of("lock table " + name() + " in row exclusive mode").run(connection);
    }
  }

  public boolean exists(Connection connection) throws SQLException {
    return Sql.of("select where to_regclass(?) is not null", name()).exists(connection);
  }

  /**
   * Makes the table with the source's types and key unless it exists. Returns what its user should
   * know.
   */
  public List<String> createIfMissing(Connection connection, TableLayout layout)
      throws SQLException {
    // Two tenants' jobs may begin at once.
    Sql.of("select pg_advisory_xact_lock(hashtext(?))", name()).run(connection);

    if (Sql.of(
            "select from pg_class c join pg_namespace n on n.oid = c.relnamespace where"
                + " array[n.nspname, c.relname]::text[] = parse_ident(?)",
            name())
        .exists(connection)) {
      return List.of();
    }
    List<String> notes = new ArrayList<>(List.of("created the table " + name()));
    List<String> statements = new ArrayList<>();
    TableDefinition.createSchema(connection, NamePattern.namesIn(name()).get(0))
        .ifPresent(statements::add);
    statements.addAll(definition(connection, layout, notes).create(connection, name()));
    Sql.of(String.join("; ", statements)).run(connection);
    return notes;
  }

  private static TableDefinition definition(
      Connection connection, TableLayout layout, List<String> notes) throws SQLException {
    List<TableDefinition.ColumnDefinition> columns = new ArrayList<>();
    for (TableLayout.Shape column : layout.columns()) {
      checkLength(column.name());
      createExtension(connection, column, notes);
      refuseMissingCollation(connection, column);
      String type = TypeCompatibility.forNewColumn(connection, column);
      if (!column.type().isEmpty() && !type.equals(column.type())) {
        notes.add(
            "the target database has no type "
                + column.type()
                + ", so "
                + Sql.identifier(column.name())
                + " is "
                + type
                + ", which keeps its values but compares them as "
                + type);
      }
      columns.add(
          new TableDefinition.ColumnDefinition(
              column.name(),
              TableDefinition.collated(connection, type, column.collation()),
              false));
    }
    return new TableDefinition(columns, layout.servesKey() ? layout.key() : List.of());
  }

  /** For a type that is named after its extension, as citext is. */
  private static void createExtension(
      Connection connection, TableLayout.Shape column, List<String> notes) throws SQLException {
    if (column.builtIn()
        || column.labels() != null
        || TypeCompatibility.exists(connection, column.plainType())) {
      return;
    }
    String name = column.plainType().replaceAll("^.*\\.|[(\\[].*$", "");
    if (!Sql.of(
            "select from pg_available_extensions where name = ? and installed_version is null",
            name)
        .exists(connection)) {
      return;
    }
    String statement = "CREATE EXTENSION " + Sql.identifier(name);
    try {
      Sql.of(statement).run(connection);
    } catch (SQLException e) {
      throw ErrorCode.TARGET_MISMATCH
          .error(
              "the target database has no type "
                  + column.plainType()
                  + ", and the role could not create its extension",
              "As a superuser, run: " + statement + "; then run the job again.")
          .causedBy(e);
    }
    notes.add("created the extension " + name);
  }

  /** Under any other, values that the source takes for equal would differ. */
  private static void refuseMissingCollation(Connection connection, TableLayout.Shape column)
      throws SQLException {
    if (column.nondeterministic() && Collations.options(connection, column.collation()).isEmpty()) {
      String name = Sql.identifier(column.collation());
      throw ErrorCode.TARGET_MISMATCH.error(
          "the target database has no collation "
              + name
              + ", so "
              + Sql.identifier(column.name())
              + " would compare differently",
          "Run: CREATE COLLATION "
              + name
              + " (PROVIDER = icu, LOCALE = "
              + Sql.literal(column.locale())
              + ", DETERMINISTIC = false); then run the job again.");
    }
  }

  /**
   * Refuses to write to the job's own source, however the two are reached.
   *
   * @param deletes whether the job deletes rows. One that does not may fill a table that its view
   *     reads
   */
  public static void refuseOwnSource(
      Connection connection, TableMapping target, Scope source, boolean deletes)
      throws SQLException {
    SourceFingerprint pin = source.pin();
    if (pin == null) {
      return;
    }
    List<Long> tables = deletes ? pin.home().tables() : pin.home().family();
    if (tables.contains(target.table().oid())
        && pin.home().server().shows(Servers.identify(connection))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the target "
              + target.name()
              + " holds the rows of the job's own source, "
              + source.table()
              + ", so writing to it would change the source",
          "Name another table or another database under \"to\".");
    }
  }

  @Override
  public String toString() {
    return written;
  }
}
