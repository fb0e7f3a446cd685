package io.pagekeel.internal.activities.engine.dataset;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.source.BarrierPoll;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.engine.source.SnapshotSource;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.BarrierStatus;
import io.pagekeel.internal.contract.BrokenKeys;
import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.DatasetRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.InvertibleBloomFilter;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SequenceValues;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.workflows.Position;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A dataset behind an endpoint. Whatever it returns is signed by a trusted key, and was asked for.
 *
 * @param window the names of those filters whose values belong to this run, and not to the whole
 *     job
 * @param heldSnapshot the token of the snapshot that it reads under, if any
 */
public record DatasetSource(
    EndpointConnection endpoint,
    SignatureVerifier trust,
    String dataset,
    Map<String, JsonNode> filters,
    Set<String> window,
    @Nullable String heldSnapshot)
    implements Source {
  /** For the rows as they are at each call. */
  public DatasetSource(
      EndpointConnection endpoint,
      SignatureVerifier trust,
      String dataset,
      Map<String, JsonNode> filters,
      Set<String> window) {
    this(endpoint, trust, dataset, filters, window, null);
  }

  private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration PLAN_TIMEOUT = Duration.ofHours(6);

  /**
   * These errors usually mean that the job or the dataset was edited, so the job looks for such an
   * edit to report.
   */
  private static final Set<ErrorCode> SIGNS_OF_AN_EDIT =
      Set.of(
          ErrorCode.BAD_REPLY,
          ErrorCode.CURSOR_SCOPE_MISMATCH,
          ErrorCode.INVALID_ARGUMENT,
          ErrorCode.ROWS_UNREACHABLE);

  @Override
  public SignedPlan plan(
      String pass,
      PageFormat format,
      ReadSettings pace,
      ReadMode reading,
      @Nullable SourceBaseline since) {
    return plan(pass, format, pace, reading, since, null);
  }

  @Override
  public SignedPlan planAfter(String pass, PageFormat format, ReadSettings pace, OpenPass earlier) {
    return plan(pass, format, pace, earlier.plan().reading(), null, earlier);
  }

  private SignedPlan plan(
      String pass,
      PageFormat format,
      ReadSettings pace,
      ReadMode reading,
      @Nullable SourceBaseline since,
      @Nullable OpenPass earlier) {
    BulkArguments.PlanPass arguments =
        new BulkArguments.PlanPass(
            pass,
            format.rows(),
            format.types(),
            format.scales(),
            pace.lanes(),
            pace.pageSize(),
            pace.minRangeRows(),
            since,
            earlier == null ? null : earlier.stored().statement(),
            earlier != null && earlier.growsItsLastRange());
    Signed statement =
        calls().call(BulkTools.PLAN, request(reading), arguments, pass, PLAN_TIMEOUT).signed();
    Plan plan = trust.plan(statement);
    Scope scope = plan.definition();
    boolean isThisPass =
        plan.pass().equals(pass)
            && plan.format() == format.rows()
            && plan.reading().equals(reading);
    boolean isThisListing =
        scope.dataset().equals(dataset) && scope.filters().keySet().equals(filters.keySet());
    if (!isThisPass || !isThisListing) {
      throw BulkCalls.notAsked("plan", "it is for another pass, dataset, filter or format");
    }
    return new SignedPlan(statement, plan);
  }

  @Override
  public void checkUnchanged(SignedPlan unfinished, RowFormat format) {
    new DatasetChanges(this).checkUnchanged(unfinished, format);
  }

  @Override
  public Optional<SourceFingerprint> pinFor(Plan plan) {
    return new DatasetChanges(this).pinFor(plan);
  }

  @Override
  public void checkAtEnd(Plan plan) {
    new DatasetChanges(this).checkAtEnd(plan);
  }

  @Override
  public Scope describe(ReadMode reading) {
    return calls().ask(BulkTools.DESCRIBE, request(reading), Scope.class);
  }

  Scope describe(ReadMode reading, List<String> columns) {
    return calls().ask(BulkTools.DESCRIBE, request(reading).withColumns(columns), Scope.class);
  }

  @Override
  public Optional<BarrierPoll> barrier() {
    return Optional.of(this::awaitBarrier);
  }

  private BarrierStatus awaitBarrier(@Nullable String token) {
    return calls()
        .ask(
            BulkTools.BARRIER,
            request(ReadMode.AS_ORDERED),
            new BulkArguments.Barrier(token),
            BarrierStatus.class);
  }

  @Override
  public Optional<RowLookup> lookup(Scope scope) {
    return Optional.of(new DatasetLookup(this, scope));
  }

  /** The tables that the dataset stands for now. */
  public SourceTables tables() {
    return calls().askSigned(BulkTools.TABLES, request(ReadMode.AS_ORDERED), SourceTables.class);
  }

  @Override
  public DatasetSource under(@Nullable String snapshot) {
    return new DatasetSource(endpoint, trust, dataset, filters, window, snapshot);
  }

  @Override
  public boolean isUnderSnapshot() {
    return heldSnapshot != null;
  }

  @Override
  public Optional<SnapshotSource> snapshots() {
    return Optional.of(new DatasetSnapshots(under(null)));
  }

  /**
   * Returns the table's version. If that is still {@code version}, and the horizon can be trusted,
   * it also counts the rows that were written since.
   */
  public RowChangeCount countChanges(@Nullable Long horizon, @Nullable String version) {
    return calls()
        .ask(
            BulkTools.COUNT_CHANGES,
            request(ReadMode.BY_KEY),
            new BulkArguments.CountChanges(horizon, version),
            RowChangeCount.class);
  }

  public InvertibleBloomFilter hashKeys(int capacity) {
    return calls()
        .ask(
            BulkTools.HASH_KEYS,
            request(ReadMode.BY_KEY),
            new BulkArguments.HashKeys(capacity),
            InvertibleBloomFilter.class);
  }

  /** Takes whether to look at the keys that point to tables outside the group. */
  public BrokenKeys brokenKeys(boolean withTablesLeftOut) {
    return calls()
        .ask(
            BulkTools.BROKEN_KEYS,
            request(ReadMode.AS_ORDERED),
            new BulkArguments.BrokenKeys(withTablesLeftOut),
            BrokenKeys.class);
  }

  /** The definitions of this group's database, as they are now. */
  public Schema schema() {
    return calls().askSigned(BulkTools.SCHEMA, request(ReadMode.AS_ORDERED), Schema.class);
  }

  public String schemaVersion() {
    return calls()
        .ask(BulkTools.SCHEMA_VERSION, request(ReadMode.AS_ORDERED), JsonNode.class)
        .path("version")
        .asText();
  }

  public SequenceValues sequences() {
    return calls().ask(BulkTools.SEQUENCES, request(ReadMode.AS_ORDERED), SequenceValues.class);
  }

  /** The dataset of one table of this group. */
  public DatasetSource member(String name) {
    return new DatasetSource(endpoint, trust, name, filters, window, heldSnapshot);
  }

  /**
   * This source without the filters that belong to one run, so that it has the rows of all the
   * job's runs.
   */
  DatasetSource withoutWindow() {
    return new DatasetSource(
        endpoint,
        trust,
        dataset,
        Map.copyOf(Maps.filterKeys(filters, name -> !window.contains(name))),
        Set.of(),
        heldSnapshot);
  }

  public long count() {
    return count(request(ReadMode.AS_ORDERED), null);
  }

  public boolean hasMoreRowsThan(long rows) {
    return count(request(ReadMode.AS_ORDERED), rows + 1) > rows;
  }

  /** How many of these keys of the pass's order have a row now. */
  public long countOf(Plan plan, List<Key> keys) {
    return count(request(plan.reading()).withKeys(keys), null);
  }

  private long count(DatasetRequest request, @Nullable Long atMost) {
    return calls()
        .ask(BulkTools.COUNT, request, new BulkArguments.Count(atMost), JsonNode.class)
        .path("rows")
        .asLong();
  }

  BulkCalls calls() {
    return new BulkCalls(endpoint, trust);
  }

  @Override
  public Page read(OpenPass pass, Position at, int pageSize, int maxBytes) {
    return read(pass, at, pageSize, maxBytes, null);
  }

  @Override
  public Page readAgain(OpenPass pass, Position at, int pageSize, int maxBytes, Receipt earlier) {
    return read(pass, at, pageSize, maxBytes, earlier.statement());
  }

  private Page read(
      OpenPass pass, Position at, int pageSize, int maxBytes, @Nullable Signed earlier) {
    Plan plan = pass.plan();
    Plan.Range range = plan.ranges().get(at.range());
    Key after = at.page() == 0 ? range.after() : new Key(requireNonNull(at.lastKey()));
    Map<String, String> types =
        Stream.ofNullable(plan.parquet())
            .flatMap(List::stream)
            .collect(toMap(ParquetColumn::name, ParquetColumn::type));
    boolean byKey = at.cursor() == null;
    BulkArguments.ReadPage read =
        new BulkArguments.ReadPage(
            plan.format(),
            types,
            pageSize,
            maxBytes,
            at.cursor(),
            byKey ? after : null,
            byKey ? range.until() : null,
            byKey ? plan.snapshot() : null,
            null,
            true,
            earlier);
    Supplier<SignedPage> call =
        () ->
            calls()
                .page(
                    request(plan),
                    read,
                    plan.requestKey(at.range(), at.page()),
                    evidence -> objection(plan, evidence, at, after));
    try {
      SignedPage page = namingEdits(plan, call);
      return new Page(Receipt.of(at, page), page.rows());
    } catch (PagekeelException e) {
      boolean wasUndone = e.code() == ErrorCode.CURSOR_SCOPE_MISMATCH && plan.snapshot() == null;
      throw wasUndone ? undoneChange(at).causedBy(e) : e;
    }
  }

  /**
   * Why the page is not the next one of the plan, if it is not. If the source was altered, it
   * throws the error that the endpoint gives for a cursor.
   */
  private static Optional<String> objection(
      Plan plan, Evidence evidence, Position at, @Nullable Key after) {
    if (evidence.sourcePin() == null || !plan.isOfItsSource(evidence)) {
      throw ErrorCode.CURSOR_SCOPE_MISMATCH.error("the source was altered", "Run the job again.");
    }
    return plan.objection(evidence, at.range(), at.page(), after);
  }

  /**
   * The error for a change of the source that has been undone since. It makes the workflow ask for
   * the page again, by key.
   */
  private static PagekeelException undoneChange(Position at) {
    ErrorCode code = at.cursor() == null ? ErrorCode.UNAVAILABLE : ErrorCode.CURSOR_EXPIRED;
    return code.error(
        "a page met an altered source, which is now as the pass began with it",
        "Check that the URL always leads to the same database, and run the job again.");
  }

  /** Rows of the pass's listing as CSV, apart from its pages. */
  public SignedPage rows(Plan plan, @Nullable Key after, @Nullable Key until, int pageSize) {
    return aside(
        plan,
        request(plan),
        BulkArguments.ReadPage.between(after, until, RowFormat.CSV, pageSize),
        plan.scope(),
        evidence ->
            Objects.equals(after, evidence.after()) && Objects.equals(until, evidence.until()));
  }

  /** The rows that have these keys now, as CSV, in this run's window or not. */
  public SignedPage lookUp(Plan plan, List<Key> keys) {
    DatasetSource wholeJob = withoutWindow();
    Scope scope =
        window.isEmpty()
            ? plan.definition()
            : wholeJob.describe(plan.reading(), plan.definition().columnNames());
    return aside(
        plan,
        wholeJob.request(plan).withKeys(keys),
        BulkArguments.ReadPage.between(null, null, RowFormat.CSV, keys.size()),
        scope.narrowedTo(keys).hash(),
        evidence -> evidence.after() == null);
  }

  private SignedPage aside(
      Plan plan,
      DatasetRequest request,
      BulkArguments.ReadPage read,
      String scope,
      Predicate<Evidence> inPlace) {
    return namingEdits(plan, () -> calls().pageAside(request, read, scope, inPlace));
  }

  private SignedPage namingEdits(Plan plan, Supplier<SignedPage> page) {
    try {
      return page.get();
    } catch (PagekeelException e) {
      if (SIGNS_OF_AN_EDIT.contains(e.code())) {
        new DatasetChanges(this).refuseChanges(plan, plan.format());
      }
      throw e;
    }
  }

  /** Frees the pass's spool. If the endpoint cannot be reached, the spool expires by itself. */
  @Override
  public void release(Plan plan) {
    if (plan.snapshot() == null) {
      return;
    }
    try {
      calls()
          .call(
              BulkTools.RELEASE,
              request(plan),
              new BulkArguments.Release(plan.snapshot()),
              plan.pass(),
              RELEASE_TIMEOUT);
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(DatasetSource.class).debug("snapshot not released", e);
    }
  }

  DatasetRequest request(ReadMode reading) {
    return DatasetRequest.of(dataset, filters, reading, heldSnapshot);
  }

  private DatasetRequest request(Plan plan) {
    // A spool has its own copy of the rows, so reading it needs no held snapshot.
    DatasetSource reader = plan.snapshot() == null ? this : under(null);
    return reader.request(plan.reading()).withColumns(plan.definition().columnNames());
  }
}
