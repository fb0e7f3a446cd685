package io.pagekeel.internal.endpoint.tools;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.BrokenKeys;
import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.DatasetRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.InvertibleBloomFilter;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignedAnswer;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.endpoint.cursor.PageBounds;
import io.pagekeel.internal.endpoint.dataset.ChangeCounter;
import io.pagekeel.internal.endpoint.dataset.CommitBarrier;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.group.ServedGroup;
import io.pagekeel.internal.endpoint.group.TableDescriber;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.page.Pager;
import io.pagekeel.internal.endpoint.page.PlanRequest;
import io.pagekeel.internal.endpoint.page.UnreachableRowsCheck;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshot;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshots;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.dump.SchemaReader;
import io.pagekeel.internal.postgres.dump.SchemaVersion;
import io.pagekeel.internal.postgres.dump.Sequences;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A call of one of the tools that workers use. */
final class BulkCall {
  private static final int MAX_LANES = 64;
  private static final Set<String> POSITIVE_NUMBERS =
      Set.of("at_most", "lanes", "page_size", "page_bytes", "min_range_rows");

  private final Datasets datasets;
  private final HeldSnapshots snapshots;
  private final KeyRing keys;
  private final Call call;
  private final BulkTool tool;
  private final Arguments arguments;
  private final DatasetRequest request;

  BulkCall(Datasets datasets, HeldSnapshots snapshots, KeyRing keys, Call call) {
    this.keys = keys;
    this.snapshots = snapshots;
    this.datasets = datasets;
    this.call = call;
    this.tool =
        BulkTool.named(call.tool())
            .filter(known -> call.caller().bulk())
            .orElseThrow(
                () ->
                    ErrorCode.INVALID_ARGUMENT.error(
                        "client \""
                            + call.caller().client()
                            + "\" has no tool "
                            + Json.write(call.tool()),
                        "Use a tool that tools/list shows. A job needs a client with \"bulk:"
                            + " true\"."));
    refuseOtherRelease(call);
    this.arguments = new Arguments(call.arguments(), tool.argumentNames());
    POSITIVE_NUMBERS.forEach(arguments::positive);
    this.request = arguments.as(DatasetRequest.class);
  }

  /**
   * Refuses a worker of another release. It comes before other checks, because such a worker may
   * send unknown arguments.
   */
  private static void refuseOtherRelease(Call call) {
    JsonNode protocol = call.arguments().path("protocol");
    if ((call.fromWorker() || !protocol.isMissingNode())
        && protocol.asInt() != BulkTools.PROTOCOL) {
      throw BulkTools.otherRelease();
    }
  }

  ToolResult answer() {
    return switch (tool) {
      case DESCRIBE -> ToolResult.of(describe());
      case TABLES -> signed(tables());
      case COUNT -> ToolResult.of(Map.of("rows", count(arguments.as(BulkArguments.Count.class))));
      case PLAN -> plan(arguments.as(BulkArguments.PlanPass.class));
      case READ -> page(arguments.as(BulkArguments.ReadPage.class));
      case BARRIER ->
          ToolResult.of(barrier().await(arguments.as(BulkArguments.Barrier.class).token()));
      case OPEN_SNAPSHOT ->
          ToolResult.of(openSnapshot(arguments.as(BulkArguments.OpenSnapshot.class)));
      case RENEW_SNAPSHOT -> renewSnapshot();
      case COUNT_CHANGES ->
          ToolResult.of(countChanges(arguments.as(BulkArguments.CountChanges.class)));
      case HASH_KEYS -> ToolResult.of(hashKeys(arguments.as(BulkArguments.HashKeys.class)));
      case BROKEN_KEYS -> ToolResult.of(brokenKeys(arguments.as(BulkArguments.BrokenKeys.class)));
      case SCHEMA -> signed(SchemaReader.read(databaseOfSchema()));
      case SCHEMA_VERSION -> ToolResult.of(Map.of("version", schemaVersion()));
      case SEQUENCES -> ToolResult.of(Sequences.read(databaseOfSchema()));
      case RELEASE -> release(arguments.as(BulkArguments.Release.class));
    };
  }

  private ToolResult signed(Object content) {
    SignedAnswer answer = SignedAnswer.of(call.requestKey(), content);
    return ToolResult.signed(answer, keys.signer().sign(answer), ByteBuffer.allocate(0));
  }

  private Optional<ServedGroup> group() {
    return datasets.group(call.caller(), request.dataset());
  }

  private Pager pager() {
    return datasets.pager(call.caller(), request.dataset());
  }

  private @Nullable HeldSnapshot snapshot() {
    String token = request.heldSnapshot();
    return token == null ? null : snapshots.use(token, database(), call.caller());
  }

  private Query query() {
    HeldSnapshot snapshot = snapshot();
    return new Query(
        call.caller(),
        arguments.object("filters"),
        request.columns(),
        List.of(),
        request.readMode(),
        request.keys(),
        call.subject()::listing,
        snapshot);
  }

  private Scope describe() {
    ServedDataset dataset = pager().dataset();
    dataset.refresh();
    return dataset.select(query()).scope();
  }

  private SourceTables tables() {
    return group()
        .map(group -> group.describe(call.caller()))
        .orElseGet(() -> TableDescriber.describe(pager().dataset()));
  }

