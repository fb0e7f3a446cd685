package io.pagekeel.internal.activities.apis.paging;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/** How a listing goes on from one page to the next. */
public interface Paging {
  /** The request for the first page. */
  default ApiRequest start(ApiRequest first) {
    return first;
  }

  /** The cursor that a reply gives for the page after it, or a missing node. */
  JsonNode next(ApiRequest asked, ApiResponse reply);

  /** The request for the page at a cursor that {@link #next} gave. */
  ApiRequest request(ApiRequest first, JsonNode cursor);

  /** Whether a page is followed by another, unless the reply says so itself. */
  default boolean goesOn(boolean hasCursor, ApiResponse reply) {
    return hasCursor;
  }

  default PageOverlap overlap(ApiRequest asked, ApiResponse reply) {
    return PageOverlap.NO_GAP;
  }

  /** Where in a reply's body the cursor is, so that a misspelling can be noticed. */
  default Optional<JsonPointer> pointer() {
    return Optional.empty();
  }

  /** Whether a reply's body has the member for the cursor, even if that is null or empty. */
  default boolean hasCursorMember(JsonNode document) {
    return pointer().filter(at -> !document.at(at).isMissingNode()).isPresent();
  }

  /** Where a reply has the cursor, as messages say it. Empty if the job makes its own. */
  default Optional<String> place() {
    return pointer()
        .map(at -> "at \"" + at + "\"")
        .or(() -> header().map(name -> "in the header " + name));
  }

  /** The header of a reply that holds the cursor, by its name in lower case. */
  default Optional<String> header() {
    return Optional.empty();
  }
}
