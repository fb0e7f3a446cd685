package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.pagekeel.internal.activities.iceberg.snapshot.DataFileEntries;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.activities.iceberg.snapshot.LakeColumn;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.parquet.Chunk;
import io.pagekeel.internal.parquet.ChunkReader;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.parquet.ValueKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Counts the keys that the current snapshot has in the pages which are replaced, and that the new
 * pages lack.
 */
final class DeletedRows {
  /** Beyond so many rows, an even sample of their keys is counted. */
  private static final long MOST_KEYS = 1_000_000;

  private static final HashFunction HASH = Hashing.farmHashFingerprint64();

  private final LakeTable table;
  private final FileList before;
  private final PageStore store;
  private final List<LakeColumn> columns;
  private final PassPages pages;

  /**
   * The field ids of the source's key. Empty unless both snapshots hold that, and in the same form.
   */
  private final List<Integer> key;

  DeletedRows(
      LakeTable table,
      FileList before,
      PageStore store,
      List<LakeColumn> columns,
      List<String> keyNames,
      PassPages pages) {
    this.table = table;
    this.before = before;
    this.store = store;
    this.columns = columns;
    this.pages = pages;
    List<Integer> comparable =
        columns.stream()
            .filter(column -> keyNames.contains(column.parquet().name()) && isComparable(column))
            .map(LakeColumn::id)
            .toList();
    this.key = comparable.size() == keyNames.size() ? comparable : List.of();
  }

  /**
   * A field that has kept its id has at most been widened, which changes the bytes of no integer.
   */
  private boolean isComparable(LakeColumn column) {
    ColumnType type = column.type();
    boolean widensAlike = !type.isDecimal() && type.kind() != ValueKind.DOUBLE;
    return !type.isList()
        && before.columns().stream()
            .anyMatch(
                former ->
                    former.id() == column.id()
                        && (widensAlike
                            || former.parquet().type().equals(column.parquet().type())));
  }

  long atMost() {
    Set<Page> kept = Set.copyOf(pages.list());
    return key.isEmpty()
        ? 0
        : formerPages().filter(page -> !kept.contains(page)).mapToLong(Page::rows).sum();
  }

  private Stream<Page> formerPages() {
    return store.files().stream().flatMap(file -> file.pages().stream());
  }

  /** Gives 0 if a file of the current snapshot is damaged, since its keys are then not known. */
  long count() throws IOException {
    long oneIn = atMost() / MOST_KEYS + 1;
    long[] former;
    try {
      former = formerKeys(oneIn);
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.TARGET_CHANGED) {
        throw e;
      }
      return 0;
    }
    BitSet stays = new BitSet(former.length);
    Set<Page> unchanged = formerPages().collect(toSet());
    for (int index = 0; index < pages.list().size(); index++) {
      if (!unchanged.contains(pages.list().get(index))) {
        keysOf(pages.evidence(index), columns, oneIn)
            .map(hash -> Arrays.binarySearch(former, hash))
            .filter(place -> place >= 0)
            .forEach(place -> stays.set((int) place));
      }
    }
    return Math.min(atMost(), (former.length - stays.cardinality()) * oneIn);
  }

  private long[] formerKeys(long oneIn) {
    Set<Page> kept = Set.copyOf(pages.list());
    LongStream.Builder keys = LongStream.builder();
    before.forEachFile(
        table.place(),
        (file, ofFile) ->
            ofFile.stream()
                .filter(page -> !kept.contains(Page.of(page)))
                .forEach(
                    page -> table.call(() -> keysOf(page, before.columns(), oneIn)).forEach(keys)));
    return keys.build().sorted().distinct().toArray();
  }

  /** A hash of each key that is in the sample. */
  private LongStream keysOf(Evidence page, List<LakeColumn> ofPage, long oneIn) throws IOException {
    Cancellation.check();
    byte[] bytes = store.read(page);
    List<Chunk> chunks = DataFileEntries.chunksOf(page);
    long[] hashes = new long[page.count()];
    for (int id : key) {
      int column = Lists.transform(ofPage, LakeColumn::id).indexOf(id);
      Chunk chunk = chunks.get(column);
      AtomicInteger nextRow = new AtomicInteger();
      ChunkReader.forEachValue(
          new ByteArrayInputStream(bytes, (int) chunk.offset(), (int) chunk.bytes()),
          page.count(),
          ofPage.get(column).type(),
          value -> {
            int row = nextRow.getAndIncrement();
            hashes[row] = 31 * hashes[row] + (value == null ? 0 : HASH.hashBytes(value).asLong());
          });
    }
    return LongStream.of(hashes).filter(hash -> hash % oneIn == 0);
  }
}
