package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Sidecar;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.tables.ledger.JobRecords;
import io.pagekeel.internal.activities.tables.ledger.PassTransactions;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.OwnTable;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies the lines of a report that a person has approved, each only if both its sides are still
 * as they were reported.
 */
final class ApprovedRepair {
  private static final String KIND = "repair";

  private final Database database;
  private final TableMapping target;
  private final TargetTransactions transactions;
  private final TableLedger ledger;
  private final ReconcileSettings settings;
  private final WritePolicy policy;
  private final RepairRequest request;
  private final Scope source;

  /**
   * Apart from those of a comparison, which may begin meanwhile. Its table {@code pass} has the
   * lines, and {@code rows} the source's rows.
   */
  final StagedTables staged;

  /** How many approved lines of the report are staged. */
  private long lines;

  private @Nullable OwnTable tableOfLines;

  ApprovedRepair(
      Database database,
      Scope source,
      TableMapping target,
      TableLedger ledger,
      ReconcileSettings settings,
      WritePolicy policy,
      RepairRequest request) {
    this.database = database;
    this.source = source;
    this.target = target;
    this.transactions = new TargetTransactions(database, target);
    this.ledger = ledger;
    this.settings = settings;
    this.policy = policy;
    this.request = request;
    this.staged = new StagedTables(ledger.forComparisons().id());
  }

  /**
   * Empty if a later comparison has begun, or the request has expired.
   *
   * @param staging puts the source's present rows for the lines into the table of rows, and returns
   *     how many that then holds
   */
  Optional<RepairRequest.Result> run(LongSupplier staging) {
    Optional<RepairRequest.Result> earlier = transactions.transact(this::earlierResult);
    if (earlier.isPresent() || ledger.head().filter(this::isInForce).isEmpty() || !stageLines()) {
      return earlier;
    }
    long rows = staging.getAsLong();
    return database.transact(
        TableLedger.UNHURRIED.repeatable(),
        tx -> {
          Connection connection = tx.connection();
          target.reachingItsTypes(connection);
          boolean isInForce = isInForce(ledger.records(connection).lockHead());
          Optional<RepairRequest.Result> rival = earlierResult(connection);
          return rival.isPresent() || !isInForce ? rival : Optional.of(apply(connection, rows));
        });
  }

  private Optional<RepairRequest.Result> earlierResult(Connection connection) throws SQLException {
    JobRecords records = ledger.records(connection);
    return records.areKept()
        ? records
            .read(KIND, RepairRequest.Result.class)
            .filter(result -> result.request().equals(request.id()))
        : Optional.empty();
  }

  private boolean isInForce(LedgerHead head) {
    return head.open() == null
        && head.finishedAs(request.pass()).isPresent()
        && Instant.now().isBefore(request.expiresAt());
  }

  private boolean stageLines() {
    Set<Key> chosen = request.keys() == null ? null : Set.copyOf(request.keys());
    String columns =
        "kind text, key text[], \"row\" text[], source_digest text, target_digest text";
    Sql none = Sql.of("select * from jsonb_to_recordset('[]') as d (" + columns + ")");
    tableOfLines =
        transactions.transact(
            connection -> {
              staged.create(connection, staged.pass(), none);
              return OwnTable.justMade(connection, staged.pass());
            });
    return ReportRows.beside(settings.report())
        .forEachOf(
            request.pass(),
            some -> {
              List<ReportRows.Line> own =
                  some.stream()
                      .filter(line -> chosen == null || chosen.contains(line.key()))
                      .toList();
              Sql given =
                  Sql.of(
                      "select * from jsonb_to_recordset(?::jsonb) as d (" + columns + ")",
                      Json.write(own));
              lines +=
                  transactions.transact(
                      connection ->
                          Sql.format("insert into %s %s", ownLines(connection), given)
                              .run(connection));
            });
  }

  /** The name of the table of lines, unless a rival attempt has made it anew. */
  private String ownLines(Connection connection) throws SQLException {
    requireNonNull(tableOfLines).require(connection);
    return staged.pass();
  }

