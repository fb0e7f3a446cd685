package io.pagekeel.internal.postgres.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.PageArrays;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A growing array of bytes that takes no lock, and can take back its last row. */
public final class RowBuffer {
  private static final int STRING_SLICE = 512;
  private static final int SLACK = 6 * STRING_SLICE;
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

  /** 00, 01 and so on, to 99. */
  private static final byte[] PAIRS =
      IntStream.range(100, 200)
          .mapToObj(number -> Integer.toString(number).substring(1))
          .collect(joining())
          .getBytes(US_ASCII);

  private byte[] bytes;
  private int size;
  private int ceiling = Integer.MAX_VALUE - SLACK;

  /** Thrown in place of growing past the ceiling. */
  public static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Full() {
      super(null, null, false, false);
    }
  }

  public RowBuffer(int capacity) {
    bytes = PageArrays.take(capacity);
  }

  /** It always takes this many bytes, and never grows by much more. */
  public void limitTo(int most) {
    ceiling = most;
  }

  public int size() {
    return size;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  public ByteBuffer view() {
    return ByteBuffer.wrap(bytes, 0, size);
  }

  /** Its first {@link #size} bytes are the content, until more is added. */
  public byte[] array() {
    return bytes;
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, UTF_8);
  }

  void add(int b) {
    reserve(1);
    bytes[size++] = (byte) b;
  }

  public void add(byte[] source) {
    add(source, 0, source.length);
  }

  void add(byte[] source, int from, int to) {
    reserve(to - from);
    System.arraycopy(source, from, bytes, size, to - from);
    size += to - from;
  }

  void addHex(byte[] source, int from, int to) {
    reserve(2 * (to - from));
    for (int i = from; i < to; i++) {
      bytes[size++] = HEX[(source[i] >> 4) & 15];
      bytes[size++] = HEX[source[i] & 15];
    }
  }

  void addNumber(long number) {
    if (number < 0 || number > Integer.MAX_VALUE) {
      add(Long.toString(number).getBytes(US_ASCII));
      return;
    }
    int digits = 1;
    for (long limit = 10; number >= limit; limit *= 10) {
      digits++;
    }
    addDigits((int) number, digits);
  }

  /** Adds a number that is not negative, with zeros before it up to so many digits. */
  void addDigits(int number, int digits) {
    reserve(digits);
    int start = size;
    int at = start + digits;
    size = at;

    int rest = number;
    for (; at - start >= 2; at -= 2) {
      putPair(rest % 100, at - 2);
      rest /= 100;
    }
    if (at > start) {
      bytes[start] = (byte) ('0' + rest);
    }
  }

  /** Adds three numbers of two digits each, as in 23:59:07. */
  void addPairs(int first, int second, int third, char between) {
    reserve(8);
    int at = size;
    size = at + 8;
    putPair(first, at);
    bytes[at + 2] = (byte) between;
    putPair(second, at + 3);
    bytes[at + 5] = (byte) between;
    putPair(third, at + 6);
  }

  private void putPair(int number, int at) {
    bytes[at] = PAIRS[2 * number];
    bytes[at + 1] = PAIRS[2 * number + 1];
  }

  /** Adds {@code text} as a JSON string. */
  void addString(byte[] text) {
    addString(text, 0, text.length);
  }

  void addString(byte[] text, int start, int end) {
    add('"');
    for (int from = start; from < end; from += STRING_SLICE) {
      int to = Math.min(end, from + STRING_SLICE);
      reserve(6 * (to - from));
      escape(text, from, to);
    }
    add('"');
  }

  private void escape(byte[] text, int from, int to) {
    byte[] out = bytes;
    int at = size;
    for (int i = from; i < to; i++) {
      byte b = text[i];
      if (b < 0 || (b >= ' ' && b != '"' && b != '\\')) {
        out[at++] = b;
      } else {
        at = escape(b, at);
      }
    }
    size = at;
  }

  private int escape(byte special, int at) {
    int letter = "\"\\\b\f\n\r\t".indexOf(special);
    bytes[at] = '\\';
    if (letter >= 0) {
      bytes[at + 1] = (byte) "\"\\bfnrt".charAt(letter);
      return at + 2;
    }
    System.arraycopy(
        new byte[] {'u', '0', '0', HEX[special >> 4], HEX[special & 15]}, 0, bytes, at + 1, 5);
    return at + 6;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(int more) {
    if (size + more > ceiling + SLACK) {
      throw new Full();
    }
    int wanted = Math.max(size + more + 1024, size + size / 2);
    byte[] larger = PageArrays.take(Math.min(wanted, ceiling + SLACK));
    System.arraycopy(bytes, 0, larger, 0, size);
    bytes = larger;
  }
}
