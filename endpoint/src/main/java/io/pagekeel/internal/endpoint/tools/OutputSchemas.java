package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.page.AggregateSql;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Types the results of agents' tools. */
final class OutputSchemas {
  private OutputSchemas() {}

  static Map<String, Object> page(Dataset dataset) {
    Map<String, Object> row = new LinkedHashMap<>();
    for (Column column : dataset.columns()) {
      row.put(
          column.name(),
          Schemas.described(cell(column.valueType(), column.nullable()), column.declaredType()));
    }
    Map<String, Object> fields = common(row);
    fields.put("has_more", Schemas.described(Schemas.BOOLEAN, "False only on the last page."));
    fields.put(
        "truncated",
        Schemas.described(
            Schemas.BOOLEAN,
            "A limit made this page shorter than page_size. The rest is on later pages."));
    Stream.of("next_cursor", "cursor_expires_at", "snapshot", "snapshot_at")
        .forEach(name -> fields.put(name, Schemas.orNull(Schemas.STRING)));
    Stream.of("page_size", "formula_cells").forEach(name -> fields.put(name, Schemas.INTEGER));
    Stream.of("after", "last_key", "until")
        .forEach(
            name ->
                fields.put(name, Schemas.orNull(Schemas.arrayOf(Schemas.orNull(Schemas.STRING)))));
    Stream.of("query_version", "consistency").forEach(name -> fields.put(name, Schemas.STRING));
    fields.put("order", Schemas.STRINGS);
    return withOptionalNotes(fields, List.copyOf(fields.keySet()));
  }

  static Map<String, Object> aggregate(Dataset dataset) {
    Map<String, Object> row = new LinkedHashMap<>();
    AggregateSql.terms(dataset, List.copyOf(dataset.spec().queryOptions().groups().keySet()))
        .forEach(
            (name, term) -> row.put(name, cell(term.type(), !name.equals(QueryOptions.COUNT))));
    Map<String, Object> fields = common(row);
    fields.put("group_by", Schemas.STRINGS);
    List<String> required = List.copyOf(fields.keySet());
    fields.put("order_by", Schemas.STRINGS);
    fields.put("limit", Schemas.orNull(Schemas.INTEGER));
    fields.put("groups_left_out", Schemas.INTEGER);
    return withOptionalNotes(fields, required);
  }

  private static Map<String, Object> common(Map<String, Object> row) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("has_more", Schemas.BOOLEAN);
    Stream.of("source_as_of", "request_key")
        .forEach(name -> fields.put(name, Schemas.orNull(Schemas.STRING)));
    Stream.of("count", "items_bytes", "version").forEach(name -> fields.put(name, Schemas.INTEGER));
    Stream.of(
            "dataset",
            "scope",
            "source_pin",
            "items_sha256",
            "format",
            "kind",
            "trace_id",
            "signature")
        .forEach(name -> fields.put(name, Schemas.STRING));
    fields.put("filters", Schemas.OBJECT);
    fields.put("items", Schemas.arrayOf(Map.of("type", "object", "properties", row)));
    return fields;
  }

  private static Map<String, Object> withOptionalNotes(
      Map<String, Object> fields, List<String> required) {
    fields.put("notes", Schemas.STRINGS);
    return Map.of("type", "object", "properties", fields, "required", required);
  }

  private static Map<String, Object> cell(ValueType type, boolean nullable) {
    List<String> types = new ArrayList<>(jsonTypes(type));
    if (nullable || type.is(ValueType.Kind.JSON)) {
      types.add("null");
    }
    return Map.of("type", types.size() == 1 ? types.get(0) : types);
  }

  private static List<String> jsonTypes(ValueType type) {
    if (type.array()) {
      return List.of("array", "string");
    }
    return switch (type.kind()) {
      case BOOLEAN -> List.of("boolean");
      case INTEGER -> List.of("integer");
      case FLOAT -> List.of("number", "string");
      case JSON -> List.of("object", "array", "string", "number", "boolean");
      case DECIMAL, TIMESTAMPTZ, TIMESTAMP, DATE, INTERVAL, BYTES, TEXT -> List.of("string");
    };
  }
}
