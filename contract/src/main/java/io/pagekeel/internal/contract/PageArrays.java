package io.pagekeel.internal.contract;

import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Keeps the arrays of large pages for the next ones. A new array for each page would stop the whole
 * process for a full collection every few pages.
 */
public final class PageArrays {
  private static final int MIN_BYTES = 1 << 20;
  private static final int MAX_BYTES = 16 << 20;
  private static final int ROOM_FOR_THE_NEXT = 512 << 10;
  private static final Deque<SoftReference<byte[]>> SPARE = new ConcurrentLinkedDeque<>();

  private PageArrays() {}

  /** An array of at least this many bytes, which may still hold another page's. */
  public static byte[] take(int bytes) {
    if (!isKept(bytes)) {
      return new byte[bytes];
    }
    SoftReference<byte[]> last = SPARE.poll();
    byte[] spare = last == null ? null : last.get();
    return spare != null && spare.length >= bytes ? spare : new byte[bytes + ROOM_FOR_THE_NEXT];
  }

  /** Nothing may read {@code page} afterwards. */
  public static void giveBack(ByteBuffer page) {
    if (page.arrayOffset() == 0 && isKept(page.capacity())) {
      SPARE.push(new SoftReference<>(page.array()));
    }
  }

  private static boolean isKept(int bytes) {
    return bytes >= MIN_BYTES && bytes < MAX_BYTES;
  }
}
