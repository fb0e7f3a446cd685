package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.web.Refusals;
import io.pagekeel.internal.workflows.Position;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lists the parents, and then the children of each. A page of the pass has one reply for each of
 * several parents, which are asked side by side.
 */
public final class ChildListings extends ListingReader {
  /**
   * Once this many parents have answered 404, the parents are listed again before any more children
   * are.
   */
  private static final int MAX_MISSING = 200;

  /** By how much the clocks of two workers may differ. */
  private static final long CLOCK_TOLERANCE_MILLIS = 5000;

  private final Listing parents;
  private final int lanes;

  /** The pass for which {@link #knownParents} was read. */
  private String knownFor = "";

  private Set<String> knownParents = Set.of();

  /** The result of one call: a page, or the exception that it threw. */
  private record Outcome(
      ChildListingsState.Child child,
      Lister.@Nullable Page page,
      @Nullable RuntimeException failure,
      long askedAt) {}

  public ChildListings(Listing parents, Listing children, int lanes, CallRateLimiter rateLimiter) {
    super(children, rateLimiter);
    this.parents = parents;
    this.lanes = lanes;
  }

  @Override
  Read read(OpenPass pass, Position at) {
    ChildListingsState state = ChildListingsState.before(pass, at.page());
    long now = System.currentTimeMillis();
    if (now < state.at - CLOCK_TOLERANCE_MILLIS) {
      // The clock was set back. If the source still wants a wait, it will say so again.
      state.notBefore = 0;
    }
    long wait = state.notBefore - now;
    if (wait > 0) {
      throw Refusals.tooManyCalls(listing.lister().toString(), Duration.ofMillis(wait));
    }
    List<Item> items = new ArrayList<>();
    if (state.parents != null) {
      readParents(state, state.parents, pass, at.page());
    } else {
      readChildren(state, pass, at.page(), items);
    }
    prepareNext(state, pass, at.page());
    boolean more = state.parents != null || !state.active.isEmpty();
    return new Read(items, state, more, /* hasCursor= */ false, state.at);
  }

