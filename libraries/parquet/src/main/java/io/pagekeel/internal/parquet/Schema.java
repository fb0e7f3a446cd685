package io.pagekeel.internal.parquet;

import io.pagekeel.internal.contract.ParquetColumn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;

/** Columns as a footer declares them. Every value, list and element may be NULL. */
final class Schema {
  static final int FIXED_BYTES = 16;

  private static final String LIST = "list";
  private static final String ELEMENT = "element";

  private Schema() {}

  /** Takes an id for each column, and after a list's own one for its element; or no id at all. */
  static List<SchemaElement> of(List<ParquetColumn> columns, List<Integer> fieldIds) {
    List<SchemaElement> schema = new ArrayList<>();
    schema.add(new SchemaElement("schema").setNum_children(columns.size()));
    for (ParquetColumn column : columns) {
      ColumnType type = ColumnType.parse(column.type());
      if (type.list) {
        schema.add(
            optional(column.name())
                .setNum_children(1)
                .setConverted_type(ConvertedType.LIST)
                .setLogicalType(LogicalType.LIST(new ListType())));
        schema.add(
            new SchemaElement(LIST)
                .setRepetition_type(FieldRepetitionType.REPEATED)
                .setNum_children(1));
      }
      schema.add(leaf(type.list ? ELEMENT : column.name(), type));
    }

    if (!fieldIds.isEmpty()) {
      Iterator<Integer> ids = fieldIds.iterator();
      schema.stream()
          .filter(field -> field.getRepetition_type() == FieldRepetitionType.OPTIONAL)
          .forEach(field -> field.setField_id(ids.next()));
    }
    return schema;
  }

  static List<String> pathOf(String column, ColumnType type) {
    return type.list ? List.of(column, LIST, ELEMENT) : List.of(column);
  }

  private static SchemaElement optional(String name) {
    return new SchemaElement(name).setRepetition_type(FieldRepetitionType.OPTIONAL);
  }

  /** Older readers know only the converted type. For times, it would say that they are in UTC. */
  private static SchemaElement leaf(String name, ColumnType type) {
    SchemaElement leaf = optional(name).setType(type.physical());
    if (type.physical() == Type.FIXED_LEN_BYTE_ARRAY) {
      leaf.setType_length(FIXED_BYTES);
    }
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    return switch (type.kind) {
      case BYTEA, BOOLEAN, INTEGER, BIGINT, REAL, DOUBLE -> leaf;
      case TEXT ->
          leaf.setLogicalType(LogicalType.STRING(new StringType()))
              .setConverted_type(ConvertedType.UTF8);
      case JSON ->
          leaf.setLogicalType(LogicalType.JSON(new JsonType()))
              .setConverted_type(ConvertedType.JSON);
      case SMALLINT ->
          leaf.setLogicalType(LogicalType.INTEGER(new IntType((byte) Short.SIZE, true)))
              .setConverted_type(ConvertedType.INT_16);
      case DECIMAL ->
          leaf.setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale, type.precision)))
              .setConverted_type(ConvertedType.DECIMAL)
              .setScale(type.scale)
              .setPrecision(type.precision);
      case DATE ->
          leaf.setLogicalType(LogicalType.DATE(new DateType()))
              .setConverted_type(ConvertedType.DATE);
      case TIME -> leaf.setLogicalType(LogicalType.TIME(new TimeType(false, micros)));
      case TIMESTAMP ->
          leaf.setLogicalType(LogicalType.TIMESTAMP(new TimestampType(false, micros)));
      case TIMESTAMPTZ ->
          leaf.setLogicalType(LogicalType.TIMESTAMP(new TimestampType(true, micros)))
              .setConverted_type(ConvertedType.TIMESTAMP_MICROS);
      case UUID -> leaf.setLogicalType(LogicalType.UUID(new UUIDType()));
    };
  }
}
