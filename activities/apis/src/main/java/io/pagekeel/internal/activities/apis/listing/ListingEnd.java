package io.pagekeel.internal.activities.apis.listing;

import io.pagekeel.internal.contract.PagekeelException;
import java.util.Optional;

/**
 * Decides what follows the last page of a listing: it is complete, is listed again, or fails.
 *
 * @param state after that page
 * @param breaksOff whether the source keeps giving an empty page in a place where it had an item
 */
record ListingEnd(Paginator paginator, ListingState state, Lister.Page last, boolean breaksOff) {
  private static final int MAX_LISTINGS = 8;

  /** False if the listing is complete. It throws if listing again would not help. */
  boolean listsAgain() {
    ListingProgress progress = state.progress();
    Optional<ShortListingCheck.Cause> shortfall = shortfall();
    if (shortfall.isEmpty() && !mayHaveShifted()) {
      return false;
    }
    boolean foundNothingNew = progress.listings() > 0 && progress.newItems() == 0;
    if (foundNothingNew || !canListAgain()) {
      // The next run asks for this page again. If that does not help, it lists from the start.
      if (shortfall.isPresent() && paginator.firstTime().test("short")) {
        throw shortfall.get().error(paginator, progress.items());
      }
      return shortfall.isPresent();
    }
    int listings = progress.listings() + 1;
    if (listings % MAX_LISTINGS == 0 && paginator.firstTime().test("unstable")) {
      throw shortfall
          .map(cause -> cause.error(paginator, progress.items()))
          .orElse(unstable(listings));
    }
    return true;
  }

  private boolean canListAgain() {
    return paginator.listing().relist() != Listing.Relist.NEVER;
  }

  private Optional<ShortListingCheck.Cause> shortfall() {
    if (breaksOff && !last.hints().ignored()) {
      return Optional.of(
          new ShortListingCheck.Cause("it keeps giving an empty page where it had an item", false));
    }
    ShortListingCheck check = new ShortListingCheck(state, last, canListAgain());
    return check
        .ofMoreHint()
        .or(() -> check.ofCount().filter(cause -> cause.isNamedTotal() || !countsUnchanged()))
        .or(check::ofGap);
  }

  private boolean mayHaveShifted() {
    if (state.progress().mayHaveGap()) {
      return true;
    }
    ListingCounts counts = state.counts();
    if (!counts.mayHideOffset() || last.overlap().overlapping()) {
      return false;
    }
    if (state.progress().listings() == 0) {
      return true;
    }
    // New items at either end are mere arrivals. A skipped item lies between two known ones, and
    // was skipped because another was deleted.
    boolean hasEveryKnownItem = counts.entries == state.progress().items();
    return counts.newItems == ListingCounts.NewItems.BETWEEN_KNOWN && !hasEveryKnownItem;
  }

  /**
   * Whether an incremental pass was told the total of all items, changed or not. That shows if the
   * source states the same without the watermark, though it then has an older item.
   */
  private boolean countsUnchanged() {
    ChangedAtFilter changedAt = paginator.listing().changedAt();
    String watermark = paginator.watermark(state);
    if (changedAt == null || watermark == null) {
      return false;
    }
    Lister.Page all;
    try {
      all = paginator.firstPageOfAllItems();
    } catch (Lister.NoSuchParent e) {
      return false;
    }
    boolean statesTheSame =
        state.total() == null
            ? all.hints().pages() != null && all.hints().pages().equals(state.counts().statedPages)
            : state.total().equals(all.total());
    return statesTheSame
        && all.items().stream()
            .flatMap(item -> changedAt.of(item, paginator.listing().lister()).stream())
            .anyMatch(timestamp -> timestamp.isBefore(changedAt.start(watermark)));
  }

  private PagekeelException unstable(int listings) {
    return paginator.unstable(
        "each of " + listings + " listings brought new items, so others may still be missing",
        " \"relist: false\" accepts the risk.");
  }
}
