package io.pagekeel.internal.activities.files.export;

import com.google.common.io.CountingOutputStream;
import io.pagekeel.internal.activities.engine.ledger.PagePlace;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.files.format.FileFooter;
import io.pagekeel.internal.activities.files.format.RowGroupRule;
import io.pagekeel.internal.contract.Evidence;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Divides a pass's pages among files. Each stays within a size unless a single page is larger, and
 * within the number of row groups that readers take.
 */
final class PartSplitter {
  /** A footer's counts of rows and of pages take more room as they grow. */
  private static final int ROOM_FOR_COUNTS = 16;

  private final FileBody empty;
  private final long maxBytes;
  private final long emptyBytes;
  private final List<FileBody> full = new ArrayList<>();

  private final List<PagePlace> places = new ArrayList<>();
  private RowGroupRule rowGroups;
  private long bytes;
  private long rows;

  /** Takes the export's file without any page. */
  PartSplitter(FileBody empty, long maxBytes) throws IOException {
    this.empty = empty;
    this.maxBytes = maxBytes;
    this.rowGroups = new RowGroupRule(empty.sharesRowGroups());

    CountingOutputStream counter = new CountingOutputStream(OutputStream.nullOutputStream());
    empty.writeTo(Channels.newChannel(counter));
    this.emptyBytes = counter.getCount() + ROOM_FOR_COUNTS;
    this.bytes = emptyBytes;
  }

  /** Adds the next page, which takes {@code storedBytes} in the file. */
  void add(Receipt receipt, long storedBytes) {
    Evidence page = receipt.evidence();
    long growth = storedBytes + FileFooter.growthBy(page);

    boolean isTooLarge = rows > 0 && page.count() > 0 && bytes + growth > maxBytes;
    if (isTooLarge || rowGroups.isFullFor(page)) {
      full.add(current());
      places.clear();
      rowGroups = new RowGroupRule(empty.sharesRowGroups());
      bytes = emptyBytes;
      rows = 0;
    }

    places.add(new PagePlace(receipt.range(), receipt.page()));
    rowGroups.place(page);
    bytes += growth;
    rows += page.count();
  }

  /**
   * The files. There is always at least one, so that an export without rows still shows its
   * columns.
   */
  List<FileBody> files() {
    return Stream.concat(full.stream(), Stream.of(current())).toList();
  }

  private FileBody current() {
    return new FileBody(
        empty.plan(),
        empty.codec(),
        empty.sharesRowGroups(),
        empty.pages(),
        List.copyOf(places),
        bytes);
  }
}
