package io.pagekeel.internal.activities.apis.paging;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import io.pagekeel.internal.contract.Json;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Pages are asked for by their number. They cannot overlap, so nothing shows an item that slips
 * from one to the one before.
 *
 * @param first the number of the first page. If it is not known, that page is asked for without
 *     one, and page 1 follows, which is right whether they count from 0 or from 1
 */
public record NumberPaging(String parameter, @Nullable Integer first) implements Paging {
  /** A cursor. It holds how many items the numbered pages before it had. */
  private record PageCursor(long page, long before) {}

  @Override
  public ApiRequest start(ApiRequest request) {
    return first == null ? request : request.with(parameter, IntNode.valueOf(first));
  }

  @Override
  public JsonNode next(ApiRequest asked, ApiResponse reply) {
    if (reply.cursor() == null && first == null) {
      return Json.MAPPER.valueToTree(new PageCursor(1, 0));
    }
    PageCursor position = parse(reply.cursor());
    return Json.MAPPER.valueToTree(
        new PageCursor(position.page() + 1, position.before() + reply.items().size()));
  }

  @Override
  public ApiRequest request(ApiRequest request, JsonNode cursor) {
    return request.with(parameter, LongNode.valueOf(parse(cursor).page()));
  }

  /**
   * It ends at the stated number of pages. Without one, it ends at an empty page or exactly at the
   * total. A number or a total that was exceeded is wrong, and is ignored.
   */
  @Override
  public boolean goesOn(boolean hasCursor, ApiResponse reply) {
    if (reply.pages() != null && first != null) {
      long reached = parse(reply.cursor()).page() - first + 1;
      if (reached <= reply.pages()) {
        return reached < reply.pages();
      }
    }
    return !reply.items().isEmpty()
        && !Objects.equals(reply.total(), parse(reply.cursor()).before() + reply.items().size());
  }

  @Override
  public PageOverlap overlap(ApiRequest asked, ApiResponse reply) {
    return reply.cursor() == null
        ? PageOverlap.NO_GAP
        : new PageOverlap(
            /* mayHaveGap= */ true,
            /* shifted= */ false,
            /* overlapping= */ false,
            null,
            next(asked, reply));
  }

  private PageCursor parse(@Nullable JsonNode cursor) {
    return cursor == null
        ? new PageCursor(requireNonNullElse(first, 0), 0)
        : CursorParser.read(cursor, "page", PageCursor.class);
  }
}
