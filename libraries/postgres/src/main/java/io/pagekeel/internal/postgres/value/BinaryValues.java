package io.pagekeel.internal.postgres.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * Spells a binary cell as PostgreSQL would have. No such text needs quotes in CSV, or escapes in
 * JSON.
 */
public final class BinaryValues {
  private static final int[] UUID_GROUP_BYTES = {4, 2, 2, 2, 6};

  private BinaryValues() {}

  public static void write(Row row, int column, RowBuffer out) {
    switch (row.form(column)) {
      case INTEGER -> out.addNumber(row.number(column));
      case NUMERIC -> BinaryNumeric.write(row.array(column), row.from(column), out);
      case TIMESTAMPTZ -> BinaryTimes.writeTimestamp(row.number(column), true, out);
      case TIMESTAMP -> BinaryTimes.writeTimestamp(row.number(column), false, out);
      case DATE -> BinaryTimes.writeDate((int) row.number(column), out);
      case BOOLEAN -> out.add(row.array(column)[row.from(column)] == 0 ? 'f' : 't');
      case UUID -> addUuid(row.array(column), row.from(column), out);
      case DOUBLE -> addDouble(Double.longBitsToDouble(row.number(column)), out);
      case TEXT, JSONB -> throw new IllegalArgumentException("the cell is text already");
    }
  }

  private static void addUuid(byte[] bytes, int from, RowBuffer out) {
    int at = from;
    for (int length : UUID_GROUP_BYTES) {
      if (at > from) {
        out.add('-');
      }
      out.addHex(bytes, at, at + length);
      at += length;
    }
  }

  private static void addDouble(double value, RowBuffer out) {
    out.add(Double.toString(value).getBytes(US_ASCII));
  }
}
