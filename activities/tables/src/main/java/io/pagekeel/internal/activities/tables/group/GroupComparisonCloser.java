package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.GroupResult;
import io.pagekeel.internal.activities.engine.ledger.GroupRecord;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.ForeignKeyGraph;
import io.pagekeel.internal.activities.tables.apply.OrphanCheck;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.apply.TableFailure;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.ledger.JobRecords;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.reconcile.CascadedRepairs;
import io.pagekeel.internal.activities.tables.reconcile.FinalRepair;
import io.pagekeel.internal.activities.tables.reconcile.Report;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Ends a reconciliation of a group: it ends the repairs of all its tables together, and writes the
 * report.
 */
final class GroupComparisonCloser {
  private final TableGroupJob group;
  private final JobStatus status;
  private final List<TableStatus> tables;

  /** Why a table fails although its pass completed, by the name of its copy. */
  private final Map<String, PagekeelException> problems = new HashMap<>();

  private final Map<String, List<String>> notes = new HashMap<>();

  GroupComparisonCloser(TableGroupJob group, JobStatus status) {
    this.group = group;
    this.status = status;
    this.tables = requireNonNull(status.tables());
  }

  JobStatus close() {
    GroupRecord record = group.transact(this::ownRecord);
    if (record.status().state() != JobState.RUNNING) {
      return record.status();
    }
    group.run(this::requirePasses);
    if (group.settings().writes()) {
      repair();
    }
    return group.recordingBlock(group.transact(this::judge));
  }

  private void repair() {
    Map<String, TableStatus> byTarget =
        completed().stream().collect(toMap(table -> table.member().target(), table -> table));
    List<ForeignKey> keys =
        group.transact(connection -> ForeignKey.around(connection, byTarget.keySet()));
    for (List<String> family :
        new ForeignKeyGraph(List.copyOf(byTarget.keySet()), keys).families()) {
      List<FinalRepair> repairs = new ArrayList<>();
      try {
        family.forEach(target -> stage(requireNonNull(byTarget.get(target)), repairs));
        apply(repairs, keys);
      } catch (TableFailure e) {
        fail(e.table(), e.error());
      } catch (PagekeelException e) {
        fail(family.get(0), e);
      } finally {
        repairs.forEach(repair -> repair.drop(group.database()));
      }
    }
    group.run(
        connection ->
            CascadedRepairs.among(
                    connection,
                    Maps.transformValues(
                        byTarget, table -> group.findings(connection, table.member())))
                .forEach(problems::putIfAbsent));
    new SequenceAdvancer(group).advance(byTarget.keySet(), notes);
  }

  private void fail(String target, PagekeelException problem) {
    if (!ChildJob.concernsOneChild(problem)) {
      throw problem;
    }
    problems.put(target, problem);
  }

  private void stage(TableStatus table, List<FinalRepair> repairs) {
    if (requireNonNull(table.result()).remainingDifferences() == 0) {
      return;
    }
    TableStatus.Member member = table.member();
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
    if (repair.stage(group.database(), dataset.lookup(scope).orElseThrow())) {
      repairs.add(repair);
    }
  }

  private void apply(List<FinalRepair> repairs, List<ForeignKey> keys) {
    if (repairs.isEmpty()) {
      return;
    }
    Set<String> copies = tables.stream().map(table -> table.member().target()).collect(toSet());
    group
        .database()
        .transact(
            TableLedger.UNHURRIED.repeatable(),
            tx -> {
              Connection connection = tx.connection();
              List<TableChanges> changes = new ArrayList<>();
              for (FinalRepair repair : repairs) {
                changes.add(repair.changes(connection, othersHaveRows(repair.target().name())));
              }
              Set<String> changed =
                  ChangeApplier.applyAll(connection, changes, copies).tables().keySet();
              if (group.settings().triggers() == GroupSettings.Triggers.SKIP) {
                new OrphanCheck(connection, keys, changed)
                    .run()
                    .asMap()
                    .forEach((copy, texts) -> notes.put(copy, new ArrayList<>(texts)));
              }
              for (FinalRepair repair : repairs) {
                repair.confirm(connection);
              }
              ChangeCounts.store(connection, group.ledger().records(connection));
              return true;
            });
  }

