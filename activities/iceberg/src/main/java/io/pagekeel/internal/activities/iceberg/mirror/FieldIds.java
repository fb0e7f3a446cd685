package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.stream.Collectors.toMap;

import io.pagekeel.internal.activities.iceberg.snapshot.LakeColumn;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.parquet.ColumnType;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * Gives a pass's columns their field ids. A column keeps its id through a rename and a widening.
 */
final class FieldIds {
  private final Optional<Schema> schema;
  private final Map<Integer, Integer> bySourceNumber;
  private final SourceTables.Table source;
  private final Set<Integer> taken = new HashSet<>();
  private int lastId;

  private FieldIds(Optional<TableVersion> table, SourceTables.Table source) {
    this.schema = table.map(version -> version.metadata().schema());
    this.source = source;
    this.lastId = table.map(version -> version.metadata().lastColumnId()).orElse(0);
    // The numbers of another table, or of a view, say nothing about this one's columns.
    this.bySourceNumber =
        table
            .flatMap(TableVersion::files)
            .filter(files -> source.oid() != 0 && files.sourceOid() == source.oid())
            .stream()
            .flatMap(files -> files.columns().stream())
            .filter(column -> column.sourceNumber() != 0)
            .collect(toMap(LakeColumn::sourceNumber, LakeColumn::id));
  }

  /**
   * A new table's ids are those that Iceberg gives it: first the columns', and then the elements'.
   */
  static List<LakeColumn> assign(
      List<ParquetColumn> columns, Optional<TableVersion> table, SourceTables.Table source) {
    FieldIds ids = new FieldIds(table, source);
    List<LakeColumn> withOwnIds = columns.stream().map(ids::withId).toList();
    return withOwnIds.stream().map(ids::withElementId).toList();
  }

  private LakeColumn withId(ParquetColumn column) {
    int number =
        source.columns().stream()
            .filter(field -> field.name().equals(column.name()))
            .mapToInt(SourceTables.Field::number)
            .findAny()
            .orElse(0);
    Optional<Types.NestedField> former =
        former(column, number)
            .filter(field -> widensTo(field.type(), ColumnType.parse(column.type())));
    if (former.isEmpty() || !taken.add(former.get().fieldId())) {
      return new LakeColumn(column, ++lastId, 0, number);
    }
    Type type = former.get().type();
    return new LakeColumn(
        column,
        former.get().fieldId(),
        type.isListType() ? type.asListType().elementId() : 0,
        number);
  }

  private Optional<Types.NestedField> former(ParquetColumn column, int number) {
    if (bySourceNumber.isEmpty()) {
      return schema.map(fields -> fields.asStruct().field(column.name()));
    }
    return Optional.ofNullable(bySourceNumber.get(number))
        .flatMap(id -> schema.map(fields -> fields.asStruct().field(id)));
  }

  private static boolean widensTo(Type from, ColumnType to) {
    if (from.isListType() != to.isList()) {
      return false;
    }
    Type values = from.isListType() ? from.asListType().elementType() : from;
    return values.isPrimitiveType()
        && TypeUtil.isPromotionAllowed(values, LakeColumn.primitiveOf(to));
  }

  private LakeColumn withElementId(LakeColumn column) {
    boolean needsOne = column.type().isList() && column.elementId() == 0;
    return needsOne
        ? new LakeColumn(column.parquet(), column.id(), ++lastId, column.sourceNumber())
        : column;
  }
}
