package io.pagekeel.internal.activities.apis.listing;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.SourceConclusion;
import io.pagekeel.internal.activities.engine.source.BarrierPoll;
import io.pagekeel.internal.activities.engine.source.ItemLookup;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.engine.source.ScopeChanges;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.BarrierStatus;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.parquet.ParquetFooter;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Position;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an external listing as one range. A page holds only the items whose ids the ledger lacks,
 * so it can always list again from the start.
 *
 * @param request a hash of all that decides which items it has
 */
public record ListingSource(
    ListingReader reader,
    String request,
    RowFormat format,
    ListingRun run,
    Optional<ItemLookup> itemLookup)
    implements Source {
  private static final String CURSOR_IN_LEDGER = "ledger";

  @Override
  public Scope describe(ReadMode reading) {
    return new Scope(
        "listing",
        "",
        reader.listing.lister().toString(),
        List.of(),
        List.of(),
        format == RowFormat.JSONL ? List.of() : items().fields(),
        true,
        Consistency.LIVE,
        run.tenant(),
        run.environment(),
        new TreeMap<>(),
        Stream.concat(
                Stream.of("the request " + Digests.id(request, items().id().toString())),
                run.conditions())
            .toList(),
        run.restrict(items().layout(format)),
        null);
  }

  @Override
  public SignedPlan plan(
      String pass,
      PageFormat pages,
      ReadSettings settings,
      ReadMode reading,
      @Nullable SourceBaseline since) {
    if (reading.changedFrom() != null
        && reading.changedBefore() != null
        && Instant.parse(reading.changedFrom()).isAfter(Instant.parse(reading.changedBefore()))) {
      throw ApiTimestamps.clockWentBack("the watermark", "the worker's clock");
    }
    return planOf(pass, describe(reading), items(), pages, reading);
  }

  /** The plan of a pass in one range, which nobody signs. */
  static SignedPlan planOf(
      String pass, Scope scope, ItemMapping items, PageFormat pages, ReadMode reading) {
    boolean isParquet = pages.rows() == RowFormat.PARQUET;
    Plan plan =
        new Plan(
            Plan.KIND,
            Plan.VERSION,
            pass,
            scope.hash(),
            scope,
            reading,
            true,
            pages.rows(),
            isParquet ? ParquetFooter.MAGIC : items.header(pages.rows()),
            List.of(new Plan.Range(null, null)),
            null,
            null,
            0,
            false,
            null,
            isParquet ? ParquetItems.columns(items, pages) : null,
            null,
            null);
    return new SignedPlan(Signed.unsigned(plan), plan);
  }

  /** An API has no transactions to wait for, so the barrier passes at once, at the current time. */
  @Override
  public Optional<BarrierPoll> barrier() {
    if (reader.listing.changedAt() == null) {
      return Optional.empty();
    }
    return Optional.of(
        token ->
            new BarrierStatus(Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(), null, null));
  }

  @Override
  public void checkUnchanged(SignedPlan unfinished, RowFormat rows) {
    ScopeChanges.refuse(unfinished.plan(), describe(ReadMode.AS_ORDERED), rows);
  }

  @Override
  public Page read(OpenPass pass, Position at, int pageSize, int maxBytes) {
    Scope scope = describe(ReadMode.AS_ORDERED);
    if (!pass.plan().scope().equals(scope.hash())) {
      ScopeChanges.refuse(pass.plan(), scope, format);
    }
    ListingReader.Read read = reader.read(pass, at);
    read.items().forEach(item -> run.refuseUnlessOwned(item.id(), item.json(), items()));
    ItemPage rows = ItemPage.of(items(), pass.plan());
    read.items().forEach(item -> rows.add(item.id(), item.json()));
    SignedPage page =
        new UnsignedEvidence(
                pass.plan(),
                at.page(),
                pageSize,
                read.more(),
                read.hasCursor() ? CURSOR_IN_LEDGER : null,
                Instant.ofEpochMilli(read.askedAt()))
            .over(rows.finish(), read.items().size());
    return new Page(Receipt.of(at, page).with(Json.MAPPER.valueToTree(read.state())), page.rows());
  }

  /**
   * The watermark is the latest change time that was delivered. Without any, it stays where it was.
   */
  @Override
  public SourceConclusion conclude(OpenPass pass) {
    Receipt last =
        pass.ledger()
            .last(pass.id(), 0)
            .orElseThrow(
                () ->
                    pass.ledger().mayGoBack()
                        ? LedgerRecords.wentBack()
                        : pass.lacks("the last page"));
    ListingReader.End end = reader.end(pass, last);
    String watermark = ListingProgress.later(pass.plan().reading().changedFrom(), end.newest());
    return new SourceConclusion(
        watermark,
        end.notes().isEmpty() ? null : new PassResult.Remarks(end.notes(), end.parentsGone()));
  }

  @Override
  public List<String> sample() {
    return run.hasArguments()
        ? reader.sample()
        : List.of("not asked for, since the job takes parameters");
  }

  @Override
  public SignatureVerifier trust() {
    return SignatureVerifier.UNSIGNED;
  }

  @Override
  public void release(Plan plan) {
    reader.index.forget(plan.pass());
  }

  private ItemMapping items() {
    return reader.listing.items();
  }
}
