package io.pagekeel.internal.parquet;

import com.github.luben.zstd.Zstd;
import io.pagekeel.internal.contract.ParquetColumn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** One column of one row group. It is compressed in data pages as it grows. */
final class ChunkWriter {
  private static final int ZSTD_LEVEL = 1;
  private static final int DATA_PAGE_BYTES = 128 << 10;
  private static final int FIRST_SLAB_BYTES = 64;
  private static final int SLAB_BYTES = 64 << 10;

  /** Definition levels. A column that is no list has only the first two. */
  private static final int NULL = 0;

  private static final int VALUE = 1;

  private static final int EMPTY = 1;
  private static final int NULL_ELEMENT = 2;
  private static final int ELEMENT = 3;

  /** Repetition levels. */
  private static final int NEW_ROW = 0;

  private static final int SAME_LIST = 1;

  private final String name;
  private final ColumnType type;
  private final Values values;
  private final RunLengthBitPackingHybridEncoder definitions;
  private final RunLengthBitPackingHybridEncoder repetitions = levels(1);

  /** The header and the compressed content of each data page so far. */
  private final List<byte[]> written = new ArrayList<>();

  private int entriesInPage;
  private long entries;
  private long nulls;
  private long plainBytes;
  private int compressedBytes;

  ChunkWriter(ParquetColumn column) {
    name = column.name();
    type = ColumnType.parse(column.type());
    boolean hasShapeOfSource = column.sourceType().endsWith("[]") == type.list;
    values =
        Values.of(type, hasShapeOfSource ? ColumnType.kindOf(column.sourceType()) : ValueKind.TEXT);
    definitions = levels(type.list ? 2 : 1);
  }

  private static RunLengthBitPackingHybridEncoder levels(int bits) {
    return new RunLengthBitPackingHybridEncoder(
        bits, FIRST_SLAB_BYTES, SLAB_BYTES, HeapByteBufferAllocator.getInstance());
  }

  /**
   * Adds a row's value. Like the other {@code add} methods, it returns by how many bytes the values
   * grew.
   */
  int addText(byte[] bytes, int from, int to) {
    int before = values.plain.size();
    try {
      if (type.list) {
        addList(Arrays.copyOfRange(bytes, from, to));
      } else {
        values.add(bytes, from, to);
        define(VALUE);
      }
    } catch (ValueDoesNotFitException e) {
      throw e.inColumn(name, type.toString());
    }
    return endRow(before);
  }

  int addNull() {
    int before = values.plain.size();
    if (type.list) {
      addEntry(NEW_ROW, NULL);
    } else {
      nulls++;
      define(NULL);
    }
    return endRow(before);
  }

  int addNumber(long number) {
    int before = values.plain.size();
    values.addNumber(number);
    define(VALUE);
    return endRow(before);
  }

  int addBytes(byte[] bytes, int from, int to) {
    int before = values.plain.size();
    values.addBytes(bytes, from, to);
    define(VALUE);
    return endRow(before);
  }

  private int endRow(int sizeBefore) {
    int growth = values.plain.size() - sizeBefore;
    if (values.plain.size() >= DATA_PAGE_BYTES) {
      endPage();
    }
    return growth;
  }

  private void define(int level) {
    entriesInPage++;
    write(definitions, level);
  }

  private static void write(RunLengthBitPackingHybridEncoder levels, int level) {
    try {
      levels.writeInt(level);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void addList(byte[] text) {
    List<byte @Nullable []> elements = ArrayText.elements(text);
    if (elements.isEmpty()) {
      addEntry(NEW_ROW, EMPTY);
    }
    int repetition = NEW_ROW;
    for (byte[] element : elements) {
      addEntry(repetition, element == null ? NULL_ELEMENT : ELEMENT);
      if (element != null) {
        values.add(element);
      }
      repetition = SAME_LIST;
    }
  }

  private void addEntry(int repetition, int definition) {
    write(repetitions, repetition);
    define(definition);
  }

  /** Ends the chunk, and returns its compressed size. */
  int finish() {
    if (entriesInPage > 0) {
      endPage();
    }
    return compressedBytes;
  }

  /** Appends the finished chunk to its row group, and says where it lies there. */
  ColumnChunk writeTo(ByteBuffer rowGroup) {
    ColumnMetaData chunk =
        new ColumnMetaData(
            type.physical(),
            List.of(Encoding.PLAIN, Encoding.RLE),
            Schema.pathOf(name, type),
            CompressionCodec.ZSTD,
            entries,
            plainBytes,
            compressedBytes,
            rowGroup.position());
    written.forEach(rowGroup::put);
    if (!type.list) {
      Statistics statistics = new Statistics().setNull_count(nulls);
      values.describe(statistics);
      chunk.setStatistics(statistics);
    }
    return new ColumnChunk(0).setMeta_data(chunk);
  }

  private void endPage() {
    try {
      writePage();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writePage() throws IOException {
    PlainBuffer levels = new PlainBuffer();
    if (type.list) {
      moveLevels(repetitions, levels);
    }
    moveLevels(definitions, levels);
    byte[] plain = Arrays.copyOf(levels.array(), levels.size() + values.plain.size());
    System.arraycopy(values.plain.array(), 0, plain, levels.size(), values.plain.size());
    byte[] compressed = Zstd.compress(plain, ZSTD_LEVEL);

    ByteArrayOutputStream header = new ByteArrayOutputStream();
    DataPageHeader content =
        new DataPageHeader(entriesInPage, Encoding.PLAIN, Encoding.RLE, Encoding.RLE);
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, plain.length, compressed.length)
            .setData_page_header(content),
        header);
    written.add(header.toByteArray());
    written.add(compressed);

    plainBytes += (long) header.size() + plain.length;
    compressedBytes += header.size() + compressed.length;
    entries += entriesInPage;
    entriesInPage = 0;
    values.plain.clear();
  }

  private static void moveLevels(RunLengthBitPackingHybridEncoder encoder, PlainBuffer page)
      throws IOException {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    encoder.toBytes().writeAllTo(encoded);
    encoder.reset();
    page.addInt(encoded.size());
    page.add(encoded.toByteArray());
  }
}
