package io.pagekeel.internal.endpoint.dataset;

import io.pagekeel.internal.postgres.catalogue.ValueType;

/** An expression over the table {@code t}, and how its values are written. */
public record SqlTerm(String sql, ValueType type) {
  /** A count is a JSON number: no table has more rows than a double can count. */
  public static SqlTerm count(String what) {
    return new SqlTerm("count(" + what + ")", new ValueType(ValueType.Kind.INTEGER, false));
  }
}
