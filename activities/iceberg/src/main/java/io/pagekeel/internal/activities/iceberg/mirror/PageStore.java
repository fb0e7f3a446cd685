package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.iceberg.snapshot.DataFileEntries;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the bytes of a page: in the ledger if it has changed, and otherwise in a data file of the
 * current snapshot.
 */
final class PageStore {
  private final LakeTable table;
  private final Set<String> inLedger;
  private final Map<String, Place> inFiles = new HashMap<>();
  private final List<CurrentFile> files = new ArrayList<>();

  /** A data file of the current snapshot. */
  record CurrentFile(FileList.Entry entry, List<Page> pages) {}

  private record Place(Location file, long offset) {}

  /** Takes the list of the current snapshot, if all its files are there. */
  PageStore(LakeTable table, Optional<FileList> current) {
    this.table = table;
    this.inLedger = table.ledger().storedRows();
    current.ifPresent(list -> list.forEachFile(table.place(), this::add));
  }

  private void add(FileList.Entry file, List<Evidence> pages) {
    List<Long> offsets = DataFileEntries.offsets(pages);
    for (int i = 0; i < pages.size(); i++) {
      inFiles.put(
          pages.get(i).itemsSha256(),
          new Place(table.place().data().resolve(file.name()), offsets.get(i)));
    }
    files.add(new CurrentFile(file, pages.stream().map(Page::of).toList()));
  }

  List<CurrentFile> files() {
    return files;
  }

  /** Throws {@code target_changed} if the page has rows, and they are nowhere. */
  void require(Evidence page) {
    if (page.count() > 0
        && !inLedger.contains(page.itemsSha256())
        && !inFiles.containsKey(page.itemsSha256())) {
      throw lost();
    }
  }

  /** The error after which the job reads every row again. */
  private PagekeelException lost() {
    table.ledger().forgetPublished();
    return ErrorCode.TARGET_CHANGED.error(
        "the files of " + table + " are no longer those that its last pass wrote",
        "Run the same command again.");
  }

  /** Throws {@code target_changed} unless it finds the bytes that were signed. */
  byte[] read(Evidence page) throws IOException {
    Place place =
        inLedger.contains(page.itemsSha256())
            ? new Place(table.ledger().rows().resolve(page.itemsSha256()), 0)
            : inFiles.get(page.itemsSha256());
    Optional<Blob> found = place == null ? Optional.empty() : open(place);
    if (place == null || found.isEmpty()) {
      throw lost();
    }
    try (Blob blob = found.get()) {
      byte[] bytes = new byte[page.itemsBytes()];
      blob.read(place.offset()).readNBytes(bytes, 0, bytes.length);
      if (!Digests.sha256Hex(ByteBuffer.wrap(bytes)).equals(page.itemsSha256())) {
        throw lost();
      }
      return bytes;
    }
  }

  private static Optional<Blob> open(Place place) throws IOException {
    Store folder = place.file().folder().store();
    return place.offset() == 0
        ? folder.getWhole(place.file().name())
        : folder.get(place.file().name());
  }
}
