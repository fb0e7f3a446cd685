package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.MappingIterator;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.engine.repair.Repairer;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.ledger.PageRow;
import io.pagekeel.internal.activities.tables.ledger.PassTransactions;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.AlteringTriggers;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetChangeDetector;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RangeChecksum;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.Totals;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The mode that compares. Its pages are checksums, and committing one compares its keys with the
 * target's, and records what differs.
 */
public final class Reconciler implements PageConsumer, Repairer {
  /** Names the suspects that belong to no page. */
  private static final String LAST_BATCH = "end";

  private final TargetTable table;
  private final TableLedger ledger;
  private final DatasetSource source;
  private final ReconcileSettings settings;
  private final WritePolicy policy;

  public Reconciler(
      DatasetSource source,
      TargetTable table,
      TableLedger ledger,
      ReconcileSettings settings,
      WritePolicy policy) {
    this.policy = policy;
    this.source = source;
    this.table = table;
    this.ledger = ledger;
    this.settings = settings;
  }

  @Override
  public Traits traits() {
    return new Traits(
        PageFormat.of(RowFormat.CHECKSUMS), ReadMode.BY_KEY, Discarding.LEAVES_NO_TRACE);
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  @Override
  public void check() {
    if (!policy.inGroup()) {
      settings.report().checkPlace();
    }
    table.name();
  }

  @Override
  public void checkFit(Scope scope) {
    compared().fitting(scope);
  }

  @Override
  public Target prepare(Scope scope) {
    return compared().prepare(scope);
  }

  @Override
  public void checkPlan(Plan plan) {
    settings.readers().requireDelivered(settings.report());
  }

  /**
   * The rows that the pass has repaired will be in no later report, so the jobs that read reports
   * get them as one of their own. The next pass then waits for those jobs.
   */
  @Override
  public Optional<String> discarding(OpenPass pass) {
    if (settings.readers().ledgers().isEmpty() || isReported(pass)) {
      return Optional.empty();
    }
    PassTransactions transactions = ledger.transactions(pass);
    Differences found =
        transactions.run(TableLedger.UNHURRIED, connection -> summary(connection, pass));
    if (found.repaired() == 0) {
      return Optional.empty();
    }
    // If it went on, it would have two reports under one id.
    pass.outdate("the comparison begins again, because its unfinished pass was given up");
    String name = table.name();
    transactions.run(
        TableLedger.UNHURRIED,
        connection -> {
          report(connection, pass)
              .writeRepairedRows(Catalogue.read(connection, name), pass.layout());
          return true;
        });
    return Optional.empty();
  }

  private boolean isReported(OpenPass pass) {
    return ReportRows.beside(settings.report())
        .header()
        .filter(header -> header.complete() && header.pass().equals(pass.id()))
        .isPresent();
  }

  @Override
  public boolean owesLines() {
    return settings.readers().areOwedLines(settings.report(), ledger);
  }

  @Override
  public List<String> alteringTriggers() {
    return settings.repair() ? AlteringTriggers.of(table) : List.of();
  }

  @Override
  public void checkDelivered(OpenPass pass) {
    ledger.transactions(pass).refuseGaps();
    ComparisonContext context = context(pass);
    context.transact(
        connection -> changeDetector(connection, context).check(/* expectsRows= */ false));
  }

  /** The receipt comes last. What an attempt records before it is true whichever attempt wins. */
  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    ComparisonContext context = context(pass);
    String batch = mine.range() + "-" + mine.page();
    Evidence page = mine.evidence();
    List<RangeChecksum> buckets = buckets(rows);
    if (mine.page() == 0) {
      // The first comparison needs a state of the table to have been made against.
      context.transact(
          connection -> changeDetector(connection, context).check(/* expectsRows= */ false));
    }
    long unsettled =
        new Comparison(context, batch)
            .compare(page.after(), buckets, requireNonNull(page.requestKey()));
    new SuspectRecheck(context).recheckAll(batch);
    return ledger
        .transactions(pass)
        .commit(
            mine,
            connection -> {
              changeDetector(connection, context).checkAndAdd(sampleKeys(buckets), page.count());
              PageRow.of(connection, pass, mine).setUnsettled(unsettled);
            });
  }

  private static List<Key> sampleKeys(List<RangeChecksum> buckets) {
    int stride = buckets.size() / TargetChangeDetector.SPREAD_ROWS + 1;
    return IntStream.iterate(0, i -> i < buckets.size(), i -> i + stride)
        .mapToObj(i -> buckets.get(i).until())
        .filter(Objects::nonNull)
        .toList();
  }

