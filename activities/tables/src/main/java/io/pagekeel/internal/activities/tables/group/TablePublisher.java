package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.RowCountCheck;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.apply.TableFailure;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.ledger.PendingRows;
import io.pagekeel.internal.activities.tables.schema.CopyFingerprint;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.UnmaskedRows;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.RelationVersion;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of the transaction in which a {@link CopyPublisher} applies a group's changes.
 */
final class TablePublisher {
  private final SyncedTable table;
  private final TableGroupJob group;
  private final SourceSnapshot snapshot;
  private final TableStager.Context run;
  private final boolean othersHaveRows;
  private @Nullable TableMapping target;
  private @Nullable CopyFingerprint fingerprint;
  private ChangeApplier.Outcome outcome = ChangeApplier.Outcome.NOTHING;

  /** Takes whether the source has rows in another table of the group. */
  TablePublisher(
      SyncedTable table, SourceSnapshot snapshot, TableStager.Context run, boolean othersHaveRows) {
    this.table = table;
    this.group = table.group;
    this.snapshot = snapshot;
    this.run = run;
    this.othersHaveRows = othersHaveRows;
  }

  /**
   * Empty for a new table, which needs no more than to be moved into its place.
   *
   * @param keepsReadersOut whether this transaction's locks would stall another that reads the
   *     copies
   */
  Optional<TableChanges> prepare(Connection connection, boolean keepsReadersOut)
      throws SQLException {
    TableProgress progress = table.progress;
    if (table.isNew()) {
      new NewTable(connection, table).moveIntoPlace();
      RowChanges loaded = ChangeCounts.Change.INSERTED.of(requireNonNull(progress.stagedRows));
      ChangeCounts.count(connection, loaded);
      outcome = new ChangeApplier.Outcome(loaded, 0, 0);
      return Optional.empty();
    }
    // This transaction's snapshot may be older than its lock, and then hides a trigger that was
    // added meanwhile.
    TableMapping mapping =
        keepsReadersOut
            ? table.mapping(connection)
            : table.read(table::mapping).reachingItsTypes(connection);
    target = mapping;
    CopyFingerprint base = progress.holdsAllRows || progress.byStamps ? null : progress.base;
    if (base != null
        && !base.isUnchangedIn(table.fingerprint(connection, mapping, /* scans= */ true))) {
      throw new StaleStaging(List.of(table));
    }
    if (progress.stagedRows == null) {
      new StagedCopy(connection, table, mapping).createRowsTable(table.staged.rows());
    }
    boolean mayBeBlockedByDeletedRow =
        table.deletes() && progress.byStamps && !run.withRejects().contains(table.target());
    RefusedRows refused =
        mayBeBlockedByDeletedRow ? RefusedRows.FAIL : table.refusedRows(connection, mapping);
    TableChanges changes =
        new TableChanges(
            connection,
            mapping,
            table.replaces() ? WriteMode.REPLACE : WriteMode.UPSERT,
            table.staged.rows(),
            refused);
    List<Key> setAside =
        group.settings().maxRejects() == 0 ? List.of() : releaseStagedRejects(connection, mapping);
    if (table.deletes() && progress.holdsAllRows) {
      return Optional.of(changes.deletingTheRest(setAside, guard(null)));
    }
    if (table.deletes() && progress.stagedDeletes != null) {
      Long rowsBefore = base == null || base.contents() == null ? null : base.contents().rows();
      return Optional.of(
          changes.deleting(table.staged.deletes(), guard(rowsBefore)).sparing(setAside));
    }
    return Optional.of(changes);
  }

  /**
   * A row that the target's types refused may have been read again since, with other values.
   * Returns the keys of those that were not.
   */
  private List<Key> releaseStagedRejects(Connection connection, TableMapping mapping)
      throws SQLException {
    PendingRows setAside = table.ledger.held(connection);
    List<Key> keys = setAside.keysOf(table.progress.id);
    if (keys.isEmpty() || mapping.naming().isEmpty()) {
      return List.of();
    }
    Sql staged =
        Sql.format(
            "select %s from %s s where to_jsonb(%s) in (%s)",
            mapping.keyText("s"),
            table.staged.rows(),
            mapping.keyText("s"),
            Sql.of("select jsonb_array_elements(?::jsonb)", Json.write(keys)));
    setAside.release(staged.list(connection, row -> new Key(Sql.texts(row, 1))));
    return setAside.keysOf(table.progress.id);
  }

