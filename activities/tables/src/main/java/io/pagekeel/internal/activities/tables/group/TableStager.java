package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.pagekeel.internal.activities.tables.schema.CopyFingerprint;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.workflows.PageBatch;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableMethod;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stages what makes one table's copy equal to the source at one snapshot. It chooses the cheapest
 * step that can be trusted, again and again, until nothing is left to read.
 *
 * <p>Whatever was staged under an earlier snapshot is brought up to this one in the same way as the
 * copy of an earlier run: by the rows that were written since its horizon, and a count.
 */
final class TableStager {
  /** Rows with a stamp are read with no upper bound. */
  private static final String NO_BOUND = "infinity";

  private final SyncedTable table;
  private final SourceSnapshot snapshot;
  private final Context run;
  private final TableSteps steps;

  /**
   * What its run knows.
   *
   * @param stampsCommittedBefore an instant before which every stamp was committed when the
   *     snapshot was taken, if one is known
   * @param tied the copies that a foreign key of the target ties to a table
   * @param withRejects the copies for which rows are set aside
   */
  record Context(
      StartRequest start,
      @Nullable String stampsCommittedBefore,
      Set<String> tied,
      Set<String> withRejects) {}

  TableStager(SyncedTable table, SourceSnapshot snapshot, Context run) {
    this.table = table;
    this.snapshot = snapshot;
    this.run = run;
    this.steps = new TableSteps(table, snapshot);
  }

  /**
   * The progress of a table of which nothing is staged: it begins from what the last run has left,
   * if that counts.
   */
  static void beginFromCopy(SyncedTable table) {
    CopyRecord.Synced synced = table.plan.synced();
    // A table that has only now got its stamp has no baseline to check a watermark by.
    if (synced == null || (table.hasStamp() && synced.baseline() == null)) {
      return;
    }
    TableProgress progress = table.progress;
    progress.horizon = synced.horizon();
    progress.base = synced.copy();
    progress.source =
        new RowChangeCount(synced.sourceVersion(), synced.sourceStorage(), true, true, false, null);
    progress.watermark = synced.watermark();
    progress.baseline = synced.baseline();
    progress.byStamps = table.hasStamp() && synced.watermark() != null;
  }

  boolean isDone() {
    TableProgress progress = table.progress;
    return snapshot.id().equals(progress.equalTo)
        && progress.step == null
        && (progress.fetchedMovedRows || !mayHaveMovedRows());
  }

  /**
   * Returns the pages that must be read next. Empty once the staged copy is equal to the snapshot.
   */
  Optional<PageBatch.Ranges> advance() {
    if (!snapshot.id().equals(table.progress.checkedAt)
        && table.progress.hasStagedWork()
        && !new StagedWorkCheck(table).isUsable(steps.source())) {
      table.discard();
      beginFromCopy(table);
    }
    while (!isDone()) {
      TableProgress progress = table.progress;
      table.unsaved = true;
      if (progress.pass != null) {
        Optional<PageBatch.Ranges> pages = new StagingPass(table, snapshot).goOn(progress.pass);
        if (pages.isPresent()) {
          return pages;
        }
      } else if (progress.step != null) {
        goOnWithStep();
      } else if (snapshot.id().equals(progress.equalTo)) {
        steps.askFor(TableProgress.Step.MOVED_ROWS, StagedCopy::wantDeletedRows);
      } else if (snapshot.id().equals(progress.hasRowsOf)) {
        findDeletedRows();
      } else {
        findChangedRows();
      }
      table.progress.checkedAt = snapshot.id();
    }
    return Optional.empty();
  }

  private void findChangedRows() {
    TableProgress progress = table.progress;
    RowChangeCount before = progress.source;
    Long horizon =
        progress.byStamps || (!progress.holdsAllRows && !hasScannedCopy())
            ? null
            : progress.horizon;
    RowChangeCount now =
        steps.source().countChanges(horizon, before == null ? null : before.version());
    progress.source = now;
    RowChangeCount.Scan scan = now.scan();
    if (progress.byStamps
        && before != null
        && before.version().equals(now.version())
        && before.storage().equals(now.storage())
        && tryStampedRows()) {
      return;
    }
    if (scan == null) {
      compareValues();
      return;
    }
    table.progress.uses(
        table.replaces()
            ? TableMethod.REPLACE
            : progress.holdsAllRows ? methodOfFullRead() : TableMethod.CHANGES);
    progress.sourceRows = scan.rows();
    // Without a snapshot, the count and the rows are of different times.
    progress.mustCompareKeys = !now.steady() || (!snapshot.isHeld() && scan.written() > 0);
    if (scan.written() > 0) {
      readWrittenRows(requireNonNull(horizon), scan);
    } else if (progress.hasChanges() || isCopyUnchanged()) {
      progress.horizon = snapshot.horizon();
      progress.hasRowsOf = snapshot.id();
    } else {
      compareValues();
    }
  }

  private boolean hasScannedCopy() {
    return table.progress.base != null && table.progress.base.contents() != null;
  }

  private void readWrittenRows(long horizon, RowChangeCount.Scan scan) {
    boolean isMostOfIt = scan.written() > Math.max(BulkTools.MAX_KEYS, scan.rows() / 2);
    if (table.isSpooled() || isMostOfIt) {
      readAllRows();
    } else {
      steps.readWrittenRows(horizon, scan.written());
    }
  }

