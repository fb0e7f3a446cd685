package io.pagekeel.internal.activities.apis.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.apis.paging.PageOverlap;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.web.ExactJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Goes through one listing, a page at a time, and decides when it has seen every item.
 *
 * @param parent whose children it lists, if anyone's
 * @param name keeps its fingerprints apart from those of other listings in the pass; empty if there
 *     are none
 * @param firstTime true only once for each name at this page, so that running a job again after it
 *     gave up tries once more
 */
record Paginator(
    Listing listing,
    CallRateLimiter rateLimiter,
    ReadMode reading,
    @Nullable String parent,
    String name,
    Predicate<String> firstTime) {
  private static final int MAX_ROUNDS_WITHOUT_NEW_ITEMS = 3;
  private static final int MAX_IDLE_PAGES = 1000;
  private static final int MAX_STEPS_BACK = 50;

  /** Each step back is twice as long as the last, so deletions cannot explain this many. */
  private static final int MAX_EMPTY_STEPS_BACK = 30;

  /** What a page has brought: the items that were new, by id. */
  record Step(ListingState state, Map<String, JsonNode> newItems, boolean more) {}

  Lister.PageRequest pageRequest(ListingState state) {
    boolean resuming = state.cursor() == null && listing.afterValue() != null;
    ChangedAtFilter changedAt = listing.changedAt();
    String watermark = watermark(state);
    return new Lister.PageRequest(
        json(state.cursor()),
        resuming ? json(state.after()) : null,
        parent,
        changedAt == null || watermark == null ? Map.of() : changedAt.since(watermark),
        state.progress().items() > 0,
        /* quotesErrors= */ false);
  }

  /** From when it reads changes, by the API's clock. Null if it reads every item. */
  @Nullable String watermark(ListingState state) {
    if (reading.changedFrom() == null) {
      return null;
    }
    return Instant.parse(reading.changedFrom())
        .minusMillis(state.progress().lagMillis())
        .toString();
  }

  /** Fetches the first page without the watermark. The call does not affect the paging. */
  Lister.Page firstPageOfAllItems() {
    rateLimiter.await(0);
    return listing
        .lister()
        .list(
            new Lister.PageRequest(
                null, null, parent, Map.of(), /* hadItems= */ false, /* quotesErrors= */ false));
  }

  ListingState afterExpiry(ListingState state) {
    if (state.roundsWithoutNewItems() >= MAX_ROUNDS_WITHOUT_NEW_ITEMS
        && firstTime.test("gave-up")) {
      throw noProgress(
          "its cursor expired "
              + state.roundsWithoutNewItems()
              + " times in a row before any new item came, or a numbered page was missing as often",
          "Ask for larger pages, or set \"after\" if the source can resume after a key. Then run"
              + " the job again.");
    }
    return state.expired(listing.afterValue() != null && state.after() != null);
  }

  /** Processes a reply. {@code seen} says whether a fingerprint is on an earlier page. */
  Step advance(ListingState state, Lister.Page reply, long askedAt, Predicate<String> seen) {
    Optional<ApiTimestamps> timestamps = timestamps(reply, askedAt);
    timestamps.ifPresent(found -> found.refuseTimesInFuture(reading.changedFrom()));
    Optional<ListingState> again =
        timestamps
            .flatMap(found -> restartForLag(state, found, askedAt))
            .or(() -> afterBlank(state, reply, askedAt));
    if (again.isPresent()) {
      return new Step(again.get(), Map.of(), /* more= */ true);
    }

    Map<String, JsonNode> items = listing.items().byId(reply.items(), listing.lister());
    PageOverlap overlap = reply.overlap();
    boolean mayHaveGap = mayHaveGapBefore(overlap, state);
    boolean breaksOff =
        items.isEmpty()
            && !reply.more()
            && state.progress().stepsBack() >= MAX_EMPTY_STEPS_BACK
            && overlap.fallbackCursor() != null;
    if (overlap.fallbackCursor() != null
        && !breaksOff
        && !beginsWithKnown(items, item -> seen.test(contentFingerprint(state, item.getValue())))) {
      if (!beginsWithKnown(items, item -> seen.test(fingerprint(item.getKey())))) {
        return stepBack(state, overlap.fallbackCursor(), askedAt);
      }
      // An item that has changed may have moved too, and shows nothing about those before it.
      mayHaveGap = true;
    }

    Map<String, JsonNode> newItems = new LinkedHashMap<>(items);
    newItems.keySet().removeIf(id -> seen.test(fingerprint(id)));
    List<String> fingerprints =
        new ArrayList<>(newItems.keySet().stream().map(this::fingerprint).toList());
    ListingCounts counts =
        state.isAtStart() ? state.counts().atStart(state.total()) : state.counts();
    String cursor = reply.next() == null ? null : Json.write(reply.next());
    if (overlap.overlapping()) {
      fingerprints.addAll(unseenContents(state, items, seen));
    } else if (cursor != null && !listing.singleUse()) {
      fingerprints.add(unlessRepeated(fingerprint(state.round(), cursor), seen));
    }
    if (looksForCopies(state, reply, mayHaveGap)) {
      List<String> originals = unseenContents(state, items, seen);
      counts.copies += items.size() - originals.size();
      fingerprints.addAll(originals);
    }
    String newest =
        timestamps.flatMap(found -> newest(found, newItems.values(), state)).orElse(null);
    ListingState next =
        state
            .advance(listing, reply, cursor, newItems.size(), counts, askedAt)
            .with(fingerprints, state.progress().plus(newItems.size(), mayHaveGap, newest));
    counts.addPage(reply, List.copyOf(items.keySet()), newItems.values());
    countItems(counts, items, newItems.keySet(), timestamps);
    if (!reply.more()) {
      boolean listsAgain = new ListingEnd(this, next, reply, breaksOff).listsAgain();
      return new Step(listsAgain ? next.listingAgain() : next, newItems, listsAgain);
    }
    if (next.idlePages() >= MAX_IDLE_PAGES) {
      throw noProgress(
          "page after page brings no new item",
          "Check the job's \"next\", \"after\" and \"id\". If an empty page ends this listing, set"
              + " \"until_empty: true\".");
    }
    return new Step(next, newItems, /* more= */ true);
  }

  /** Notes where a page's new items lie among the known ones. */
  private static void countItems(
      ListingCounts counts,
      Map<String, JsonNode> items,
      Set<String> newIds,
      Optional<ApiTimestamps> timestamps) {
    for (Map.Entry<String, JsonNode> item : items.entrySet()) {
      boolean isNew = newIds.contains(item.getKey());
      // An item that changed after the pass began was not skipped, and the next pass reads it
      // anyway.
      if (!isNew || timestamps.filter(found -> found.isDuringPass(item.getValue())).isEmpty()) {
        counts.addItem(isNew);
      }
    }
  }

  /** Whether an item may have been skipped between this page and the one before. */
  private boolean mayHaveGapBefore(PageOverlap overlap, ListingState state) {
    // An unread item may have moved among those that were read. One more listing finds it there.
    boolean mayHideAMove = overlap.shifted() && state.progress().listings() == 0;
    return overlap.mayHaveGap()
        || mayHideAMove
        || (listing.relist() == Listing.Relist.ALWAYS && !state.isAtStart());
  }

  /** Empty unless the pass is to have a watermark. */
  private Optional<ApiTimestamps> timestamps(Lister.Page reply, long askedAt) {
    if (listing.changedAt() == null || reading.changedBefore() == null) {
      return Optional.empty();
    }
    return Optional.of(
        new ApiTimestamps(
            listing.changedAt(),
            listing.lister(),
            Instant.parse(reading.changedBefore()),
            Instant.ofEpochMilli(askedAt),
            reply.hints().sentAt()));
  }

  /**
   * Begins again from an earlier time if the API's clock lags by more than the overlap. It may have
   * been set back since the last pass, and have dated changes before the watermark.
   */
  private Optional<ListingState> restartForLag(
      ListingState state, ApiTimestamps timestamps, long askedAt) {
    boolean isUncovered =
        reading.changedFrom() != null
            && state.isAtStart()
            && state.progress().lagMillis() == 0
            && timestamps.lag().toMillis() > timestamps.changedAt().overlap().toMillis();
    return isUncovered
        ? Optional.of(
            state.asking(null, state.progress().lagging(timestamps.lag()), state.counts(), askedAt))
        : Optional.empty();
  }

  /**
   * A blank reply may be a fault, so its page is asked for once more. If it is blank again, and
   * pages go by position, the page after it shows whether the listing has ended.
   */
  private Optional<ListingState> afterBlank(ListingState state, Lister.Page reply, long askedAt) {
    ReplyHints hints = reply.hints();
    if (!hints.isBlank()
        || hints.flag() != null
        || reply.more()
        || state.isAtStart()
        || listing.singleUse()) {
      return Optional.empty();
    }
    ListingCounts counts = state.counts();
    if (counts.flaggedEnd || counts.skippedBlank) {
      return Optional.empty();
    }
    if (!counts.nextWasBlank) {
      counts.nextWasBlank = true;
      return Optional.of(state.asking(state.cursor(), state.progress(), counts, askedAt));
    }
    JsonNode ahead = reply.overlap().cursorAfterBlank();
    if (ahead == null || hints.ignored()) {
      return Optional.empty();
    }
    counts.skippedBlank = true;
    return Optional.of(state.asking(Json.write(ahead), state.progress(), counts, askedAt));
  }

  /**
   * Whether this listing is to find out if the one before fell short only because its total counts
   * an item twice. Pages by position repeat an item when their order is unstable, and then leave
   * another out, so there a copy is no excuse.
   */
  private static boolean looksForCopies(ListingState state, Lister.Page reply, boolean mayHaveGap) {
    return state.progress().listings() > 0
        && reply.hints().total() != null
        && state.progress().items() < reply.hints().total().value()
        && !mayHaveGap
        && !reply.overlap().overlapping();
  }

  private List<String> unseenContents(
      ListingState state, Map<String, JsonNode> items, Predicate<String> seen) {
    return items.values().stream()
        .map(item -> contentFingerprint(state, item))
        .filter(seen.negate())
        .toList();
  }

  private static boolean beginsWithKnown(
      Map<String, JsonNode> items, Predicate<Map.Entry<String, JsonNode>> known) {
    return items.entrySet().stream().findFirst().filter(known).isPresent();
  }

  private Step stepBack(ListingState state, JsonNode earlier, long askedAt) {
    ListingState back = state.backAt(Json.write(earlier), askedAt);
    if (back.progress().stepsBack() % MAX_STEPS_BACK == 0 && firstTime.test("unstable")) {
      throw unstable(
          "its pages shifted " + back.progress().stepsBack() + " times before any new item came",
          "");
    }
    return new Step(back, Map.of(), /* more= */ true);
  }

  private String unlessRepeated(String cursor, Predicate<String> seen) {
    if (seen.test(cursor)) {
      throw noProgress(
          "it gave a cursor that it had given before",
          "If one cursor serves every page, set \"single_use: true\". Then begin again with"
              + " --restart.");
    }
    return cursor;
  }

  /** The warnings for the user about a listing that has ended. */
  List<String> notes(ListingState end) {
    boolean mayHaveShifted = end.progress().mayHaveGap() || end.counts().mayHideOffset();
    if (!mayHaveShifted || listing.relist() != Listing.Relist.NEVER) {
      return List.of();
    }
    return List.of(
        "with \"relist: false\", an item may be missing if another was deleted or moved while the"
            + " pages of "
            + listing.lister()
            + " were read");
  }

  private Optional<String> newest(
      ApiTimestamps timestamps, Collection<JsonNode> items, ListingState before) {
    if (before.progress().items() == 0 && reading.changedFrom() == null && parent == null) {
      timestamps.refuseIfNoneHasTimestamp(items);
    }
    return timestamps.newest(items).map(Instant::toString);
  }

  /**
   * The fingerprint of an item's whole content in this round, which shows later whether it has come
   * again unchanged.
   */
  private String contentFingerprint(ListingState state, JsonNode item) {
    return fingerprint(state.round(), "item", item);
  }

  private String fingerprint(Object... parts) {
    return name.isEmpty() ? Digests.id(parts) : Digests.id(name, parts);
  }

  private static @Nullable JsonNode json(@Nullable String text) {
    return text == null ? null : ExactJson.read(text.getBytes(UTF_8)).orElseThrow();
  }

  private PagekeelException noProgress(String reason, String nextStep) {
    return ErrorCode.NO_PROGRESS.error(this + " makes no progress: " + reason, nextStep);
  }

  PagekeelException unstable(String reason, String otherStep) {
    return ErrorCode.LISTING_UNSTABLE.error(
        this + " keeps changing: " + reason,
        "Run the job again when the source is quieter, or ask for the oldest items first."
            + otherStep);
  }

  @Override
  public String toString() {
    return "the listing of "
        + listing.lister()
        + (parent == null ? "" : " for the parent " + Json.write(parent));
  }
}
