package io.pagekeel.internal.activities.apis.paging;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Pages are asked for by the position of their first item. Each begins with the end of the one
 * before, so that a shift shows.
 *
 * @param first the position of the listing's first item
 */
public record OffsetPaging(String parameter, int first) implements Paging {
  /** A tenth of a page absorbs a few deletions without another call. */
  private static final int PARTS_OF_A_PAGE = 10;

  /**
   * A cursor.
   *
   * @param offset how many items lie before the page
   * @param overlap how many of its items should be known
   * @param step how far to go back if none is
   * @param size the most items that a page has had
   * @param expected a hash of the item that the page begins with, unless the listing has shifted
   * @param last a hash of the item that the page before ended with
   */
  private record PageCursor(
      long offset, int overlap, long step, int size, String expected, String last) {}

  @Override
  public ApiRequest start(ApiRequest request) {
    return request.with(parameter, IntNode.valueOf(first));
  }

  @Override
  public JsonNode next(ApiRequest asked, ApiResponse reply) {
    PageCursor position = parse(reply.cursor());
    int items = reply.items().size();
    int size = Math.max(position.size(), items);
    // Otherwise a page that has no more than its overlap would be asked for again and again.
    int overlap =
        items <= Math.max(1, position.overlap()) ? 0 : Math.max(1, items / PARTS_OF_A_PAGE);
    String expected = overlap == 0 ? "" : Digests.id(reply.items().get(items - overlap));
    return Json.MAPPER.valueToTree(
        new PageCursor(
            position.offset() + items - overlap,
            overlap,
            Math.max(1, size / 2),
            size,
            expected,
            lastOf(reply)));
  }

  @Override
  public ApiRequest request(ApiRequest request, JsonNode cursor) {
    return request.with(parameter, LongNode.valueOf(first + parse(cursor).offset()));
  }

  /**
   * It ends at an empty page or exactly at the total. A total that was exceeded is wrong, and is
   * ignored.
   */
  @Override
  public boolean goesOn(boolean hasCursor, ApiResponse reply) {
    PageCursor position = parse(reply.cursor());
    int items = reply.items().size();
    // Items that keep arriving at the front push the last one on, so that no page is ever empty.
    boolean chasesTheEnd =
        items > position.overlap()
            && items < position.size()
            && lastOf(reply).equals(position.last());
    return items > 0 && !chasesTheEnd && !Objects.equals(reply.total(), position.offset() + items);
  }

  @Override
  public PageOverlap overlap(ApiRequest asked, ApiResponse reply) {
    PageCursor position = parse(reply.cursor());
    boolean shifted = position.overlap() > 0 && !beginsWith(reply, position.expected());
    if (position.offset() == 0) {
      return new PageOverlap(/* mayHaveGap= */ false, shifted, /* overlapping= */ true, null, null);
    }
    if (position.overlap() == 0) {
      // The page before had room for more, and this one confirms that it was the last.
      boolean confirmsEnd = reply.items().isEmpty() && position.size() > 1;
      PageCursor ahead =
          new PageCursor(position.offset() + position.size(), 0, 0, position.size(), "", "");
      return new PageOverlap(
          /* mayHaveGap= */ !confirmsEnd,
          /* shifted= */ false,
          /* overlapping= */ true,
          null,
          Json.MAPPER.valueToTree(ahead));
    }
    PageCursor back =
        new PageCursor(
            Math.max(0, position.offset() - position.step()),
            position.overlap(),
            2 * position.step(),
            position.size(),
            "",
            "");
    return new PageOverlap(
        /* mayHaveGap= */ false,
        shifted,
        /* overlapping= */ true,
        Json.MAPPER.valueToTree(back),
        null);
  }

  private static boolean beginsWith(ApiResponse reply, String hash) {
    return !reply.items().isEmpty() && Digests.id(reply.items().get(0)).equals(hash);
  }

  private static PageCursor parse(@Nullable JsonNode cursor) {
    return cursor == null
        ? new PageCursor(0, 0, 0, 0, "", "")
        : CursorParser.read(cursor, "offset", PageCursor.class);
  }

  private static String lastOf(ApiResponse reply) {
    return reply.items().isEmpty() ? "" : Digests.id(reply.items().get(reply.items().size() - 1));
  }
}
