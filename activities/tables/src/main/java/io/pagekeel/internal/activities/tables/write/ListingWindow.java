package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.keyset.Operator;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The filters of an API's job, as the target reads them. No source has checked their values, and
 * the API may list items beyond them.
 */
public record ListingWindow(Connection connection, TableMapping target) {
  private static final Pattern ISO_DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern ISO_TIME = Pattern.compile(ISO_DATE + "([T ]\\d\\d:[\\d:.]+)?");
  private static final Pattern ISO_INSTANT =
      Pattern.compile(ISO_TIME + "(Z|[+-]\\d\\d(:?\\d\\d)?)?");
  private static final Pattern ISO_UTC = Pattern.compile(ISO_TIME + "(Z|\\+00(:?00)?)?");

  /** Whether the rows are an API's items, and stand for only some of the table's. */
  public static boolean isIn(TableLayout layout) {
    boolean isOfApi = layout.columns().stream().anyMatch(column -> column.type().isEmpty());
    return isOfApi && !(layout.tenancy().isEmpty() && layout.filters().isEmpty());
  }

  /** Refuses filters that could pick other rows in the target than the API has understood. */
  void check() throws SQLException {
    for (Condition condition : target.conditions()) {
      refuseUnclear(condition);
    }
    List<Sql> values =
        target.conditions().stream()
            .filter(
                condition ->
                    condition.operator() != Operator.IS_NULL && !condition.operator().searches())
            .flatMap(condition -> condition.values().stream().map(condition.column()::value))
            .toList();
    try {
      Sql.format("select row(%s)", Sql.join(", ", values)).run(connection);
    } catch (SQLException e) {
      if (!SqlErrors.isBadValue(e)) {
        throw e;
      }
      throw ErrorCode.INVALID_ARGUMENT
          .error(
              "the run's tenant, an argument or a filter's value does not fit the type of its"
                  + " column in "
                  + target.name(),
              "Write dates and times as ISO 8601, and numbers without separators.")
          .causedBy(e);
    }
    for (Condition start : target.filters()) {
      for (Condition end : target.filters()) {
        refuseReversed(start, end);
      }
    }
  }

  private void refuseUnclear(Condition condition) {
    Column column = condition.column();
    String name = Sql.identifier(column.name());
    if (condition.operator().orders() && column.collatable()) {
      throw ErrorCode.TARGET_MISMATCH.error(
          name
              + " of "
              + target.name()
              + " is text, which the API may sort otherwise, so the filter on it could pick other"
              + " rows there",
          "Give that column a type such as timestamptz or bigint, in the table and under"
              + " \"columns\".");
    }
    // PostgreSQL would take "today", guess at 01/02/03, and drop a time or a zone.
    Pattern clear =
        switch (column.base().name()) {
          case "date" -> ISO_DATE;
          case "timestamp" -> ISO_UTC;
          case "timestamptz" -> ISO_INSTANT;
          default -> null;
        };
    if (clear != null
        && condition.operator() != Operator.IS_NULL
        && !condition.values().stream().allMatch(clear.asMatchPredicate())) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the value for "
              + name
              + " of "
              + target.name()
              + ", which is "
              + column.declaredType()
              + ", could be read in several ways",
          "Write a date as 2026-01-31, and a time as 2026-01-31T00:00:00Z.");
    }
  }

  private void refuseReversed(Condition start, Condition end) throws SQLException {
    Column column = start.column();
    if (!column.equals(end.column())
        || !start.operator().isLowerBound()
        || !end.operator().isUpperBound()) {
      return;
    }
    if (Sql.format(
            "select where %s > %s",
            column.value(start.values().get(0)), column.value(end.values().get(0)))
        .exists(connection)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the window on " + Sql.identifier(column.name()) + " starts after its end",
          "Swap the two values.");
    }
  }

  /**
   * Refuses a listing in which no item has a value that a filter asks for. The API then spells it
   * otherwise, and the run would pass over every item.
   */
  public void refuseIfNoItemFits(String staged) throws SQLException {
    for (Condition filter : target.filters()) {
      Sql fitsNone =
          Sql.format(
              "select from %s t having bool_and((%s) is not true)",
              staged, Condition.all(List.of(filter)));
      if (filter.operator().equates() && fitsNone.exists(connection)) {
        throw ErrorCode.BAD_REPLY.error(
            "none of the API's items has the value in "
                + Sql.identifier(filter.column().name())
                + " that the run is for",
            "Spell it as the items do, and check that column's pointer. Then begin again with"
                + " --restart.");
      }
    }
  }

  /**
   * Removes the staged items that lie outside the window, unless their row lies inside. Returns how
   * many.
   */
  public long removeItemsOutside(String staged) throws SQLException {
    List<String> key = target.matching().columns();
    return Sql.format(
            "delete from %s s where (select (%s) is false from (select s.*) t) and not exists"
                + " (select from %s t where %s and %s)",
            staged,
            target.inScope(),
            target.name(),
            key.isEmpty() ? "false" : target.same(key),
            target.inScope())
        .run(connection);
  }

  /** How many of the staged items do not pass the filters. */
  public long countItemsOutside(String staged) throws SQLException {
    return Sql.format("select count(*) from %s t where (%s) is not true", staged, target.inScope())
        .number(connection);
  }
}
