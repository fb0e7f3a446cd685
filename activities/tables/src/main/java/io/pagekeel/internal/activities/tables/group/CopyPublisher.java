package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.engine.group.TableFailures;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.ForeignKeyGraph;
import io.pagekeel.internal.activities.tables.apply.OrphanCheck;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.apply.TableFailure;
import io.pagekeel.internal.activities.tables.fullschema.MaterializedViews;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.ledger.PassTransactions;
import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.activities.tables.schema.ShortLocks;
import io.pagekeel.internal.activities.tables.schema.SideBySide;
import io.pagekeel.internal.activities.tables.write.ForcedRowSecurity;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Applies the staged changes of a group's tables in one transaction, so that readers see the last
 * instant or the new one. Tables that foreign keys tie together are changed together, or not at
 * all.
 */
final class CopyPublisher {
  private static final int TABLES_DROPPED_AT_ONCE = 100;

  private final TableGroupJob group;
  private final SyncPlan plan;

  private final Map<String, SyncedTable> tables;
  private final Map<String, TablePublisher> publishers = new HashMap<>();
  private final Map<String, JobError> failures = new HashMap<>();
  private final Multimap<String, String> notes = LinkedHashMultimap.create();
  private final Set<String> disturbed = new HashSet<>();
  private boolean keepsReadersOut;

  /**
   * Takes every table of the group by the name of its copy. Each has failed, or is staged up to the
   * snapshot.
   */
  CopyPublisher(
      TableGroupJob group,
      SyncPlan plan,
      SourceSnapshot snapshot,
      TableStager.Context run,
      Map<String, SyncedTable> tables) {
    this.group = group;
    this.plan = plan;
    this.tables = tables;
    Set<String> withRows =
        Set.copyOf(Maps.filterValues(tables, CopyPublisher::hasSourceRows).keySet());
    tables.forEach(
        (target, table) -> {
          boolean othersHaveRows = withRows.stream().anyMatch(other -> !other.equals(target));
          publishers.put(target, new TablePublisher(table, snapshot, run, othersHaveRows));
        });
  }

  private static boolean hasSourceRows(SyncedTable table) {
    return !table.hasFailed()
        && (table.progress.byStamps || requireNonNullElse(table.progress.sourceRows, 0L) > 0);
  }

  private TablePublisher publisher(String target) {
    return requireNonNull(publishers.get(target));
  }

  /**
   * Returns the tables that must be compared again: those whose staging is stale, and then nothing
   * was published, or those that a trigger or a cascade has written to.
   */
  List<SyncedTable> publish() {
    List<List<SyncedTable>> families = familiesToPublish();
    List<SyncedTable> changed =
        families.stream()
            .flatMap(List::stream)
            .filter(table -> table.progress.hasChanges())
            .toList();
    // The source is asked nothing while the transaction is open.
    SideBySide.map(
        changed,
        table ->
            table.hasRowsOutsideWindow =
                table.source().lookup(table.scope()).orElseThrow().hasRowsOutsideWindow());
    try {
      group
          .database()
          .transact(
              SyncedTable.SESSION.repeatable(), tx -> publish(tx.connection(), families, changed));
    } catch (StaleStaging e) {
      return e.tables;
    }
    dropStagedTables();
    return disturbed.stream().map(tables::get).filter(table -> !table.hasFailed()).toList();
  }

  /** Holds back the tables that must stay as they are, and returns the others. */
  private List<List<SyncedTable>> familiesToPublish() {
    for (SyncedTable table : tables.values()) {
      Optional<JobError> byChance = table.failureByChance();
      if (byChance.isPresent()) {
        // It is stored too, or a retry might find the table sound, and publish it alone.
        failures.put(table.target(), byChance.get());
        holdBack(tables.values(), TableFailures.heldBackBy(table.plan.member().table()));
        return List.of();
      }
    }

    List<List<SyncedTable>> families = new ArrayList<>();
    for (List<SyncedTable> family : families()) {
      Optional<SyncedTable> failed = family.stream().filter(SyncedTable::hasFailed).findFirst();
      if (failed.isPresent()) {
        holdBack(family, tiedTo(failed.get().target()));
      } else {
        families.add(family.stream().filter(table -> !table.progress.isPublished).toList());
      }
    }
    return families;
  }

