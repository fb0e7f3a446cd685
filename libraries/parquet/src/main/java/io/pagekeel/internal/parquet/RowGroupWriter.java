package io.pagekeel.internal.parquet;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.RowGroupFacts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Encodes one page as a row group. It holds no offset, so it can lie anywhere in a file. */
public final class RowGroupWriter {
  private final List<ParquetColumn> columns;
  private final ChunkWriter[] chunks;

  private long size;
  private int rows;

  /** A page's bytes, and what the footer must say about them. */
  public record Encoded(ByteBuffer bytes, RowGroupFacts facts) {}

  public RowGroupWriter(List<ParquetColumn> columns) {
    this.columns = columns;
    this.chunks = columns.stream().map(ChunkWriter::new).toArray(ChunkWriter[]::new);
  }

  /**
   * Gives a column its value in the current row, from PostgreSQL's text in UTF-8. After a {@link
   * ValueDoesNotFitException}, the writer is of no use.
   */
  public void addText(int column, byte @Nullable [] text) {
    size += text == null ? chunks[column].addNull() : chunks[column].addText(text, 0, text.length);
  }

  /** The same, from a part of an array, which the caller may change afterwards. */
  public void addText(int column, byte[] bytes, int from, int to) {
    size += chunks[column].addText(bytes, from, to);
  }

  /** The same, from what Parquet stores: an integer, or the bits of a double. */
  public void addNumber(int column, long number) {
    size += chunks[column].addNumber(number);
  }

  /** The same, from the bytes that Parquet stores. */
  public void addBytes(int column, byte[] bytes, int from, int to) {
    size += chunks[column].addBytes(bytes, from, to);
  }

  /** Ends a row. Each column must have been given one value. */
  public void endRow() {
    rows++;
  }

  /** The bytes of its values, before compression. */
  public long size() {
    return size;
  }

  /**
   * Encodes the rows into an array from {@code arrays}, which gives one of at least the size asked
   * for.
   */
  public Encoded finish(IntFunction<byte[]> arrays) {
    try {
      int length = 0;
      for (ChunkWriter chunk : chunks) {
        length += chunk.finish();
      }
      ByteBuffer bytes = ByteBuffer.wrap(arrays.apply(length));
      byte[] metadata = rows == 0 ? new byte[0] : RowGroupBytes.of(writeChunks(bytes));
      return new Encoded(
          bytes.flip(),
          new RowGroupFacts(RowGroupFacts.digestOf(columns), Digests.base64Url(metadata)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RowGroup writeChunks(ByteBuffer bytes) {
    List<ColumnChunk> written = new ArrayList<>();
    for (ChunkWriter chunk : chunks) {
      written.add(chunk.writeTo(bytes));
    }
    long plainBytes =
        written.stream()
            .mapToLong(chunk -> chunk.getMeta_data().getTotal_uncompressed_size())
            .sum();
    return new RowGroup(written, plainBytes, rows).setTotal_compressed_size(bytes.position());
  }
}
