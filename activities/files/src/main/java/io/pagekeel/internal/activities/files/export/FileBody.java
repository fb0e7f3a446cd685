package io.pagekeel.internal.activities.files.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.activities.engine.ledger.PagePlace;
import io.pagekeel.internal.activities.files.format.Codec;
import io.pagekeel.internal.activities.files.format.FileFooter;
import io.pagekeel.internal.activities.files.format.FileType;
import io.pagekeel.internal.activities.files.ledger.StoredPages;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One file of an export: the header, a run of the pass's pages, and their footer.
 *
 * @param mostBytes how large it may become
 */
record FileBody(Plan plan, Codec codec, StoredPages pages, List<PagePlace> places, long mostBytes)
    implements Content {

  @Override
  public void writeTo(WritableByteChannel out) throws IOException {
    writeTo(
        out,
        (receipt, blob, rows) -> {
          if (blob.transferTo(rows.at(), rows.bytes(), out) < rows.bytes()) {
            throw pages.joinedIsCutShort();
          }
        });
  }

  /** Writes the file. {@code copier} appends each page to {@code out}. */
  void writeTo(WritableByteChannel out, StoredPages.Reader copier) throws IOException {
    byte[] header = plan.header().getBytes(UTF_8);
    codec.encode(ByteBuffer.wrap(header)).writeTo(out);
    AtomicLong offset = new AtomicLong(header.length);
    try (FileFooter footer = FileType.footerOf(plan)) {
      pages.readAll(
          places.iterator(),
          (receipt, blob, rows) -> {
            copier.read(receipt, blob, rows);
            Evidence page = receipt.evidence();
            footer.add(page, offset.getAndAdd(page.itemsBytes()));
          });

      footer.content().writeTo(out);
    }
  }
}
