package io.pagekeel.internal.activities.files.ledger;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.PagePlace;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.ReadAhead;
import io.pagekeel.internal.storage.Store;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.WritableByteChannel;
import java.util.Iterator;
import java.util.Optional;

/**
 * The committed pages of one pass in a store. Each is one object, with its receipt and its rows.
 */
public final class StoredPages {
  private final RecordStore records;
  private final Store store;
  private final PassKeys keys;

  /** Takes a committed page, whose rows are that part of {@code blob}. */
  public interface Reader {
    void read(Receipt receipt, Blob blob, Receipt.Span rows) throws IOException;
  }

  /** A page that is open for a {@link Reader}. */
  private record Page(Receipt receipt, Blob blob, Receipt.Span rows) implements Closeable {
    @Override
    public void close() throws IOException {
      blob.close();
    }

    void discard() {
      try {
        close();
      } catch (IOException unread) {
        // Nobody has used it, so nothing is lost.
      }
    }
  }

  StoredPages(RecordStore records, PassKeys keys) {
    this.records = records;
    this.store = records.store();
    this.keys = keys;
  }

  /** Commits the page unless another attempt has, and returns the receipt of whichever won. */
  public Receipt commit(Receipt mine, Content rows) {
    String key = keys.page(mine.range(), mine.page());
    boolean won =
        records.writeInPass(keys, () -> store.create(key, Content.json(mine).followedBy(rows)));
    if (won) {
      return mine;
    }
    return receipt(mine.range(), mine.page()).orElseThrow(LedgerRecords::closed);
  }

  /** Like {@link #commit}, with the rows of a page of another pass, as they are stored. */
  public Receipt commitCopy(Receipt mine, StoredPages earlier, Receipt stored) {
    return commit(
        mine,
        out ->
            earlier.read(
                stored.range(),
                stored.page(),
                (receipt, blob, rows) -> earlier.copyRows(blob, rows, out)));
  }

  Optional<Receipt> receipt(int range, long page) {
    return records.read(keys.page(range, page), Receipt.class);
  }

  Optional<Receipt> last(int range) {
    long pages = records.call(() -> count(range));
    return pages == 0 ? Optional.empty() : receipt(range, pages - 1);
  }

  /** Counts a range's pages by binary search, which works because their numbers have no gaps. */
  private long count(int range) throws IOException {
    long atLeast = 0;
    long tooMany = 1;
    while (hasAtLeast(range, tooMany)) {
      atLeast = tooMany;
      tooMany *= 2;
    }
    while (tooMany - atLeast > 1) {
      long middle = (atLeast + tooMany) / 2;
      if (hasAtLeast(range, middle)) {
        atLeast = middle;
      } else {
        tooMany = middle;
      }
    }
    return atLeast;
  }

  private boolean hasAtLeast(int range, long pages) throws IOException {
    return store.exists(keys.page(range, pages - 1));
  }

  /** Reads one page, with one request to a bucket. */
  public void read(int range, long page, Reader reader) throws IOException {
    try (Page found = open(new PagePlace(range, page), /* withRows= */ true)) {
      reader.read(found.receipt(), found.blob(), found.rows());
    }
  }

  /** Reads pages in order. From a bucket, the next few are fetched meanwhile. */
  public void readAll(Iterator<PagePlace> places, Reader reader) throws IOException {
    readAll(places, /* withRows= */ true, reader);
  }

  /** Like {@link #readAll}, for a reader that wants the receipts and sizes, and not the rows. */
  public void readReceipts(Iterator<PagePlace> places, Reader reader) throws IOException {
    readAll(places, /* withRows= */ false, reader);
  }

  private void readAll(Iterator<PagePlace> places, boolean withRows, Reader reader)
      throws IOException {
    try (ReadAhead<PagePlace, Page> pages =
        new ReadAhead<>(
            places, store.readsAtOnce(), place -> open(place, withRows), Page::discard)) {
      while (pages.hasNext()) {
        try (Page page = pages.next()) {
          reader.read(page.receipt(), page.blob(), page.rows());
        }
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private Page open(PagePlace place, boolean withRows) throws IOException {
    String key = keys.page(place.range(), place.page());
    Blob blob = require(key, withRows ? store.getWhole(key) : store.get(key));

    Receipt receipt;
    try (JsonParser parser = Json.MAPPER.createParser(blob.read(0))) {
      parser.disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
      receipt = LedgerRecords.parse(records.name(key), parser, Receipt.class);
      if (receipt.joined() == null) {
        long afterNewline = Math.min(blob.size(), parser.currentLocation().getByteOffset() + 1);
        return new Page(receipt, blob, new Receipt.Span(afterNewline, blob.size() - afterNewline));
      }
    } catch (IOException | RuntimeException e) {
      blob.close();
      throw e;
    }

    blob.close();
    return new Page(receipt, require(keys.joined(), store.get(keys.joined())), receipt.joined());
  }

  private Blob require(String key, Optional<Blob> blob) {
    if (blob.isPresent()) {
      return blob.get();
    }
    requireOpen();
    throw LedgerRecords.damaged(records.name(key) + " is missing");
  }

  public void requireOpen() {
    if (!records.call(() -> store.exists(keys.plan()))) {
      throw LedgerRecords.closed();
    }
  }

  /** Copies a page's rows. It fails if the joined file lacks rows that a receipt says are in it. */
  public void copyRows(Blob blob, Receipt.Span rows, WritableByteChannel out) throws IOException {
    if (blob.transferTo(rows.at(), rows.bytes(), out) < rows.bytes()) {
      throw LedgerRecords.damaged(records.name(keys.joined()) + " is cut short");
    }
  }

  /** Frees the room of a page whose rows are safe in {@link PassKeys#joined}. */
  public void keepOnly(Receipt joined) {
    // Replaced and not cut short, so that another attempt that has the page open reads it whole.
    records.runInPass(
        keys, () -> store.put(keys.page(joined.range(), joined.page()), Content.json(joined)));
  }

  /** How many of a page's deliveries are done. Racing attempts can only raise it. */
  public long sent(Receipt page) {
    return records.call(() -> store.counter(keys.sent(page.range(), page.page())));
  }

  public void recordSent(Receipt page, long deliveries) {
    records.runInPass(keys, () -> store.raise(keys.sent(page.range(), page.page()), deliveries));
  }
}
