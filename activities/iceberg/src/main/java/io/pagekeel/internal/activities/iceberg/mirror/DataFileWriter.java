package io.pagekeel.internal.activities.iceberg.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.format.FileFooter;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.activities.iceberg.snapshot.LakeColumn;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.parquet.ParquetFooter;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Locale;

/**
 * Joins pages into data files. A file appears only once each of its pages is found to be as it was
 * signed.
 */
record DataFileWriter(
    Location folder, String pass, List<LakeColumn> columns, PassPages pages, PageStore store) {
  /** Writes the file, unless it is kept or an earlier attempt has written it. */
  FileList.Entry entryOf(FilePlanner.Planned file) throws IOException {
    if (file.kept() != null) {
      return new FileList.Entry(file.kept().name(), file.kept().bytes(), pages.inProof(file));
    }
    String content =
        Digests.id(columns, pages.list().subList(file.from(), file.to())).substring(0, 8);
    Location location =
        folder.resolve(
            FileList.prefixOf(pass)
                + String.format(Locale.ROOT, "%05d-%s.parquet", file.from(), content));
    if (!location.exists()) {
      location.write(out -> write(file, out));
    }
    try (Blob written = location.open()) {
      return new FileList.Entry(location.name(), written.size(), pages.inProof(file));
    }
  }

  private void write(FilePlanner.Planned file, WritableByteChannel out) throws IOException {
    Content.of(US_ASCII.encode(ParquetFooter.MAGIC)).writeTo(out);
    long offset = ParquetFooter.MAGIC.length();
    try (FileFooter footer = LakeColumn.footerOf(columns)) {
      for (int index = file.from(); index < file.to(); index++) {
        Evidence page = pages.evidence(index);
        Content.of(ByteBuffer.wrap(store.read(page))).writeTo(out);
        footer.add(page.rowGroup(), offset);
        offset += page.itemsBytes();
      }
      footer.content().writeTo(out);
    }
  }
}