  /** For a source that can be asked for rows by their keys. */
  long stageFrom(RowLookup source) {
    WantedRows wanted =
        transactions.transact(
            connection -> {
              staged.createEmpty(
                  connection, staged.rows(), Sql.identifiers(target.layout().names()), target);
              return new WantedRows(
                  staged,
                  OwnTable.justMade(connection, staged.rows()),
                  staged.want(connection, Sql.of("select key from " + ownLines(connection))));
            });
    wanted.fetch(source, database, target, connection -> RefusedRows.FAIL);
    return transactions.transact(
        connection -> {
          wanted.into().require(connection);
          return StagedTables.count(connection, staged.rows()).orElseThrow();
        });
  }

  /** Selects what the lines have in this column, each as an array of one text. */
  Sql valuesOf(Connection connection, String column) throws SQLException {
    String value = "\"row\"[" + (target.layout().names().indexOf(column) + 1) + "]";
    return Sql.format(
        "select distinct array[%s] from %s where %s is not null",
        value, ownLines(connection), value);
  }

  private RepairRequest.Result apply(Connection connection, long rows) throws SQLException {
    // A crash of the target empties these tables, and so may a rival attempt.
    if (!StagedTables.hasExactly(connection, staged.pass(), lines)
        || !StagedTables.hasExactly(connection, staged.rows(), rows)) {
      throw ErrorCode.UNAVAILABLE.error(
          "the rows that were staged for the repair are gone", "Approve it again.");
    }
    long moved = dropMovedLines(connection);
    Location before = keepRowsAsTheyWere(connection);
    Corrections corrections = new Corrections(connection, target, staged, policy);
    Sql kept = Sql.of("select kind, key from " + staged.pass());
    RowChanges changes = corrections.apply(kept);
    long repaired =
        Sql.format("select count(*) from (%s) d where %s", kept, corrections.isRepaired())
            .number(connection);
    RepairRequest.Result result =
        new RepairRequest.Result(
            LedgerRecords.VERSION,
            request.id(),
            changes,
            repaired,
            moved,
            lines - moved - repaired,
            before.toString());
    ledger.records(connection).set(KIND, result);
    staged.dropAll(connection);
    PassTransactions.waitForDiskAtCommit(connection);
    return result;
  }

  /**
   * A key that either side now has twice has moved too. A write that comes after this look makes
   * the transaction fail, and be tried again.
   */
  private long dropMovedLines(Connection connection) throws SQLException {
    String moved =
        """
        delete from %s where key in (
          select d.key from %s d left join %s s on %s left join %s t on %s and %s
          group by d.key
          having count(*) > 1 or bool_or(
            d.source_digest is distinct from %s
            or (d.target_digest is distinct from t.xmin::text and d.target_digest is distinct from %s)))
        """;
    Sql.of("analyze " + staged.pass() + ", " + staged.rows()).run(connection);
    return Sql.format(
            moved,
            staged.pass(),
            staged.pass(),
            staged.rows(),
            target.hasKey("s"),
            target.name(),
            target.hasKey("t"),
            Condition.all(target.tenancy()),
            target.digest("s"),
            target.digest("t"))
        .run(connection);
  }

  /**
   * With all their columns but the masked and the excluded ones. The file is in place before the
   * change commits.
   */
  private Location keepRowsAsTheyWere(Connection connection) throws SQLException {
    Location file =
        Sidecar.of(settings.report(), ".before-" + request.id())
            .usual(settings.reportHasPlaceholders());
    String query =
        """
        select jsonb_build_object('version', 1, 'kind', d.kind, 'key', d.key, 'row', to_jsonb(t.*) - array(select jsonb_array_elements_text(%s)))
        from %s d left join %s t on %s and %s order by d.kind, d.key
        """;
    Sql rows =
        Sql.format(
            query,
            Sql.of("?::jsonb", Json.write(hiddenColumns())),
            staged.pass(),
            target.name(),
            target.hasKey("t"),
            Condition.all(target.tenancy()));
    Report.write(
        file,
        out -> {
          try (PreparedStatement statement = rows.prepare(connection)) {
            statement.setFetchSize(BulkTools.MAX_KEYS);
            ResultSet found = statement.executeQuery();
            while (found.next()) {
              out.append(found.getString(1)).append('\n');
            }
          }
        });
    return file;
  }

  /** The target may hold values that the source keeps back. */
  private List<String> hiddenColumns() {
    return target.table().columns().stream()
        .map(Column::name)
        .filter(name -> target.layout().maskedColumns().containsKey(name) || source.excludes(name))
        .toList();
  }
}
