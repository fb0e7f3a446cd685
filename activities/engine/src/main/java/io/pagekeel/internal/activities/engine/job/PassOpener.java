package io.pagekeel.internal.activities.engine.job;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.StoredPlan;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.contract.BarrierStatus;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.Pass;
import io.pagekeel.internal.workflows.PassRef;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a run the pass that it was given before; else the unfinished one; else a new one. */
final class PassOpener {
  private final SingleJob job;
  private final Ledger ledger;
  private final JobActivities.Opening opening;
  private final Set<String> notes = new LinkedHashSet<>();

  PassOpener(SingleJob job, JobActivities.Opening opening) {
    this.job = job;
    this.ledger = job.ledger();
    this.opening = opening;
  }

  OpenOutcome open() {
    job.consumer().check();
    LedgerHead seen = ledger.headOrCreate();
    try {
      return seen.passOf(opening.run()).isPresent() ? passOfRun(seen) : resumeOrBegin(seen);
    } catch (PagekeelException e) {
      if (e.code() == ErrorCode.PASS_CLOSED && ledger.mayGoBack() && !showsAnotherRun(seen)) {
        throw ErrorCode.UNAVAILABLE
            .error(
                "the target went back while the pass was being opened, as after a failover",
                "Run the job again.")
            .causedBy(e);
      }
      throw e;
    }
  }

  /** Whether another run has closed this run's pass, or has changed the head since it was seen. */
  private boolean showsAnotherRun(LedgerHead seen) {
    LedgerHead now = ledger.headOrCreate();
    Optional<String> own = now.passOf(opening.run());
    return own.isPresent() ? !own.get().equals(now.open()) : now.isLaterThan(seen);
  }

  OpenOutcome reopen() {
    return resumeOrBegin(ledger.headOrCreate());
  }

  OpenOutcome openClosing(OpenPass complete) {
    LedgerHead seen = ledger.headOrCreate();
    if (!complete.id().equals(seen.open())) {
      return passOfRun(seen);
    }
    if (seen.publishing() != null) {
      // An earlier pass has staged its files, which must be published before any other pass begins.
      job.consumer().finishPublishing();
      return reopen();
    }
    SignedPlan signed =
        job.source()
            .planAfter(
                Digests.randomHex(16), job.consumer().formatOfNewPass(), job.pace(), complete);
    try {
      check(signed.plan());
      PageConsumer.Target target = prepare(signed.plan().definition());
      long resumedAtRows = seen.latest(opening.run()).map(LedgerHead.Run::resumedAtRows).orElse(0L);
      ledger.open(
          seen,
          seen.opening(new LedgerHead.Run(opening.run(), signed.plan().pass(), resumedAtRows)),
          stored(
              signed,
              target,
              complete.stored().notes(),
              complete.stored().startedAt(),
              complete.id()));
    } finally {
      releaseUnlessOpen(signed.plan());
    }
    return passOfRun(ledger.headOrCreate());
  }

  private OpenOutcome resumeOrBegin(LedgerHead seen) {
    NextPassRule rule = new NextPassRule(job, this::prepare);
    String unfinished = opening.start().restart() ? null : seen.open();
    NextPass next =
        unfinished == null
            ? new NextPass.ReadAll(outdatedReason(seen))
            : rule.forUnfinished(toResume(OpenPass.in(ledger, unfinished)));
    if (next instanceof NextPass.Resume resume) {
      OpenPass pass = resume.pass();
      ledger.open(
          seen,
          seen.opening(new LedgerHead.Run(opening.run(), pass.id(), pass.totals().rows())),
          null);
      return passOfRun(ledger.headOrCreate());
    }
    String reason = reasonToReadAll(next);
    if (seen.publishing() != null) {
      job.consumer().finishPublishing();
      return new PassOpener(job, opening).reopen();
    }
    if (job.barrier() == null) {
      begin(seen, job.consumer().traits().reading(), reason);
    } else {
      BarrierStatus barrier = job.barrier().await(opening.barrier());
      if (barrier.token() != null) {
        return BarrierWait.at(barrier, seen.lastSuccess());
      }
      beginIncremental(
          seen,
          reason == null
              ? rule.forWatermark(seen.finished(), opening.start(), barrier.mark())
              : next,
          barrier.mark());
    }
    return passOfRun(ledger.headOrCreate());
  }