  /** Returns false if the stamps cannot be trusted. */
  private boolean tryStampedRows() {
    TableProgress progress = table.progress;
    Instant watermark = Instant.parse(requireNonNull(progress.watermark));
    String mark = run.stampsCommittedBefore();
    boolean clockWentBack = mark != null && Instant.parse(mark).isBefore(watermark);
    if (clockWentBack || !isCopyUnchanged()) {
      return false;
    }
    String since = run.start().since();
    Instant from = since == null ? watermark : Comparators.min(watermark, Instant.parse(since));
    try {
      steps.readStampedRows(from.toString(), NO_BOUND, progress.baseline);
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.SOURCE_CHANGED) {
        throw e;
      }
      table.progress.notes.add(
          "every row is read again, because "
              + e.getMessage().replace(SourceFingerprint.LOST_ROWS, ""));
      return false;
    }
    table.progress.uses(TableMethod.INCREMENTAL);
    return true;
  }

  private boolean isCopyUnchanged() {
    CopyFingerprint base = requireNonNull(table.progress.base);
    boolean scans = !table.progress.byStamps;
    CopyFingerprint expected = scans ? base : base.withoutContents();
    if (base.wholeTable() || !scans) {
      return expected.isUnchangedIn(
          table.read(connection -> CopyFingerprint.read(connection, table.target(), null, scans)));
    }
    table.scope();
    return expected.isUnchangedIn(
        table.read(
            connection ->
                table.fingerprint(connection, table.mapping(connection), /* scans= */ true)));
  }

  /** Compares hashes if that can spare it most rows, and otherwise reads them all. */
  private void compareValues() {
    TableProgress progress = table.progress;
    progress.byStamps = false;
    progress.watermark = null;
    boolean hasRowsToCompare =
        progress.holdsAllRows
            ? progress.horizon != null
            : table.group.settings().mirrors() && !table.plan.empty();
    // A copy that others keep writing to is compared only while the rows are applied.
    boolean keepsChanging = progress.attempts > 1;
    if (!hasRowsToCompare || keepsChanging || !canCompareKeys()) {
      readAllRows();
      return;
    }
    if (!progress.holdsAllRows && progress.hasStagedWork()) {
      RowChangeCount source = progress.source;
      table.discard();
      table.progress.source = source;
    }
    table.progress.horizon = null;
    table.progress.uses(table.progress.holdsAllRows ? methodOfFullRead() : TableMethod.COMPARE);
    steps.readHashes(table.hasStamp() ? NO_BOUND : null);
  }

  /** A key that the target spells otherwise, or takes for another, cannot be asked for. */
  private boolean canCompareKeys() {
    if (table.isSpooled()) {
      return false;
    }
    table.scope();
    return !table.read(table::mapping).keysMayMerge();
  }

  private void readAllRows() {
    table.progress.byStamps = false;
    table.progress.uses(methodOfFullRead());
    steps.readAllRows(table.hasStamp() ? NO_BOUND : null);
  }

  /** What reading every row is called. */
  private TableMethod methodOfFullRead() {
    if (table.replaces()) {
      return TableMethod.REPLACE;
    }
    if (table.group.settings().mirrors() && !table.plan.empty()) {
      return TableMethod.COMPARE;
    }
    return table.hasStamp() ? TableMethod.INCREMENTAL : TableMethod.LOAD;
  }

  /** The staged copy has every row of the source, so equal counts mean equal tables. */
  private void findDeletedRows() {
    TableProgress progress = table.progress;
    if (!progress.fetchedRejects
        && !progress.holdsAllRows
        && run.withRejects().contains(table.target())) {
      fetchRejects();
      return;
    }
    boolean mayHaveOthers =
        progress.byStamps
            ? table.deletes() && run.tied().contains(table.target())
            : progress.mustCompareKeys;
    long surplus = progress.byStamps ? 0 : stagedCount() - requireNonNull(progress.sourceRows);
    if (!mayHaveOthers && surplus == 0) {
      progress.equalTo = snapshot.id();
    } else if (!canCompareKeys()) {
      readAllRows();
    } else if (!tryKeyHashes(surplus)) {
      steps.readKeys();
    }
  }

  /**
   * Looks for the deleted rows by hashes of their keys, once under each snapshot. Returns false if
   * every key must be read.
   */
  private boolean tryKeyHashes(long surplus) {
    TableProgress progress = table.progress;
    if (progress.byStamps || !snapshot.isHeld() || snapshot.id().equals(progress.hashedKeysAt)) {
      return false;
    }
    progress.hashedKeysAt = snapshot.id();
    return new DeletedRowFinder(table, steps).begin(surplus);
  }

  private void fetchRejects() {
    if (table.isSpooled()) {
      readAllRows();
      return;
    }
    int keyLength = table.plan.source().key().size();
    steps.askFor(
        TableProgress.Step.REJECTED_ROWS,
        copy ->
            copy.want(
                table.ledger.held(copy.connection()).keys().stream()
                    .filter(key -> key.values().size() == keyLength)
                    .toList()));
  }

  private long stagedCount() {
    TableProgress progress = table.progress;
    if (progress.holdsAllRows) {
      return requireNonNull(progress.stagedRows);
    }
    if (!progress.hasChanges()) {
      return requireNonNull(requireNonNull(progress.base).contents()).rows();
    }
    table.scope();
    return table.read(connection -> steps.copy(connection).count());
  }

  private boolean mayHaveMovedRows() {
    return !table.source().window().isEmpty()
        && table.deletes()
        && !table.isNew()
        && !table.isSpooled();
  }

  private void goOnWithStep() {
    TableProgress progress = table.progress;
    boolean comparedKeys =
        progress.step == TableProgress.Step.KEYS || progress.step == TableProgress.Step.HASHES;
    if (comparedKeys
        && progress.wanted
            > Math.max(BulkTools.MAX_KEYS, requireNonNull(progress.sourceRows) / 5)) {
      // Pages are cheaper than asking for so many rows one by one.
      readAllRows();
    } else if (progress.fetched < progress.wanted) {
      steps.fetchWantedRows();
    } else {
      steps.end();
    }
  }
}
