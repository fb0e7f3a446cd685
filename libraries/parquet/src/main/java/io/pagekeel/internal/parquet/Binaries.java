package io.pagekeel.internal.parquet;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** The values of a type that Parquet stores as bytes. */
class Binaries extends Values {
  /** Longer bounds would swell the footer, which readers hold in memory. */
  private static final int MAX_BOUND_BYTES = 128;

  private enum Layout {
    ANY_LENGTH,
    FIXED_LENGTH,
    /** Of a fixed length, in two's complement. */
    SIGNED
  }

  private final UnaryOperator<byte[]> reader;
  private final Layout layout;
  private byte @Nullable [] min;
  private byte @Nullable [] max;

  private Binaries(UnaryOperator<byte[]> reader, Layout layout) {
    this.reader = reader;
    this.layout = layout;
  }

  static Binaries ofAnyLength(UnaryOperator<byte[]> reader) {
    return new Binaries(reader, Layout.ANY_LENGTH);
  }

  static Binaries ofFixedLength(UnaryOperator<byte[]> reader) {
    return new Binaries(reader, Layout.FIXED_LENGTH);
  }

  static Binaries ofWideDecimals(UnaryOperator<byte[]> reader) {
    return new Binaries(reader, Layout.SIGNED);
  }

  /** Text is stored as it is, so it needs no copy on its way. */
  static final class Texts extends Binaries {
    Texts() {
      super(text -> text, Layout.ANY_LENGTH);
    }

    @Override
    void add(byte[] bytes, int from, int to) {
      addBytes(bytes, from, to);
    }
  }

  @Override
  void add(byte[] text) {
    byte[] value = reader.apply(text);
    addBytes(value, 0, value.length);
  }

  @Override
  void addBytes(byte[] bytes, int from, int to) {
    if (min == null || compare(bytes, from, to, min) < 0) {
      min = Arrays.copyOfRange(bytes, from, to);
    }
    if (max == null || compare(bytes, from, to, max) > 0) {
      max = Arrays.copyOfRange(bytes, from, to);
    }
    if (layout == Layout.ANY_LENGTH) {
      plain.addInt(to - from);
    }
    plain.add(bytes, from, to);
  }

  private int compare(byte[] bytes, int from, int to, byte[] bound) {
    if (layout == Layout.SIGNED) {
      return ByteValues.compareWide(Arrays.copyOfRange(bytes, from, to), bound);
    }
    return Arrays.compareUnsigned(bytes, from, to, bound, 0, bound.length);
  }

  @Override
  void describe(Statistics statistics) {
    if (min != null && max != null && Math.max(min.length, max.length) <= MAX_BOUND_BYTES) {
      statistics.setMin_value(min).setMax_value(max);
    }
  }
}
