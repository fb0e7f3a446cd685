package io.pagekeel.internal.activities.engine.ledger;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.storage.ReadAhead;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An unfinished pass, and its receipts.
 *
 * @param plan as it was signed, with the fingerprint that the pass has adopted if it had none
 */
public record OpenPass(Ledger ledger, StoredPlan stored, Plan plan, SourceConclusion conclusion) {
  private static final int LEAST_PAGES_IN_A_RANGE = 8;

  public static OpenPass in(Ledger ledger, String id) {
    return find(ledger, id).orElseThrow(() -> missing(ledger, id, "the plan"));
  }

  /** Empty if the ledger has no plan of that pass. */
  public static Optional<OpenPass> find(Ledger ledger, String id) {
    return ledger.plan(id).map(stored -> of(ledger, stored));
  }

  private static OpenPass of(Ledger ledger, StoredPlan stored) {
    Plan signed = stored.plan();
    Plan plan = stored.adopted() == null ? signed : signed.pinnedBy(stored.adopted());
    return new OpenPass(ledger, stored, plan, SourceConclusion.of(plan));
  }

  public OpenPass concluded(SourceConclusion end) {
    return new OpenPass(ledger, stored, plan, end);
  }

  /** Stores the source's fingerprint for a pass that began without one. */
  public OpenPass adopting(SourceFingerprint fingerprint) {
    StoredPlan adopted = stored.adopting(fingerprint);
    ledger.amend(id(), adopted);
    return of(ledger, adopted);
  }

  /** Has the next run that opens the job begin another pass, over every row. */
  public void outdate(String reason) {
    ledger.amend(id(), stored.outdatedBy(reason));
  }

  /** Whether it reads only the rows that changed since a watermark. */
  public boolean buildsOnWatermark() {
    return plan.reading().changedFrom() != null;
  }

  /** The error for a record that the pass must have, and that is missing. */
  public PagekeelException lacks(String what) {
    return missing(ledger, id(), what);
  }

  private static PagekeelException missing(Ledger ledger, String id, String what) {
    return ledger.head().filter(head -> id.equals(head.open())).isEmpty()
        ? LedgerRecords.closed()
        : LedgerRecords.damaged(what + " of the open pass in " + ledger + " is missing");
  }

  public boolean claim(String name) {
    return ledger.claim(id(), name);
  }

  public String id() {
    return plan.pass();
  }

  public Optional<Receipt> receipt(int range, long page) {
    return ledger.receipt(id(), range, page);
  }

  /** Where each range goes on for a run that asks for pages of {@code pageSize}. */
  public List<Position> positions(int pageSize) {
    List<Position> positions = new ArrayList<>();
    try (ReadAhead<Integer, Position> ends =
        new ReadAhead<>(
            IntStream.range(0, plan.ranges().size()).iterator(),
            ledger.readsAtOnce(),
            range -> position(range, pageSize))) {
      while (ends.hasNext()) {
        positions.add(ends.next());
      }
    }
    return List.copyOf(positions);
  }

  /** How far each range has come, for a caller that reads no page from there. */
  public List<Position> ends() {
    return positions(0);
  }

  private Position position(int range, int pageSize) {
    return ledger
        .last(id(), range)
        .map(last -> last.nextFor(pageSize))
        .orElse(Position.start(range));
  }

  /** Visits every receipt, in the order of the ranges and their pages. Nothing is verified. */
  public void forEachReceipt(Consumer<Receipt> visitor) {
    try (ReadAhead<PagePlace, Receipt> receipts =
        readAhead(PagePlace.before(ends()), this::requireReceipt)) {
      while (receipts.hasNext()) {
        visitor.accept(receipts.next());
      }
    }
  }

  private Receipt requireReceipt(PagePlace place) {
    return receipt(place.range(), place.page()).orElseThrow(() -> lacks(place.toString()));
  }

  private <T> ReadAhead<PagePlace, T> readAhead(
      Iterator<PagePlace> places, ReadAhead.Reader<PagePlace, T> reader) {
    return new ReadAhead<>(places, ledger.readsAtOnce(), reader);
  }

  private ReadAhead<PagePlace, Optional<Receipt>> receiptsAt(Iterator<PagePlace> places) {
    return readAhead(places, place -> receipt(place.range(), place.page()));
  }

  public Totals totals() {
    return Totals.of(ends());
  }

  /** Whether every range has been read to its end. */
  public boolean isComplete() {
    return ends().stream().allMatch(Position::done);
  }

  /**
   * Whether the rows past its bound should join its last range. A range of their own leaves the
   * page before it part full, which adds up once a pass is published and built on. But a range that
   * grows for ever is read by one lane.
   */
  public boolean growsItsLastRange() {
    List<Position> ranges = ends();
    long enough =
        Math.max(LEAST_PAGES_IN_A_RANGE, Totals.of(ranges).pages() / LEAST_PAGES_IN_A_RANGE);
    return isPublished(id()) && !ranges.isEmpty() && ranges.get(ranges.size() - 1).page() < enough;
  }

