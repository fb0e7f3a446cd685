package io.pagekeel.internal.postgres.keyset;

import io.pagekeel.internal.postgres.catalogue.Column;

/** One column of an order. */
public record SortColumn(Column column, boolean descending, boolean nullsFirst) {
  public static SortColumn ascending(Column column) {
    return new SortColumn(column, /* descending= */ false, /* nullsFirst= */ false);
  }

  SortColumn reversed() {
    return new SortColumn(column, !descending, !nullsFirst);
  }

  /**
   * As ORDER BY spells it, leaving out where NULLs go when that is the default or cannot matter.
   */
  public String direction() {
    String nulls = nullsFirst ? " nulls first" : " nulls last";
    return (descending ? " desc" : " asc")
        + (nullsFirst == descending || !column.nullable() ? "" : nulls);
  }

  @Override
  public String toString() {
    return column.name() + direction();
  }
}
