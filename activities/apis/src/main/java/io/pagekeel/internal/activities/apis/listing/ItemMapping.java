package io.pagekeel.internal.activities.apis.listing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.value.Row;
import io.pagekeel.internal.postgres.value.RowBuffer;
import io.pagekeel.internal.postgres.value.RowEncoder;
import io.pagekeel.internal.web.ExactJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How items become rows.
 *
 * @param columns for CSV and tables, by name; empty for the id and the whole item
 * @param haveParents whether each is a child, which has its parent's id as a further member
 */
public record ItemMapping(JsonPointer id, Map<String, Mapped> columns, boolean haveParents) {
  /**
   * The member that holds a child's parent id, and its column unless the job maps it to another.
   */
  public static final String PARENT_ID = "_parent_id";

  private static final JsonPointer PARENT = JsonPointer.empty().appendProperty(PARENT_ID);

  /** Stands for the pointer of a constant in a scope. Nothing is read there. */
  private static final JsonPointer CONSTANT = JsonPointer.empty().appendProperty("_constant");

  /**
   * Where an item has a column's value, and that column's type if the job gives it one.
   *
   * @param constant the value of every row, if it does not come from the item
   */
  public record Mapped(JsonPointer at, @Nullable ItemType type, @Nullable String constant) {

    public Mapped(JsonPointer at, @Nullable ItemType type) {
      this(at, type, null);
    }

    boolean isJson() {
      return type != null && type.isJson();
    }
  }

  public ItemMapping {
    columns = new LinkedHashMap<>(columns);
    if (columns.isEmpty()) {
      columns.put("id", new Mapped(id, null));
      columns.put("item", new Mapped(JsonPointer.empty(), null));
    }
    if (haveParents && columns.values().stream().noneMatch(column -> column.at().equals(PARENT))) {
      columns.put(PARENT_ID, new Mapped(PARENT, null));
    }
  }

  /** With a column that has this value in every row, unless the job maps that column. */
  public ItemMapping withConstant(String column, String value) {
    Map<String, Mapped> all = new LinkedHashMap<>(columns);
    all.putIfAbsent(column, new Mapped(CONSTANT, null, value));
    return new ItemMapping(id, all, haveParents);
  }

  /** The child, with its parent's id. */
  static JsonNode ofParent(String parent, JsonNode child, Object source) {
    if (!(child instanceof ObjectNode members) || child.has(PARENT_ID)) {
      throw ApiConventions.unexpected(
          source,
          "a child that is no object, or has a member " + PARENT_ID + " of its own",
          child,
          "items");
    }
    return Json.MAPPER.createObjectNode().<ObjectNode>setAll(members).put(PARENT_ID, parent);
  }

  /**
   * The column's value. One that holds the whole item has it as the API gave it, without the parent
   * id.
   */
  JsonNode value(JsonNode item, Mapped column) {
    if (column.constant() != null) {
      return TextNode.valueOf(column.constant());
    }
    if (haveParents && column.at().matches()) {
      return Json.MAPPER
          .createObjectNode()
          .<ObjectNode>setAll((ObjectNode) item)
          .without(PARENT_ID);
    }
    return item.at(column.at());
  }

  /** JSON Lines have no columns, and their key is the id's pointer. */
  TableLayout layout(RowFormat format) {
    List<JsonPointer> identity = haveParents ? List.of(PARENT, id) : List.of(id);
    if (format == RowFormat.JSONL) {
      return layout(List.of(), identity.stream().map(JsonPointer::toString).toList());
    }
    List<TableLayout.Shape> shapes = new ArrayList<>();
    columns.forEach(
        (name, column) -> {
          String usual = column.at().matches() ? "jsonb" : "text";
          shapes.add(
              new TableLayout.Shape(
                  name,
                  "",
                  column.type() == null ? usual : column.type().name(),
                  true,
                  "",
                  "",
                  false,
                  null));
        });
    List<String> key = identity.stream().flatMap(pointer -> columnAt(pointer).stream()).toList();
    return layout(shapes, key.size() == identity.size() ? key : List.of());
  }