  private long count(BulkArguments.Count count) {
    return pager()
        .dataset()
        .read(query(), (selection, tx) -> selection.count(tx.connection(), count.atMost()));
  }

  private Database database() {
    return group().map(ServedGroup::database).orElseGet(() -> pager().dataset().database());
  }

  private SourceSnapshot openSnapshot(BulkArguments.OpenSnapshot open) {
    DatasetSpec spec =
        group().map(group -> group.spec().shared()).orElseGet(() -> pager().dataset().spec());
    return spec.holdsSnapshot(open.wanted())
        ? snapshots.take(database(), call.caller(), open.closing())
        : HeldSnapshots.describe(database());
  }

  private ToolResult renewSnapshot() {
    snapshots.renew(arguments.requiredText("held_snapshot"), database(), call.caller());
    return ToolResult.of(Map.of("renewed", true));
  }

  private RowChangeCount countChanges(BulkArguments.CountChanges since) {
    return pager()
        .dataset()
        .read(
            query(),
            (selection, tx) -> {
              UnreachableRowsCheck.refuseHiddenRows(selection, tx.connection());
              return ChangeCounter.count(selection, since, tx.connection());
            });
  }

  private InvertibleBloomFilter hashKeys(BulkArguments.HashKeys hash) {
    return pager()
        .dataset()
        .read(
            query(),
            (selection, tx) -> ChangeCounter.hashKeys(selection, hash.capacity(), tx.connection()));
  }

  private BrokenKeys brokenKeys(BulkArguments.BrokenKeys asked) {
    return group()
        .map(group -> group.brokenKeys(call.caller(), snapshot(), asked.withTablesLeftOut()))
        .orElseGet(() -> new BrokenKeys(List.of()));
  }

  /**
   * The definitions cover more than a group's tables, so the operator must have asked for them to
   * be served.
   */
  private Database databaseOfSchema() {
    Identity caller = call.caller();
    return group()
        .filter(
            group ->
                group.spec().servesSchema()
                    && caller.tenant() == null
                    && caller.environment() == null)
        .map(ServedGroup::database)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_CONFIGURATION.error(
                    "dataset "
                        + Json.write(request.dataset())
                        + " does not serve its database's schema to client \""
                        + caller.client()
                        + "\"",
                    "At the endpoint, give a dataset with \"tables\" the key \"full_schema: true\"."
                        + " Read it as a client that has no tenant or environment."));
  }

  private String schemaVersion() {
    Database database = databaseOfSchema();
    HeldSnapshot snapshot = snapshot();
    Database.Work<String> read = tx -> SchemaVersion.read(tx.connection());
    return snapshot == null
        ? database.transact(Database.Session.PLAIN, read)
        : snapshot.transact(Database.Session.PLAIN, /* readsClock= */ false, read);
  }

  private CommitBarrier barrier() {
    return group().map(ServedGroup::barrier).orElseGet(() -> pager().dataset().barrier());
  }

  private ToolResult release(BulkArguments.Release release) {
    if (release.snapshot() == null) {
      snapshots.release(arguments.requiredText("held_snapshot"), database(), call.caller());
    } else {
      pager().release(query(), release.snapshot());
    }
    return ToolResult.of(Map.of("released", true));
  }

  private ToolResult page(BulkArguments.ReadPage read) {
    PageFormat format =
        new PageFormat(
            requireNonNullElse(read.format(), RowFormat.JSONL),
            read.types(),
            requireNonNullElse(read.pageBytes(), PageFormat.USUAL_MAX_BYTES));
    PageBounds bounds = new PageBounds(read.after(), read.until(), read.snapshot(), null);
    SignedPage page =
        new PageCall(call, bounds, read.cursor(), read.pageSize(), read.scope(), read.earlier())
            .page(pager(), query(), format, /* forJob= */ true, List.of());
    ToolResult result = ToolResult.signed(page.evidence(), page.statement(), page.rows());
    boolean isBinary = format.rows() == RowFormat.PARQUET || format.rows() == RowFormat.COPY;
    return isBinary || read.base64() ? result.inBase64() : result;
  }

  private ToolResult plan(BulkArguments.PlanPass plan) {
    Pager pager = pager();
    PageFormat format =
        new PageFormat(
            requireNonNullElse(plan.format(), RowFormat.JSONL),
            typesFor(pager.dataset(), plan.types()),
            plan.scales(),
            PageFormat.USUAL_MAX_BYTES);
    SignedPlan signed =
        pager.plan(
            new PlanRequest(
                query(),
                plan.pass(),
                format,
                Math.min(MAX_LANES, requireNonNullElse(plan.lanes(), 1)),
                requireNonNullElse(plan.pageSize(), 1),
                requireNonNullElse(plan.minRangeRows(), 1),
                plan.since(),
                plan.earlier(),
                plan.extendsLastRange()));
    return ToolResult.signed(signed.plan(), signed.statement(), ByteBuffer.allocate(0));
  }

  /**
   * The job's types for the columns that this table has. Those of a group are for all its tables.
   */
  private Map<String, String> typesFor(ServedDataset dataset, Map<String, String> asked) {
    Map<String, String> types = new TreeMap<>(asked);
    boolean isOfGroup = !datasets.pagers().containsKey(request.dataset());
    if (isOfGroup) {
      types.keySet().removeIf(column -> dataset.refresh().relation().findColumn(column).isEmpty());
    }
    return types;
  }
}
