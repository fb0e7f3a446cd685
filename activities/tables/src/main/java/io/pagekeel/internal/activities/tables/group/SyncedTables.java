package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.PageBatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The tables of a group during one step of a run. It loads and saves their progress, and has a
 * table begin again.
 */
final class SyncedTables {
  /** How often one run may begin a table again. */
  private static final int MAX_ATTEMPTS = 3;

  /** After these, a table is read again. */
  private static final Set<ErrorCode> OUTDATES_STAGING =
      Set.of(
          ErrorCode.PASS_OUTDATED,
          ErrorCode.PASS_CLOSED,
          ErrorCode.SNAPSHOT_LOST,
          ErrorCode.SOURCE_CHANGED,
          ErrorCode.SCHEMA_CHANGED,
          ErrorCode.JOB_CHANGED);

  private final TableGroupJob group;
  private final JobActivities.Opening opening;
  private final String runId;
  private final Map<String, SyncedTable> tables = new LinkedHashMap<>();
  private final List<SyncedTable> sharingCopies = new ArrayList<>();

  SyncedTables(TableGroupJob group, JobActivities.Opening opening, String runId) {
    this.group = group;
    this.opening = opening;
    this.runId = runId;
  }

  /** One table for each copy, by the copy's name. */
  Map<String, SyncedTable> byTarget() {
    return tables;
  }

  List<SyncedTable> unfailed() {
    return tables.values().stream().filter(table -> !table.hasFailed()).toList();
  }

  void loadProgress(SyncPlan plan) {
    Map<String, TableProgress> stored =
        group.transact(
            connection ->
                group.ledger().ofTables(connection).read(TableProgress.KIND, TableProgress.class));
    tables.clear();
    sharingCopies.clear();
    for (TableSyncPlan planned : plan.tables()) {
      SyncedTable table =
          new SyncedTable(
              group,
              planned,
              requireNonNullElseGet(stored.remove(planned.target()), TableProgress::new));
      if (tables.putIfAbsent(planned.target(), table) != null) {
        sharingCopies.add(table);
      } else if (!table.progress.run.equals(runId)) {
        beginRun(table);
      }
    }
    // A table that has left the group leaves nothing staged.
    if (!stored.isEmpty()) {
      forget(stored.keySet());
    }
  }

  private void beginRun(SyncedTable table) {
    TableProgress left = table.progress;
    boolean buildsOnCopy =
        !left.holdsAllRows && !left.comparedValues && left.step != TableProgress.Step.HASHES;
    boolean goesOn =
        left.hasStagedWork()
            && !left.isPublished
            && !opening.start().restart()
            && !(buildsOnCopy && table.plan.synced() == null);
    if (left.hasStagedWork() && !goesOn) {
      table.discard();
    }
    if (!goesOn) {
      table.progress = table.progress.cleared();
      table.progress.wasReadOnce = false;
      TableStager.beginFromCopy(table);
    }
    table.progress.beginRun(runId);
    table.unsaved = true;
  }

  private void forget(Set<String> targets) {
    for (String target : targets) {
      TableLedger ledger = group.ledger().of(target);
      group.run(
          connection -> {
            ledger.records(connection).closeOpenPass();
            new StagedTables(ledger.id()).dropAll(connection);
          });
    }
    group.run(
        connection ->
            group.ledger().ofTables(connection).delete(TableProgress.KIND, List.copyOf(targets)));
  }

  RunSnapshots.Progress progress() {
    List<TableProgress> all = unfailed().stream().map(table -> table.progress).toList();
    List<String> passes =
        all.stream().map(progress -> progress.pass).filter(Objects::nonNull).toList();
    long pages =
        all.stream().mapToLong(progress -> progress.totals.pages() + progress.fetched).sum();
    long open =
        passes.isEmpty()
            ? 0
            : group.transact(connection -> group.ledger().ofTables(connection).pagesOf(passes));
    boolean isClosing =
        all.stream().allMatch(progress -> progress.horizon != null || progress.wasReadOnce)
            && all.stream()
                .anyMatch(progress -> progress.hasStagedWork() || progress.checkedAt != null);
    return new RunSnapshots.Progress(pages + open, isClosing);
  }

  void fail(PageBatch.Failure failure) {
    SyncedTable table = tables.get(requireNonNull(failure.job().tablePass()).member().target());
    if (failure.error().kind() == JobError.Kind.BLOCKED) {
      throw failure.error().toException();
    }
    if (table != null) {
      fail(table, failure.error());
    }
  }

  void fail(SyncedTable table, JobError error) {
    table.unsaved = true;
    if (!OUTDATES_STAGING.contains(error.code()) || table.progress.attempts >= MAX_ATTEMPTS) {
      table.progress.error = error;
      return;
    }
    table.progress.attempts++;
    table.discard();
    TableStager.beginFromCopy(table);
    table.unsaved = true;
  }

  /**
   * Takes tables whose copies are not as their staging assumed, or that a trigger of another table
   * has written to.
   */
  void compareAgain(List<SyncedTable> stale) {
    boolean anyPublished = stale.stream().anyMatch(table -> table.progress.isPublished);
    // A publication that was rolled back has changed no progress in the ledger.
    Set<String> names = stale.stream().map(SyncedTable::target).collect(toSet());
    loadProgress(group.preparedPlan(opening, anyPublished));
    for (String name : names) {
      SyncedTable table = requireNonNull(tables.get(name));
      table.progress.attempts++;
      if (table.progress.attempts < MAX_ATTEMPTS || !anyPublished) {
        table.discard();
        continue;
      }
      table.change(
          connection ->
              table.progress.error =
                  JobError.of(
                      ErrorCode.TARGET_MISMATCH,
                      "the target's triggers or rules keep writing to "
                          + name
                          + ", so it cannot be made equal",
                      "Use \"triggers: skip\" (--triggers skip)."));
    }
  }

  /**
   * The snapshot was lost after these tables were published, while another was being compared
   * again.
   */
  void beginAgain(List<SyncedTable> published) {
    Set<String> names = published.stream().map(SyncedTable::target).collect(toSet());
    loadProgress(group.preparedPlan(opening, /* anew= */ true));
    for (String name : names) {
      SyncedTable table = requireNonNull(tables.get(name));
      table.discard();
      TableStager.beginFromCopy(table);
      table.unsaved = true;
    }
    saveProgress();
  }

  List<SyncedTable> all() {
    return Stream.concat(tables.values().stream(), sharingCopies.stream()).toList();
  }

  void saveProgress() {
    List<SyncedTable> unsaved = tables.values().stream().filter(table -> table.unsaved).toList();
    if (!unsaved.isEmpty()) {
      group.run(connection -> SyncedTable.saveAll(connection, group, unsaved));
    }
  }
}