  /**
   * The pass to go on with. Without a snapshot, a closing pass is useless, so its earlier pass,
   * which has every page, takes its place.
   */
  private OpenPass toResume(OpenPass unfinished) {
    if (job.source().isUnderSnapshot() || !unfinished.isClosing() || unfinished.isComplete()) {
      return unfinished;
    }
    return unfinished.earlier().orElseThrow();
  }

  private void beginIncremental(LedgerHead seen, NextPass next, String committedBefore) {
    if (!(next instanceof NextPass.ReadChanges changes)) {
      begin(seen, new ReadMode(/* byKey= */ true, null, committedBefore), reasonToReadAll(next));
      return;
    }
    try {
      begin(seen, new ReadMode(/* byKey= */ true, changes.from(), committedBefore), null);
    } catch (PagekeelException e) {
      beginIncremental(seen, NextPassRule.afterRefusedWatermark(e), committedBefore);
    }
  }

  /**
   * Why every row is read again, if there is a reason to give. Throws if {@code next} is a refusal.
   */
  private static @Nullable String reasonToReadAll(NextPass next) {
    if (next instanceof NextPass.Refuse refusal) {
      throw refusal.cause();
    }
    return ((NextPass.ReadAll) next).reason();
  }

  /**
   * Why the unfinished pass was outdated, if it was. A restart must then not build on the
   * watermark.
   */
  private @Nullable String outdatedReason(LedgerHead seen) {
    return job.barrier() == null
        ? null
        : discarded(seen).map(pass -> pass.stored().outdated()).orElse(null);
  }

  /** Opens a new pass. {@code reason} says why it reads every row again, if it does. */
  private void begin(LedgerHead seen, ReadMode reading, @Nullable String reason) {
    Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    Optional<OpenPass> discarded = discarded(seen);
    discarded.flatMap(job.consumer()::discarding).ifPresent(notes::add);
    boolean onWatermark = reading.changedFrom() != null;
    SourceBaseline since = onWatermark ? requireNonNull(seen.finished()).baseline() : null;
    Optional<OpenPass> last = lastPublished();
    String id = Digests.randomHex(16);
    PageFormat format = job.consumer().formatOfNewPass();
    SignedPlan signed =
        last.isPresent()
            ? job.source().planAfter(id, format, job.pace(), last.get())
            : job.source().plan(id, format, job.pace(), reading, since);
    Plan plan = signed.plan();
    try {
      check(plan);
      PageConsumer.Target target = prepare(plan.definition());
      String lineage = NextPassRule.lineage(plan.definition(), target);
      if (onWatermark && !lineage.equals(requireNonNull(seen.finished()).lineage())) {
        throw ErrorCode.UNAVAILABLE.error(
            "the source or the target changed while the pass was being opened",
            "Run the job again.");
      }
      LedgerHead next = seen.opening(new LedgerHead.Run(opening.run(), plan.pass(), 0));
      List<String> reasons = reason == null ? null : List.of(reason);
      ledger.open(
          seen,
          onWatermark ? next : next.withoutLineage(),
          stored(
              signed, target, reasons, startedAt.toString(), last.map(OpenPass::id).orElse(null)));
    } finally {
      discarded.ifPresent(pass -> releaseUnlessOpen(pass.plan()));
      releaseUnlessOpen(plan);
    }
  }

