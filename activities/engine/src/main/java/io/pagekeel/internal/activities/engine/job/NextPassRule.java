package io.pagekeel.internal.activities.engine.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.workflows.StartRequest;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a pass may build on earlier work: on the pages of an unfinished pass, or on the
 * watermark of a complete one. The source and the target each say whether they have changed, and
 * this says what follows from that.
 *
 * @param prepare gets the target ready for a scope
 */
record NextPassRule(SingleJob job, Function<Scope, PageConsumer.Target> prepare) {
  NextPass forUnfinished(OpenPass pass) {
    if (pass.stored().outdated() != null) {
      return new NextPass.ReadAll(pass.stored().outdated());
    }
    Optional<String> outdated = job.source().whyOutdated(pass.plan());
    if (outdated.isPresent()) {
      pass.outdate(outdated.get());
      return new NextPass.ReadAll(outdated.get());
    }
    if (pass.buildsOnWatermark() && job.barrier() == null) {
      return NextPass.ReadAll.because(
          "the unfinished pass was incremental, and the job no longer is");
    }
    PageFormat format = job.consumer().traits().format();
    if (!format.types().equals(requireNonNullElse(pass.stored().types(), Map.of()))) {
      return NextPass.ReadAll.because("the job now gives its columns other types");
    }
    try {
      job.source()
          .checkUnchanged(new SignedPlan(pass.stored().statement(), pass.plan()), format.rows());
      OpenPass upgraded = withFingerprint(pass);
      upgraded.requireTarget(prepare.apply(upgraded.plan().definition()).identity());
      job.consumer().checkDelivered(upgraded);
      return new NextPass.Resume(upgraded);
    } catch (PagekeelException e) {
      return afterFailure(job, pass, e);
    }
  }

  /**
   * A pass that release 0.1.0 began has no fingerprint, and adopts that of the source as it is now.
   */
  private OpenPass withFingerprint(OpenPass pass) {
    if (pass.plan().definition().pin() != null) {
      return pass;
    }
    return job.source().pinFor(pass.plan()).map(pass::adopting).orElse(pass);
  }

  /** For a new incremental pass, whose commit barrier has passed at {@code committedBefore}. */
  NextPass forWatermark(
      LedgerHead.@Nullable Finished last, StartRequest start, String committedBefore) {
    String watermark = last == null ? null : last.success().watermark();
    if (last == null || watermark == null || start.full()) {
      return new NextPass.ReadAll(null);
    }
    if (last.lineage().isEmpty()) {
      return NextPass.ReadAll.because("the last pass over every row was not finished");
    }
    if (Instant.parse(committedBefore).isBefore(Instant.parse(watermark))) {
      return NextPass.ReadAll.because(
          "the watermark, " + watermark + ", lies in the future, so a clock was set back");
    }
    try {
      Scope scope = job.source().describe(ReadMode.BY_KEY);
      PageConsumer.Target target = prepare.apply(scope);
      if (!lineage(scope, target).equals(last.lineage())) {
        return new NextPass.ReadAll(
            "the job's source, filters, columns or target changed since its last pass, so every row"
                + " is read again");
      }
      job.consumer().checkWatermark(scope);
      if (target.empty()) {
        return new NextPass.ReadAll(null);
      }
    } catch (PagekeelException e) {
      return afterRefusedWatermark(e);
    }
    String since = start.since();
    boolean isEarlier = since != null && Instant.parse(since).isBefore(Instant.parse(watermark));
    return new NextPass.ReadChanges(isEarlier ? requireNonNull(since) : watermark);
  }

  /**
   * What follows when the source refuses a watermark, which it does only when it plans the pass.
   */
  static NextPass afterRefusedWatermark(PagekeelException failure) {
    boolean isChange =
        failure.code() == ErrorCode.SOURCE_CHANGED || failure.code() == ErrorCode.TARGET_CHANGED;
    return isChange ? NextPass.ReadAll.because(failure.getMessage()) : new NextPass.Refuse(failure);
  }

  /**
   * Whether a pass over every row cures what a step of this pass has met. If so, the ledger records
   * that the pass cannot go on.
   */
  static NextPass afterFailure(SingleJob job, OpenPass pass, PagekeelException failure) {
    String cause = failure.getMessage();
    if (failure.code() == ErrorCode.TARGET_CHANGED) {
      job.consumer().refuseRepeat(pass, failure);
    } else if (failure.code() == ErrorCode.SOURCE_CHANGED && job.barrier() != null) {
      cause += SourceFingerprint.LOST_ROWS;
    } else if (failure.code() != ErrorCode.VALUE_DOES_NOT_FIT
        || !job.consumer().makesRoomFor(pass, failure)) {
      return new NextPass.Refuse(failure);
    }
    NextPass.ReadAll again = NextPass.ReadAll.because(cause);
    pass.outdate(requireNonNull(again.reason()));
    return again;
  }

  /**
   * A digest that is the same for two passes if they copy the same columns of the same rows to the
   * same place.
   */
  static String lineage(Scope scope, PageConsumer.Target target) {
    TableLayout layout = scope.layout();
    String lineage =
        Digests.id(
            scope.database(),
            scope.table(),
            scope.columns(),
            scope.tenant(),
            scope.environment(),
            layout.tenancy(),
            layout.filters(),
            layout.key(),
            layout.changedAt(),
            target.identity());
    if (scope.database().isEmpty()) {
      // An API has no table and no filters. Its request says which items it has.
      return Digests.id(lineage, scope.conditions());
    }
    if (layout.masks() != null) {
      lineage = Digests.id(lineage, layout.masks());
    }
    return layout.where() == null ? lineage : Digests.id(lineage, layout.where().expression());
  }
}