  private TableChanges.DeleteGuard guard(@Nullable Long rowsBefore) {
    return new TableChanges.DeleteGuard(
        group.policy(table.plan.member()).maxDelete(),
        table.replaces() ? "the replace" : "the repair",
        rowsBefore,
        othersHaveRows || table.hasRowsOutsideWindow);
  }

  /** Takes the copy's new fingerprint, whose count must be the source's. */
  void checkResult(Connection connection, ChangeApplier.Outcome applied, boolean isDisturbed)
      throws SQLException {
    outcome = applied;
    TableProgress progress = table.progress;
    TableMapping mapping = requireNonNull(target);
    CopyFingerprint now =
        table.fingerprint(connection, mapping, table.deletes() && !progress.byStamps);
    fingerprint = now;
    boolean isExplained = isDisturbed || outcome.altered() > 0;
    try {
      if (progress.holdsAllRows && !table.deletes()) {
        UnmaskedRows.refuse(connection, mapping);
      }
      if (now.contents() != null && !isExplained) {
        long setAside = table.ledger.held(connection).heldBy(progress.id);
        new RowCountCheck(connection, mapping)
            .require(now.contents().rows(), requireNonNull(progress.sourceRows), setAside);
      }
    } catch (PagekeelException e) {
      throw new TableFailure(table.target(), e);
    }
  }

  void dropColumns(Connection connection) throws SQLException {
    CopyFingerprint before = fingerprint();
    if (!RelationVersion.read(connection, table.target())
        .shape()
        .equals(before.definition().shape())) {
      throw new StaleStaging(List.of(table));
    }
    Sql.of(String.join("; ", table.plan.change().statementsWithRows())).run(connection);
    fingerprint =
        new CopyFingerprint(
            RelationVersion.read(connection, table.target()),
            before.contents(),
            before.wholeTable());
  }

  private CopyFingerprint fingerprint() {
    return requireNonNull(fingerprint != null ? fingerprint : table.progress.base);
  }

  /** Also notes in the table's progress that it is published. */
  CopyRecord record(Connection connection, String sourceDatabase, boolean isDisturbed)
      throws SQLException {
    TableProgress progress = table.progress;

    long rejected = 0;
    if (run.withRejects().contains(table.target())
        || (progress.hasChanges() && group.settings().maxRejects() > 0)) {
      table.ledger.held(connection).keepOnly(progress.id);
      rejected = table.ledger.held(connection).rejected();
    }
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    RowChanges earlier =
        progress.published == null ? RowChanges.NONE : progress.published.changes();
    progress.published =
        new TableProgress.Published(
            earlier.plus(outcome.changes()), outcome.altered(), rejected, now);
    progress.isPublished = true;

    CopyRecord record = table.plan.record();
    if (table.isNew()) {
      record =
          CopyRecord.of(
              sourceDatabase,
              table.plan.source(),
              Catalogue.read(connection, table.target()),
              table.plan.change(),
              /* owned= */ true,
              null,
              null);
      table.scope();
      TableLayout layout = table.layout();
      boolean hasOtherJobsRows =
          !layout.tenancy().isEmpty() || !layout.filters().isEmpty() || layout.where() != null;
      CopyFingerprint whole =
          CopyFingerprint.read(connection, table.target(), null, group.settings().mirrors());
      fingerprint = new CopyFingerprint(whole.definition(), whole.contents(), !hasOtherJobsRows);
    }
    boolean isEqual = outcome.altered() == 0 && !isDisturbed;
    String comparedAt = progress.comparedValues ? now : table.plan.comparedAt();
    return requireNonNull(record).after(synced(isDisturbed), isEqual ? comparedAt : null);
  }

  private CopyRecord.Synced synced(boolean isDisturbed) {
    TableProgress progress = table.progress;
    RowChangeCount source = requireNonNull(progress.source);
    CopyFingerprint copy = fingerprint();
    if (progress.byStamps) {
      copy = copy.withoutContents();
    }
    String mark = run.stampsCommittedBefore();
    boolean hasBaseline = table.hasStamp() && progress.baseline != null;
    String watermark = hasBaseline && mark != null ? mark : progress.watermark;
    String asOf = progress.byStamps || source.foreign() || isDisturbed ? null : snapshot.asOf();
    return new CopyRecord.Synced(
        snapshot.horizon(),
        source.version(),
        source.storage(),
        copy,
        asOf,
        snapshot.walAfter(),
        watermark,
        progress.baseline);
  }
}