  /** Also those that an earlier attempt has published. */
  private void dropStagedTables() {
    List<StagedTables> applied =
        tables.values().stream()
            .filter(table -> table.progress.isPublished && table.progress.hasStagedWork())
            .map(table -> table.staged)
            .toList();
    for (List<StagedTables> some : Lists.partition(applied, TABLES_DROPPED_AT_ONCE)) {
      group.run(connection -> StagedTables.dropAll(connection, some));
    }
  }

  /** The sets of tables that foreign keys of either side tie together. */
  private List<List<SyncedTable>> families() {
    ForeignKeyGraph graph = new ForeignKeyGraph(List.copyOf(tables.keySet()), plan.keys());
    Map<Long, String> copies = new HashMap<>();
    tables.values().forEach(table -> copies.put(table.plan.source().oid(), table.target()));
    for (SyncedTable table : tables.values()) {
      table.plan.source().references().stream()
          .map(copies::get)
          .filter(Objects::nonNull)
          .forEach(parent -> graph.link(table.target(), parent));
    }
    return graph.families().stream()
        .map(family -> family.stream().map(name -> requireNonNull(tables.get(name))).toList())
        .toList();
  }

  private JobError tiedTo(String failed) {
    String source = requireNonNull(tables.get(failed)).plan.member().table();
    return JobError.of(
        ErrorCode.PARENT_FAILED,
        "it was left as it was, because foreign keys tie it to "
            + source
            + ", which was not copied",
        "Mend that table first.");
  }

  private void holdBack(Collection<SyncedTable> some, JobError reason) {
    some.stream()
        .filter(table -> !table.hasFailed() && !table.progress.isPublished)
        .forEach(table -> failures.putIfAbsent(table.target(), reason));
  }

  private boolean publish(
      Connection connection, List<List<SyncedTable>> families, List<SyncedTable> changed)
      throws SQLException {
    ForcedRowSecurity rowSecurity = group.rowSecurityOf(connection, withRelatives(changed));
    keepsReadersOut = rowSecurity.applies();
    rowSecurity.liftedFor(own -> applyAll(own, families, changed));
    List<SyncedTable> published =
        families.stream()
            .flatMap(List::stream)
            .filter(table -> !failures.containsKey(table.target()))
            .toList();
    List<TableRecords.Entry> records = new ArrayList<>();
    dropColumns(connection, published);
    for (SyncedTable table : published) {
      String target = table.target();
      CopyRecord record =
          publisher(target).record(connection, plan.sourceDatabase(), disturbed.contains(target));
      table.progress.notes.addAll(notes.get(target));
      records.add(new TableRecords.Entry(target, record, null));
    }
    failures.forEach((target, error) -> requireNonNull(tables.get(target)).progress.error = error);
    group.ledger().ofTables(connection).write(CopyRecord.KIND, records);
    SyncedTable.saveAll(connection, group, List.copyOf(tables.values()));
    if (plan.schema() != null && !changed.isEmpty()) {
      MaterializedViews.markOutdated(group.ledger().records(connection));
    }
    ChangeCounts.store(connection, group.ledger().records(connection));
    PassTransactions.waitForDiskAtCommit(connection);
    return true;
  }

  private boolean applyAll(
      Connection connection, List<List<SyncedTable>> families, List<SyncedTable> changed)
      throws SQLException {
    lock(connection, changed);
    for (List<SyncedTable> family : families) {
      if (family.stream().anyMatch(changed::contains)) {
        applyOrFail(connection, family);
      }
    }
    return true;
  }

