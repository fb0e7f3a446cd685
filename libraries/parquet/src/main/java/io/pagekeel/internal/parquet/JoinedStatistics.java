package io.pagekeel.internal.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** One column's statistics over several pages. */
final class JoinedStatistics {
  private final ColumnType type;
  private final Comparator<byte[]> order;
  private boolean areStated = true;
  private boolean hasBounds = true;
  private long nulls;
  private byte @Nullable [] min;
  private byte @Nullable [] max;

  JoinedStatistics(ColumnType type) {
    this.type = type;
    this.order = orderOf(type);
  }

  void add(ColumnMetaData chunk) throws IOException {
    Statistics page = chunk.getStatistics();
    if (page == null) {
      areStated = false;
      return;
    }

    nulls += page.getNull_count();
    if (!page.isSetMin_value() || !page.isSetMax_value()) {
      // Only NULLs need no bounds. Any other value may lie beyond those of the other pages.
      hasBounds &= page.getNull_count() == chunk.getNum_values();
      return;
    }

    byte[] least = bound(page.getMin_value());
    byte[] greatest = bound(page.getMax_value());
    if (min == null || order.compare(least, min) < 0) {
      min = least;
    }
    if (max == null || order.compare(greatest, max) > 0) {
      max = greatest;
    }
  }

  /** Null if a page has none, as for a list. */
  @Nullable Statistics result() {
    if (!areStated) {
      return null;
    }

    Statistics all = new Statistics().setNull_count(nulls);
    return hasBounds && min != null && max != null ? all.setMin_value(min).setMax_value(max) : all;
  }

  private byte[] bound(byte[] value) throws IOException {
    int expected =
        switch (type.physical()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case FIXED_LEN_BYTE_ARRAY -> Schema.FIXED_BYTES;
          case BYTE_ARRAY, INT96 -> value.length;
        };
    if (value.length != expected) {
      throw new IOException("a row group's statistics are malformed");
    }
    return value;
  }

  private static Comparator<byte[]> orderOf(ColumnType type) {
    return switch (type.physical()) {
      case INT32 -> Comparator.comparingInt(bytes -> littleEndian(bytes).getInt());
      case INT64 -> Comparator.comparingLong(bytes -> littleEndian(bytes).getLong());
      case FLOAT -> Comparator.comparingDouble(bytes -> littleEndian(bytes).getFloat());
      case DOUBLE -> Comparator.comparingDouble(bytes -> littleEndian(bytes).getDouble());
      case BOOLEAN, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          type.isDecimal() ? ByteValues::compareWide : Arrays::compareUnsigned;
    };
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
