package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.group.GroupResult;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import io.pagekeel.internal.workflows.Totals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a run of a group has come to, from its tables' progress. */
record SyncStatus(TableGroupJob group, SyncPlan plan, String runId, @Nullable PassResult last) {
  JobStatus running(Collection<SyncedTable> tables, List<String> notes) {
    return of(tables.stream().map(this::unpublished).toList(), notes);
  }

  /** Takes the copies' records as they are now, and further notes by the name of a copy. */
  JobStatus ended(
      Collection<SyncedTable> tables,
      Map<String, CopyRecord> records,
      List<String> notes,
      Map<String, List<String>> tableNotes,
      int snapshotsLost,
      int schemaDifferences) {
    List<TableStatus> all =
        tables.stream()
            .map(
                table ->
                    table.hasFailed()
                        ? unpublished(table)
                        : published(table, requireNonNull(records.get(table.target())))
                            .noting(tableNotes.getOrDefault(table.target(), List.of())))
            .toList();
    JobStatus ended =
        GroupResult.of(of(all, notes), group.settings().maxRejects(), group.settings().mirrors());
    if (ended.state() != JobState.COMPLETED) {
      return ended;
    }
    Set<@Nullable String> instants = new HashSet<>();
    all.forEach(table -> instants.add(table.asOf()));
    return ended.after(
        requireNonNull(ended.last())
            .ofInstant(instants.size() == 1 ? instants.iterator().next() : null, snapshotsLost)
            .withSchemaDifferences(schemaDifferences));
  }

  private JobStatus of(List<TableStatus> tables, List<String> notes) {
    List<String> all = Stream.concat(plan.notes().stream(), notes.stream()).toList();
    return JobStatus.ofGroup(
        group.id(),
        new GroupPlan(runId, List.of(), 0, null, all, last, group.definition()),
        tables.stream().sorted(Comparator.comparing(TableStatus::table)).toList());
  }

  private TableStatus unpublished(SyncedTable table) {
    TableProgress progress = table.progress;
    TableStatus planned = table.plan.status();
    JobState state = progress.hasStagedWork() ? JobState.RUNNING : JobState.WAITING;
    String asOf = table.plan.lastSynced().map(CopyRecord.Synced::asOf).orElse(null);
    TableStatus status =
        new TableStatus(
                planned.member(),
                methods(table),
                state,
                progress.totals.plus(table.openPass),
                progress.resumedAtRows,
                null,
                planned.comparedAt(),
                planned.notes(),
                null,
                null,
                asOf)
            .noting(progress.notes);
    JobError error = planned.error() != null ? planned.error() : progress.error;
    return error == null ? status : status.stoppedBy(error);
  }

  private TableStatus published(SyncedTable table, CopyRecord record) {
    TableProgress progress = table.progress;
    TableProgress.Published published = requireNonNull(progress.published);
    CopyRecord.Synced synced = requireNonNull(record.synced());
    Differences differences = group.settings().mirrors() ? differences(table, published) : null;
    PassResult result =
        new PassResult(
                published.at(),
                synced.watermark(),
                differences,
                published.altered(),
                0,
                published.rejected(),
                null)
            .ofInstant(synced.asOf(), 0);
    // A table that was scanned counts with all its rows, however few were sent.
    Totals read = progress.totals;
    long rows =
        progress.byStamps ? read.rows() : requireNonNullElse(progress.sourceRows, read.rows());
    Totals totals = new Totals(read.pages(), rows, read.bytes(), read.expiries(), 0);
    String comparedAt = group.settings().mirrors() ? record.comparedAt() : null;
    return new TableStatus(
            table.plan.member(),
            methods(table),
            JobState.COMPLETED,
            totals,
            progress.resumedAtRows,
            result,
            comparedAt,
            table.plan.status().notes(),
            null,
            null,
            synced.asOf())
        .noting(progress.notes)
        .noting(notesOn(table, published));
  }

  private static List<TableMethod> methods(SyncedTable table) {
    return table.progress.methods.isEmpty()
        ? table.plan.methods()
        : List.copyOf(table.progress.methods);
  }

  /**
   * A row that the copy does not hold as the source has it is a difference, whatever the reason.
   * Filling an empty copy repairs none.
   */
  private static Differences differences(SyncedTable table, TableProgress.Published published) {
    boolean findsDifferences =
        methods(table).contains(TableMethod.COMPARE)
            || methods(table).contains(TableMethod.CHANGES);
    if (!findsDifferences) {
      return Differences.changed(published.altered());
    }
    RowChanges changes = published.changes();
    long changed = changes.updated() + Math.max(0, published.altered() - changes.total());
    return new Differences(
        changes.inserted(),
        changes.deleted(),
        changed,
        Math.max(0, changes.total() - published.altered()),
        0,
        Map.of(),
        List.of());
  }

  private List<String> notesOn(SyncedTable table, TableProgress.Published published) {
    List<String> notes = new ArrayList<>();
    if (published.altered() > 0 && group.settings().mirrors()) {
      String cause =
          group.settings().triggers() == GroupSettings.Triggers.SKIP
              ? "the copy computes a column otherwise"
              : "the copy computes a column otherwise, or a trigger or rule of it changes them. To"
                  + " write without triggers, use --triggers skip (\"triggers: skip\")";
      notes.add(published.altered() + " of its rows still differ: " + cause);
    }
    if (requireNonNull(table.progress.source).foreign()) {
      notes.add("its rows come from another server, and so are not of the run's instant");
    }
    return notes;
  }
}
