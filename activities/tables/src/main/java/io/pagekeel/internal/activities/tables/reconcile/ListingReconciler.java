package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.engine.repair.Repairer;
import io.pagekeel.internal.activities.engine.source.ItemLookup;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.AlteringTriggers;
import io.pagekeel.internal.activities.tables.write.ListingWindow;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.ValueConversionCheck;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.Totals;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares an API with a table. It stores the whole listing first, since only a complete one shows
 * which rows are extra.
 */
public final class ListingReconciler extends StoredListing implements Repairer {
  private static final String KIND = "listing began";

  private final Optional<ItemLookup> api;
  private final ReconcileSettings settings;

  /**
   * When a pass began, as the target tells time.
   *
   * @param horizon no row that was written since has an older xmin
   */
  private record Began(int version, String pass, long horizon) {}

  /** Takes the columns by which an item finds its row, or none for the table's key. */
  public ListingReconciler(
      Source source,
      TargetTable table,
      List<String> match,
      TableLedger ledger,
      ReconcileSettings settings,
      WritePolicy policy) {
    super(new ItemsTable(table, match, policy), ledger);
    this.api = source.itemLookup();
    this.settings = settings;
  }

  @Override
  public void check() {
    settings.report().checkPlace();
    super.check();
  }

  @Override
  public Target prepare(Scope scope) {
    if (api.isPresent() && idColumn(scope) == null) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"one\" asks for an item by its id, and none of the job's \"columns\" holds that",
          "Map the pointer of \"id\" to a column.");
    }
    return super.prepare(scope);
  }

  private static @Nullable String idColumn(Scope scope) {
    List<String> key = scope.layout().key();
    return key.size() == 1 ? key.get(0) : null;
  }

  @Override
  public void checkPlan(Plan plan) {
    settings.readers().requireDelivered(settings.report());
    prepare(plan.definition());
    ledger.headOrCreate();
    ledger.setRecord(
        KIND,
        new Began(
            LedgerRecords.VERSION,
            plan.pass(),
            database()
                .transact(Database.Session.PLAIN, tx -> StagedItems.horizon(tx.connection()))));
  }

  @Override
  public boolean owesLines() {
    return settings.readers().areOwedLines(settings.report(), ledger);
  }

  @Override
  public List<String> alteringTriggers() {
    return settings.repair() ? AlteringTriggers.of(table.table()) : List.of();
  }

  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    Totals totals = Totals.of(ledger.transactions(pass).verify(trust));
    Scope scope = pass.plan().definition();
    TableMapping target = table.fitting(scope);
    pass.requireTarget(ItemsTable.identity(target));
    StagedItems items = new StagedItems(database(), ledger, target, idColumn(scope));
    try {
      StagedItems.Progress listed =
          items
              .resumable(pass.id())
              .orElseGet(
                  () ->
                      items.begin(
                          pass.id(), connection -> stageListing(connection, pass, totals, items)));
      StagedItems.Progress asked = askAgain(items, listed);
      XminHorizon horizon =
          new XminHorizon(api.isPresent() ? asked.horizon() : began(pass).horizon());
      ledger
          .transactions(pass)
          .finish(
              TableLedger.UNHURRIED.repeatable(),
              totals,
              connection -> {
                if (!items.isWhole(connection, asked)) {
                  throw StagedItems.overtaken();
                }
                return conclude(comparison(connection, items), pass, totals, horizon);
              });
    } catch (PagekeelException e) {
      if (e.code().severity() != ErrorCode.Severity.TRANSIENT
          && e.code() != ErrorCode.PASS_OUTDATED
          && e.code() != ErrorCode.INTERRUPTED
          && e.code() != ErrorCode.UNAUTHORIZED) {
        // Whoever mends the cause may have mended it in the API.
        pass.outdate(
            "the API is listed again, because the last listing could not be compared or repaired");
      }
      throw e;
    }
  }

  private Began began(OpenPass pass) {
    return ledger
        .record(KIND, Began.class)
        .filter(began -> began.pass().equals(pass.id()))
        .orElseThrow(
            () ->
                ErrorCode.TARGET_CHANGED.error(
                    "the ledger does not say when the unfinished pass began",
                    "Run the job again."));
  }

  private Sql stageListing(Connection connection, OpenPass pass, Totals totals, StagedItems items)
      throws SQLException {
    TableMapping target = items.target();
    String staged = items.tables().rows();
    stage(connection, pass, totals.pages(), target, staged);
    new ListingWindow(connection, target).refuseIfNoItemFits(staged);
    if (api.isPresent()) {
      refuseRespelledIds(connection, pass, totals, items);
    }
    return api.isEmpty()
        ? Sql.of("select null::text[] limit 0")
        : comparison(connection, items).differingIds();
  }

  /** The API is asked for ids as the target spells them, and would not know 007 as 7. */
  private static void refuseRespelledIds(
      Connection connection, OpenPass pass, Totals totals, StagedItems items) throws SQLException {
    String id = requireNonNull(items.idColumn());
    Column column = items.target().table().exactColumn(id).orElseThrow();
    if (column.base().spelling().equals("text")) {
      return;
    }
    ValueConversionCheck check = new ValueConversionCheck(connection, items.target());
    readPages(
        connection,
        pass,
        totals.pages(),
        rows -> {
          Optional<List<String>> key = check.respelled(rows, List.of(column));
          if (key.isPresent()) {
            throw ErrorCode.TARGET_MISMATCH.error(
                items.target().name()
                    + " spells the id of "
                    + items.target().describeRow(key.get())
                    + " otherwise than the API, so \"one\" could not ask for it",
                "Give " + Sql.identifier(id) + " the type text, or remove \"one\" from the job.");
          }
        });
  }

  private StagedItems.Progress askAgain(StagedItems items, StagedItems.Progress progress) {
    if (progress.asked() == progress.wanted()) {
      return progress;
    }
    if (progress.asked() == 0) {
      items.refuseIfListedItemsAreUnknown(api.orElseThrow());
    }
    return items.askForTheRest(progress, api.orElseThrow());
  }

  private static ListingComparison comparison(Connection connection, StagedItems items)
      throws SQLException {
    return new ListingComparison(
        connection, items.target().reachingItsTypes(connection), items.tables(), items.idColumn());
  }

  private LedgerHead.Finished conclude(
      ListingComparison comparison, OpenPass pass, Totals totals, XminHorizon horizon)
      throws SQLException {
    Connection connection = comparison.connection();
    DifferenceStore findings = ledger.findings(connection, pass.id());
    Report report = new Report(settings, ledger.job(), pass.id(), Map.of("", findings));
    comparison.refuseUnmatchableItems();
    comparison.record(findings, horizon, api.isPresent());
    if (settings.repair()) {
      repair(comparison, findings, report, totals);
    }
    Differences found = findings.summary(0);
    LedgerHead.Finished finished = pass.finished(totals, found);
    report.write(comparison.target(), totals, found, finished.success().at(), /* complete= */ true);
    comparison.staged().dropAll(connection);
    return finished;
  }

  private void repair(
      ListingComparison comparison, DifferenceStore findings, Report report, Totals totals)
      throws SQLException {
    try {
      comparison.repair(findings, table.policy());
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.TOO_MANY_DELETES) {
        throw e;
      }
      report.write(
          comparison.target(),
          totals,
          findings.summary(0),
          Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
          /* complete= */ false);
      throw e.code()
          .error(
              e.getMessage(),
              "Check the API, and the report in "
                  + settings.report()
                  + ". If those rows should go, raise the job's \"max_delete\" and run it again.");
    }
  }

  @Override
  public Optional<RepairRequest.Result> repair(SingleJob job, RepairRequest request) {
    Scope scope = job.source().describe(ReadMode.BY_KEY);
    TableMapping target = table.fitting(scope);
    ApprovedRepair repair =
        new ApprovedRepair(database(), scope, target, ledger, settings, table.policy(), request);
    if (api.isEmpty()) {
      return repair.run(
          () ->
              new FreshListing(table, ledger.forComparisons(), target, repair.staged)
                  .list(job, request));
    }
    StagedItems items =
        new StagedItems(database(), ledger.forComparisons(), target, idColumn(scope));
    // What the API said for an earlier approval of this request is too old.
    String owner = Digests.id(request.id(), request.decidedAt());
    return repair.run(
        () -> {
          items.ledger().headOrCreate();
          StagedItems.Progress begun =
              items
                  .resumable(owner)
                  .orElseGet(
                      () ->
                          items.begin(
                              owner,
                              connection ->
                                  repair.valuesOf(connection, requireNonNull(items.idColumn()))));
          return items.askForTheRest(begun, api.get()).rows();
        });
  }

  private Database database() {
    return table.table().database();
  }
}
