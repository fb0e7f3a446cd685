package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.source.ItemLookup;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowStager;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An API's items in a table with the target's types. It asks the API once more for some of them,
 * and the ledger remembers how far that has come, so a rate limit costs no call twice.
 *
 * @param idColumn the column that holds an item's id; null if the job maps none
 */
record StagedItems(
    Database database, TableLedger ledger, TableMapping target, @Nullable String idColumn) {
  private static final String KIND = "items asked for";
  private static final int IDS_AT_ONCE = 100;
  private static final int IDS_TRIED = 5;
  private static final String DELIMITERS = "/\\?#%;+. ";

  /**
   * How far it has come.
   *
   * @param owner the pass or the request that the items are staged for
   * @param horizon no row of the target that was written since they were staged has an older xmin
   * @param rows how many the table holds
   */
  record Progress(int version, String owner, long horizon, long rows, long wanted, long asked) {}

  StagedTables tables() {
    return new StagedTables(ledger.id());
  }

  /**
   * Empty unless the tables hold what an earlier attempt has left for this owner. A crash of the
   * target empties them.
   */
  Optional<Progress> resumable(String owner) {
    return transact(
        connection -> {
          Optional<Progress> stored =
              lockProgress(connection).filter(found -> found.owner().equals(owner));
          return stored.isPresent() && isWhole(connection, stored.get())
              ? stored
              : Optional.empty();
        });
  }

  boolean isWhole(Connection connection, Progress progress) throws SQLException {
    return StagedTables.hasExactly(connection, tables().rows(), progress.rows())
        && StagedTables.hasExactly(connection, tables().wanted(), progress.wanted());
  }

  /**
   * Makes the tables anew.
   *
   * @param filling adds the first rows, and returns a query for the ids to ask for, each as an
   *     array of one text
   */
  Progress begin(String owner, TableLedger.Work<Sql> filling) {
    return transact(
        connection -> {
          var unused = lockProgress(connection);
          long horizon = horizon(connection);
          tables()
              .createEmpty(
                  connection, tables().rows(), Sql.identifiers(target.layout().names()), target);
          long wanted = tables().want(connection, filling.run(connection));
          if (wanted > 0) {
            Sql.format(
                    "create index on %s (%s); create index on %s (number)",
                    tables().rows(), id(), tables().wanted())
                .run(connection);
          }
          Progress begun =
              new Progress(
                  LedgerRecords.VERSION,
                  owner,
                  horizon,
                  StagedTables.count(connection, tables().rows()).orElseThrow(),
                  wanted,
                  0);
          ledger.records(connection).set(KIND, begun);
          return begun;
        });
  }

  /**
   * The first transaction that has not begun. One that is under way has written what it knew before
   * now.
   */
  static long horizon(Connection connection) throws SQLException {
    return Sql.of("select pg_snapshot_xmax(pg_current_snapshot())").number(connection);
  }

  /**
   * A wrong URL would say of every item that it does not exist. A server may also say so of every
   * id that has a delimiter, such as a slash.
   */
  void refuseIfListedItemsAreUnknown(ItemLookup api) {
    String delimiters =
        transact(
            connection ->
                Sql.format(
                        "select coalesce(string_agg(d, ''), '') from regexp_split_to_table(%s, '')"
                            + " d where exists (select from %s where strpos(key[1], d) > 0)",
                        Sql.of("?", DELIMITERS), tables().wanted())
                    .text(connection));
    refuseIfNoneIsFound(api, "");
    delimiters
        .chars()
        .forEach(delimiter -> refuseIfNoneIsFound(api, Character.toString(delimiter)));
  }

  /** Tries some of the listed ids that hold this text. */
  private void refuseIfNoneIsFound(ItemLookup api, String part) {
    Sql some =
        Sql.format(
            "select %s::text from %s where strpos(%s::text collate \"C\", %s) > 0 limit %s",
            id(), tables().rows(), id(), Sql.of("?", part), IDS_TRIED);
    List<String> listed = transact(connection -> some.list(connection, row -> row.getString(1)));
    if (!listed.isEmpty() && listed.stream().noneMatch(id -> api.find(id).isPresent())) {
      throw ErrorCode.BAD_REPLY.error(
          "the API says of items that it has just listed, such as "
              + Json.write(listed.get(0))
              + ", that it does not know them",
          "Check the job's \"one\", or remove it. Then run the job again.");
    }
  }

  /** Puts what the API says of each wanted id in the place of the staged item. */
  Progress askForTheRest(Progress from, ItemLookup api) {
    Progress progress = from;
    while (progress.asked() < progress.wanted()) {
      Sql next =
          Sql.format(
              "select key[1] from %s where number > %s order by number limit %s",
              tables().wanted(), progress.asked(), IDS_AT_ONCE);
      List<String> ids = transact(connection -> next.list(connection, row -> row.getString(1)));
      Map<String, Optional<ByteBuffer>> answers = new LinkedHashMap<>();
      try {
        for (String id : ids) {
          Cancellation.check();
          answers.put(id, api.find(id));
        }
      } catch (PagekeelException e) {
        boolean hasAdvanced =
            (answers.isEmpty() ? progress : replace(progress, answers)).asked() > from.asked();
        throw hasAdvanced ? e.afterProgress() : e;
      }
      progress = replace(progress, answers);
    }
    return progress;
  }

  private Progress replace(Progress before, Map<String, Optional<ByteBuffer>> answers) {
    return transact(
        connection -> {
          if (answers.isEmpty() || !lockProgress(connection).equals(Optional.of(before))) {
            throw overtaken();
          }
          String type =
              target.table().exactColumn(requireNonNull(idColumn)).orElseThrow().base().sql();
          long removed =
              Sql.format(
                      "delete from %s where %s in (select jsonb_array_elements_text(%s)::%s)",
                      tables().rows(), id(), Sql.of("?::jsonb", Json.write(answers.keySet())), type)
                  .run(connection);
          List<ByteBuffer> found = answers.values().stream().flatMap(Optional::stream).toList();
          for (ByteBuffer row : found) {
            new RowStager(connection, target, RefusedRows.FAIL).add(tables().rows(), row);
          }
          Progress after =
              new Progress(
                  before.version(),
                  before.owner(),
                  before.horizon(),
                  before.rows() - removed + found.size(),
                  before.wanted(),
                  before.asked() + answers.size());
          ledger.records(connection).set(KIND, after);
          return after;
        });
  }

  static PagekeelException overtaken() {
    return ErrorCode.UNAVAILABLE.error(
        "another attempt at this step has overtaken it, or the target has lost the items that were"
            + " staged",
        "Run the job again.");
  }

  /** Other attempts then wait for this transaction. */
  private Optional<Progress> lockProgress(Connection connection) throws SQLException {
    Sql.of("select pg_advisory_xact_lock(hashtext(?), hashtext(?))", KIND, ledger.id())
        .run(connection);
    return ledger.records(connection).read(KIND, Progress.class);
  }

  private String id() {
    return Sql.identifier(requireNonNull(idColumn));
  }

  private <T> T transact(TableLedger.Work<T> work) {
    return new TargetTransactions(database, target).transact(work);
  }
}
