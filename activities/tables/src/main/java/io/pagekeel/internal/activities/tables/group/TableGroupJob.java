package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.ParentJob;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.tables.fullschema.SchemaMigration;
import io.pagekeel.internal.activities.tables.fullschema.SourceSchema;
import io.pagekeel.internal.activities.tables.ledger.AdvisoryRunLock;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.reconcile.Reconciler;
import io.pagekeel.internal.activities.tables.schema.MigrationFence;
import io.pagekeel.internal.activities.tables.schema.StaleStatistics;
import io.pagekeel.internal.activities.tables.write.AlteringTriggers;
import io.pagekeel.internal.activities.tables.write.ForcedRowSecurity;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.dump.SchemaReader;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A job on a group of tables. One that copies stages every table under one snapshot, and publishes
 * them together. One that reconciles gives each table a pass of its own.
 */
public final class TableGroupJob implements ParentJob {
  private final JobId id;
  private final DatasetSource source;
  private final Database database;
  private final TableLedger ledger;
  private final GroupSettings settings;
  private final ReadSettings pace;
  private final ReadSettings comparing;
  private final JobFingerprint definition;

  /** Spares the later steps of a run a look at every table, if this worker takes them. */
  private final Cache<String, SyncPlan> planOfRun =
      CacheBuilder.newBuilder().maximumSize(1).expireAfterWrite(Duration.ofMinutes(5)).build();

  /**
   * Takes the ledger of the whole, beside which each table has its own, and how comparisons read.
   */
  public TableGroupJob(
      JobId id,
      DatasetSource source,
      Database database,
      TableLedger ledger,
      GroupSettings settings,
      ReadSettings pace,
      ReadSettings comparing,
      JobFingerprint definition) {
    this.id = id;
    this.source = source;
    this.database = database;
    this.ledger = ledger;
    this.settings = settings;
    this.pace = pace;
    this.comparing = comparing;
    this.definition = definition;
  }

  @Override
  public JobId id() {
    return id;
  }

  @Override
  public TableLedger ledger() {
    return ledger;
  }

  @Override
  public JobFingerprint definition() {
    return definition;
  }

  public DatasetSource source() {
    return source;
  }

  public GroupSettings settings() {
    return settings;
  }

  Database database() {
    return database;
  }

  ReadSettings pace() {
    return pace;
  }

  ReadSettings comparing() {
    return comparing;
  }

