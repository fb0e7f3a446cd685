package io.pagekeel.internal.activities.tables.sink;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.ledger.PendingRows;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TargetSample;
import io.pagekeel.internal.activities.tables.write.BadRowFinder;
import io.pagekeel.internal.activities.tables.write.Csv;
import io.pagekeel.internal.activities.tables.write.KeyCollisions;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.SetAsideRows;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetChangeDetector;
import io.pagekeel.internal.activities.tables.write.TargetSampler;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Writes one page of an upsert or an append, and adds it to the job's footprint. */
record PageWriter(
    Connection connection,
    TableLedger ledger,
    TableMapping target,
    OpenPass pass,
    WritePolicy policy) {

  void write(ByteBuffer rows, long count, WriteMode write) throws SQLException {
    TargetSampler sampler = new TargetSampler(connection, target);
    long firstBlock = sampler.hasIndex() ? 0 : TargetSampler.lastBlock(connection, target);
    long deletedBefore = triggerDeletes().soFar();
    releaseOlderCopies(rows);
    boolean staged =
        !(mayCopyStraightIn(write)
            && new RowStager(connection, target, RefusedRows.FAIL).copyIntoTarget(rows, count));
    ChangeApplier.Outcome outcome =
        staged ? stageAndApply(rows, write) : ChangeApplier.Outcome.NOTHING;
    triggerDeletes().noteAnySince(deletedBefore);

    List<TargetSample.Row> sample = List.of();
    List<TargetSample.Row> recent = List.of();
    if (count > 0 && target.traits().selectable()) {
      sample =
          sampler.hasIndex()
              ? sampleByKey(sampler, sampleKeys(rows, count))
              : newRows(sampler, firstBlock);
      boolean wroteAny = outcome.changes().total() > 0;
      recent =
          wroteAny && sampler.hasIndex() && target.matching().exists()
              ? sampler.byKey(writtenKeys())
              : List.of();
    }
    if (recent.isEmpty() && !(staged && target.matching().byConflict())) {
      recent = sample;
    }
    TargetSample.Tally tally =
        new TargetSample.Tally(pass.id(), outcome.altered(), outcome.leftAlone());
    boolean overwrites = staged && write == WriteMode.UPSERT;
    changeDetector()
        .checkAndAdd(new TargetChangeDetector.Delivery(count, sample, recent, overwrites, tally));
  }

  /** A row that is tried again as it was stored must not overwrite a newer one. */
  private void releaseOlderCopies(ByteBuffer rows) throws SQLException {
    PendingRows held = ledger.held(connection);
    if (policy.rejects().lookup(pass).isEmpty() && !target.naming().isEmpty() && held.any()) {
      held.release(
          Csv.split(rows, '\n').stream().map(row -> target.keyOf(Csv.values(row))).toList());
    }
  }

  /**
   * COPY cannot skip a column of its input, write under policies, or say what a trigger made of a
   * row.
   */
  private boolean mayCopyStraightIn(WriteMode write) {
    // A unique index would let a row with NULL in its key in again.
    boolean rowsAreNew =
        pass.stored().targetWasEmpty() || (write == WriteMode.APPEND && !target.hasNullableKey());
    return rowsAreNew
        && target.isPlain()
        && target.written().size() == target.columns().size()
        && !target.table().rowSecurity();
  }

  private ChangeApplier.Outcome stageAndApply(ByteBuffer rows, WriteMode write)
      throws SQLException {
    RefusedRows refused =
        SetAsideRows.ofPage(target, ledger.held(connection), pass.id(), policy.rejects());
    String staged = new RowStager(connection, target, refused).fillPage(List.of(rows));
    if (target.matching().mayMerge()) {
      new KeyCollisions(connection, target, staged).refuseMerged(pass);
    }
    return ChangeApplier.apply(
        connection, new TableChanges(connection, target, write, staged, refused));
  }

  /** The keys of a few staged rows that this transaction has written. */
  private List<Key> writtenKeys() throws SQLException {
    String query =
        "select %s from %s s, lateral (select from %s t where %s and age(t.xmin) <= 0 limit 1) t"
            + " limit %s";
    return Sql.format(
            query,
            target.keyText("s"),
            StagingTable.page(target),
            target.name(),
            target.same(target.matching().columns()),
            TargetChangeDetector.RECENT_ROWS)
        .list(connection, row -> new Key(Sql.texts(row, 1)));
  }

  TriggerDeletes triggerDeletes() {
    return new TriggerDeletes(connection, target, pass);
  }

  TargetChangeDetector changeDetector() {
    TargetChangeDetector.Purpose purpose =
        pass.buildsOnWatermark()
            ? TargetChangeDetector.Purpose.WATERMARK
            : TargetChangeDetector.Purpose.PASS;
    return new TargetChangeDetector(connection, ledger, target, purpose);
  }

  /**
   * The key of a row that was held may be one that the target's types refuse. Then there is no
   * sample.
   */
  private List<TargetSample.Row> sampleByKey(TargetSampler sampler, List<Key> keys)
      throws SQLException {
    if (!policy.rejects().allowed()) {
      return sampler.byKey(keys);
    }
    List<TargetSample.Row> sample = new ArrayList<>();
    new BadRowFinder(connection).attempt(unused -> sample.addAll(sampler.byKey(keys)));
    return sample;
  }

  /** An empty field may be NULL, which no index finds. */
  private List<Key> sampleKeys(ByteBuffer rows, long count) {
    List<String> names = target.layout().names();
    List<Key> keys = new ArrayList<>();
    for (ByteBuffer row : Csv.sample(rows, count, TargetChangeDetector.SPREAD_ROWS)) {
      List<String> fields = Csv.fields(row);
      List<String> key =
          target.layout().key().stream().map(name -> fields.get(names.indexOf(name))).toList();
      if (!key.contains("")) {
        keys.add(new Key(key));
      }
    }
    return keys;
  }

  /** New rows go to the end of a table, unless VACUUM has made room before it. */
  private static List<TargetSample.Row> newRows(TargetSampler sampler, long firstBlock)
      throws SQLException {
    List<TargetSample.Row> atTheEnd = sampler.newest(firstBlock, TargetChangeDetector.SPREAD_ROWS);
    return atTheEnd.isEmpty() && firstBlock > 0
        ? sampler.newest(0, TargetChangeDetector.SPREAD_ROWS)
        : atTheEnd;
  }
}
