package io.pagekeel.internal.activities.apis.paging;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a page joins the one before it.
 *
 * @param mayHaveGap whether items may have been skipped between the two without any sign
 * @param shifted whether items have changed their positions between the two
 * @param overlapping whether this way of paging has each page begin with an item of the one before
 * @param fallbackCursor the cursor to go back to if this page should begin with a known item and
 *     does not
 * @param cursorAfterBlank the cursor to try if this page is blank; only for pages by position that
 *     do not overlap
 */
public record PageOverlap(
    boolean mayHaveGap,
    boolean shifted,
    boolean overlapping,
    @Nullable JsonNode fallbackCursor,
    @Nullable JsonNode cursorAfterBlank) {
  public static final PageOverlap NO_GAP =
      new PageOverlap(
          /* mayHaveGap= */ false, /* shifted= */ false, /* overlapping= */ false, null, null);
  private static final PageOverlap POSSIBLE_GAP =
      new PageOverlap(
          /* mayHaveGap= */ true, /* shifted= */ false, /* overlapping= */ false, null, null);

  private static final Pattern POSITION_NAME =
      Pattern.compile(
          "(?i)(.*[\\W_])?(page|page[\\W_]?(number|num|no|index)|p|offset|skip|start|start_?(at|index)|from)]?");

  /** A larger number is a time or an id. */
  private static final Pattern POSITION = Pattern.compile("\\d{1,8}");

  /**
   * The overlap of a page that was asked for with this parameter. An API's own cursor or link may
   * be just an offset or a page number.
   */
  static PageOverlap byParameter(String name, @Nullable String value) {
    return POSITION_NAME.matcher(name).matches()
            && value != null
            && POSITION.matcher(value).matches()
        ? POSSIBLE_GAP
        : NO_GAP;
  }

  static PageOverlap byLink(ApiRequest asked, ApiResponse reply) {
    if (reply.cursor() == null) {
      return NO_GAP;
    }
    boolean positional =
        asked.query().entrySet().stream()
            .anyMatch(pair -> byParameter(pair.getKey(), pair.getValue()).mayHaveGap());
    return positional || asked.url().getPath().matches("(?i).*/page/\\d+/?")
        ? POSSIBLE_GAP
        : NO_GAP;
  }
}
