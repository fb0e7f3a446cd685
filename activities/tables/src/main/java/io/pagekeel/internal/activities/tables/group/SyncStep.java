package io.pagekeel.internal.activities.tables.group;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.engine.ledger.GroupRecord;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.source.SnapshotSource;
import io.pagekeel.internal.activities.tables.fullschema.SchemaMigration;
import io.pagekeel.internal.activities.tables.fullschema.SourceSchema;
import io.pagekeel.internal.activities.tables.ledger.PendingRows;
import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.activities.tables.schema.SideBySide;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.PassResult;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at the step that a run of a group takes between two batches of pages. It stages each
 * table as far as it can under the run's snapshot. Once none has pages left to read, it publishes
 * them.
 *
 * <p>All that it knows is in the ledger, so any worker may take the next step, and a later run goes
 * on where this one has stopped.
 */
final class SyncStep {

  private static final Duration WAIT_FOR_SOURCE = Duration.ofSeconds(3);

  private static final int DIFFERENCES_NAMED = 30;

  private final TableGroupJob group;
  private final JobActivities.Opening opening;
  private final String runId;
  private final RunSnapshots snapshots;
  private final SyncedTables tables;

  private final List<String> notes = new ArrayList<>();

  SyncStep(TableGroupJob group, JobActivities.Opening opening) {
    this.group = group;
    this.opening = opening;
    this.runId = Digests.id(opening.run());
    this.tables = new SyncedTables(group, opening, runId);
    this.snapshots =
        new RunSnapshots(group.source().snapshots().orElseThrow(), group.ledger(), true);
  }

  OpenOutcome take() {
    Optional<GroupRecord> record = group.ledger().group();
    boolean isOwn = record.filter(found -> runId.equals(found.status().pass())).isPresent();
    if (isOwn && record.get().status().state() != JobState.RUNNING) {
      return new OpenOutcome.Ended(record.get().status());
    }
    if (!isOwn
        && opening.lastBatch() != null
        && record.filter(found -> found.status().state() == JobState.RUNNING).isPresent()) {
      throw ErrorCode.PASS_CLOSED.error(
          "another run of this job has begun",
          "Run the job again, once no other run is under way.");
    }
    PassResult last = record.map(found -> found.status().last()).orElse(null);
    PageBatch.Result batch = opening.lastBatchOrNothing();
    while (true) {
      SyncStatus status =
          new SyncStatus(
              group,
              group.preparedPlan(opening, !batch.equals(PageBatch.Result.NOTHING)),
              runId,
              last);
      tables.loadProgress(status.plan());
      if (!isOwn) {
        store(status.plan(), status.running(tables.byTarget().values(), notes));
        isOwn = true;
      }
      batch.failures().forEach(tables::fail);
      TableStager.Context context = context(status.plan());
      tables.saveProgress();
      RunSnapshots.Current current = snapshot(status.plan(), snapshots.lossIn(batch));
      try (SnapshotSource.Renewal unused =
          snapshots.source().keepRenewing(current.snapshot().token())) {
        requireSchemaOfInstant(status.plan(), current.snapshot());
        Optional<OpenOutcome> outcome = advance(status, current, context);
        if (outcome.isPresent()) {
          return outcome.get();
        }
        batch = PageBatch.Result.NOTHING;
      } catch (PagekeelException e) {
        if (e.code() != ErrorCode.SNAPSHOT_LOST) {
          throw e;
        }
        batch = new PageBatch.Result(JobError.of(e), List.of(), current.snapshot().token());
      }
    }
  }

