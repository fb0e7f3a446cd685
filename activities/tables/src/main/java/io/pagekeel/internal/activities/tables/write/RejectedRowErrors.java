package io.pagekeel.internal.activities.tables.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.ServerErrors;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/** Names a row that the target rejects, without its other values. */
public record RejectedRowErrors(Connection connection, TableMapping target) {
  private static final String UNIQUE_VIOLATION = "23505";

  private static final String CONSTRAINED =
      """
      select a.attname from pg_attribute a where a.attrelid = ?::oid and (
        a.attnum in (select unnest(conkey) from pg_constraint where conrelid = a.attrelid and conname = ?)
        or a.attnum in (select unnest(indkey::int2[]) from pg_index i join pg_class c on c.oid = i.indexrelid
                        where i.indrelid = a.attrelid and c.relname = ?))
      order by a.attnum
      """;

  /** Takes the row's values in the source's order. */
  public RefusedRows.Row refused(List<@Nullable String> values, BadRowFinder.Failure failure)
      throws SQLException {
    ServerErrorMessage error = failure.error();
    List<String> fields = values.stream().map(value -> requireNonNullElse(value, "")).toList();
    return new RefusedRows.Row(
        values,
        error == null ? requireNonNull(failure.coded()) : rejected(fields, error),
        failure.isConflict());
  }

  private PagekeelException rejected(List<String> fields, ServerErrorMessage error)
      throws SQLException {
    List<String> names = target.layout().names();
    String row =
        target.describeRow(
            target.naming().stream().map(name -> fields.get(names.indexOf(name))).toList());
    List<String> columns = columns(fields, error);
    String index = UNIQUE_VIOLATION.equals(error.getSQLState()) ? error.getConstraint() : null;
    String advice = index == null ? adviceOnComposite(columns) : adviceOnUnique(target, index);
    return ErrorCode.ROW_REJECTED.error(
        target.name()
            + " rejects "
            + row
            + (columns.isEmpty() ? "" : ", in column " + Sql.identifiers(columns))
            + ": "
            + ServerErrors.describe(error),
        "Mend the target or that row, then run the job again. It goes on at this page." + advice);
  }

  /**
   * A sentence for a row that a unique index refuses. The source may have lost that key, and a
   * constraint may own the index.
   */
  public static String adviceOnUnique(TableMapping target, String index) {
    String name = Sql.identifier(index);
    String schema = Sql.identifier(NamePattern.namesIn(target.name()).get(0));
    return " If the source no longer has that key, run: ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s; DROP INDEX IF EXISTS %s.%2$s;"
        .formatted(target.name(), name, schema);
  }

  private List<String> columns(List<String> fields, ServerErrorMessage error) throws SQLException {
    List<String> names = target.layout().names();
    Optional<String> copied = columnOfCopy(names, error);
    List<String> named =
        names.stream()
            .filter(
                name ->
                    name.equals(error.getColumn())
                        || copied.equals(Optional.of(name))
                        || fields.get(names.indexOf(name)).indexOf('\0') >= 0)
            .toList();
    String constraint = error.getConstraint();
    if (!named.isEmpty() || constraint == null) {
      return named;
    }
    return Sql.of(CONSTRAINED, Long.toString(target.table().oid()), constraint, constraint)
        .list(connection, row -> row.getString(1));
  }

  /**
   * In each language, the context of COPY has the column's name, and then a colon before the value.
   */
  private static Optional<String> columnOfCopy(List<String> names, ServerErrorMessage error) {
    String context = error.getWhere() + ":";
    return names.stream()
        .filter(name -> context.contains(" " + name + ":"))
        .min(Comparator.comparingInt(name -> context.indexOf(" " + name + ":")));
  }

  /** A composite type that Pagekeel has not created does not follow the source's. */
  private String adviceOnComposite(List<String> columns) {
    return target.columns().stream()
        .filter(column -> columns.contains(column.name()) && column.base().composite())
        .findFirst()
        .map(
            column ->
                " If the source has changed the type %s, change the target's alike. Or run: ALTER TABLE %s ALTER COLUMN %s TYPE text;"
                    .formatted(column.declaredType(), target.name(), Sql.identifier(column.name())))
        .orElse("");
  }
}
