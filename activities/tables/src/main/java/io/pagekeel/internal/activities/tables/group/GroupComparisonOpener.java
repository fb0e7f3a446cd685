package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.pagekeel.internal.activities.engine.ledger.GroupRecord;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.tables.apply.ForeignKeyGraph;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Begins a reconciliation of a group. Each table gets a pass of its own, parents first. */
record GroupComparisonOpener(TableGroupJob group) {
  OpenOutcome open(JobActivities.Opening opening) {
    group.check();
    Optional<PassResult> last = new LedgerStatus(group.id(), group.ledger()).lastSuccess();
    SyncPlan planned = group.outline(opening.start());
    group.ledger().headOrCreate();
    group.run(connection -> planned.protections().save(connection));
    List<TableStatus> tables = planned.tables().stream().map(TableSyncPlan::status).toList();
    GroupPlan plan =
        new GroupPlan(
            Digests.id(opening.run()),
            units(tables, planned.keys()),
            GroupPlan.TABLES_AT_ONCE,
            null,
            planned.notes(),
            last.orElse(null),
            group.definition());
    group
        .ledger()
        .setRecord(
            GroupRecord.KIND,
            new GroupRecord(
                LedgerRecords.VERSION,
                JobStatus.ofGroup(group.id(), plan, tables),
                planned.former()));
    return new OpenOutcome.Planned(plan);
  }

  private static List<GroupPlan.Unit> units(List<TableStatus> tables, List<ForeignKey> keys) {
    Map<String, List<TableStatus>> byTarget =
        tables.stream()
            .collect(groupingBy(table -> table.member().target(), LinkedHashMap::new, toList()));
    ForeignKeyGraph dependencies = new ForeignKeyGraph(List.copyOf(byTarget.keySet()), keys);
    Map<String, Integer> numbers = new HashMap<>();
    List<GroupPlan.Unit> units = new ArrayList<>();
    for (List<String> targets : dependencies.units()) {
      int number = units.size();
      targets.forEach(target -> numbers.put(target, number));
      Set<Integer> after = new TreeSet<>();
      targets.forEach(
          target ->
              dependencies
                  .parentsOf(target)
                  .forEach(parent -> after.add(requireNonNull(numbers.get(parent)))));
      after.remove(number);
      List<TableStatus> own =
          targets.stream()
              .flatMap(target -> requireNonNull(byTarget.get(target)).stream())
              .toList();
      units.add(new GroupPlan.Unit(own, List.copyOf(after), false));
    }
    return units;
  }
}
