package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.group.GroupResult;
import io.pagekeel.internal.activities.engine.ledger.GroupRecord;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.ledger.JobRecords;
import io.pagekeel.internal.activities.tables.reconcile.Report;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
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
      new GroupRepair(group, tables, problems, notes).run();
    }
    return group.recordingBlock(group.transact(this::judge));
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
    if (found.remaining() > 0 || group.findings(connection, table.member()).hasAny()) {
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