  /** The names of these copies, and of the tables at the other ends of their foreign keys. */
  private Set<String> withRelatives(List<SyncedTable> some) {
    Set<String> copies = some.stream().map(SyncedTable::target).collect(toSet());
    Set<String> names = new HashSet<>(copies);
    for (ForeignKey key : plan.keys()) {
      if (copies.contains(key.child()) || copies.contains(key.parent())) {
        names.addAll(List.of(key.child(), key.parent()));
      }
    }
    return names;
  }

  /** It comes after the rows, because readers wait from here until the commit. */
  private void dropColumns(Connection connection, List<SyncedTable> published) throws SQLException {
    List<String> altered =
        published.stream()
            .filter(table -> !table.plan.change().leaving().isEmpty())
            .map(SyncedTable::target)
            .toList();
    if (altered.isEmpty()) {
      return;
    }
    ShortLocks.lockExclusively(connection, altered);
    for (String target : altered) {
      publisher(target).dropColumns(connection);
    }
  }

  /** Keeps out TRUNCATE, new triggers and other DDL, as a write would. */
  private void lock(Connection connection, List<SyncedTable> changed) throws SQLException {
    List<String> names =
        changed.stream().filter(table -> !table.isNew()).map(SyncedTable::target).toList();
    List<String> lockable =
        Sql.of(
                "select name from jsonb_array_elements_text(?::jsonb) name where"
                    + " has_table_privilege(to_regclass(name), 'update, delete, truncate')",
                Json.write(names))
            .list(connection, row -> row.getString(1));
    if (!lockable.isEmpty()) {
      Sql.of("lock table " + String.join(", ", lockable) + " in row exclusive mode")
          .run(connection);
    }
  }

  private void applyOrFail(Connection connection, List<SyncedTable> family) throws SQLException {
    List<SyncedTable> changed =
        family.stream().filter(table -> table.progress.hasChanges()).toList();
    Savepoint before = connection.setSavepoint();
    TableFailure failure;
    try {
      apply(connection, family, changed);
      connection.releaseSavepoint(before);
      return;
    } catch (TableFailure e) {
      failure = e;
    } catch (SQLException e) {
      failure = new TableFailure(changed.get(0).target(), group.database().explain(e));
    }
    if (!SyncedTable.isOwn(failure.error())) {
      throw failure.error();
    }
    connection.rollback(before);
    List<SyncedTable> unread =
        family.stream().filter(table -> table.deletes() && table.progress.byStamps).toList();
    if (failure.error().code() == ErrorCode.ROW_REJECTED && !unread.isEmpty()) {
      // A row that the source has deleted may stand in the way.
      throw new StaleStaging(unread);
    }
    failures.put(failure.table(), JobError.of(failure.error()));
    holdBack(family, tiedTo(failure.table()));
  }

  private void apply(Connection connection, List<SyncedTable> family, List<SyncedTable> changed)
      throws SQLException {
    List<TableChanges> changes = new ArrayList<>();
    for (SyncedTable table : changed) {
      if (!new StagedWorkCheck(table).hasAllRows(connection)) {
        throw new StaleStaging(List.of(table));
      }
      try {
        publisher(table.target()).prepare(connection, keepsReadersOut).ifPresent(changes::add);
      } catch (PagekeelException e) {
        throw new TableFailure(table.target(), e);
      }
    }
    if (changes.isEmpty()) {
      return;
    }
    ChangeApplier.Result result =
        new FamilyWriter(group, plan, tables.keySet()).write(connection, family, changes);

    Set<String> names = result.tables().keySet();
    if (group.settings().triggers() == GroupSettings.Triggers.SKIP) {
      notes.putAll(new OrphanCheck(connection, plan.keys(), names).run());
    }
    for (String name : names) {
      publisher(name)
          .checkResult(
              connection,
              requireNonNull(result.tables().get(name)),
              result.disturbed().contains(name));
    }
    disturbed.addAll(Sets.intersection(result.disturbed(), tables.keySet()));
  }
}