  private static List<RangeChecksum> buckets(ByteBuffer rows) {
    try (MappingIterator<RangeChecksum> lines =
        Json.MAPPER
            .readerFor(RangeChecksum.class)
            .readValues(rows.array(), rows.arrayOffset() + rows.position(), rows.remaining())) {
      return lines.readAll();
    } catch (IOException e) {
      throw ErrorCode.BAD_REPLY
          .error(
              "the endpoint's checksums are malformed",
              "Use the same release of Pagekeel on both sides.")
          .causedBy(e);
    }
  }

  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    Totals totals = Totals.of(ledger.transactions(pass).verify(trust));
    ComparisonContext context = context(pass);
    Comparison rest = new Comparison(context, LAST_BATCH);
    rest.refuseMergedKeys();
    rest.compareRest();
    new SuspectRecheck(context).recheckAll(LAST_BATCH);
    if (settings.repair() && !policy.inGroup()) {
      boolean goesOn = true;
      for (int round = 0; goesOn && round < UpdateCascades.MAX_ROUNDS; round++) {
        goesOn = endRepair(context, totals);
      }
    }
    ledger
        .transactions(pass)
        .finish(
            totals,
            connection -> {
              changeDetector(connection, context).check(/* expectsRows= */ false);
              Differences found = summary(connection, pass);
              LedgerHead.Finished finished = pass.finished(totals, found);
              if (!policy.inGroup()) {
                report(connection, pass)
                    .write(
                        context.target(),
                        totals,
                        found,
                        finished.success().at(),
                        /* complete= */ true);
              }
              return settings.repair()
                  ? finished.rejecting(ledger.held(connection).rejected())
                  : finished;
            });
  }

  /**
   * Deletes the extra rows, and writes those that had to wait for that. Returns whether that has
   * cascaded into further rows.
   */
  private boolean endRepair(ComparisonContext context, Totals totals) {
    OpenPass pass = context.pass();
    FinalRepair repair =
        new FinalRepair(context.target(), ledger, pass.id(), policy, context::findings);
    RowLookup lookup = source.lookup(pass.plan().definition()).orElseThrow();
    if (!repair.stage(table.database(), lookup)) {
      return false;
    }
    try {
      boolean jobHasOtherRows = lookup.hasRowsOutsideWindow();
      return context.transact(
          TableLedger.UNHURRIED.repeatable(),
          connection -> {
            ChangeApplier.apply(connection, repair.changes(connection, jobHasOtherRows));
            repair.confirm(connection);
            return UpdateCascades.mayStartIn(connection, context.target())
                && repair.reopenCascadedRows(connection);
          });
    } catch (PagekeelException e) {
      throw e.code() == ErrorCode.TOO_MANY_DELETES ? withReport(context, totals, e) : e;
    } finally {
      repair.drop(table.database());
    }
  }

  private PagekeelException withReport(
      ComparisonContext context, Totals totals, PagekeelException problem) {
    OpenPass pass = context.pass();
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    context.run(
        TableLedger.UNHURRIED,
        connection ->
            report(connection, pass)
                .write(
                    context.target(),
                    totals,
                    summary(connection, pass),
                    now,
                    /* complete= */ false));
    return problem
        .code()
        .error(
            problem.getMessage(),
            "Check the source, and the report in "
                + settings.report()
                + ". If those rows should go, raise the job's \"max_delete\" and run it again.");
  }

  @Override
  public Optional<RepairRequest.Result> repair(SingleJob job, RepairRequest request) {
    Scope scope = source.describe(ReadMode.BY_KEY);
    compared().fitting(scope);
    TableMapping target =
        table
            .database()
            .transact(
                TableLedger.UNHURRIED,
                tx -> {
                  TableMapping mapping =
                      TableMapping.of(
                          tx.connection(), table.name(), scope.layout(), TargetUse.CORRECT);
                  TargetTable.refuseOwnSource(tx.connection(), mapping, scope, /* deletes= */ true);
                  return mapping;
                });
    ApprovedRepair repair =
        new ApprovedRepair(table.database(), scope, target, ledger, settings, policy, request);
    return repair.run(() -> repair.stageFrom(source.lookup(scope).orElseThrow()));
  }

  private Differences summary(Connection connection, OpenPass pass) throws SQLException {
    return ledger.findings(connection, pass.id()).summary(PageRow.unsettled(connection, pass.id()));
  }

  private Report report(Connection connection, OpenPass pass) {
    return new Report(
        settings, ledger.job(), pass.id(), Map.of("", ledger.findings(connection, pass.id())));
  }

  private TargetChangeDetector changeDetector(Connection connection, ComparisonContext context)
      throws SQLException {
    TableMapping target = context.target().reachingItsTypes(connection);
    return new TargetChangeDetector(
        connection, ledger, target, TargetChangeDetector.Purpose.COMPARISON);
  }

  private ComparisonContext context(OpenPass pass) {
    TableMapping target =
        ledger
            .transactions(pass)
            .run(
                Database.Session.PLAIN,
                connection ->
                    TableMapping.of(connection, table.name(), pass.layout(), compared().use()));
    pass.requireTarget(compared().identity(target));
    return new ComparisonContext(pass, source, ledger, target, settings, policy);
  }

  private ComparedTable compared() {
    return new ComparedTable(table, settings, policy);
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
