package io.pagekeel.internal.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.RowGroupFacts;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Scratch;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;

/**
 * Derives a file's footer from signed facts alone. Proofs are checked by deriving it again, so
 * every later release must give these same bytes.
 */
public final class ParquetFooter implements Closeable {
  /** Begins and ends each file. */
  public static final String MAGIC = "PAR1";

  private static final String CREATED_BY = "pagekeel version 1";
  private static final String SOURCE_TYPES = "pagekeel.source_types";

  private final List<ParquetColumn> columns;
  private final List<Integer> fieldIds;

  /** The row groups wait here, since a large file's would not fit in memory. */
  private final Scratch rowGroups = new Scratch();

  private int count;
  private long rows;

  /** Takes an id for each column, and after a list's own one for its element; or no id at all. */
  public ParquetFooter(List<ParquetColumn> columns, List<Integer> fieldIds) throws IOException {
    this.columns = columns;
    this.fieldIds = fieldIds;
  }

  /** Adds the page that begins at {@code offset} in the file. */
  public void add(RowGroupFacts page, long offset) throws IOException {
    if (page.metadata().isEmpty()) {
      return;
    }
    RowGroup group = RowGroupBytes.parse(page.metadata());
    group.setFile_offset(offset);
    for (ColumnChunk chunk : group.getColumns()) {
      ColumnMetaData place = chunk.getMeta_data();
      place.setData_page_offset(offset + place.getData_page_offset());
    }
    Content.of(ByteBuffer.wrap(RowGroupBytes.of(group))).writeTo(rowGroups);
    count++;
    rows += group.getNum_rows();
  }

  /** All that follows the last page. */
  public Content content() {
    return out -> {
      OutputStream stream = new BufferedOutputStream(Channels.newOutputStream(out));
      SplicedMetadata metadata = new SplicedMetadata(withoutRowGroups(), count);
      long length = metadata.writeTo(stream, rowGroups.read());
      if (length > Integer.MAX_VALUE) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the file's footer would pass Parquet's limit of 2 GiB",
            "Split the export with \"max_file_size\" (--max-file-size).");
      }
      stream.write(
          ByteBuffer.allocate(Integer.BYTES)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt((int) length)
              .array());
      stream.write(MAGIC.getBytes(US_ASCII));
      stream.flush();
    };
  }

  private FileMetaData withoutRowGroups() {
    Map<String, String> sourceTypes = new LinkedHashMap<>();
    columns.forEach(column -> sourceTypes.put(column.name(), column.sourceType()));
    return new FileMetaData(1, Schema.of(columns, fieldIds), rows, List.of())
        .setCreated_by(CREATED_BY)
        .setKey_value_metadata(
            List.of(new KeyValue(SOURCE_TYPES).setValue(Json.write(sourceTypes))))
        .setColumn_orders(
            Collections.nCopies(columns.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
  }

  @Override
  public void close() throws IOException {
    rowGroups.close();
  }
}
