package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.PagePlace;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.iceberg.snapshot.DataFileEntries;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.parquet.Chunk;
import java.util.ArrayList;
import java.util.List;

/** The pages of a complete pass that have rows, in order. Their evidence stays in the ledger. */
final class PassPages {
  /** So many small pages do no harm. */
  private static final int FEW = 16;

  private final OpenPass pass;
  private final List<Page> pages = new ArrayList<>();
  private final List<PagePlace> places = new ArrayList<>();

  /** For each, how many of the proof's pages end with it. */
  private final List<Long> ends = new ArrayList<>();

  private long allPages;
  private long smallPages;

  PassPages(OpenPass pass) {
    this.pass = pass;
  }

  /** Takes the pass's next receipt, whether or not its page has rows. */
  void add(Receipt receipt) {
    Evidence evidence = receipt.evidence();
    allPages++;
    smallPages += isSmall(evidence) ? 1 : 0;
    if (evidence.count() > 0) {
      pages.add(Page.of(evidence));
      places.add(new PagePlace(receipt.range(), receipt.page()));
      ends.add(allPages);
    }
  }

  private static boolean isSmall(Evidence page) {
    long plainBytes = DataFileEntries.chunksOf(page).stream().mapToLong(Chunk::plainBytes).sum();
    return page.count() * 2L < page.pageSize() && plainBytes * 4 < PageFormat.USUAL_MAX_BYTES;
  }

  /**
   * A page ends where the one that it replaces did, so inserts split pages and deletes empty them.
   */
  boolean areFragmented() {
    return smallPages > (allPages - smallPages) + FEW;
  }

  List<Page> list() {
    return pages;
  }

  long rows() {
    return pages.stream().mapToLong(Page::rows).sum();
  }

  Evidence evidence(int index) {
    PagePlace place = places.get(index);
    return pass.receipt(place.range(), place.page())
        .orElseThrow(() -> pass.lacks(place.toString()))
        .evidence();
  }

  /** How many of the proof's pages a file has, with the empty ones before each of its own. */
  long inProof(FilePlanner.Planned file) {
    return ends.get(file.to() - 1) - (file.from() == 0 ? 0 : ends.get(file.from() - 1));
  }
}
