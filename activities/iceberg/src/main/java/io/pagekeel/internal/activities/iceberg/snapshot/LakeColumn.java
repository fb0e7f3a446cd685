package io.pagekeel.internal.activities.iceberg.snapshot;

import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.files.format.FileFooter;
import io.pagekeel.internal.activities.files.format.ParquetFileFooter;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.parquet.ParquetFooter;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A column of a snapshot.
 *
 * @param id Iceberg's field id
 * @param elementId that of a list's element; otherwise 0
 * @param sourceNumber the number of the source's column, which a rename keeps; 0 if it is not known
 */
public record LakeColumn(ParquetColumn parquet, int id, int elementId, int sourceNumber) {
  public static Schema schemaOf(List<LakeColumn> columns) {
    return new Schema(
        columns.stream()
            .map(
                column ->
                    Types.NestedField.optional(
                        column.id, column.parquet.name(), column.icebergType()))
            .toList());
  }

  /** Begins the footer of a data file, which has the field ids. */
  public static FileFooter footerOf(List<LakeColumn> columns) throws IOException {
    return new ParquetFileFooter(
        new ParquetFooter(columns.stream().map(LakeColumn::parquet).toList(), fieldIds(columns)));
  }

  /** Whether data files with these columns and with those have the same footer. */
  public static boolean shareFiles(List<LakeColumn> these, List<LakeColumn> those) {
    return Lists.transform(these, LakeColumn::parquet)
            .equals(Lists.transform(those, LakeColumn::parquet))
        && fieldIds(these).equals(fieldIds(those));
  }

  private static List<Integer> fieldIds(List<LakeColumn> columns) {
    return columns.stream()
        .flatMap(column -> Stream.of(column.id, column.elementId))
        .filter(id -> id != 0)
        .toList();
  }

  public ColumnType type() {
    return ColumnType.parse(parquet.type());
  }

  private Type icebergType() {
    return type().isList()
        ? Types.ListType.ofOptional(elementId, primitiveOf(type()))
        : primitiveOf(type());
  }

  /** For a list, that of its elements. */
  public static Type.PrimitiveType primitiveOf(ColumnType type) {
    return switch (type.kind()) {
      case TEXT, JSON -> Types.StringType.get();
      case BYTEA -> Types.BinaryType.get();
      case BOOLEAN -> Types.BooleanType.get();
      case SMALLINT, INTEGER -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case REAL -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case DATE -> Types.DateType.get();
      case TIME -> Types.TimeType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMPTZ -> Types.TimestampType.withZone();
      case UUID -> Types.UUIDType.get();
    };
  }
}
