package io.pagekeel.internal.activities.files.format;

import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.RowGroupFacts;
import io.pagekeel.internal.storage.Content;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What follows a file's last page. It depends on signed facts alone. */
public interface FileFooter extends Closeable {
  /** For a format that has none. */
  FileFooter NONE =
      new FileFooter() {
        @Override
        public void add(@Nullable RowGroupFacts rowGroup, long offset) {}

        @Override
        public Content content() {
          return out -> {};
        }

        @Override
        public void close() {}
      };

  /** Adds the next row group, which begins at {@code offset} in the file. Only Parquet has any. */
  void add(@Nullable RowGroupFacts rowGroup, long offset) throws IOException;

  Content content();

  /** At least as many bytes as a page adds to any footer. */
  static long growthBy(Evidence page) {
    return page.rowGroup() == null ? 0 : page.rowGroup().metadata().length() + 2L * Long.BYTES;
  }
}
