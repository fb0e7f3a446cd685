package io.pagekeel.internal.endpoint.tools;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Pieces of JSON Schema. */
public final class Schemas {
  public static final Map<String, Object> STRING = Map.of("type", "string");
  public static final Map<String, Object> OBJECT = Map.of("type", "object");
  static final Map<String, Object> BOOLEAN = Map.of("type", "boolean");
  static final Map<String, Object> INTEGER = Map.of("type", "integer");
  static final Map<String, Object> STRINGS = arrayOf(STRING);
  static final Map<String, Object> POSITIVE = with(INTEGER, "minimum", 1);

  /** A key as an argument. Gemini refuses every tool if an argument's type is a list. */
  static final Map<String, Object> KEY = arrayOf(with(STRING, "nullable", true));

  private Schemas() {}

  public static Map<String, Object> input(Map<String, Object> properties, List<String> required) {
    return Map.of(
        "type",
        "object",
        "properties",
        properties,
        "required",
        required,
        "additionalProperties",
        false);
  }

  @SuppressWarnings("unchecked")
  public static Set<String> argumentNames(ToolDefinition tool) {
    return ((Map<String, Object>) requireNonNull(tool.inputSchema().get("properties"))).keySet();
  }

  static Map<String, Object> arrayOf(Map<String, Object> items) {
    return Map.of("type", "array", "items", items);
  }

  public static Map<String, Object> oneOf(Collection<String> texts) {
    return with(STRING, "enum", texts);
  }

  static Map<String, Object> orNull(Map<String, Object> schema) {
    return with(schema, "type", List.of(requireNonNull(schema.get("type")), "null"));
  }

  public static Map<String, Object> described(Map<String, Object> schema, String description) {
    return with(schema, "description", description);
  }

  static Map<String, Object> with(Map<String, Object> schema, String name, Object value) {
    Map<String, Object> extended = new TreeMap<>(schema);
    extended.put(name, value);
    return extended;
  }
}
