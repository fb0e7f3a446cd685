package io.pagekeel.internal.activities.engine.dataset;

import static java.util.Objects.requireNonNull;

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
import io.pagekeel.internal.contract.InvertibleBloomFilter;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SequenceValues;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.workflows.Position;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

  @Override
  public SignedPlan plan(
      String pass,
      PageFormat format,
      ReadSettings pace,
      ReadMode reading,
      @Nullable SourceBaseline since) {
    return new DatasetPlans(this).plan(pass, format, pace, reading, since, null);
  }

  @Override
  public SignedPlan planAfter(String pass, PageFormat format, ReadSettings pace, OpenPass earlier) {
    return new DatasetPlans(this).plan(pass, format, pace, earlier.plan().reading(), null, earlier);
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
    return new DatasetPages(this, pass.plan())
        .read(at, keyBefore(pass, at), pageSize, maxBytes, null);
  }

  @Override
  public Page readAgain(OpenPass pass, Position at, int pageSize, int maxBytes, Receipt earlier) {
    return new DatasetPages(this, pass.plan())
        .read(at, keyBefore(pass, at), pageSize, maxBytes, earlier.statement());
  }

  /** The key after which the page at this position begins. Null at the start of the first range. */
  private static @Nullable Key keyBefore(OpenPass pass, Position at) {
    Plan.Range range = pass.plan().ranges().get(at.range());
    return at.page() == 0 ? range.after() : new Key(requireNonNull(at.lastKey()));
  }

  /** Rows of the pass's listing as CSV, apart from its pages. */
  public SignedPage rows(Plan plan, @Nullable Key after, @Nullable Key until, int pageSize) {
    return new DatasetPages(this, plan).between(after, until, pageSize);
  }

  /** The rows that have these keys now, as CSV, in this run's window or not. */
  public SignedPage lookUp(Plan plan, List<Key> keys) {
    return new DatasetPages(this, plan).withKeys(keys);
  }

  @Override
  public void release(Plan plan) {
    new DatasetPlans(this).release(plan);
  }

  DatasetRequest request(ReadMode reading) {
    return DatasetRequest.of(dataset, filters, reading, heldSnapshot);
  }

  DatasetRequest request(Plan plan) {
    // A spool has its own copy of the rows, so reading it needs no held snapshot.
    DatasetSource reader = plan.snapshot() == null ? this : under(null);
    return reader.request(plan.reading()).withColumns(plan.definition().columnNames());
  }
}
