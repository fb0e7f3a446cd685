package io.pagekeel.internal.activities.iceberg.mirror;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Longs;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Divides a pass's pages among data files, and keeps each current file whose pages are all
 * unchanged.
 */
final class FilePlanner {
  private static final long LEAST_FILE_BYTES = 1 << 20;
  private static final long MOST_FILE_BYTES = 128 << 20;

  /** Between those sizes, one change rewrites about so small a share of the table. */
  private static final int FILES_IN_A_TABLE = 32;

  /** Some readers refuse a file with more than 32,767. */
  private static final int MOST_ROW_GROUPS = 10_000;

  private final List<Page> pages;
  private final long fullBytes;
  private final ListMultimap<Page, PageStore.CurrentFile> byFirstPage = ArrayListMultimap.create();
  private final Deque<Planned> planned = new ArrayDeque<>();

  /**
   * The pages from {@code from} until before {@code to}.
   *
   * @param kept the current file that has just those, if one has
   */
  record Planned(int from, int to, FileList.@Nullable Entry kept) {}

  private FilePlanner(List<Page> pages, List<PageStore.CurrentFile> keepable) {
    this.pages = pages;
    this.fullBytes =
        Longs.constrainToRange(
            bytes(0, pages.size()) / FILES_IN_A_TABLE, LEAST_FILE_BYTES, MOST_FILE_BYTES);
    keepable.forEach(file -> byFirstPage.put(file.pages().get(0), file));
  }

  static List<Planned> plan(List<Page> pages, List<PageStore.CurrentFile> keepable) {
    return new FilePlanner(pages, keepable).plan();
  }

  private List<Planned> plan() {
    int next = 0;
    while (next < pages.size()) {
      Optional<PageStore.CurrentFile> kept = takeFileAt(next);
      if (kept.isPresent()) {
        planned.add(new Planned(next, next + kept.get().pages().size(), kept.get().entry()));
      } else {
        addToNewFile(next);
      }
      next = planned.getLast().to();
    }
    return List.copyOf(planned);
  }

  /** A table without a key may have the same pages twice, and a file is listed once. */
  private Optional<PageStore.CurrentFile> takeFileAt(int first) {
    Optional<PageStore.CurrentFile> found =
        byFirstPage.get(pages.get(first)).stream()
            .filter(
                file ->
                    file.pages()
                        .equals(
                            pages.subList(
                                first, Math.min(pages.size(), first + file.pages().size()))))
            .findFirst();
    found.ifPresent(file -> byFirstPage.remove(pages.get(first), file));
    return found;
  }

  /**
   * A small file before the page is written again with it, so that appending leaves no trail of
   * those.
   */
  private void addToNewFile(int page) {
    Planned last = planned.peekLast();
    if (last == null || !hasRoom(last)) {
      planned.add(new Planned(page, page + 1, null));
      return;
    }
    planned.removeLast();
    planned.add(new Planned(last.from(), page + 1, null));
  }

  private boolean hasRoom(Planned file) {
    long enough = file.kept() == null ? fullBytes : fullBytes / 2;
    return bytes(file.from(), file.to()) < enough && file.to() - file.from() < MOST_ROW_GROUPS;
  }

  private long bytes(int from, int to) {
    return pages.subList(from, to).stream().mapToLong(Page::bytes).sum();
  }
}
