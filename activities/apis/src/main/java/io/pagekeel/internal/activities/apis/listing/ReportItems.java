package io.pagekeel.internal.activities.apis.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.value.Row;
import io.pagekeel.internal.postgres.value.RowBuffer;
import io.pagekeel.internal.postgres.value.RowEncoder;
import io.pagekeel.internal.web.ExactJson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the lines of a report into items, so that they reach every sink as an API's do. */
record ReportItems(ReportRows.Header header, RowFormat format) {

  private List<ReportRows.Field> columns() {
    String valueKind = ValueType.Kind.TEXT.name();
    ReportRows.Field kind = new ReportRows.Field(ReportSource.KIND, "text", valueKind, false);
    return Stream.concat(header.columns().stream(), Stream.of(kind)).toList();
  }

  List<Scope.Field> fields() {
    return columns().stream().map(column -> new Scope.Field(column.name(), column.type())).toList();
  }

  ItemMapping mapping() {
    Map<String, ItemMapping.Mapped> mapped = new LinkedHashMap<>();
    for (ReportRows.Field column : columns()) {
      mapped.put(
          column.name(),
          new ItemMapping.Mapped(
              JsonPointer.empty().appendProperty(column.name()),
              ItemType.find(column.type()).orElse(null)));
    }
    return new ItemMapping(JsonPointer.empty(), mapped, false);
  }

  TableLayout layout() {
    return mapping().layout(RowFormat.CSV).withKey(header.key());
  }

  /**
   * Its values are written as a dataset's are. Only JSON has a form of its own for arrays and
   * bytes.
   */
  JsonNode of(ReportRows.Line line) {
    List<ReportRows.Field> columns = columns();
    byte[] @Nullable [] cells = new byte[columns.size()][];
    for (int i = 0; i < line.row().size(); i++) {
      String text = line.row().get(i);
      cells[i] = text == null ? null : text.getBytes(UTF_8);
    }
    cells[columns.size() - 1] = line.kind().getBytes(UTF_8);
    RowBuffer json = new RowBuffer(256);
    RowEncoder.of(
            RowFormat.JSONL,
            columns.stream().map(ReportRows.Field::name).toList(),
            columns.stream().map(this::valueType).toList())
        .write(Row.of(cells), json);
    ObjectNode item = (ObjectNode) ExactJson.read(json.toString().getBytes(UTF_8)).orElseThrow();
    if (format != RowFormat.JSONL) {
      keepJsonAsText(item, line);
    }
    return item;
  }

  /**
   * Once parsed, the json value {@code null} would become NULL, and a json text lose its spelling.
   */
  private void keepJsonAsText(ObjectNode item, ReportRows.Line line) {
    for (int i = 0; i < line.row().size(); i++) {
      ReportRows.Field column = header.columns().get(i);
      String text = line.row().get(i);
      if (text != null && ItemType.find(column.type()).filter(ItemType::isJson).isPresent()) {
        item.putRawValue(column.name(), new RawValue(text));
      }
    }
  }

  private ValueType valueType(ReportRows.Field column) {
    if (format != RowFormat.JSONL && ItemType.find(column.type()).isEmpty()) {
      return new ValueType(ValueType.Kind.TEXT, false);
    }
    return new ValueType(ValueType.Kind.valueOf(column.valueKind()), column.array());
  }
}
