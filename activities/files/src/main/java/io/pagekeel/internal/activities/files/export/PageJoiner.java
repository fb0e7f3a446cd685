package io.pagekeel.internal.activities.files.export;

import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.files.ledger.StoredPages;
import io.pagekeel.internal.storage.Blob;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Appends pages to an export.
 *
 * <p>A pass's first attempt writes the ledger's joined file, and frees each page once its rows are
 * on disk there, so that the export needs its room only once. A later attempt, which the first may
 * still be racing, writes a file of its own and frees nothing.
 */
final class PageJoiner implements StoredPages.Reader {
  private static final int BYTES_AT_ONCE = 32 << 20;
  private static final int PAGES_AT_ONCE = 1000;

  private final StoredPages pages;
  private final FileChannel export;
  private final boolean isFirstAttempt;
  private final List<Receipt> copied = new ArrayList<>();
  private BackgroundWriter flushing = new BackgroundWriter(() -> {});
  private long flushedTo;

  PageJoiner(StoredPages pages, FileChannel export, boolean isFirstAttempt) {
    this.pages = pages;
    this.export = export;
    this.isFirstAttempt = isFirstAttempt;
  }

  @Override
  public void read(Receipt receipt, Blob blob, Receipt.Span rows) throws IOException {
    long start = export.position();
    pages.copyRows(blob, rows, export);
    if (isFirstAttempt) {
      copied.add(receipt.joinedAt(new Receipt.Span(start, rows.bytes())));
    }
    if (export.position() - flushedTo >= BYTES_AT_ONCE || copied.size() == PAGES_AT_ONCE) {
      flush();
    }
  }

  /** Returns once all that was appended is on disk. */
  void finish() throws IOException {
    flush();
    flushing.await();
  }

  /** One batch goes to disk while the next is copied. */
  private void flush() throws IOException {
    flushing.await();
    List<Receipt> batch = List.copyOf(copied);
    copied.clear();
    flushedTo = export.position();
    flushing =
        new BackgroundWriter(
            () -> {
              export.force(false);
              for (Receipt receipt : batch) {
                pages.keepOnly(receipt);
              }
            });
  }
}
