package io.pagekeel.internal.parquet;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.RowGroupFacts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;

/**
 * The metadata of one row group that holds several pages. Each of its columns is that column of the
 * first page, then of the second, and so on. No value is encoded again, which works because no
 * column has a dictionary. Proofs are checked by deriving it again, so its bytes never change.
 */
public final class JoinedRowGroup {
  private final List<ParquetColumn> columns;
  private final List<ColumnMetaData> chunks = new ArrayList<>();
  private final List<JoinedStatistics> statistics;
  private long rows;

  public JoinedRowGroup(List<ParquetColumn> columns) {
    this.columns = columns;
    this.statistics =
        columns.stream()
            .map(column -> new JoinedStatistics(ColumnType.parse(column.type())))
            .toList();
  }

  /** Adds a page that has rows and so many bytes, and returns the size of each column in it. */
  public int[] add(RowGroupFacts page, int bytes) throws IOException {
    RowGroup group = RowGroupBytes.parse(page.metadata());
    int[] sizes = sizes(group, bytes);

    for (int column = 0; column < sizes.length; column++) {
      ColumnMetaData chunk = group.getColumns().get(column).getMeta_data();
      statistics.get(column).add(chunk);
      if (column == chunks.size()) {
        chunks.add(chunk);
      } else {
        append(chunks.get(column), chunk);
      }
    }
    rows += group.getNum_rows();
    return sizes;
  }

  /** Refuses a page that is not just its columns, one after another. */
  private int[] sizes(RowGroup group, int bytes) throws IOException {
    if (group.getColumnsSize() != columns.size()) {
      throw new IOException("a row group has other columns than its file");
    }

    int[] sizes = new int[columns.size()];
    long offset = 0;
    for (int column = 0; column < sizes.length; column++) {
      ColumnMetaData chunk = group.getColumns().get(column).getMeta_data();
      long size = chunk == null ? -1 : chunk.getTotal_compressed_size();
      if (size < 0 || size > bytes || chunk.getData_page_offset() != offset) {
        throw new IOException("a row group's columns do not follow one another");
      }
      sizes[column] = (int) size;
      offset += size;
    }

    if (offset != bytes) {
      throw new IOException("a row group's columns do not fill its page");
    }
    return sizes;
  }

  private static void append(ColumnMetaData joined, ColumnMetaData next) {
    joined.setNum_values(joined.getNum_values() + next.getNum_values());
    joined.setTotal_uncompressed_size(
        joined.getTotal_uncompressed_size() + next.getTotal_uncompressed_size());
    joined.setTotal_compressed_size(
        joined.getTotal_compressed_size() + next.getTotal_compressed_size());
  }

  /** What the footer must say about the pages so far, as if they were one. */
  public RowGroupFacts facts() throws IOException {
    List<ColumnChunk> placed = new ArrayList<>();
    long offset = 0;
    long plainBytes = 0;
    for (int column = 0; column < chunks.size(); column++) {
      ColumnMetaData chunk = chunks.get(column).setData_page_offset(offset);
      chunk.setStatistics(statistics.get(column).result());
      placed.add(new ColumnChunk(0).setMeta_data(chunk));
      offset += chunk.getTotal_compressed_size();
      plainBytes += chunk.getTotal_uncompressed_size();
    }

    RowGroup group = new RowGroup(placed, plainBytes, rows).setTotal_compressed_size(offset);
    return new RowGroupFacts(
        RowGroupFacts.digestOf(columns), Digests.base64Url(RowGroupBytes.of(group)));
  }
}
