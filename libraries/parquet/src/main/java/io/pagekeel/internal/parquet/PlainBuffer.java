package io.pagekeel.internal.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of values in Parquet's plain encoding. */
final class PlainBuffer {
  private static final int FIRST_CAPACITY = 1024;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[FIRST_CAPACITY];
  private int size;

  void addInt(int value) {
    int at = reserve(Integer.BYTES);
    INTS.set(bytes, at, value);
  }

  void addLong(long value) {
    int at = reserve(Long.BYTES);
    LONGS.set(bytes, at, value);
  }

  void add(byte[] value) {
    add(value, 0, value.length);
  }

  void add(byte[] source, int from, int to) {
    int at = reserve(to - from);
    System.arraycopy(source, from, bytes, at, to - from);
  }

  int size() {
    return size;
  }

  /** Its first {@link #size} bytes are the values. */
  byte[] array() {
    return bytes;
  }

  void clear() {
    size = 0;
  }

  /** Returns where those bytes begin. */
  private int reserve(int more) {
    int at = size;
    size += more;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, 2 * at));
    }
    return at;
  }
}
