package io.pagekeel.internal.activities.files.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.parquet.JoinedRowGroup;
import io.pagekeel.internal.storage.Content;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Says where the bytes of each page lie in a file, and builds its footer. The publisher writes by
 * it, and {@code verify} reads by it.
 */
public final class FileLayout implements Closeable {
  private final List<ParquetColumn> columns;
  private final RowGroupRule rule;
  private final FileFooter footer;
  private final List<Waiting> waiting = new ArrayList<>();
  private JoinedRowGroup shared;
  private long offset;

  /** A page's bytes, which come in one or more slices, from the first to the last. */
  public interface Page {
    /** The file's next bytes are the next so many of this page. */
    void slice(int bytes) throws IOException;

    /** Follows the last slice of its row group. */
    default void end() throws IOException {}
  }

  /** What a caller does with a page. Exactly one method is called, at once. */
  public interface Handler {
    /** The file's next bytes are this whole page, which may be empty. */
    void whole() throws IOException;

    /** The page is small, and its bytes come later, between those of other pages. */
    Page inSlices() throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Waiting(Page page, int[] columnBytes) {}

  public FileLayout(Plan plan, boolean sharesRowGroups) throws IOException {
    this(plan, sharesRowGroups, FileType::footerOf);
  }

  public FileLayout(Plan plan, boolean sharesRowGroups, FileFormat.Footers footers)
      throws IOException {
    this.columns = requireNonNullElse(plan.parquet(), List.of());
    this.rule = new RowGroupRule(sharesRowGroups);
    this.shared = new JoinedRowGroup(columns);
    this.offset = plan.header().getBytes(UTF_8).length;
    this.footer = footers.begin(plan);
  }

  /** Takes the file's next page. That may first end the row group of earlier ones. */
  public void add(Evidence page, Handler handler) throws IOException {
    switch (rule.place(page)) {
      case NOWHERE -> handler.whole();
      case ALONE -> {
        endSharedRowGroup();
        handler.whole();
        footer.add(page.rowGroup(), offset);
        offset += page.itemsBytes();
      }
      case BEGINS_SHARED -> {
        endSharedRowGroup();
        share(page, handler);
      }
      case JOINS_SHARED -> share(page, handler);
    }
  }

  private void share(Evidence page, Handler handler) throws IOException {
    int[] columnBytes = shared.add(requireNonNull(page.rowGroup()), page.itemsBytes());
    waiting.add(new Waiting(handler.inSlices(), columnBytes));
  }

  private void endSharedRowGroup() throws IOException {
    if (waiting.isEmpty()) {
      return;
    }

    footer.add(shared.facts(), offset);
    for (int column = 0; column < columns.size(); column++) {
      for (Waiting one : waiting) {
        one.page().slice(one.columnBytes()[column]);
        offset += one.columnBytes()[column];
      }
    }
    for (Waiting one : waiting) {
      one.page().end();
    }

    waiting.clear();
    shared = new JoinedRowGroup(columns);
  }

  /** Ends the last row group, and returns what follows it. */
  public Content end() throws IOException {
    endSharedRowGroup();
    return footer.content();
  }

  @Override
  public void close() throws IOException {
    footer.close();
  }
}