  private boolean isPublished(String pass) {
    return ledger.head().flatMap(head -> head.finishedAs(pass)).isPresent();
  }

  /** The instant of its plan, if all its pages so far are of that. */
  public Optional<String> asOf() {
    if (plan.asOf() == null) {
      return Optional.empty();
    }

    boolean isOfOneInstant =
        ledger.vouchesForInstant(id()) || ends().stream().allMatch(this::isOfItsInstant);
    return isOfOneInstant ? Optional.of(plan.asOf()) : Optional.empty();
  }

  private boolean isOfItsInstant(Position end) {
    // The latest pages are the likeliest to be of another snapshot.
    Iterator<PagePlace> latestFirst =
        LongStream.iterate(end.page() - 1, page -> page >= 0, page -> page - 1)
            .mapToObj(page -> new PagePlace(end.range(), page))
            .iterator();
    try (ReadAhead<PagePlace, Optional<Receipt>> receipts = receiptsAt(latestFirst)) {
      while (receipts.hasNext()) {
        if (receipts.next().filter(held -> plan.isOfItsInstant(held.evidence())).isEmpty()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Whether it was planned under the snapshot that has this id. */
  public boolean wasPlannedUnder(String snapshot) {
    return plan.instant() != null && plan.instant().id().equals(snapshot);
  }

  /** The complete pass whose unchanged pages this one takes over, if there is one. */
  public Optional<OpenPass> earlier() {
    String id = stored.earlier();
    return id == null
        ? Optional.empty()
        : Optional.of(of(ledger, ledger.plan(id).orElseThrow(() -> lacks("the earlier pass"))));
  }

  /** Whether it brings the pages of an unfinished pass to one instant. */
  public boolean isClosing() {
    String earlier = stored.earlier();
    return earlier != null && !isPublished(earlier);
  }

  public TableLayout layout() {
    return plan.definition().layout();
  }

  /** Refuses to go on if the target is no longer the one that has the pass's rows. */
  public void requireTarget(String identity) {
    if (!identity.equals(stored.target())) {
      throw ErrorCode.JOB_CHANGED.error(
          "the unfinished pass cannot go on: its target is another one or was made anew, or is now"
              + " written or compared in another way",
          "Undo that change to resume it, or discard it with --restart.");
    }
  }

  /** Checks that signed receipts tile the plan's ranges to their signed ends. */
  public void verify(SignatureVerifier trust) {
    verify(trust, receipt -> {});
  }

  /** The same, and visits each receipt in order once it is checked. Each is read once. */
  public void verify(SignatureVerifier trust, Consumer<Receipt> visitor) {
    trust.plan(stored.statement());
    for (Position end : ends()) {
      verifyRange(end, trust, visitor);
    }
  }

  private void verifyRange(Position end, SignatureVerifier trust, Consumer<Receipt> visitor) {
    int range = end.range();
    Key after = plan.ranges().get(range).after();
    boolean more = true;

    try (ReadAhead<PagePlace, Optional<Receipt>> receipts =
        receiptsAt(PagePlace.before(List.of(end)))) {
      for (long page = 0; more; page++) {
        Optional<Receipt> receipt = receipts.hasNext() ? receipts.next() : Optional.empty();
        if (receipt.isEmpty()) {
          throw invalid(range, page, "it is missing");
        }

        Evidence evidence = trust.page(receipt.get().statement());
        Optional<String> objection = plan.objection(evidence, range, page, after);
        if (objection.isPresent()) {
          throw invalid(range, page, objection.get());
        }
        if (conclusion.asOf() != null && !plan.isOfItsInstant(evidence)) {
          throw invalid(range, page, "it is not of the instant that the pass claims");
        }

        visitor.accept(receipt.get());
        after = evidence.lastKey();
        more = evidence.hasMore();
      }
    }
  }

  private static PagekeelException invalid(int range, long page, String reason) {
    return ErrorCode.PROOF_INVALID.error(
        "range " + (range + 1) + ", page " + (page + 1) + ": " + reason,
        "Begin again with --restart.");
  }

  /** What the head records when this pass ends now. */
  public LedgerHead.Finished finished(Totals totals, @Nullable Differences differences) {
    return finished(totals, differences, 0, 0);
  }

  public LedgerHead.Finished finished(
      Totals totals, @Nullable Differences differences, long altered, long leftAlone) {
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    // The next pass must offer the altered rows again, so it begins where this one did.
    String watermark = altered > 0 ? plan.reading().changedFrom() : conclusion.watermark();
    PassResult success =
        new PassResult(
            now,
            watermark,
            differences,
            altered,
            leftAlone,
            0,
            null,
            conclusion.remarks(),
            null,
            conclusion.asOf(),
            conclusion.snapshotsLost(),
            0);
    return new LedgerHead.Finished(
        id(), totals, success, stored.lineage(), plan.baseline(), stored.notes());
  }
}
