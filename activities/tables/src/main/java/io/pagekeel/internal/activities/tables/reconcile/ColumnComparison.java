package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.Set;

/**
 * The SQL that compares the target's row {@code t} with a staged one, which has the target's types.
 */
record ColumnComparison(TableMapping target) {
  /**
   * Two values of one of these are equal only if they have the same text, and comparing them is
   * faster.
   */
  private static final Set<String> EXACT_TYPES =
      Set.of("int2", "int4", "int8", "bool", "uuid", "date", "timestamp", "timestamptz");

  private static final String AS_TEXT = "::text";

  /** An array with the name of each column in which the two differ. */
  String differing(String other) {
    return target.columns().stream()
        .map(
            column ->
                "case when "
                    + differs(column, other)
                    + " then "
                    + Sql.literal(column.name())
                    + " end")
        .collect(joining(", ", "array_remove(array[", "]::text[], null)"));
  }

  String differInAny(String other) {
    return target.columns().stream()
        .map(column -> differs(column, other))
        .collect(joining(" or ", "(", ")"));
  }

  /**
   * True where the column differs between {@code t} and {@code other}, which has the target's
   * types.
   */
  String differs(Column column, String other) {
    String cast = castToCompare(column);
    String name = Sql.identifier(column.name());
    if (cast.equals(AS_TEXT)) {
      return column.text("t." + name) + " is distinct from " + column.text(other + "." + name);
    }
    return "t." + name + cast + " is distinct from " + other + "." + name + cast;
  }

  /** Text shows every difference. Across types, it shows some that are none. */
  private String castToCompare(Column column) {
    String type = column.base().spelling();
    if (column.base().builtIn() && EXACT_TYPES.contains(column.base().name())) {
      return "";
    }
    boolean acrossTypes = !type.equals(target.source(column).plainType());
    // An API spells 19.90 as 19.9, and says nothing by that.
    boolean isUntyped = target.source(column).type().isEmpty();
    if ((acrossTypes || isUntyped) && type.startsWith("numeric")) {
      return "";
    }
    if ((acrossTypes && type.equals("json")) || (isUntyped && type.matches("jsonb?"))) {
      return "::jsonb";
    }
    return AS_TEXT;
  }
}