  @Override
  public void check() {
    if (settings.mode() == GroupSettings.Mode.RECONCILE) {
      settings.reconciliation().report().checkPlace();
    }
    if (transact(Database::isStandby)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the target " + database + " is a standby, which takes no writes",
          "Name the primary: if the URL lists several hosts, add target_session_attrs=primary.");
    }
  }

  /** What a run would do now. It changes nothing. */
  public SyncPlan outline(StartRequest start) {
    return settings.fullSchema()
        ? new FullSchemaPlanner(this, start).outline()
        : new SyncPlanner(this, source.tables(), null, start).outline();
  }

  /** The statements about its schema that a run with this plan would begin with. */
  public List<String> statements(SyncPlan plan) {
    return plan.schema() == null ? plan.statements() : schemaMigration(plan.schema()).statements();
  }

  StaleStatistics staleStatistics() {
    return new StaleStatistics(database, ledger);
  }

  SchemaMigration schemaMigration(SourceSchema schema) {
    return new SchemaMigration(
        schema, database, ledger, SchemaReader.readWithGrants(database), MigrationFence.NONE);
  }

  /**
   * The run's plan, with the copies made to fit it. Takes whether a table may have been altered
   * since that was last asked for.
   */
  SyncPlan preparedPlan(JobActivities.Opening opening, boolean anew) {
    SyncPlan known = anew ? null : planOfRun.getIfPresent(opening.run());
    if (known != null) {
      return known;
    }
    check();
    MigrationFence fence = MigrationFence.raise(ledger);
    SyncPlan plan =
        settings.fullSchema()
            ? new FullSchemaPlanner(this, opening.start()).migrate(fence)
            : outline(opening.start());
    ledger.headOrCreate();
    List<String> newlyProtected =
        plan.tables().stream()
            .filter(table -> plan.protections().ofRun().areNewFor(table.source()))
            .map(TableSyncPlan::target)
            .toList();
    run(
        connection -> {
          fence.check(connection);
          plan.protections().save(connection);
          staleStatistics().mark(connection, newlyProtected);
        });
    SyncPlan prepared = new CopyPreparer(this, plan, fence).prepare();
    planOfRun.put(opening.run(), prepared);
    return prepared;
  }

  /** Names all that keeps an existing copy from taking its table's rows. It changes nothing. */
  public void checkFit(TableSyncPlan table) {
    SyncedTable synced = new SyncedTable(this, table, new TableProgress());
    Scope scope = synced.scope();
    if (settings.mode() == GroupSettings.Mode.RECONCILE) {
      child(id.child(TableMethod.COMPARE, table.member()))
          .as(SingleJob.class)
          .consumer()
          .checkFit(scope);
    } else {
      synced.read(synced::mapping);
    }
  }

  /** The copy's triggers that may keep its rows from ever being equal to the source's. */
  public List<String> alteringTriggers(TableSyncPlan table) {
    return settings.writes()
        ? AlteringTriggers.of(new TargetTable(database, table.target()))
        : List.of();
  }

  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    return settings.mode() == GroupSettings.Mode.RECONCILE
        ? new GroupComparisonOpener(this).open(opening)
        : new SyncStep(this, opening).take();
  }

  @Override
  public boolean settleUnit(List<TableStatus> tables) {
    return false;
  }

  @Override
  public JobActivities.GroupOutcome settle(JobStatus status, boolean mayRepeat) {
    if (settings.mode() != GroupSettings.Mode.RECONCILE) {
      throw ErrorCode.PASS_OUTDATED.error(
          "the run was begun by an earlier release", "Run the job again.");
    }
    return new JobActivities.GroupOutcome(
        new GroupComparisonCloser(this, status).close(), Map.of());
  }

  /** A refusal that a table has met blocks the whole job. */
  JobStatus recordingBlock(JobStatus ended) {
    JobError error = ended.error();
    boolean isUnstored =
        error != null && ended.state() == JobState.BLOCKED && !storedErrors().record(error);
    return isUnstored
        ? ended.stoppedBy(requireNonNull(error).advising(StoredErrors.BLOCK_NOT_STORED))
        : ended;
  }

  /** It makes no ledger, so that a mirror that is refused leaves no trace. */
  @Override
  public String storageId() {
    return Digests.id(ledger.runnerLock().file().toString(), database.toString());
  }

  @Override
  public String destination() {
    return database.toString();
  }

  /** The job that reads the pages of one table. */
  @Override
  public ChildJob child(JobId child) {
    JobId.TablePass pass = requireNonNull(child.tablePass());
    TableStatus.Member member = pass.member();
    DatasetSource dataset = source.member(member.dataset());
    WritePolicy policy = policy(member);
    PageConsumer consumer =
        settings.mode() == GroupSettings.Mode.RECONCILE
            ? new Reconciler(
                dataset,
                new TargetTable(database, member.target()),
                ledgerOf(member).forComparisons(),
                settings.reconciliation(),
                policy)
            : new StagingSink(member.target(), ledgerOf(member), policy.rejects());
    ReadSettings reading = pass.method() == TableMethod.LOAD ? pace : comparing;
    return new ChildJob(
        new SingleJob(child, dataset, consumer, reading, null, definition),
        this,
        ChildJob.Unfinished.RESUMED_IF_POSSIBLE,
        true);
  }

  TableLedger ledgerOf(TableStatus.Member member) {
    return ledger.of(member.target());
  }

  /** Those of the table's latest comparison. */
  DifferenceStore findings(Connection connection, TableStatus.Member member) {
    return ledgerOf(member).forComparisons().findings(connection, "");
  }

  WritePolicy policy(TableStatus.Member member) {
    DatasetSource dataset = source.member(member.dataset());
    return new WritePolicy(
        new RejectPolicy(settings.maxRejects(), dataset::lookup),
        settings.maxDelete().of(List.of(member.table(), member.target())),
        settings.acceptsRowSecurity(),
        /* inGroup= */ true);
  }

  <T> T transact(TableLedger.Work<T> work) {
    return database.transact(TableLedger.UNHURRIED, tx -> work.run(tx.connection()));
  }

  /**
   * With the full schema, the policies of the copies are the application's, and not for the job.
   */
  ForcedRowSecurity rowSecurityOf(Connection connection, Collection<String> copies)
      throws SQLException {
    return new ForcedRowSecurity(connection, settings.fullSchema() ? copies : List.of());
  }

  /** The same work, past the policies that the job has given this copy. */
  <T> TableLedger.Work<T> onAllRowsOf(String copy, TableLedger.Work<T> work) {
    return connection -> rowSecurityOf(connection, List.of(copy)).liftedFor(work);
  }

  void run(TableLedger.Action action) {
    transact(
        connection -> {
          action.run(connection);
          return true;
        });
  }

  @Override
  public Optional<RunnerLock.Held> lockAcrossMachines() {
    return AdvisoryRunLock.tryAcquire(database, ledger.id());
  }
}