  private Optional<String> columnAt(JsonPointer pointer) {
    return columns.entrySet().stream()
        .filter(column -> column.getValue().at().equals(pointer))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static TableLayout layout(List<TableLayout.Shape> columns, List<String> key) {
    return new TableLayout(
        columns, key, List.of(), List.of(), true, null, null, null, null, null, null);
  }

  List<Scope.Field> fields() {
    return columns.entrySet().stream()
        .map(column -> new Scope.Field(column.getKey(), describe(column.getValue())))
        .toList();
  }

  private static String describe(Mapped column) {
    return "\"" + column.at() + "\"" + (column.type() == null ? "" : " " + column.type().name());
  }

  String idOf(JsonNode item, Object source) {
    JsonNode value = item.at(id);
    // Half a surrogate pair has no UTF-8, so two such ids could not be told apart.
    boolean isText = value.isTextual() && UTF_8.newEncoder().canEncode(value.textValue());
    if (!isText && !ExactJson.isNumber(value)) {
      throw ApiConventions.unexpected(
          source, "an item with no string or number at \"" + id + "\"", item, "id");
    }
    return requireNonNull(ExactJson.text(value));
  }

  /** The items by id, in order. One that is merely repeated is kept once. */
  Map<String, JsonNode> byId(List<JsonNode> items, Object source) {
    Map<String, JsonNode> found = new LinkedHashMap<>();
    for (JsonNode item : items) {
      JsonNode earlier = found.putIfAbsent(idOf(item, source), item);
      if (earlier != null && !earlier.equals(item)) {
        throw ErrorCode.KEY_NOT_UNIQUE.error(
            "two different items in one reply from "
                + source
                + " have the same value at \""
                + id
                + "\", and one would be lost",
            "Point the job's \"id\" at what identifies an item, and begin again with --restart.");
      }
    }
    return found;
  }

  String header(RowFormat format) {
    return encoder(format, Collections.nCopies(columns.size(), NullNode.instance)).header();
  }

  /** Returns how many of the row's cells a spreadsheet would take for formulas. */
  int write(String itemId, JsonNode item, RowFormat format, RowBuffer out) {
    if (format == RowFormat.JSONL) {
      out.add(ExactJson.bytes(item));
      out.add(new byte[] {'\n'});
      return 0;
    }
    List<JsonNode> values = new ArrayList<>();
    for (Map.Entry<String, Mapped> named : columns.entrySet()) {
      Mapped column = named.getValue();
      JsonNode value = value(item, column);
      refuseHalfPair(itemId, named.getKey(), value);
      // In a json column, a string keeps its quotes.
      values.add(
          column.isJson() && value.isTextual() ? TextNode.valueOf(Json.write(value)) : value);
    }
    return encoder(format, values)
        .write(Row.of(values.stream().map(ItemMapping::cell).toArray(byte[][]::new)), out);
  }

  static void refuseHalfPair(String itemId, String column, JsonNode value) {
    if (value.isTextual() && !UTF_8.newEncoder().canEncode(value.textValue())) {
      throw ErrorCode.VALUE_DOES_NOT_FIT.error(
          "the item with the id "
              + Json.write(itemId)
              + " has half a surrogate pair in the column "
              + Json.write(column)
              + ", which has no form in UTF-8",
          "Mend the value, and run the job again. Or leave that column out, or write JSON Lines,"
              + " and begin again with --restart.");
    }
  }

  static byte @Nullable [] cell(JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return null;
    }
    return value.isTextual() ? value.textValue().getBytes(UTF_8) : ExactJson.bytes(value);
  }

  private RowEncoder encoder(RowFormat format, List<? extends JsonNode> values) {
    return RowEncoder.of(
        format,
        List.copyOf(columns.keySet()),
        values.stream()
            .map(
                value ->
                    new ValueType(
                        value.isTextual() ? ValueType.Kind.TEXT : ValueType.Kind.JSON, false))
            .toList());
  }
}