  /**
   * Waits a little for a source that is behind the copy. After that, the workflow's retries do the
   * waiting.
   */
  private RunSnapshots.Current snapshot(SyncPlan plan, @Nullable JobError loss) {
    Stopwatch waited = Stopwatch.createStarted();
    RunSnapshots.Current current = snapshots.current(opening.run(), loss, tables::progress);
    while (isBehindCopy(plan, current.snapshot())) {
      snapshots.end(current);
      if (waited.elapsed().compareTo(WAIT_FOR_SOURCE) > 0) {
        throw ErrorCode.SOURCE_BEHIND.error(
            "the source is behind the state that the copy was last made from, so a run would take"
                + " the copy back in time",
            "Let the standby catch up, or read from the primary. If the source was restored, and"
                + " the copy should go back with it, add --adopt to sync, or \"adopt: true\" to the"
                + " job.");
      }
      LockSupport.parkNanos(WAIT_FOR_SOURCE.dividedBy(10).toNanos());
      current = snapshots.current(opening.run(), null, tables::progress);
    }
    return current;
  }

  /** If the definitions are not those of the snapshot, both are taken anew. */
  private void requireSchemaOfInstant(SyncPlan plan, SourceSnapshot snapshot) {
    SourceSchema schema = plan.schema();
    if (schema != null
        && !schema.version().equals(group.source().under(snapshot.token()).schemaVersion())) {
      throw ErrorCode.SNAPSHOT_LOST.error(
          "the source's schema has changed during the run",
          "Run the job again, once no migration is under way.");
    }
  }

  private boolean isBehindCopy(SyncPlan plan, SourceSnapshot snapshot) {
    Long position = snapshot.walBefore();
    if (position == null || !group.settings().mirrors() || group.settings().adopts()) {
      return false;
    }
    return plan.tables().stream()
        .flatMap(table -> table.lastSynced().stream())
        .map(CopyRecord.Synced::walPosition)
        .anyMatch(copied -> copied != null && copied > position);
  }

  private TableStager.Context context(SyncPlan plan) {
    String mark = null;
    if (tables.byTarget().values().stream().anyMatch(SyncedTable::hasStamp)) {
      StampBarrier.Marks marks =
          new StampBarrier(group.source().barrier().orElseThrow(), group.ledger())
              .of(opening.run(), () -> snapshots.ofRun(opening.run()).isPresent());
      mark = marks.passed();
      notes.clear();
      if (marks.heldBy() != null) {
        notes.add(
            marks.heldBy()
                + " is still open on the source, so the next run reads the same stamps again");
      }
    }
    Set<String> tied =
        plan.keys().stream().flatMap(key -> Stream.of(key.child(), key.parent())).collect(toSet());
    return new TableStager.Context(
        opening.start(),
        mark,
        tied,
        group.transact(connection -> PendingRows.tables(connection, group.id().text())));
  }

  /** Empty if some table must be staged again. */
  private Optional<OpenOutcome> advance(
      SyncStatus status, RunSnapshots.Current current, TableStager.Context context) {
    SourceSnapshot snapshot = current.snapshot();
    if (tables.byTarget().values().stream()
        .anyMatch(
            table -> table.progress.isPublished && !snapshot.id().equals(table.progress.equalTo))) {
      tables.beginAgain(
          tables.byTarget().values().stream().filter(table -> table.progress.isPublished).toList());
      return Optional.empty();
    }
    List<PageBatch.Ranges> pages = stage(snapshot, context);
    if (!pages.isEmpty()) {
      JobStatus running = status.running(tables.all(), notes);
      store(status.plan(), running);
      int lanes =
          pages.size() == 1
              ? group.pace().lanes()
              : Math.max(
                  group.pace().lanes(),
                  group.pace().maxRowsPerSecond() > 0 ? 1 : GroupPlan.TABLES_AT_ONCE);
      return Optional.of(
          new OpenOutcome.Reading(
              new PageBatch(pages, lanes, group.pace().maxRowsPerSecond(), running)));
    }
    if (tables.unfailed().stream()
        .anyMatch(table -> !new TableStager(table, snapshot, context).isDone())) {
      tables.saveProgress();
      return Optional.empty();
    }
    new SliceCheck(group, status.plan(), tables).run(snapshot);
    List<SyncedTable> toCompare =
        new CopyPublisher(group, status.plan(), snapshot, context, tables.byTarget()).publish();
    if (!toCompare.isEmpty()) {
      tables.compareAgain(toCompare);
      return Optional.empty();
    }
    return Optional.of(new OpenOutcome.Ended(end(status, current)));
  }

