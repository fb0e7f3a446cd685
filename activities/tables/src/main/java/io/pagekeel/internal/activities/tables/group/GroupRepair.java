package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.ForeignKeyGraph;
import io.pagekeel.internal.activities.tables.apply.OrphanCheck;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.apply.TableFailure;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.reconcile.FinalRepair;
import io.pagekeel.internal.activities.tables.reconcile.UpdateCascades;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.TableStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Ends the repairs of a group's tables. Those that foreign keys tie together are changed in one
 * transaction.
 *
 * @param problems gets why a table fails, by the name of its copy
 * @param notes gets the notes, likewise
 */
record GroupRepair(
    TableGroupJob group,
    List<TableStatus> tables,
    Map<String, PagekeelException> problems,
    Map<String, List<String>> notes) {

  void run() {
    Map<String, TableStatus> byTarget =
        completed().stream().collect(toMap(table -> table.member().target(), table -> table));
    List<ForeignKey> keys =
        group.transact(connection -> ForeignKey.around(connection, byTarget.keySet()));
    for (List<String> family :
        new ForeignKeyGraph(List.copyOf(byTarget.keySet()), keys).families()) {
      List<TableStatus> members =
          family.stream().map(name -> requireNonNull(byTarget.get(name))).toList();
      try {
        boolean goesOn = true;
        for (int round = 0; goesOn && round < UpdateCascades.MAX_ROUNDS; round++) {
          goesOn = repair(members, keys);
        }
      } catch (TableFailure e) {
        fail(e.table(), e.error());
      } catch (PagekeelException e) {
        fail(family.get(0), e);
      }
    }
    new SequenceAdvancer(group).advance(byTarget.keySet(), notes);
  }

  private void fail(String target, PagekeelException problem) {
    if (!ChildJob.concernsOneChild(problem)) {
      throw problem;
    }
    problems.put(target, problem);
  }

  /** Returns whether it has cascaded into further rows. */
  private boolean repair(List<TableStatus> family, List<ForeignKey> keys) {
    if (family.stream().noneMatch(GroupRepair::differs)) {
      return false;
    }
    List<FinalRepair> repairs = new ArrayList<>();
    try {
      for (TableStatus table : family) {
        if (differs(table) || isReachedByCascade(table, keys)) {
          stage(table.member(), repairs);
        }
      }
      return group
          .database()
          .transact(
              TableLedger.UNHURRIED.repeatable(), tx -> apply(tx.connection(), repairs, keys));
    } finally {
      repairs.stream()
          .filter(FinalRepair::hasRows)
          .forEach(repair -> repair.drop(group.database()));
    }
  }

  private static boolean differs(TableStatus table) {
    return requireNonNull(table.result()).remainingDifferences() > 0;
  }

  private static boolean isReachedByCascade(TableStatus table, List<ForeignKey> keys) {
    return keys.stream()
        .anyMatch(key -> key.updatesCascade() && key.child().equals(table.member().target()));
  }

  private void stage(TableStatus.Member member, List<FinalRepair> repairs) {
    DatasetSource dataset = group.source().member(member.dataset());
    Scope scope = dataset.describe(ReadMode.BY_KEY);
    TableMapping target =
        group.transact(
            connection ->
                TableMapping.of(connection, member.target(), scope.layout(), TargetUse.REPAIR));
    TableLedger ledger = group.ledgerOf(member).forComparisons();
    String pass =
        ledger.head().map(LedgerHead::finished).orElseThrow(LedgerRecords::wentBack).pass();

    FinalRepair repair =
        new FinalRepair(
            target,
            ledger,
            pass,
            group.policy(member),
            connection -> group.findings(connection, member));
    repairs.add(repair);
    repair.stage(group.database(), dataset.lookup(scope).orElseThrow());
  }

  private boolean apply(Connection connection, List<FinalRepair> family, List<ForeignKey> keys)
      throws SQLException {
    List<FinalRepair> repairs = family.stream().filter(FinalRepair::hasRows).toList();
    if (repairs.isEmpty()) {
      return false;
    }
    List<TableChanges> changes = new ArrayList<>();
    for (FinalRepair repair : repairs) {
      changes.add(repair.changes(connection, othersHaveRows(repair.target().name())));
    }
    Set<String> copies = tables.stream().map(table -> table.member().target()).collect(toSet());
    ChangeApplier.Result result = ChangeApplier.applyAll(connection, changes, copies);
    if (group.settings().triggers() == GroupSettings.Triggers.SKIP) {
      new OrphanCheck(connection, keys, result.tables().keySet())
          .run()
          .asMap()
          .forEach((copy, texts) -> notes.put(copy, new ArrayList<>(texts)));
    }
    for (FinalRepair repair : repairs) {
      repair.confirm(connection);
    }

    boolean hasCascaded = false;
    for (FinalRepair repair : family) {
      if (result.disturbed().contains(repair.target().name())) {
        hasCascaded |= repair.reopenCascadedRows(connection);
      }
    }
    ChangeCounts.store(connection, group.ledger().records(connection));
    return hasCascaded;
  }

  private boolean othersHaveRows(String target) {
    return completed().stream()
        .anyMatch(table -> !table.member().target().equals(target) && table.totals().rows() > 0);
  }

  private List<TableStatus> completed() {
    return tables.stream().filter(table -> table.state() == JobState.COMPLETED).toList();
  }
}
