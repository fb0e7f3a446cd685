package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.StoredPlan;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.tables.write.Csv;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.postgres.database.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the {@link TableProgress.Step}s of one table under one snapshot. A step has a pass, or asks
 * for single rows, or does one after the other.
 */
record TableSteps(SyncedTable table, SourceSnapshot snapshot) {
  /** With no more rows than this, each page of changes scans the table. */
  private static final long FEW_ROWS = 400_000;

  void readAllRows(@Nullable String stampsUntil) {
    open(
        TableProgress.Step.ALL_ROWS,
        new ReadMode(true, null, stampsUntil),
        null,
        table.group.pace());
  }

  void readWrittenRows(long horizon, long rows) {
    ReadSettings pace = table.group.pace();
    boolean few = rows <= Math.min(FEW_ROWS, 4L * pace.pageSize());
    ReadSettings oneLane =
        new ReadSettings(pace.pageSize(), 1, pace.minRangeRows(), pace.maxRowsPerSecond());
    open(
        TableProgress.Step.WRITTEN_ROWS,
        ReadMode.BY_KEY.only(new ReadMode.WrittenSince(horizon, few)),
        null,
        oneLane);
  }

  void readStampedRows(String from, String until, @Nullable SourceBaseline since) {
    open(
        TableProgress.Step.STAMPED_ROWS,
        new ReadMode(true, from, until),
        since,
        table.group.pace());
  }

  void readKeys() {
    open(
        TableProgress.Step.KEYS,
        ReadMode.BY_KEY.only(ReadMode.Projection.KEYS),
        null,
        table.group.comparing());
  }

  void readHashes(@Nullable String stampsUntil) {
    open(
        TableProgress.Step.HASHES,
        new ReadMode(true, null, stampsUntil).only(ReadMode.Projection.HASHES),
        null,
        table.group.comparing());
  }

  private void open(
      TableProgress.Step step, ReadMode mode, @Nullable SourceBaseline since, ReadSettings pace) {
    SignedPlan signed =
        source()
            .plan(
                Digests.randomHex(16),
                PageFormat.of(takesBinaryRows(step) ? RowFormat.COPY : RowFormat.CSV),
                pace,
                mode,
                since);
    Plan plan = signed.plan();
    if (mode.projection() == null && mode.writtenSince() == null) {
      table.knows(plan.definition());
    }
    table.scope();
    String into = step == TableProgress.Step.ALL_ROWS ? table.staged.rows() : table.staged.pass();
    LedgerHead seen = table.ledger.headOrCreate();
    StoredPlan stored =
        new StoredPlan(
            StoredPlan.UNDER_SNAPSHOT,
            signed.statement(),
            into,
            false,
            table.progress.id,
            null,
            null,
            null,
            Instant.now().toString(),
            null,
            null);
    // This closes any earlier pass first, so that none of its pages can reach the new table.
    table.ledger.open(
        seen,
        seen.opening(new LedgerHead.Run(plan.pass(), plan.pass(), 0)).withoutLineage(),
        stored);
    table.change(
        connection -> {
          createTable(connection, step);
          begin(step);
          table.progress.pass = plan.pass();
          if (plan.baseline() != null) {
            table.progress.baseline = plan.baseline();
          }
        });
  }

  /**
   * A table that the run creates has the source's types. Only a domain or its encoding could refuse
   * a row, which must then be found in CSV.
   */
  private boolean takesBinaryRows(TableProgress.Step step) {
    return step == TableProgress.Step.ALL_ROWS
        && table.isNew()
        && !table.isSpooled()
        && table.plan.source().columns().stream()
            .allMatch(column -> column.type().spelling().equals(column.type().plain()))
        && table
            .group
            .database()
            .withAutocommit(tx -> Sql.of("show server_encoding").text(tx.connection()))
            .equals("UTF8");
  }

  private void createTable(Connection connection, TableProgress.Step step) throws SQLException {
    if (step == TableProgress.Step.ALL_ROWS) {
      table.staged.dropAll(connection);
      table.progress.holdsAllRows = true;
      table.progress.horizon = null;
      table.progress.stagedRows = null;
      table.progress.stagedDeletes = null;
      if (table.isNew()) {
        new NewTable(connection, table).create();
        table.progress.copyShape = NewTable.shape(table);
      }
    }
    StagedCopy copy = copy(connection);
    if (!table.isNew()) {
      table.progress.copyShape =
          table.fingerprint(connection, copy.mapping(), /* scans= */ false).definition().shape();
    }
    switch (step) {
      case ALL_ROWS -> {
        if (!table.isNew()) {
          copy.createRowsTable(table.staged.rows());
        }
      }
      case KEYS, HASHES -> copy.createKeysTable(step == TableProgress.Step.HASHES);
      default -> copy.createRowsTable(table.staged.pass());
    }
  }

  private void begin(TableProgress.Step step) {
    TableProgress progress = table.progress;
    progress.step = step;
    progress.stepSnapshot = snapshot.id();
    progress.stepHorizon = snapshot.horizon();
    progress.wanted = 0;
    progress.fetched = 0;
  }

  /**
   * Begins a step that only asks for single rows. Takes what makes their keys the wanted ones, and
   * counts them.
   */
  void askFor(TableProgress.Step step, WantedKeys keys) {
    table.scope();
    table.change(
        connection -> {
          StagedCopy copy = copy(connection);
          begin(step);
          table.progress.wanted = keys.want(copy);
          copy.createRowsTable(table.staged.pass());
        });
  }

  interface WantedKeys {
    long want(StagedCopy copy) throws SQLException;
  }

  /** Asks the source for the next wanted rows, between two transactions of the target. */
  void fetchWantedRows() {
    Scope scope = table.scope();
    List<Key> keys =
        table.read(connection -> table.staged.wantedKeys(connection, table.progress.fetched));
    if (keys.isEmpty()) {
      throw LedgerRecords.wentBack();
    }
    List<ByteBuffer> found = new ArrayList<>();
    source()
        .lookup(scope)
        .orElseThrow()
        .read(keys, RowFormat.CSV, rows -> found.add(Csv.copyOf(rows)));
    table.change(
        connection -> {
          TableMapping mapping = table.mapping(connection);
          RowStager stager =
              new RowStager(connection, mapping, table.refusedRows(connection, mapping));
          for (ByteBuffer rows : found) {
            stager.add(table.staged.pass(), rows);
          }
          table.progress.fetched += keys.size();
        });
  }

  /** Ends a step that has read all its rows. */
  void end() {
    table.scope();
    table.change(
        connection -> {
          TableProgress progress = table.progress;
          if (progress.step != TableProgress.Step.ALL_ROWS) {
            // After a crash of the target, every staged table is empty.
            if (progress.wanted > 0
                && !StagedTables.hasExactly(connection, table.staged.wanted(), progress.wanted)) {
              throw LedgerRecords.wentBack();
            }
            copy(connection).mergeNewRows();
          }
          progress.concludeStep(snapshot.id());
          progress.step = null;
          progress.wanted = 0;
          progress.fetched = 0;
        });
  }

  StagedCopy copy(Connection connection) throws SQLException {
    return new StagedCopy(connection, table, table.mapping(connection));
  }

  DatasetSource source() {
    return table.source().under(snapshot.token());
  }
}
