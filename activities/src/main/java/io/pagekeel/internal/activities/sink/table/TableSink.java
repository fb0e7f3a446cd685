package io.pagekeel.internal.activities.sink.table;

import io.pagekeel.internal.activities.ledger.OpenPass;
import io.pagekeel.internal.activities.ledger.Receipt;
import io.pagekeel.internal.activities.ledger.Records;
import io.pagekeel.internal.activities.ledger.RunnerLock;
import io.pagekeel.internal.activities.ledger.table.TableLedger;
import io.pagekeel.internal.activities.sink.Sink;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Trust;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table. Each page commits with its receipt; under {@code replace} it waits in the ledger for the
 * end.
 */
public final class TableSink implements Sink {
  private static final String KEPT = "pg_temp.pagekeel_kept";

  private final TargetTable table;
  private final Write write;
  private final TableLedger ledger;
  private final Mapping.Needs needs;

  public TableSink(String job, TargetTable table, Write write, RunnerLock runnerLock) {
    this.table = table;
    this.write = write;
    ledger = new TableLedger(table.database(), job, table::name, runnerLock);
    needs =
        new Mapping.Needs(
            write == Write.UPSERT,
            write == Write.UPSERT,
            true,
            write != Write.APPEND,
            write == Write.REPLACE);
  }

  public TargetTable table() {
    return table;
  }

  @Override
  public RowFormat format() {
    return RowFormat.CSV;
  }

  @Override
  public boolean keepsOrder() {
    return false;
  }

  @Override
  public boolean takesRowsBack() {
    return write == Write.REPLACE;
  }

  @Override
  public TableLedger ledger() {
    return ledger;
  }

  @Override
  public Optional<String> sharedStorage() {
    return Optional.empty();
  }

  @Override
  public void check() {
    table.name();
  }

  @Override
  public void checkFit(Scope scope) {
    Mapping.checkSource(scope.layout(), needs);
    String name = table.name();
    table
        .database()
        .transact(
            Database.Session.PLAIN,
            tx ->
                table.exists(tx.connection())
                    ? Mapping.of(tx.connection(), name, scope.layout(), needs)
                    : name);
  }

  @Override
  public Target prepare(Scope scope) {
    Mapping.checkSource(scope.layout(), needs);
    String name = table.name();
    return table
        .database()
        .transact(
            Database.Session.PLAIN,
            tx -> {
              List<String> notes =
                  new ArrayList<>(table.createIfMissing(tx.connection(), scope.layout()));
              Mapping target = Mapping.of(tx.connection(), name, scope.layout(), needs);
              boolean empty = !Sql.of("select from " + name + " limit 1").exists(tx.connection());
              if (write == Write.APPEND && !empty && target.uniqueKey().isEmpty()) {
                notes.add(
                    name
                        + " has no unique index on the source's key, so each pass adds its rows"
                        + " again");
              }
              return new Target(identity(target), empty, notes);
            });
  }

  @Override
  public Optional<String> discarding(OpenPass pass) {
    long rows = pass.totals().rows();
    if (pass.stored().target().endsWith("/" + Write.APPEND)
        && rows > 0
        && ledger.within(
            pass, Database.Session.PLAIN, connection -> holdsRowsOf(pass, connection))) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the unfinished pass has appended "
              + rows
              + " rows to "
              + table.name()
              + ", and a new pass would double them",
          "Run the job without --restart to go on. Or delete the job's rows from the table, and"
              + " then restart.");
    }
    return Optional.empty();
  }

  private boolean holdsRowsOf(OpenPass pass, Connection connection) throws SQLException {
    return table.exists(connection)
        && Mapping.of(connection, table.name(), pass.layout(), needs)
            .inScope()
            .wrap("select from " + table.name() + " t where ", " limit 1")
            .exists(connection);
  }

  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    return ledger.commit(
        pass,
        mine,
        connection -> {
          if (write == Write.REPLACE) {
            keep(connection, pass, mine, rows);
          } else {
            new Loader(connection, target(connection, pass))
                .load(
                    rows,
                    write == Write.UPSERT,
                    write == Write.APPEND || pass.stored().targetWasEmpty());
          }
          return mine;
        });
  }

  private static void keep(Connection connection, OpenPass pass, Receipt page, ByteBuffer rows)
      throws SQLException {
    // The empty text holds the place of the bytes.
    try (PreparedStatement update =
        Sql.join(
                "",
                List.of(
                    Sql.of("update pagekeel_ledger.pages set rows = ?", ""),
                    TableLedger.wherePage(pass.id(), page.range(), page.page())))
            .prepare(connection)) {
      update.setBinaryStream(
          1,
          new ByteArrayInputStream(
              rows.array(), rows.arrayOffset() + rows.position(), rows.remaining()),
          rows.remaining());
      update.execute();
    }
  }

  @Override
  public void finish(OpenPass pass, Trust trust) {
    pass.verify(trust);
    List<Position> ends = pass.positions(0);

    ledger.finish(
        pass,
        connection -> {
          Mapping target = target(connection, pass);
          if (write == Write.REPLACE) {
            replace(new Loader(connection, target), pass, ends);
          }
          return pass.finished(Totals.of(ends), null);
        });
  }

  /**
   * One transaction of plain writes, so that readers never wait, and all that hangs on the table
   * stays.
   */
  private static void replace(Loader loader, OpenPass pass, List<Position> ends)
      throws SQLException {
    Connection connection = loader.connection();
    Mapping target = loader.target();
    Sql delete = target.inScope().wrap("delete from " + target.name() + " t where ", "");
    // Deleting a row that stays would cascade to the rows that point to it.
    boolean inPlace = target.traits().referenced() && !target.uniqueKey().isEmpty();
    String key = Sql.identifiers(target.uniqueKey());
    (inPlace
            ? Sql.of(
                "create temporary table "
                    + KEPT
                    + " on commit drop as select "
                    + key
                    + " from "
                    + target.name()
                    + " with no data")
            : delete)
        .run(connection);
    for (Position end : ends) {
      for (long page = 0; page < end.page(); page++) {
        loader.load(kept(connection, pass, end.range(), page), true, !inPlace);
        if (inPlace) {
          Sql.of("insert into " + KEPT + " select " + key + " from " + Loader.STAGE)
              .run(connection);
        }
      }
    }
    if (inPlace) {
      Sql.of("analyze " + KEPT).run(connection);
      delete
          .wrap(
              "",
              " and not exists (select from "
                  + KEPT
                  + " s where "
                  + target.same(target.uniqueKey())
                  + ")")
          .run(connection);
    }
  }

  private static ByteBuffer kept(Connection connection, OpenPass pass, int range, long page)
      throws SQLException {
    return TableLedger.wherePage(pass.id(), range, page)
        .wrap("select rows from pagekeel_ledger.pages", " and rows is not null")
        .first(connection, row -> ByteBuffer.wrap(row.getBytes(1)))
        .orElseThrow(() -> Records.damaged("a page of the pass has no rows"));
  }

  /** Read for each page, so that a table that was mended, altered or made anew is seen at once. */
  private Mapping target(Connection connection, OpenPass pass) throws SQLException {
    Mapping target =
        Mapping.of(connection, table.name(), pass.layout(), needs).reachingItsTypes(connection);
    pass.requireTarget(identity(target));
    return target;
  }

  private String identity(Mapping target) {
    return target.table().oid() + "/" + write;
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