  private void readParents(
      ChildListingsState state, ListingState before, OpenPass pass, long page) {
    Paginator paginator =
        new Paginator(
            parents,
            rateLimiter,
            ReadMode.AS_ORDERED,
            null,
            "parents " + state.checks,
            firstTimeAt(pass, page));
    state.at = rateLimiter.await(state.at);
    Lister.Page reply;
    try {
      reply = parents.lister().list(paginator.pageRequest(before));
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.CURSOR_EXPIRED) {
        throw e;
      }
      state.parents = paginator.afterExpiry(before);
      return;
    }
    Paginator.Step step =
        index.before(pass, page, seen -> paginator.advance(before, reply, state.at, seen));
    ListingState after = state.merge(paginator, step);
    state.parents = step.more() ? after : null;
    if (state.checks == 0) {
      state.found.addAll(step.newItems().keySet());
      state.queuePages = page + 1;
    } else {
      resolveMissing(state, step.newItems().keySet());
    }
  }

  /**
   * Checks the parents that answered 404 against a new listing. One that is in it is asked once
   * more, and those that the whole listing lacks were deleted.
   */
  private static void resolveMissing(ChildListingsState state, Set<String> listed) {
    state.missing.stream()
        .filter(child -> listed.contains(child.parent()))
        .forEach(
            child ->
                state.active.add(
                    0,
                    new ChildListingsState.Child(
                        child.parent(), child.state(), /* listedAgain= */ true)));
    state.missing.removeIf(child -> listed.contains(child.parent()));
    if (state.parents == null || state.missing.isEmpty()) {
      state.gone += state.missing.size();
      state.missing.forEach(child -> state.goneNow.add(child.parent()));
      state.missing.clear();
      state.parents = null;
    }
  }

  private void readChildren(ChildListingsState state, OpenPass pass, long page, List<Item> items) {
    List<ChildListingsState.Child> asked =
        state.active.subList(0, Math.min(lanes, state.active.size()));
    List<Outcome> outcomes = callAll(List.copyOf(asked), state.at, pass, page);
    asked.clear();
    refuseFailures(outcomes, pass, page);
    state.at = outcomes.stream().mapToLong(Outcome::askedAt).max().orElse(state.at);
    for (Outcome outcome : outcomes) {
      ChildListingsState.Child child = outcome.child();
      Paginator paginator = paginator(child, pass, page);
      Lister.Page reply = outcome.page();
      if (reply == null) {
        putBack(state, paginator, child, requireNonNull(outcome.failure()));
        continue;
      }
      Paginator.Step step =
          index.before(
              pass, page, seen -> paginator.advance(child.state(), reply, outcome.askedAt(), seen));
      step.newItems()
          .forEach(
              (id, item) ->
                  items.add(
                      new Item(id, ItemMapping.ofParent(child.parent(), item, listing.lister()))));
      ListingState after = state.merge(paginator, step);
      if (step.more()) {
        state.active.add(
            new ChildListingsState.Child(child.parent(), after, /* listedAgain= */ false));
      }
    }
  }

  /** Asks for the next page of each parent's children, side by side. */
  private List<Outcome> callAll(
      List<ChildListingsState.Child> children, long lastCallAt, OpenPass pass, long page) {
    List<CompletableFuture<Outcome>> calls =
        children.stream()
            .map(
                child ->
                    CompletableFuture.supplyAsync(
                        () -> call(child, paginator(child, pass, page), lastCallAt),
                        task -> new Thread(task).start()))
            .toList();
    return calls.stream().map(CompletableFuture::join).toList();
  }

  private Outcome call(ChildListingsState.Child child, Paginator paginator, long lastCallAt) {
    long askedAt = rateLimiter.await(lastCallAt);
    try {
      return new Outcome(
          child, listing.lister().list(paginator.pageRequest(child.state())), null, askedAt);
    } catch (PagekeelException | Lister.NoSuchParent e) {
      return new Outcome(child, null, e, askedAt);
    }
  }

  /**
   * Throws a permanent failure at once, and a transient one only if every call had one. Otherwise a
   * strict rate limit would never let a page through.
   */
  private void refuseFailures(List<Outcome> outcomes, OpenPass pass, long page) {
    List<PagekeelException> transientFailures = new ArrayList<>();
    for (Outcome outcome : outcomes) {
      if (outcome.failure() instanceof Lister.NoSuchParent absent
          && outcome.child().listedAgain()
          && firstTimeAt(pass, page).test("not-found")) {
        throw ErrorCode.BAD_REPLY.error(
            listing.lister()
                + " answered HTTP "
                + absent.status
                + " for the children of "
                + Json.write(outcome.child().parent())
                + ", which is still among the parents",
            "Check the job's URL and its rights, or leave that parent out of \"for_each\". Then run"
                + " the job again.");
      }
      if (outcome.failure() instanceof PagekeelException e
          && e.code() != ErrorCode.CURSOR_EXPIRED) {
        if (e.code().severity() != ErrorCode.Severity.TRANSIENT) {
          throw e.code()
              .error(
                  e.getMessage() + ", for the parent " + Json.write(outcome.child().parent()),
                  e.nextStep())
              .causedBy(e);
        }
        transientFailures.add(e);
      }
    }
    if (transientFailures.size() == outcomes.size()) {
      throw transientFailures.get(0);
    }
  }

  /**
   * Queues a parent whose call has failed: to be looked for if it was not found, or else retried.
   */
  private static void putBack(
      ChildListingsState state,
      Paginator paginator,
      ChildListingsState.Child child,
      RuntimeException failure) {
    if (!(failure instanceof PagekeelException coded)) {
      state.missing.add(child);
    } else if (coded.code() == ErrorCode.CURSOR_EXPIRED) {
      state.active.add(
          new ChildListingsState.Child(
              child.parent(), paginator.afterExpiry(child.state()), child.listedAgain()));
    } else {
      state.active.add(child);
      long wait = requireNonNullElse(coded.retryAfter(), Duration.ZERO).toMillis();
      state.notBefore = Math.max(state.notBefore, System.currentTimeMillis() + wait);
    }
  }

  /**
   * Takes parents from the queue until every lane has one. If parents have answered 404, it may
   * begin a new listing of the parents.
   */
  private void prepareNext(ChildListingsState state, OpenPass pass, long page) {
    if (state.parents != null) {
      return;
    }
    while (state.active.size() < lanes && state.queuePage < state.queuePages) {
      List<String> queued =
          state.queuePage == page
              ? state.found
              : ChildListingsState.at(pass, state.queuePage).found;
      while (state.active.size() < lanes && state.queueIndex < queued.size()) {
        state.active.add(
            new ChildListingsState.Child(
                queued.get(state.queueIndex), ListingState.START, /* listedAgain= */ false));
        state.queueIndex++;
      }
      if (state.queueIndex == queued.size()) {
        state.queuePage++;
        state.queueIndex = 0;
      }
    }
    if (!state.missing.isEmpty()
        && (state.active.isEmpty() || state.missing.size() >= MAX_MISSING)) {
      state.parents = ListingState.START;
      state.checks++;
    }
  }

  private Paginator paginator(ChildListingsState.Child child, OpenPass pass, long page) {
    return new Paginator(
        listing,
        rateLimiter,
        readModeOf(child.parent(), pass),
        child.parent(),
        "children of " + child.parent(),
        firstTimeAt(pass, page));
  }

  /**
   * The read mode for a parent's children. A parent that the last complete pass lacked is read
   * without the watermark.
   */
  private synchronized ReadMode readModeOf(String parent, OpenPass pass) {
    ReadMode reading = pass.plan().reading();
    if (!pass.buildsOnWatermark()) {
      return reading;
    }
    if (!knownFor.equals(pass.id())) {
      knownParents = KnownParents.before(pass);
      knownFor = pass.id();
    }
    return knownParents.contains(KnownParents.hash(parent))
        ? reading
        : new ReadMode(reading.byKey(), null, reading.changedBefore());
  }

  @Override
  End end(OpenPass pass, Receipt last) {
    ChildListingsState state = ChildListingsState.at(pass, last.page());
    if (pass.plan().reading().changedBefore() != null) {
      KnownParents.store(pass, state, last.page());
    }
    List<String> notes = new ArrayList<>(state.notes);
    if (state.gone > 0) {
      notes.add(
          state.gone
              + (state.gone == 1 ? " parent was" : " parents were")
              + " gone when the job came to list the children");
    }
    return new End(state.newest, notes, state.gone);
  }

  @Override
  List<String> sample() {
    FirstPageSample ofParents = FirstPageSample.of(parents, rateLimiter, null);
    String first = "for_each: " + ofParents.describe();
    return ofParents
        .firstId()
        .map(
            id ->
                List.of(
                    first,
                    "the children of "
                        + Json.write(id)
                        + ": "
                        + FirstPageSample.of(listing, rateLimiter, id).describe()))
        .orElse(List.of(first));
  }
}