  private boolean othersHaveRows(String target) {
    return completed().stream()
        .anyMatch(table -> !table.member().target().equals(target) && table.totals().rows() > 0);
  }

  private JobStatus judge(Connection connection) throws SQLException {
    GroupRecord record = ownRecord(connection);
    requirePasses(connection);
    List<TableStatus> judged = new ArrayList<>();
    for (TableStatus table : tables) {
      judged.add(table.state() == JobState.COMPLETED ? judge(connection, table) : table);
    }
    JobStatus ended = GroupResult.of(status.with(judged), group.settings().maxRejects(), true);
    report(connection, completed(), ended);
    for (TableStatus table : completed()) {
      group.findings(connection, table.member()).clear();
    }
    group.ledger().records(connection).set(GroupRecord.KIND, record.with(ended));
    return ended;
  }

  private TableStatus judge(Connection connection, TableStatus table) throws SQLException {
    String target = table.member().target();
    PassResult pass = requireNonNull(table.result());
    Differences found = requireNonNull(pass.differences());
    if (found.remaining() > 0) {
      Differences now = group.findings(connection, table.member()).summary(0);
      found =
          new Differences(
              now.missing(),
              now.extra(),
              now.changed(),
              now.repaired(),
              Math.max(found.unsettled(), now.unsettled()),
              Map.of(),
              List.of());
    }
    long rejected =
        group.settings().writes() ? group.ledgerOf(table.member()).held(connection).rejected() : 0;
    TableStatus judged =
        table
            .noting(notes.getOrDefault(target, List.of()))
            .settled(
                new PassResult(pass.at(), null, found, pass.altered(), 0, rejected, null), null);
    PagekeelException problem = problems.get(target);
    return problem == null ? judged : judged.stoppedBy(JobError.of(problem));
  }

  /** Another run would have taken this one's differences away. */
  private GroupRecord ownRecord(Connection connection) throws SQLException {
    JobRecords records = group.ledger().records(connection);
    Optional<GroupRecord> record =
        records.areKept() ? records.read(GroupRecord.KIND, GroupRecord.class) : Optional.empty();
    if (record.isPresent() && Objects.equals(record.get().status().pass(), status.pass())) {
      return record.get();
    }
    throw ErrorCode.PASS_CLOSED.error(
        "another run of this job has begun, or the target has lost this run's records",
        "Run the job again, once no other run is under way.");
  }

  /** After a failover, the target may lack passes that had completed. */
  private void requirePasses(Connection connection) throws SQLException {
    for (TableStatus table : completed()) {
      Optional<LedgerHead> head =
          group.ledgerOf(table.member()).forComparisons().records(connection).head();
      String at = requireNonNull(table.result()).at();
      boolean isLatest =
          head.filter(found -> found.open() == null)
              .flatMap(LedgerHead::lastSuccess)
              .filter(last -> last.at().equals(at))
              .isPresent();
      if (!isLatest) {
        throw LedgerRecords.wentBack();
      }
    }
  }

  private void report(Connection connection, List<TableStatus> compared, JobStatus ended)
      throws SQLException {
    Map<String, DifferenceStore> findings = new TreeMap<>();
    compared.forEach(
        table -> findings.put(table.table(), group.findings(connection, table.member())));
    String at = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    new Report(
            group.settings().reconciliation(),
            group.id().text(),
            requireNonNull(status.pass()),
            findings)
        .write(
            ended.totals(),
            GroupResult.differences(requireNonNull(ended.tables())),
            at,
            ended.error() == null);
  }

  private List<TableStatus> completed() {
    return tables.stream().filter(table -> table.state() == JobState.COMPLETED).toList();
  }
}
