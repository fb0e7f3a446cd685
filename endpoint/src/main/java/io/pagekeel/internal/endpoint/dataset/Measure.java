package io.pagekeel.internal.endpoint.dataset;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.Locale;

/** One value over the rows of a group. */
public record Measure(Statistic statistic, String column) {
  private static final ValueType DECIMAL = new ValueType(ValueType.Kind.DECIMAL, false);

  /** Each is PostgreSQL's aggregate of that name, and none counts NULLs. */
  public enum Statistic {
    SUM,
    MIN,
    MAX,
    AVG,
    COUNT_DISTINCT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public SqlTerm on(Relation relation) {
    Column own = relation.column(column);
    if (statistic == Statistic.COUNT_DISTINCT) {
      return SqlTerm.count("distinct " + own.expression());
    }
    ValueType type = own.valueType();
    if (statistic == Statistic.MIN
        || statistic == Statistic.MAX
        || type.is(ValueType.Kind.INTERVAL)) {
      return of(own.expression(), type);
    }
    if (type.is(ValueType.Kind.FLOAT)) {
      // A sum of floats depends on their order, and a direct cast drops digits.
      return of(own.expression() + "::text::numeric", DECIMAL);
    }
    if (type.is(ValueType.Kind.INTEGER) || type.is(ValueType.Kind.DECIMAL)) {
      return of(own.expression() + (own.holdsMoney() ? "::numeric" : ""), DECIMAL);
    }
    throw ErrorCode.INVALID_CONFIGURATION.error(
        Sql.identifier(own.name())
            + " of "
            + relation.name()
            + " is a "
            + own.declaredType()
            + ", which has no "
            + statistic,
        "Name a column of numbers or intervals.");
  }

  private SqlTerm of(String values, ValueType type) {
    return new SqlTerm(statistic + "(" + values + ")", type);
  }

  @Override
  public String toString() {
    return statistic + " of " + column;
  }
}
