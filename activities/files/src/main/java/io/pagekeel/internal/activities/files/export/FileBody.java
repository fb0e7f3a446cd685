package io.pagekeel.internal.activities.files.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.PagePlace;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.files.format.Codec;
import io.pagekeel.internal.activities.files.format.FileLayout;
import io.pagekeel.internal.activities.files.ledger.StoredPages;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.List;

/**
 * One file of an export: the header, a run of the pass's pages, and their footer.
 *
 * @param mostBytes how large it may become
 */
record FileBody(
    Plan plan,
    Codec codec,
    boolean sharesRowGroups,
    StoredPages pages,
    List<PagePlace> places,
    long mostBytes)
    implements Content {

  @Override
  public void writeTo(WritableByteChannel out) throws IOException {
    writeTo(out, (receipt, blob, rows) -> pages.copyRows(blob, rows, out));
  }

  /** Writes the file. {@code copier} appends to {@code out} each page that lies there whole. */
  void writeTo(WritableByteChannel out, StoredPages.Reader copier) throws IOException {
    codec.encode(ByteBuffer.wrap(plan.header().getBytes(UTF_8))).writeTo(out);

    try (FileLayout layout = new FileLayout(plan, sharesRowGroups)) {
      pages.readAll(
          places.iterator(),
          (receipt, blob, rows) ->
              layout.add(
                  receipt.evidence(),
                  new FileLayout.Handler() {
                    @Override
                    public void whole() throws IOException {
                      copier.read(receipt, blob, rows);
                    }

                    @Override
                    public FileLayout.Page inSlices() throws IOException {
                      return held(blob, rows, receipt.evidence().itemsBytes(), out);
                    }
                  }));
      layout.end().writeTo(out);
    }
  }

  /** Reads a small page into memory, from where its slices are written. */
  private FileLayout.Page held(Blob blob, Receipt.Span rows, int bytes, WritableByteChannel out)
      throws IOException {
    ByteBuffer page = ByteBuffer.wrap(blob.read(rows.at()).readNBytes(bytes));
    if (rows.bytes() != bytes || page.remaining() != bytes) {
      throw LedgerRecords.damaged("a stored page is not of the size that its receipt states");
    }

    return length -> {
      Content.of(page.slice(page.position(), length)).writeTo(out);
      page.position(page.position() + length);
    };
  }
}
