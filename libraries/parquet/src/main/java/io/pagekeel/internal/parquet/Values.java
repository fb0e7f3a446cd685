package io.pagekeel.internal.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/**
 * The values of a column's current data page other than NULL, and the least and the greatest of its
 * whole chunk.
 */
abstract class Values {
  final PlainBuffer plain = new PlainBuffer();

  /** Throws {@link ValueDoesNotFitException} unless the type holds the value unchanged. */
  abstract void add(byte[] text);

  /** The same for a part of an array, which the caller may change afterwards. */
  void add(byte[] bytes, int from, int to) {
    add(Arrays.copyOfRange(bytes, from, to));
  }

  /** Only for a type that is stored as an integer or a double. */
  void addNumber(long number) {
    throw new UnsupportedOperationException();
  }

  /** Only for a type that is stored as bytes. */
  void addBytes(byte[] bytes, int from, int to) {
    throw new UnsupportedOperationException();
  }

  /** Sets the bounds, if there are any that a reader may rely on. */
  abstract void describe(Statistics statistics);

  /** The values of a column of this type. The {@code source} kind says what their text can be. */
  static Values of(ColumnType type, ValueKind source) {
    boolean wide = type.physical() == Type.INT64;
    return switch (type.kind) {
      case TEXT -> new Binaries.Texts();
      case JSON ->
          source == ValueKind.JSON ? new Binaries.Texts() : Binaries.ofAnyLength(ByteValues::json);
      case BYTEA -> Binaries.ofAnyLength(ByteValues::bytea);
      case UUID -> Binaries.ofFixedLength(ByteValues::uuid);
      case BOOLEAN -> new Booleans();
      case SMALLINT ->
          new Integers(text -> Numbers.whole(text, Short.MIN_VALUE, Short.MAX_VALUE), wide);
      case INTEGER ->
          new Integers(text -> Numbers.whole(text, Integer.MIN_VALUE, Integer.MAX_VALUE), wide);
      case BIGINT -> new Integers(text -> Numbers.unscaledLong(text, 0), wide);
      case REAL, DOUBLE -> new Floats(type.kind == ValueKind.REAL, source);
      case DECIMAL -> decimals(type);
      case DATE -> new Integers(TimeText::days, wide);
      case TIME -> new Integers(TimeText::microsOfDay, wide);
      case TIMESTAMP -> new Integers(text -> TimeText.micros(text, false), wide);
      case TIMESTAMPTZ -> new Integers(text -> TimeText.micros(text, true), wide);
    };
  }

  private static Values decimals(ColumnType type) {
    if (type.physical() == Type.FIXED_LEN_BYTE_ARRAY) {
      return Binaries.ofWideDecimals(
          text -> ByteValues.wide(Numbers.unscaled(text, type.scale, type.precision)));
    }
    long limit = BigInteger.TEN.pow(type.precision).longValueExact();
    return new Integers(
        text -> {
          long unscaled = Numbers.unscaledLong(text, type.scale);
          if (unscaled <= -limit || unscaled >= limit) {
            throw new ValueDoesNotFitException();
          }
          return unscaled;
        },
        type.physical() == Type.INT64);
  }

  private static byte[] littleEndian(long bits, boolean wide) {
    byte[] bytes =
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(bits).array();
    return wide ? bytes : Arrays.copyOf(bytes, Integer.BYTES);
  }

  private static final class Integers extends Values {
    private final ToLongFunction<byte[]> reader;
    private final boolean wide;
    private long min = Long.MAX_VALUE;
    private long max = Long.MIN_VALUE;

    Integers(ToLongFunction<byte[]> reader, boolean wide) {
      this.reader = reader;
      this.wide = wide;
    }

    @Override
    void add(byte[] text) {
      addNumber(reader.applyAsLong(text));
    }

    @Override
    void addNumber(long value) {
      min = Math.min(min, value);
      max = Math.max(max, value);
      if (wide) {
        plain.addLong(value);
      } else {
        plain.addInt((int) value);
      }
    }

    @Override
    void describe(Statistics statistics) {
      if (min <= max) {
        statistics.setMin_value(littleEndian(min, wide)).setMax_value(littleEndian(max, wide));
      }
    }
  }

  private static final class Floats extends Values {
    private final boolean single;
    private final ValueKind source;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    Floats(boolean single, ValueKind source) {
      this.single = single;
      this.source = source;
    }

    @Override
    void add(byte[] text) {
      boolean fromFloat = source == ValueKind.REAL || source == ValueKind.DOUBLE;
      double value =
          fromFloat
              ? Numbers.sameFloating(text, source == ValueKind.REAL, single)
              : Numbers.checkedFloating(text, single);
      addValue(value);
    }

    @Override
    void addNumber(long bits) {
      addValue(Double.longBitsToDouble(bits));
    }

    private void addValue(double value) {
      min = Math.min(min, value);
      max = Math.max(max, value);
      if (single) {
        plain.addInt((int) bits(value));
      } else {
        plain.addLong(bits(value));
      }
    }

    /**
     * One NaN makes both bounds NaN. Readers disagree on where it sorts, so then none is stated.
     */
    @Override
    void describe(Statistics statistics) {
      if (min <= max) {
        // The format asks for the zero that is further out.
        statistics.setMin_value(littleEndian(bits(min == 0 ? -0.0 : min), !single));
        statistics.setMax_value(littleEndian(bits(max == 0 ? 0.0 : max), !single));
      }
    }

    private long bits(double value) {
      return single ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
    }
  }

  private static final class Booleans extends Values {
    private int count;
    private int trues;
    private int bitsInLastByte;

    @Override
    void add(byte[] text) {
      int bit =
          switch (new String(text, ISO_8859_1)) {
            case "t", "true" -> 1;
            case "f", "false" -> 0;
            default -> throw new ValueDoesNotFitException();
          };
      if (plain.size() == 0 || bitsInLastByte == Byte.SIZE) {
        plain.add(new byte[1]);
        bitsInLastByte = 0;
      }
      plain.array()[plain.size() - 1] |= (byte) (bit << bitsInLastByte);
      bitsInLastByte++;
      trues += bit;
      count++;
    }

    @Override
    void describe(Statistics statistics) {
      if (count > 0) {
        statistics.setMin_value(new byte[] {(byte) (trues == count ? 1 : 0)});
        statistics.setMax_value(new byte[] {(byte) (trues > 0 ? 1 : 0)});
      }
    }
  }
}
