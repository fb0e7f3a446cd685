package io.pagekeel.internal.activities.engine.dataset;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Asks an endpoint for the plan of a pass, and frees what the endpoint keeps for that pass. */
record DatasetPlans(DatasetSource source) {
  private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration PLAN_TIMEOUT = Duration.ofHours(6);

  /**
   * Returns the verified plan.
   *
   * @param since the source at the watermark, if the pass reads changes
   * @param earlier the complete pass whose ranges the new one takes over, if any
   */
  SignedPlan plan(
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
        source
            .calls()
            .call(BulkTools.PLAN, source.request(reading), arguments, pass, PLAN_TIMEOUT)
            .signed();
    Plan plan = source.trust().plan(statement);
    Scope scope = plan.definition();
    boolean isThisPass =
        plan.pass().equals(pass)
            && plan.format() == format.rows()
            && plan.reading().equals(reading);
    boolean isThisListing =
        scope.dataset().equals(source.dataset())
            && scope.filters().keySet().equals(source.filters().keySet());
    if (!isThisPass || !isThisListing) {
      throw BulkCalls.notAsked("plan", "it is for another pass, dataset, filter or format");
    }
    return new SignedPlan(statement, plan);
  }

  /** Frees the pass's spool. If the endpoint cannot be reached, the spool expires by itself. */
  void release(Plan plan) {
    if (plan.snapshot() == null) {
      return;
    }
    try {
      source
          .calls()
          .call(
              BulkTools.RELEASE,
              source.request(plan),
              new BulkArguments.Release(plan.snapshot()),
              plan.pass(),
              RELEASE_TIMEOUT);
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(DatasetPlans.class).debug("snapshot not released", e);
    }
  }
}
