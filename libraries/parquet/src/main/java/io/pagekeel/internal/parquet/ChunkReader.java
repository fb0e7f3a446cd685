package io.pagekeel.internal.parquet;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Reads back the values that {@link ChunkWriter} has written for a column that is no list. */
public final class ChunkReader {
  private ChunkReader() {}

  /**
   * Gives each row's value in the plain encoding, or null for NULL. An integer comes as eight bytes
   * whatever its width, so that widening its column does not change it.
   */
  public static void forEachValue(
      InputStream chunk, long rows, ColumnType type, Consumer<@Nullable ByteBuffer> reader)
      throws IOException {
    long done = 0;
    while (done < rows) {
      PageHeader header = Util.readPageHeader(chunk);
      byte[] compressed = chunk.readNBytes(header.getCompressed_page_size());
      ByteBuffer page =
          ByteBuffer.wrap(Zstd.decompress(compressed, header.getUncompressed_page_size()))
              .order(ByteOrder.LITTLE_ENDIAN);
      int count = header.getData_page_header().getNum_values();
      readPage(page, count, type, reader);
      done += count;
    }
  }

  private static void readPage(
      ByteBuffer page, int count, ColumnType type, Consumer<@Nullable ByteBuffer> reader)
      throws IOException {
    RunLengthBitPackingHybridDecoder isDefined =
        new RunLengthBitPackingHybridDecoder(
            1, ByteBufferInputStream.wrap(take(page, page.getInt())));
    int defined = 0;
    for (int row = 0; row < count; row++) {
      if (isDefined.readInt() == 0) {
        reader.accept(null);
      } else {
        reader.accept(next(page, type, defined));
        defined++;
      }
    }
  }

  private static ByteBuffer next(ByteBuffer page, ColumnType type, int index) {
    return switch (type.physical()) {
      case BOOLEAN ->
          ofLong(page.get(page.position() + index / Byte.SIZE) >> (index % Byte.SIZE) & 1);
      case INT32, FLOAT -> ofLong(page.getInt());
      case INT64, DOUBLE -> ofLong(page.getLong());
      case BYTE_ARRAY -> take(page, page.getInt());
      default -> take(page, Schema.FIXED_BYTES);
    };
  }

  private static ByteBuffer ofLong(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(0, value);
  }

  private static ByteBuffer take(ByteBuffer page, int bytes) {
    ByteBuffer taken = page.slice(page.position(), bytes);
    page.position(page.position() + bytes);
    return taken;
  }
}
