package io.pagekeel.internal.endpoint.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.primitives.Booleans;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageArrays;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.parquet.RowGroupWriter;
import io.pagekeel.internal.parquet.ValueDoesNotFitException;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import io.pagekeel.internal.postgres.value.BinaryTimes;
import io.pagekeel.internal.postgres.value.BinaryValues;
import io.pagekeel.internal.postgres.value.CellForm;
import io.pagekeel.internal.postgres.value.Row;
import io.pagekeel.internal.postgres.value.RowBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A page that is one row group. */
final class ParquetBody implements PageBody {
  /** What a row group may add to its values, if they do not compress. */
  private static final int OVERHEAD_BYTES = 512 << 10;

  private final Dataset dataset;
  private final List<Column> selected;
  private final RowGroupWriter writer;

  /** The text of the latest binary value that needed it. */
  private final RowBuffer spelled = new RowBuffer(0);

  /** Only a column of its usual type can take a binary value as it is. */
  private final boolean[] hasUsualType;

  /** A uuid is the exception: its usual type is text, and Parquet's UUID takes its bytes. */
  private final boolean[] isUuid;

  ParquetBody(Dataset dataset, Map<String, String> types, List<Column> selected) {
    this.dataset = dataset;
    this.selected = selected;
    List<ParquetColumn> written = columns(dataset, types);
    this.writer = new RowGroupWriter(written);
    this.isUuid =
        Booleans.toArray(
            written.stream().map(column -> ColumnType.parse(column.type()).isUuid()).toList());
    Set<Column> usual = ofUsualType(dataset, types);
    this.hasUsualType = Booleans.toArray(dataset.columns().stream().map(usual::contains).toList());
  }

  static Set<Column> ofUsualType(Dataset dataset, Map<String, String> types) {
    List<ParquetColumn> written = columns(dataset, types);
    Set<Column> usual = new HashSet<>();
    for (int i = 0; i < written.size(); i++) {
      Column column = dataset.columns().get(i);
      if (written.get(i).type().equals(usualType(column).toString())) {
        usual.add(column);
      }
    }
    return usual;
  }

  /** Each column's type, by the catalogue or by {@code types}. No value is looked at. */
  static List<ParquetColumn> columns(Dataset dataset, Map<String, String> types) {
    if (dataset.columns().isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          dataset.relation().name() + " has no column, and a Parquet file needs one",
          "Leave the table out.");
    }
    Map<Column, ColumnType> chosen = chosen(dataset, types);
    return dataset.columns().stream()
        .map(
            column ->
                new ParquetColumn(
                    column.name(),
                    chosen.getOrDefault(column, usualType(column)).toString(),
                    sourceType(column)))
        .toList();
  }

  /** The names of the unbounded numerics to which {@code types} gives no type. */
  static Set<String> scaledByValues(Dataset dataset, Map<String, String> types) {
    Map<Column, ColumnType> chosen = chosen(dataset, types);
    return dataset.columns().stream()
        .filter(column -> !chosen.containsKey(column))
        .filter(column -> builtInType(column).filter(ColumnType::isUnboundedNumeric).isPresent())
        .map(Column::name)
        .collect(toSet());
  }

  private static Map<Column, ColumnType> chosen(Dataset dataset, Map<String, String> types) {
    Map<Column, ColumnType> chosen = new HashMap<>();
    types.forEach(
        (name, type) -> {
          Column column =
              dataset.relation().exactColumn(name).orElseGet(() -> dataset.relation().column(name));
          chosen.put(dataset.served(column.name()).orElse(column), ColumnType.parse(type));
        });
    return chosen;
  }

  private static ColumnType usualType(Column column) {
    boolean list = column.valueType().array();
    return builtInType(column)
        .map(spelling -> ColumnType.forBuiltIn(spelling, list))
        .orElse(ColumnType.text(list));
  }

  /**
   * The built-in type of the column or its elements. An array of domains has none, unless they are
   * over numeric.
   */
  private static Optional<String> builtInType(Column column) {
    if (column.base().builtIn()) {
      return Optional.of(column.base().spelling());
    }
    return Optional.ofNullable(column.base().element())
        .filter(element -> element.startsWith("numeric"));
  }

  private static String sourceType(Column column) {
    return column.base().spelling();
  }

  /**
   * Adds the row if there is room. An encoded row cannot be taken back, so its size is estimated
   * from what PostgreSQL sent.
   */
  @Override
  public boolean add(Row row, int maxBytes) {
    if (writer.size() + row.size() > Math.min(maxBytes, SignedPage.MAX_BYTES - OVERHEAD_BYTES)) {
      return false;
    }
    try {
      for (int i = 0; i < hasUsualType.length; i++) {
        addCell(row, i);
      }
      writer.endRow();
      return true;
    } catch (ValueDoesNotFitException e) {
      throw e.in(name(row));
    }
  }

  private void addCell(Row row, int column) {
    if (row.isNull(column)) {
      writer.addText(column, null);
      return;
    }
    CellForm form = row.form(column);
    if (form == CellForm.TEXT) {
      writer.addText(column, row.array(column), row.from(column), row.to(column));
      return;
    }
    addBinary(row, column, form);
  }

  private void addBinary(Row row, int column, CellForm form) {
    boolean isNumber = form == CellForm.INTEGER || form == CellForm.DOUBLE;
    boolean isTimestamp = form == CellForm.TIMESTAMPTZ || form == CellForm.TIMESTAMP;
    if (isNumber && hasUsualType[column]) {
      writer.addNumber(column, row.number(column));
    } else if (isTimestamp && hasUsualType[column] && BinaryTimes.isOrdinary(row.number(column))) {
      writer.addNumber(column, BinaryTimes.microsSince1970(row.number(column)));
    } else if (form == CellForm.UUID && isUuid[column]) {
      writer.addBytes(column, row.array(column), row.from(column), row.to(column));
    } else {
      spelled.truncate(0);
      BinaryValues.write(row, column, spelled);
      writer.addText(column, spelled.array(), 0, spelled.size());
    }
  }

  @Override
  public long size() {
    return writer.size();
  }

  private String name(Row row) {
    List<Column> sorted = dataset.order().stream().map(SortColumn::column).toList();
    List<Column> key = selected.containsAll(dataset.key()) ? dataset.key() : sorted;
    if (key.isEmpty() || !selected.containsAll(key)) {
      return "a row of " + dataset.relation().name();
    }
    List<@Nullable String> values = new ArrayList<>();
    for (Column column : key) {
      byte[] cell = row.text(selected.indexOf(column));
      values.add(cell == null ? null : new String(cell, UTF_8));
    }
    return "the row of "
        + dataset.relation().name()
        + " with "
        + key.stream().map(Column::name).collect(joining(", ", "(", ")"))
        + " = "
        + dataset.quote(key, new Key(values));
  }

  @Override
  public Encoded finish() {
    RowGroupWriter.Encoded group = writer.finish(PageArrays::take);
    if (group.bytes().remaining() > SignedPage.MAX_BYTES) {
      throw ErrorCode.ROW_TOO_LARGE.error(
          "a row of "
              + dataset.relation().name()
              + " has arrays that take more than "
              + PageLimits.MAX_ROW_SIZE
              + " in Parquet",
          "Write its large column as text, with --type COLUMN=text.");
    }
    return new Encoded(group.bytes(), 0, group.facts());
  }
}
