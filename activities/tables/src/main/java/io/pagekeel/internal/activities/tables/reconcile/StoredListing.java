package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.sink.PageConsumer;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.tables.ledger.PageRow;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.database.Sql;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Keeps each page of an API's listing in the target's ledger. What happens at the end is left to a
 * subclass.
 */
abstract class StoredListing implements PageConsumer {
  private static final int BYTES_AT_ONCE = 2 << 20;

  final ItemsTable table;
  final TableLedger ledger;

  StoredListing(ItemsTable table, TableLedger ledger) {
    this.table = table;
    this.ledger = ledger;
  }

  @Override
  public Traits traits() {
    return new Traits(PageFormat.of(RowFormat.CSV), ReadMode.BY_KEY, Discarding.LEAVES_NO_TRACE);
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  @Override
  public void check() {
    table.table().name();
  }

  @Override
  public Target prepare(Scope scope) {
    return new Target(ItemsTable.identity(table.fitting(scope)), false, List.of());
  }

  @Override
  public void checkDelivered(OpenPass pass) {
    ledger.transactions(pass).refuseGaps();
  }

  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    return ledger
        .transactions(pass)
        .commitStaged(mine, connection -> PageRow.of(connection, pass, mine).keepRows(rows));
  }

  /** Adds the items of a complete pass to a table that has the target's types. */
  static void stage(
      Connection connection, OpenPass pass, long pages, TableMapping target, String into)
      throws SQLException {
    RowStager stager = new RowStager(connection, target, RefusedRows.FAIL);
    readPages(connection, pass, pages, rows -> stager.add(into, rows));
    Sql.of("analyze " + into).run(connection);
  }

  /** Gives the rows of several pages at a time, since an API's pages are small. */
  static void readPages(
      Connection connection, OpenPass pass, long pages, RowLookup.Reader<SQLException> reader)
      throws SQLException {
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    for (long page = 0; page < pages; page++) {
      batch.writeBytes(new PageRow(connection, pass.id(), 0, page).keptRows().array());
      if (batch.size() >= BYTES_AT_ONCE || page == pages - 1) {
        reader.read(ByteBuffer.wrap(batch.toByteArray()));
        batch.reset();
      }
    }
  }

  @Override
  public String toString() {
    return table.table().toString();
  }
}
