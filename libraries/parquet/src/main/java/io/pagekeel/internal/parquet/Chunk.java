package io.pagekeel.internal.parquet;

import io.pagekeel.internal.contract.RowGroupFacts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * What a page's evidence says about one of its columns.
 *
 * @param offset from the page's start
 * @param plainBytes its size before compression
 * @param values with the NULLs, and for a list with each element
 * @param nulls null for a list
 * @param min in the plain encoding; null if it is not stated, and likewise {@code max}
 */
public record Chunk(
    long offset,
    long bytes,
    long plainBytes,
    long values,
    @Nullable Long nulls,
    @Nullable ByteBuffer min,
    @Nullable ByteBuffer max) {
  /** In the order of the columns. A page without rows has none. */
  public static List<Chunk> allOf(RowGroupFacts page) throws IOException {
    if (page.metadata().isEmpty()) {
      return List.of();
    }
    return RowGroupBytes.parse(page.metadata()).getColumns().stream()
        .map(chunk -> of(chunk.getMeta_data()))
        .toList();
  }

  private static Chunk of(ColumnMetaData chunk) {
    Statistics statistics = chunk.isSetStatistics() ? chunk.getStatistics() : new Statistics();
    return new Chunk(
        chunk.getData_page_offset(),
        chunk.getTotal_compressed_size(),
        chunk.getTotal_uncompressed_size(),
        chunk.getNum_values(),
        statistics.isSetNull_count() ? statistics.getNull_count() : null,
        statistics.bufferForMin_value(),
        statistics.bufferForMax_value());
  }
}
