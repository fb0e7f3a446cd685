package io.pagekeel.internal.activities.iceberg.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.parquet.Chunk;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.parquet.ParquetFooter;
import io.pagekeel.internal.parquet.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Derives what Iceberg's manifests say about each data file from signed facts alone. */
public final class DataFileEntries {
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
  private final Map<Integer, ByteBuffer> upperBounds = new HashMap<>();

  private DataFileEntries() {}

  /** The entries of those files of a list that are {@code wanted}, by their locations. */
  public static Map<String, DataFile> of(
      TablePlace table, FileList list, Predicate<String> wanted) {
    Map<String, DataFile> entries = new LinkedHashMap<>();
    list.forEachFile(
        table,
        (file, pages) -> {
          String location = table.data().resolve(file.name()).toString();
          if (wanted.test(location)) {
            entries.put(
                location,
                new DataFileEntries().entry(location, file.bytes(), list.columns(), pages));
          }
        });
    return entries;
  }

  /** Where each of a file's pages begins. */
  public static List<Long> offsets(List<Evidence> pages) {
    List<Long> offsets = new ArrayList<>();
    long offset = ParquetFooter.MAGIC.length();
    for (Evidence page : pages) {
      offsets.add(offset);
      offset += page.itemsBytes();
    }
    return offsets;
  }

  public static List<Chunk> chunksOf(Evidence page) {
    try {
      return Chunk.allOf(requireNonNull(page.rowGroup()));
    } catch (IOException e) {
      throw LedgerRecords.damaged("a page's evidence is malformed").causedBy(e);
    }
  }

  private DataFile entry(
      String location, long bytes, List<LakeColumn> columns, List<Evidence> pages) {
    List<List<Chunk>> chunks = pages.stream().map(DataFileEntries::chunksOf).toList();
    for (int i = 0; i < columns.size(); i++) {
      int column = i;
      measure(columns.get(i), chunks.stream().map(ofPage -> ofPage.get(column)).toList());
    }
    long rows = pages.stream().mapToLong(Evidence::count).sum();
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(bytes)
        .withSplitOffsets(offsets(pages))
        .withMetrics(new Metrics(rows, sizes, values, nulls, nans, lowerBounds, upperBounds))
        .build();
  }

  private void measure(LakeColumn column, List<Chunk> chunks) {
    ColumnType type = column.type();
    if (type.isList()) {
      return;
    }
    sizes.put(column.id(), chunks.stream().mapToLong(Chunk::bytes).sum());
    values.put(column.id(), chunks.stream().mapToLong(Chunk::values).sum());
    nulls.put(column.id(), chunks.stream().mapToLong(chunk -> requireNonNull(chunk.nulls())).sum());

    List<Chunk> withValues =
        chunks.stream().filter(chunk -> chunk.values() > requireNonNull(chunk.nulls())).toList();
    // Iceberg's libraries disagree on the order of UUIDs.
    if (withValues.isEmpty()
        || type.isUuid()
        || withValues.stream().anyMatch(chunk -> chunk.min() == null)) {
      return;
    }
    Type.PrimitiveType primitive = LakeColumn.primitiveOf(type);
    Comparator<Object> order = Comparators.forType(primitive);
    Object least =
        Collections.min(
            Lists.transform(withValues, chunk -> valueOf(requireNonNull(chunk.min()), type)),
            order);
    Object greatest =
        Collections.max(
            Lists.transform(withValues, chunk -> valueOf(requireNonNull(chunk.max()), type)),
            order);
    lowerBounds.put(column.id(), Conversions.toByteBuffer(primitive, least));
    upperBounds.put(column.id(), Conversions.toByteBuffer(primitive, greatest));

    // A page that holds a NaN states no bounds.
    if (type.kind() == ValueKind.REAL || type.kind() == ValueKind.DOUBLE) {
      nans.put(column.id(), 0L);
    }
  }

  /**
   * Iceberg and Parquet encode a single value alike, but for a decimal that Parquet stores as an
   * integer.
   */
  private static Object valueOf(ByteBuffer plain, ColumnType type) {
    if (type.isDecimal() && plain.remaining() <= Long.BYTES) {
      Long unscaled = Conversions.fromByteBuffer(Types.LongType.get(), plain);
      return BigDecimal.valueOf(unscaled, type.scale());
    }
    return Conversions.fromByteBuffer(LakeColumn.primitiveOf(type), plain);
  }

  /** The data files that a table's current snapshot has, with their metrics. */
  public static List<FileScanTask> scan(TableOperations table) throws IOException {
    try (CloseableIterable<FileScanTask> files =
        new BaseTable(table, "table", report -> {}).newScan().includeColumnStats().planFiles()) {
      return ImmutableList.copyOf(files);
    }
  }
}