  /**
   * The pass whose pages a new one need not read again if they are unchanged. The source goes by
   * its own signatures.
   */
  private Optional<OpenPass> lastPublished() {
    if (!job.source().isUnderSnapshot()) {
      return Optional.empty();
    }
    Optional<OpenPass> last = job.consumer().lastPublished();
    try {
      last.ifPresent(pass -> job.source().trust().plan(pass.stored().statement()));
      return last;
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.UNTRUSTED_KEY) {
        throw e;
      }
      notes.add(
          "every row is read again, because the last pass was signed by a key that is no longer"
              + " here");
      return Optional.empty();
    }
  }

  private StoredPlan stored(
      SignedPlan signed,
      PageConsumer.Target target,
      @Nullable List<String> reasons,
      @Nullable String startedAt,
      @Nullable String earlier) {
    return new StoredPlan(
        signed.plan().instant() == null ? LedgerRecords.VERSION : StoredPlan.UNDER_SNAPSHOT,
        signed.statement(),
        target.identity(),
        target.empty(),
        NextPassRule.lineage(signed.plan().definition(), target),
        reasons,
        null,
        null,
        startedAt,
        job.consumer().traits().format().types(),
        earlier);
  }

  /**
   * Frees the plan's spool unless its pass was opened. Another attempt may have opened its own
   * first.
   */
  private void releaseUnlessOpen(Plan plan) {
    if (!plan.pass().equals(ledger.headOrCreate().open())) {
      job.source().release(plan);
    }
  }

  private void check(Plan plan) {
    if (job.source() instanceof DatasetSource dataset) {
      job.protections().checkPlan(dataset, plan.definition());
    }
    job.consumer().checkPlan(plan);
  }

  private PageConsumer.Target prepare(Scope scope) {
    VolatileWhereCheck.check(scope, job.consumer().takesUnsteadyRows())
        .filter(note -> !job.source().isUnderSnapshot())
        .ifPresent(notes::add);
    PageConsumer.Target target = job.consumer().prepare(scope);
    notes.addAll(target.notes());
    return target;
  }

  /**
   * The pass that is about to be discarded. Empty if it cannot be read, which does not prevent
   * that.
   */
  private Optional<OpenPass> discarded(LedgerHead seen) {
    try {
      return Optional.ofNullable(seen.open()).map(id -> OpenPass.in(ledger, id));
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.LEDGER_DAMAGED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /**
   * The rows that the pass had when this run began. Under a snapshot a run opens its pass after
   * each batch, so the ledger has that number.
   */
  private long resumedAtRows(LedgerHead head, List<Position> ranges) {
    return opening.lastBatch() == null && !job.source().isUnderSnapshot()
        ? Totals.of(ranges).rows()
        : head.latest(opening.run()).orElseThrow().resumedAtRows();
  }

  /** The pass that the head records for this run, with how far each of its ranges has come. */
  private OpenOutcome passOfRun(LedgerHead head) {
    // If the run has no pass, this attempt has stalled while a later run began.
    String id = head.passOf(opening.run()).orElseThrow(LedgerRecords::closed);
    List<Position> ranges;
    long estimate = 0;
    if (head.finishedAs(id).isPresent()) {
      ranges = List.of(new Position(0, null, null, true, head.finishedAs(id).get().totals()));
    } else {
      head.requireOpen(id);
      OpenPass pass = OpenPass.in(ledger, id);
      ranges = job.consumer().positions(pass, job.pace().pageSize());
      estimate = pass.plan().estimatedRows();
      notes.addAll(pass.stored().reasons());

      notes.addAll(PlanWarnings.about(pass.plan()));
    }
    return new OpenOutcome.Opened(
        new Pass(
            new PassRef(job.id(), id, head.storage()),
            ranges,
            job.pace().lanes(),
            job.pace().maxRowsPerSecond(),
            estimate,
            resumedAtRows(head, ranges),
            List.copyOf(notes),
            head.lastSuccess().orElse(null),
            job.definition()));
  }
}
