package io.pagekeel.internal.activities.engine.job;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.rules.ProtectionsRecord;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.engine.source.BarrierPoll;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.OpenOutcome;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source, and what takes its pages.
 *
 * @param barrier makes the job incremental
 */
public record SingleJob(
    JobId id,
    Source source,
    PageConsumer consumer,
    ReadSettings pace,
    @Nullable BarrierPoll barrier,
    JobFingerprint definition,
    ProtectionsRecord protections)
    implements Job {

  /** For a job that keeps its protections in its own ledger. */
  public SingleJob(
      JobId id,
      Source source,
      PageConsumer consumer,
      ReadSettings pace,
      @Nullable BarrierPoll barrier,
      JobFingerprint definition) {
    this(
        id,
        source,
        consumer,
        pace,
        barrier,
        definition,
        new ProtectionsRecord(consumer.ledger(), /* isOfGroup= */ false));
  }

  @Override
  public SingleJob keepingProtectionsIn(Ledger shared) {
    return new SingleJob(
        id,
        source,
        consumer,
        pace,
        barrier,
        definition,
        new ProtectionsRecord(shared, /* isOfGroup= */ false));
  }

  @Override
  public Ledger ledger() {
    return consumer.ledger();
  }

  @Override
  public void check() {
    consumer.check();
  }

  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    return snapshots()
        .map(own -> new SnapshotOpener(this, own, opening).open())
        .orElseGet(() -> JobSteps.open(this, opening));
  }

  /**
   * The job's snapshots. Empty if it never takes one, as a table that is read under its group's
   * does not.
   */
  Optional<RunSnapshots> snapshots() {
    PageConsumer.SnapshotUse use = consumer.snapshotUse();
    if (use == PageConsumer.SnapshotUse.NEVER || barrier != null || id.tablePass() != null) {
      return Optional.empty();
    }
    return source
        .snapshots()
        .map(
            holder ->
                new RunSnapshots(holder, ledger(), use != PageConsumer.SnapshotUse.ON_REQUEST));
  }

  @Override
  public String storageId() {
    return ledger().headOrCreate().storage();
  }

  @Override
  public String destination() {
    return consumer.toString();
  }

  @Override
  public Optional<String> beforeRestart() {
    return consumer.beforeRestart();
  }

  @Override
  public void discardUnfinished() {
    consumer.discardUnfinished();
  }

  /** This job, with its source read under the snapshot that has this token. */
  public SingleJob under(@Nullable String snapshot) {
    ReadSettings reading = snapshot == null ? pace : pace.underSnapshot();
    return new SingleJob(
        id, source.under(snapshot), consumer, reading, barrier, definition, protections);
  }
}
