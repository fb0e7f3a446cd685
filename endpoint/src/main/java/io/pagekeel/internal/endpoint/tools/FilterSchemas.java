package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.keyset.Operator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Types and describes the values of a dataset's filters. */
public final class FilterSchemas {
  /** A longer list would cost a model more than a wrong guess. */
  private static final int MAX_LABELS = 50;

  private FilterSchemas() {}

  /** The schema of each filter's value, by the filter's name. */
  public static Map<String, Object> of(Dataset dataset) {
    Map<String, Object> schemas = new LinkedHashMap<>();
    dataset
        .spec()
        .filters()
        .forEach(
            (name, filter) -> {
              Column column = dataset.relation().column(filter.column());
              String own = filter.description() == null ? "" : sentence(filter.description()) + " ";
              schemas.put(
                  name,
                  Schemas.described(
                      value(filter.operator(), column), own + meaning(filter.operator(), column)));
            });
    return schemas;
  }

  /** The filters that {@code caller} must give. */
  static List<String> required(DatasetSpec spec, Identity caller) {
    Set<String> names = new LinkedHashSet<>();
    spec.access().spanFor(caller).ifPresent(span -> names.addAll(List.of(span.from(), span.to())));
    spec.filters()
        .forEach(
            (name, filter) -> {
              if (filter.required()) {
                names.add(name);
              }
            });
    return List.copyOf(names);
  }

  /** Those of the column's enum, unless they are too many to show. */
  static List<String> labels(Column column) {
    return column.labels().size() > MAX_LABELS ? List.of() : column.labels();
  }

  static String sentence(String text) {
    return text.strip().replaceFirst("\\.$", "") + ".";
  }

  private static String meaning(Operator operator, Column column) {
    String where = "Only rows where " + column.name();
    String typed = where + " (" + column.declaredType() + ") ";
    return switch (operator) {
      case CONTAINS -> where + " contains this plain text, in any letter case.";
      case PREFIX -> where + " begins with this plain text, in any letter case.";
      case IS_NULL -> where + " is NULL (true), or is not (false).";
      case NOT_EQUAL -> typed + "!= this, or is NULL.";
      case EQUAL, IN, LESS, AT_MOST, GREATER, AT_LEAST -> typed + operator + " this.";
    };
  }

  private static Map<String, Object> value(Operator operator, Column column) {
    return switch (operator) {
      case CONTAINS, PREFIX -> Schemas.STRING;
      case IS_NULL -> Schemas.BOOLEAN;
      case IN -> Schemas.with(Schemas.arrayOf(value(column)), "minItems", 1);
      case EQUAL, NOT_EQUAL, LESS, AT_MOST, GREATER, AT_LEAST -> value(column);
    };
  }

  private static Map<String, Object> value(Column column) {
    if (column.valueType().array()) {
      return Schemas.STRING;
    }
    if (!labels(column).isEmpty()) {
      return Schemas.oneOf(labels(column));
    }
    return switch (column.valueType().kind()) {
      case BOOLEAN -> Schemas.BOOLEAN;
      case INTEGER -> Schemas.INTEGER;
      case FLOAT -> Map.of("type", "number");
      case TIMESTAMPTZ -> Schemas.with(Schemas.STRING, "format", "date-time");

      // Gemini refuses the format "date".
      case DATE, DECIMAL, TIMESTAMP, INTERVAL, JSON, BYTES, TEXT -> Schemas.STRING;
    };
  }
}