  private List<PageBatch.Ranges> stage(SourceSnapshot snapshot, TableStager.Context context) {
    AtomicInteger passes = new AtomicInteger();
    List<SyncedTable> open = tables.unfailed();
    List<Optional<PageBatch.Ranges>> pages =
        SideBySide.map(
            open,
            table -> {
              Optional<PageBatch.Ranges> own =
                  passes.get() < PageBatch.MAX_PASSES
                      ? stage(table, snapshot, context)
                      : Optional.empty();
              own.ifPresent(ranges -> passes.incrementAndGet());
              return own;
            });
    return pages.stream().flatMap(Optional::stream).toList();
  }

  private Optional<PageBatch.Ranges> stage(
      SyncedTable table, SourceSnapshot snapshot, TableStager.Context context) {
    boolean resumes = table.progress.checkedAt == null && table.progress.pass != null;
    try {
      Optional<PageBatch.Ranges> pages = new TableStager(table, snapshot, context).advance();
      if (resumes) {
        table.progress.resumedAtRows = table.progress.totals.plus(table.openPass).rows();
      }
      return pages;
    } catch (PagekeelException e) {
      if (e.code() == ErrorCode.SNAPSHOT_LOST || !ChildJob.concernsOneChild(e)) {
        throw e;
      }
      // Only the target's errors come with PostgreSQL's state.
      table.progress.isAtFault = e.getCause() instanceof SQLException && SyncedTable.isOwn(e);
      tables.fail(table, JobError.of(e));
      return Optional.empty();
    }
  }

  private JobStatus end(SyncStatus status, RunSnapshots.Current current) {
    List<String> published = tables.unfailed().stream().map(SyncedTable::target).toList();
    Map<String, List<String>> tableNotes = new HashMap<>();
    SchemaMigration.Outcome schema =
        finishCopies(status.plan(), current, Set.copyOf(published), tableNotes);
    Stream.concat(schema.differences().stream().limit(DIFFERENCES_NAMED), schema.notes().stream())
        .forEach(notes::add);
    JobStatus ended =
        group.transact(
            connection -> {
              TableRecords records = group.ledger().ofTables(connection);
              JobStatus result =
                  status.ended(
                      tables.all(),
                      records.read(CopyRecord.KIND, CopyRecord.class),
                      notes,
                      tableNotes,
                      current.lost(),
                      schema.differences().size());
              records.delete(TableProgress.KIND, published);
              group
                  .ledger()
                  .records(connection)
                  .set(
                      GroupRecord.KIND,
                      new GroupRecord(LedgerRecords.VERSION, result, status.plan().former()));
              return result;
            });
    snapshots.end(current);
    return ended;
  }

  /**
   * Takes the steps that follow the rows. It adds to the notes, which are by the name of a copy.
   */
  private SchemaMigration.Outcome finishCopies(
      SyncPlan plan,
      RunSnapshots.Current current,
      Set<String> published,
      Map<String, List<String>> tableNotes) {
    SequenceAdvancer sequences = new SequenceAdvancer(group);
    Set<String> failed = Sets.difference(tables.byTarget().keySet(), published);
    SourceSchema schema = plan.schema();
    if (schema == null) {
      new CopyFinisher(group, plan).finish(published, tableNotes);
      sequences.advance(published, tableNotes);
      return new CopyFinisher(group, plan).replaceStatistics(failed);
    }
    // Building the indexes may take long, and the source need not hold back vacuum for that.
    snapshots.release(current);
    return group
        .schemaMigration(schema)
        .afterRows(
            failed, group.source().sequences(), () -> sequences.advance(published, tableNotes));
  }

  private void store(SyncPlan plan, JobStatus status) {
    tables.saveProgress();
    group
        .ledger()
        .setRecord(GroupRecord.KIND, new GroupRecord(LedgerRecords.VERSION, status, plan.former()));
  }
}
