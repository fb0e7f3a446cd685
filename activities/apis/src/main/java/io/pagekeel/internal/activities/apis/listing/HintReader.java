package io.pagekeel.internal.activities.apis.listing;

import io.pagekeel.internal.activities.apis.hints.MoreHints;
import io.pagekeel.internal.activities.apis.hints.ReplyMetadata;
import io.pagekeel.internal.activities.apis.hints.TotalHints;
import io.pagekeel.internal.activities.apis.paging.ApiResponse;
import io.pagekeel.internal.web.HttpDates;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the {@link ReplyHints} of one reply. Where the job has a pointer for something, that is
 * used in place of a guess.
 *
 * @param isFirst whether it is the listing's first page
 */
record HintReader(
    ApiConventions conventions, ReplyMetadata metadata, ApiResponse reply, boolean isFirst) {
  /**
   * The "has more" flag: the value {@code named} by the job's {@code has_more}, or else a guessed
   * one.
   */
  Optional<MoreHints.Flag> flag(Optional<Boolean> named) {
    return named
        .map(more -> new MoreHints.Flag(more, "at \"" + conventions.hasMore() + "\""))
        .or(() -> new MoreHints(metadata, conventions.paging()).flag());
  }

  /**
   * The place of a cursor or a link that the job does not follow. Takes whether the reply has
   * something where the job's {@code next} points.
   */
  Optional<String> nextAt(boolean hasCursor) {
    boolean followsReplies = conventions.paging().place().isPresent();
    if ((followsReplies && hasCursor) || (conventions.untilEmpty() && reply.items().isEmpty())) {
      return Optional.empty();
    }
    MoreHints hints = new MoreHints(metadata, conventions.paging());
    return isFirst && followsReplies
        ? hints.next().or(() -> hints.likelyNext(reply.items().size()))
        : hints.next();
  }

  /** All the hints. {@code more} says whether another page follows. */
  ReplyHints all(MoreHints.@Nullable Flag flag, @Nullable String nextAt, boolean more) {
    TotalHints totals = new TotalHints(metadata);
    boolean namesTotal = conventions.total() != null;
    return new ReplyHints(
        flag,
        more ? promiseAt(nextAt) : nextAt,
        namesTotal ? null : totals.items(reply.items().size(), isFirst && !more).orElse(null),
        pages(totals),
        isBlank(totals),
        HttpDates.parse(reply.headers().getOrDefault("date", "")).orElse(null),
        namesTotal,
        conventions.ignoreHints());
  }

  private TotalHints.@Nullable Count pages(TotalHints totals) {
    if (reply.pages() == null) {
      return totals.pages().orElse(null);
    }
    return new TotalHints.Count(
        reply.pages(), String.valueOf(conventions.totalPages()), /* mayBeSum= */ false);
  }

  /**
   * The place of the cursor that promises another page. Null with {@code until_empty}, where even
   * the last page with items has a cursor.
   */
  private @Nullable String promiseAt(@Nullable String nextAt) {
    return conventions.untilEmpty() ? null : conventions.paging().place().orElse(nextAt);
  }

  /**
   * Whether the reply has no array of items, no member for the cursor and no count of 0, and so
   * does not say that it is empty.
   */
  private boolean isBlank(TotalHints totals) {
    return !reply.document().at(conventions.items()).isArray()
        && !conventions.paging().hasCursorMember(reply.document())
        && !totals.statesNone();
  }
}
