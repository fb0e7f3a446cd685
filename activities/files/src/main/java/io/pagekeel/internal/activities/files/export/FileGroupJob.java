package io.pagekeel.internal.activities.files.export;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.ParentJob;
import io.pagekeel.internal.activities.engine.group.ParentRecord;
import io.pagekeel.internal.activities.engine.job.BarrierWait;
import io.pagekeel.internal.activities.engine.job.RunSnapshots;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.rules.Protections;
import io.pagekeel.internal.activities.engine.rules.ProtectionsRecord;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.contract.BarrierStatus;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job that exports each table of a dataset to files of its own. */
public record FileGroupJob(
    JobId id,
    DatasetSource source,
    GroupTarget target,
    boolean incremental,
    ReadSettings pace,
    JobFingerprint definition,
    ProtectionsRecord protections)
    implements ParentJob {

  public FileGroupJob(
      JobId id,
      DatasetSource source,
      GroupTarget target,
      boolean incremental,
      ReadSettings pace,
      JobFingerprint definition) {
    this(
        id,
        source,
        target,
        incremental,
        pace,
        definition,
        new ProtectionsRecord(target.ledgerOfProtections(), /* isOfGroup= */ true));
  }

  @Override
  public FileGroupJob keepingProtectionsIn(Ledger shared) {
    return new FileGroupJob(
        id,
        source,
        target,
        incremental,
        pace,
        definition,
        new ProtectionsRecord(shared, /* isOfGroup= */ true));
  }

  @Override
  public Ledger ledger() {
    return target.ledger();
  }

  @Override
  public void check() {
    target.check();
  }

  @Override
  public String storageId() {
    return ledger().headOrCreate().storage();
  }

  @Override
  public String destination() {
    return target.toString();
  }

  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    check();
    ParentRecord record = new ParentRecord(this);
    if (incremental) {
      return begin(record, opening);
    }
    String run = Digests.id(opening.run());
    if (record.ofRun(run).isEmpty()) {
      begin(record, opening);
    }
    return new GroupExport(this, opening, record.ofRun(run).orElseThrow(LedgerRecords::closed))
        .next();
  }

  private OpenOutcome begin(ParentRecord record, JobActivities.Opening opening) {
    Optional<PassResult> last = record.lastSuccess();
    BarrierStatus barrier =
        incremental ? source.barrier().orElseThrow().await(opening.barrier()) : null;
    if (barrier != null && barrier.token() != null) {
      return BarrierWait.at(barrier, last);
    }
    SourceTables tables = tables();
    Protections rules = protections.update(tables);
    List<TableStatus> planned =
        Streams.zip(
                tables.tables().stream(),
                target.plan(tables.tables()).stream(),
                (table, status) -> checked(table, status, rules))
            .toList();
    if (opening.start().full()) {
      planned.forEach(table -> target.rewrite(table.member()));
    }
    List<GroupPlan.Unit> units = unitsOf(planned);
    List<String> notes = Stream.concat(tables.notes().stream(), goneSinceLastRun(tables)).toList();
    String committedBefore = barrier == null ? null : barrier.mark();
    return record.begin(
        new GroupPlan(
            Digests.id(opening.run()),
            units,
            GroupPlan.TABLES_AT_ONCE,
            committedBefore,
            notes,
            last.orElse(null),
            definition));
  }

  /** A unit for each table, since no table's file waits for another's. */
  static List<GroupPlan.Unit> unitsOf(List<TableStatus> tables) {
    return tables.stream()
        .map(table -> new GroupPlan.Unit(List.of(table), List.of(), /* settles= */ false))
        .toList();
  }

  RunSnapshots snapshots() {
    return new RunSnapshots(source.snapshots().orElseThrow(), ledger(), /* wanted= */ true);
  }

  /** This job, with its tables read under the snapshot that has this token. */
  FileGroupJob under(@Nullable String snapshot) {
    return new FileGroupJob(
        id,
        source.under(snapshot),
        target,
        incremental,
        snapshot == null ? pace : pace.underSnapshot(),
        definition,
        protections);
  }

  /**
   * The dataset's tables. It refuses a job that has none, or a type for a column that none of them
   * has.
   */
  public SourceTables tables() {
    SourceTables tables = source.tables();
    if (tables.tables().isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \"" + source.dataset() + "\" matches no table", "Correct its \"tables\".");
    }
    List<String> columns =
        tables.tables().stream()
            .flatMap(table -> table.columns().stream())
            .map(SourceTables.Field::name)
            .distinct()
            .toList();
    for (String typed : target.types().keySet()) {
      if (columns.stream().noneMatch(typed::equalsIgnoreCase)) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "\"types\" names " + Json.write(typed) + ", which no table of the dataset has",
            Suggestions.suggest(typed, columns));
      }
    }
    return tables;
  }

  private static TableStatus checked(
      SourceTables.Table table, TableStatus planned, Protections protections) {
    Optional<PagekeelException> problem =
        table.problem() == null
            ? protections.lostBy(table)
            : Optional.of(new ErrorReply(table.problem()).toException());
    TableStatus noted = planned.noting(table.notes());
    return problem.map(JobError::of).map(noted::stoppedBy).orElse(noted);
  }

  DatasetSource datasetOf(TableStatus table) {
    return source.member(table.member().dataset());
  }

  private Stream<String> goneSinceLastRun(SourceTables now) {
    Set<String> names =
        now.tables().stream().map(SourceTables.Table::qualifiedName).collect(toSet());
    return ledger().group().stream()
        .flatMap(last -> requireNonNull(last.status().tables()).stream())
        .map(TableStatus::table)
        .filter(table -> !names.contains(table))
        .map(table -> table + " has left the group, and its files are kept");
  }

  @Override
  public ChildJob child(JobId child) {
    JobId.TablePass pass = requireNonNull(child.tablePass());
    DatasetSource dataset = source.member(pass.member().dataset());
    SingleJob job =
        new SingleJob(
            child,
            dataset,
            sinkOf(pass.member()),
            pace,
            ChildJob.barrierOf(pass.method(), dataset),
            definition,
            protections);
    return new ChildJob(job, this, ChildJob.Unfinished.RESUMED_IF_POSSIBLE, /* takesFull= */ true);
  }

  @Override
  public void discardUnfinished() {
    ledger().group().stream()
        .flatMap(last -> requireNonNull(last.status().tables()).stream())
        .forEach(table -> sinkOf(table.member()).discardUnfinished());
  }

  private Sink sinkOf(TableStatus.Member member) {
    return target.sinkOf(member, source.member(member.dataset()));
  }

  @Override
  public boolean settleUnit(List<TableStatus> members) {
    return false;
  }

  @Override
  public JobActivities.GroupOutcome settle(JobStatus status, boolean mayRepeat) {
    int lost = snapshots().stored().map(RunSnapshots.Current::lost).orElse(0);
    List<TableStatus> tables =
        requireNonNull(status.tables()).stream()
            .map(this::confirmed)
            .map(this::afterPublishing)
            .toList();
    JobActivities.GroupOutcome outcome =
        new ParentRecord(this)
            .end(
                status.with(tables),
                success -> target.complete(id, tables, success.ofInstant(success.asOf(), lost)));
    snapshots().forget();
    return outcome;
  }

  /**
   * Fails a table whose file something else has written since, as another table can where the file
   * system ignores letter case.
   */
  private TableStatus confirmed(TableStatus table) {
    if (table.state() != JobState.COMPLETED) {
      return table.showing(instantOfEarlierFile(table));
    }
    Optional<PassResult> last = lastSuccess(table);
    if (last.filter(success -> success.at().equals(requireNonNull(table.result()).at()))
        .isPresent()) {
      return table;
    }
    return table.stoppedBy(
        JobError.of(
            ErrorCode.TARGET_CHANGED.error(
                "something else has exported to "
                    + table.member().target()
                    + " since this table did",
                "Look for another job with this file, or for a table whose name differs only in"
                    + " letter case.")));
  }

  private TableStatus afterPublishing(TableStatus table) {
    if (table.state() != JobState.COMPLETED) {
      return table;
    }
    try {
      target.afterPublishing(table.member());
      return table;
    } catch (PagekeelException e) {
      if (!ChildJob.concernsOneChild(e)) {
        throw e;
      }
      return table.stoppedBy(JobError.of(e));
    }
  }

  private @Nullable String instantOfEarlierFile(TableStatus failed) {
    try {
      return lastSuccess(failed).map(PassResult::asOf).orElse(null);
    } catch (PagekeelException unreadable) {
      // The table's own error already reports the unreadable ledger.
      return null;
    }
  }

  private Optional<PassResult> lastSuccess(TableStatus table) {
    return sinkOf(table.member()).ledger().head().flatMap(LedgerHead::lastSuccess);
  }
}
