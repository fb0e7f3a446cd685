package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.tables.schema.CopyFingerprint;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.Totals;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the staging of one table has come. The ledger keeps it, and it commits with each change
 * to the {@link StagedTables}. It outlives a run that does not publish the table.
 *
 * <p>The <em>staged copy</em> is what the copy would hold if the staged rows and deletes were
 * applied.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_NULL)
final class TableProgress {
  static final String KIND = "staging";

  /** What is being read from the source. */
  enum Step {
    ALL_ROWS,
    /** The rows that were written since the horizon. */
    WRITTEN_ROWS,
    /** The rows whose stamp is not below the watermark. */
    STAMPED_ROWS,
    /**
     * The rows whose key has a hash that the source lacks. Each that it does not have is deleted.
     */
    DELETED_ROWS,

    /** Every key, and then the rows that the staged copy lacks. */
    KEYS,
    /** Every key with a hash of its row, and then the rows that differ. */
    HASHES,
    /** The rows that earlier runs have set aside. */
    REJECTED_ROWS,
    /** The rows that would be deleted, in case they have only left the run's window. */
    MOVED_ROWS
  }

  /** What publishing the table has come to. */
  record Published(RowChanges changes, long altered, long rejected, String at) {}

  int version = LedgerRecords.VERSION;

  /** Differs each time that it is stored, so that a stalled attempt cannot store an older state. */
  String revision = "";

  /** Names the rows that are set aside while it stages. */
  String id = Digests.randomHex(16);

  /** The run that the next eight fields are about. */
  String run = "";

  List<TableMethod> methods = new ArrayList<>();
  List<String> notes = new ArrayList<>();
  long resumedAtRows;
  @Nullable JobError error;

  /** Whether that error is known to be the table's own, whatever its code. */
  boolean isAtFault;

  @Nullable Published published;

  /** How often the run has had to begin this table again. */
  int attempts;

  /** The snapshot under which the staged work was last found to fit the source and the copy. */
  @Nullable String checkedAt;

  Totals totals = Totals.NONE;

  /**
   * Whether all its rows were read or compared once, so that any further reading is closing work.
   */
  boolean wasReadOnce;

  /** The source's table, as far as it is known. */
  @Nullable RowChangeCount source;

  /** The copy's definition when staging began. */
  @Nullable String copyShape;

  /** Whether the staged rows are the whole table. Otherwise they are changes to the copy. */
  boolean holdsAllRows;

  /** The copy that those changes are meant for. */
  @Nullable CopyFingerprint base;

  /**
   * The staged copy has every row of the source that was not written since. Null while nothing is
   * known.
   */
  @Nullable Long horizon;

  /** Null while there is no such table. */
  @Nullable Long stagedRows;

  @Nullable Long stagedDeletes;

  /** The snapshot of which the staged copy has every row, and perhaps others. */
  @Nullable String hasRowsOf;

  /** The snapshot that the staged copy is equal to. */
  @Nullable String equalTo;

  /** How many rows the source has there, if they were counted. */
  @Nullable Long sourceRows;

  /** Whether equal counts would prove nothing. */
  boolean mustCompareKeys;

  /** Whether changes are found by their stamps, which leaves the rest of the table unread. */
  boolean byStamps;

  /** Whether the staged copy has become the copy. */
  boolean isPublished;

  /** The snapshot under which hashes of the keys were last compared. */
  @Nullable String hashedKeysAt;

  boolean comparedValues;
  boolean fetchedRejects;
  boolean fetchedMovedRows;
  @Nullable SourceBaseline baseline;
  @Nullable String watermark;

  @Nullable Step step;

  /** The snapshot under which that step began, and its horizon. */
  String stepSnapshot = "";

  long stepHorizon;

  /** The step's open pass. */
  @Nullable String pass;

  /** How many keys the step asks the source for after its pass, and how many it has asked for. */
  long wanted;

  long fetched;

  boolean hasStagedWork() {
    return step != null || stagedRows != null || stagedDeletes != null;
  }

  boolean hasChanges() {
    return holdsAllRows
        || requireNonNullElse(stagedRows, 0L) + requireNonNullElse(stagedDeletes, 0L) > 0;
  }

  /** Knows nothing of the table, and keeps what it says about its run. */
  TableProgress cleared() {
    TableProgress next = new TableProgress();
    next.revision = revision;
    next.run = run;
    next.methods = new ArrayList<>(methods);
    next.notes = new ArrayList<>(notes);
    next.published = published;
    next.attempts = attempts;
    next.wasReadOnce = wasReadOnce;
    return next;
  }

  void beginRun(String newRun) {
    run = newRun;
    methods = new ArrayList<>();
    notes = new ArrayList<>();
    resumedAtRows = totals.rows();
    error = null;
    isAtFault = false;
    published = null;
    attempts = 0;
    checkedAt = null;
  }

  void uses(TableMethod method) {
    if (methods.isEmpty() || methods.get(methods.size() - 1) != method) {
      methods.add(method);
    }
  }

  /** What a step proves depends on whether all of it was read under this snapshot. */
  void concludeStep(String snapshot) {

    String ofSnapshot = stepSnapshot.equals(snapshot) ? snapshot : null;
    switch (requireNonNull(step)) {
      case ALL_ROWS, HASHES -> {
        horizon = stepHorizon;
        comparedValues = true;
        wasReadOnce = true;
        equalTo = ofSnapshot;
      }
      case WRITTEN_ROWS -> {
        horizon = stepHorizon;
        hasRowsOf = ofSnapshot;
      }
      case STAMPED_ROWS -> hasRowsOf = ofSnapshot;
      case KEYS -> equalTo = ofSnapshot;
      // The counts are compared again.
      case DELETED_ROWS -> {}
      case REJECTED_ROWS -> fetchedRejects = true;
      case MOVED_ROWS -> fetchedMovedRows = true;
    }
  }
}
