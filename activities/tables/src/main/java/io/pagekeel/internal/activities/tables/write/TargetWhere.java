package io.pagekeel.internal.activities.tables.write;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.contract.WhereClause;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.SearchPath;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Expression;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** A dataset's {@code where}, for a job that must tell which rows of its target pass it. */
public final class TargetWhere {
  private TargetWhere() {}

  /** Refuses one that no table with the served columns could answer. */
  public static void checkSource(TableLayout layout) {
    Optional<PagekeelException> obstacle = obstacle(layout);
    if (obstacle.isPresent()) {
      throw obstacle.get();
    }
  }

  /** Why no table with the served columns could answer it, if that is so. */
  public static Optional<PagekeelException> obstacle(TableLayout layout) {
    WhereClause where = layout.where();
    if (where == null) {
      return Optional.empty();
    }
    List<String> absent =
        where.columns().stream().filter(column -> !layout.names().contains(column)).toList();
    if (!absent.isEmpty()) {
      return Optional.of(
          inexpressible(
              Sql.identifiers(absent) + ", which the dataset does not serve",
              "Serve that too, in \"columns\" or by taking it out of \"exclude\"."));
    }
    List<String> masked =
        where.columns().stream().filter(layout.maskedColumns()::containsKey).toList();
    if (!masked.isEmpty()) {
      return Optional.of(
          inexpressible(
              Sql.identifiers(masked) + ", which is masked",
              "Write it with other columns, or use \"mode: mirror\"."));
    }
    if (where.local() != null) {
      return Optional.of(
          inexpressible(
              where.local() + ", which the target does not have as the source does",
              "Write it with the served columns and PostgreSQL's own functions."));
    }
    return Optional.empty();
  }

  private static PagekeelException inexpressible(String what, String nextStep) {
    return ErrorCode.INVALID_CONFIGURATION.error(
        "the job deletes or compares the target's rows that pass \"where\", and that reads " + what,
        nextStep);
  }

  /** True of the rows of {@code t} that pass it. Null if there is none. */
  static @Nullable Sql on(Connection connection, Relation table, TableLayout layout)
      throws SQLException {
    WhereClause where = layout.where();
    if (where == null) {
      return null;
    }
    for (String name : where.columns()) {
      TableLayout.Shape source = layout.columns().get(layout.names().indexOf(name));
      if (!TypeCompatibility.answersAlike(
          table.exactColumn(name).orElseThrow(), source, where.collates())) {
        throw ErrorCode.TARGET_MISMATCH.error(
            "the target "
                + table.name()
                + " has another type or collation for "
                + Sql.identifier(name)
                + " than the source, so \"where\" could pick other rows there",
            "Give that column " + TypeCompatibility.orderOf(source) + ".");
      }
    }
    // The subquery keeps the expression from seeing the other tables of a statement.
    String columns =
        where.columns().stream().map(name -> "t." + Sql.identifier(name)).collect(joining(", "));
    Sql passes =
        Sql.format(
            "(select %s is true from (select %s) t)",
            new Expression(where.expression()).sql(), columns);
    tryOut(connection, table, passes);
    return passes;
  }

  private static void tryOut(Connection connection, Relation table, Sql passes)
      throws SQLException {
    SearchPath.extend(connection, table.typeSchemas());
    try {
      Sql.format("select from %s t where %s limit 0", table.name(), passes).run(connection);
    } catch (PSQLException e) {
      ServerErrorMessage error = e.getServerErrorMessage();
      if (error == null || !String.valueOf(e.getSQLState()).matches("42(?!501).*|22.*|3F.*")) {
        throw e;
      }
      throw ErrorCode.TARGET_MISMATCH
          .error(
              "\"where\" does not fit the target " + table.name() + ": " + error.getMessage(),
              "Give the target what it needs, or write it without that.")
          .causedBy(e);
    }
  }
}
