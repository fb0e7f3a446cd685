package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A table or view as it is now.
 *
 * @param name qualified, and quoted where SQL needs that
 * @param database the database's name and its cluster's identifier
 * @param uniqueKeys sets of NOT NULL columns that have a unique index, primary key first
 * @param rowSecurity whether policies apply to the connected role
 * @param kind its {@code relkind}
 * @param only whether it stands for its own rows alone, without those of its children
 * @param hypertable whether its children are TimescaleDB's chunks
 */
public record Relation(
    long oid,
    String name,
    String database,
    List<Column> columns,
    List<UniqueKey> uniqueKeys,
    boolean rowSecurity,
    char kind,
    boolean hasChildren,
    boolean only,
    boolean hypertable) {
  /** Before a table's name, it leaves out the rows of the table's children, as in SQL. */
  public static final String ONLY = "only ";

  /** As a FROM clause names its rows. */
  public String from() {
    return only ? ONLY + name : name;
  }

  /** Whether {@code xmin} can be selected. A compressed chunk of a hypertable refuses that. */
  public boolean hasSystemColumns() {
    return !view() && !hypertable;
  }

  /** Takes what {@link #from} gives, and returns the name. */
  public static String withoutOnly(String table) {
    return table.startsWith(ONLY) ? table.substring(ONLY.length()) : table;
  }

  public boolean view() {
    return kind == 'v';
  }

  /**
   * The columns of a unique index.
   *
   * @param nullable whether old rows may hold NULL, as under {@code NOT NULL ... NOT VALID}
   * @param proven whether no two rows can sort alike by them. A deferrable index, or one with
   *     another equality than the columns', does not prove that
   */
  public record UniqueKey(long index, List<String> columns, boolean nullable, boolean proven) {}

  /** Finds a column by its exact name, in double quotes or not, or else by its only spelling. */
  public Optional<Column> findColumn(String written) {
    String wanted = unquoted(written);
    Optional<Column> exact = exactColumn(wanted);
    if (exact.isPresent() || !wanted.equals(written.strip())) {
      return exact;
    }
    List<Column> alike =
        columns.stream().filter(column -> column.name().equalsIgnoreCase(wanted)).toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  /** Like {@link #findColumn}, for a column that must be there. */
  public Column column(String written) {
    String wanted = unquoted(written);
    return findColumn(written)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_CONFIGURATION.error(
                    name + " has no column " + Sql.identifier(wanted),
                    Suggestions.suggest(wanted, columns.stream().map(Column::name).toList())));
  }

  private static String unquoted(String written) {
    String given = written.strip();
    boolean quoted = given.length() > 1 && given.startsWith("\"") && given.endsWith("\"");
    return quoted ? given.substring(1, given.length() - 1).replace("\"\"", "\"") : given;
  }

  public Optional<Column> exactColumn(String wanted) {
    return columns.stream().filter(column -> column.name().equals(wanted)).findAny();
  }

  /** Where the operators of its columns' types are, apart from the built-in ones. */
  public List<String> typeSchemas() {
    return columns.stream()
        .map(Column::base)
        .filter(type -> !type.builtIn())
        .map(Column.BaseType::schema)
        .distinct()
        .toList();
  }
}
