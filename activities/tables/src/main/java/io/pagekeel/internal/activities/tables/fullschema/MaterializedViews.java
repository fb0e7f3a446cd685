package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.JobRecords;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Fills the target's materialized views from its own rows, so that they hold masked values too. */
public final class MaterializedViews {
  private static final String KIND = "views to refresh";

  /**
   * It stands in the ledger from a change of rows or definitions until every view has been
   * refreshed.
   */
  private record Outdated(int version) {}

  private MaterializedViews() {}

  public static void markOutdated(JobRecords records) throws SQLException {
    records.set(KIND, new Outdated(LedgerRecords.VERSION));
  }

  /** Returns a sentence for each that could not be filled. */
  static List<String> refresh(TargetSchema target) {
    boolean isOutdated =
        target.hasChanged() || target.ledger.record(KIND, Outdated.class).isPresent();
    List<String> problems = new ArrayList<>();
    for (Definition view : target.source.definitions.all()) {
      if (view.is("MATERIALIZED VIEW")
          && target.definitions().has(view)
          && (isOutdated || isEmpty(target, view))) {
        fill(target, view).ifPresent(problems::add);
      }
    }
    if (isOutdated) {
      target.ledger.setRecord(
          KIND, problems.isEmpty() ? null : new Outdated(LedgerRecords.VERSION));
    }
    return problems;
  }

  private static boolean isEmpty(TargetSchema target, Definition view) {
    Sql query =
        Sql.of(
            "select from pg_class where oid = to_regclass(?) and not relispopulated",
            Definitions.qualifiedName(view));
    return target.read(query::exists);
  }

  /** One that cannot be filled is emptied, since its old rows may hold what a rule now hides. */
  private static Optional<String> fill(TargetSchema target, Definition view) {
    String refresh = "REFRESH MATERIALIZED VIEW " + Definitions.qualifiedName(view);
    // Through a function, it may read any table.
    List<String> tables =
        target.definitions().schema().tables().stream().map(Schema.Table::name).toList();
    Optional<String> refusal =
        target.refusalOf(
            TargetSchema.onAllRowsOf(tables, connection -> Sql.runScript(connection, refresh)));
    if (refusal.isEmpty()) {
      return Optional.empty();
    }
    String state =
        target
                .refusalOf(connection -> Sql.runScript(connection, refresh + " WITH NO DATA"))
                .isEmpty()
            ? "It is empty until a run can fill it"
            : "It keeps its former rows; as its owner, run: " + refresh + ";";
    return Optional.of(view + " could not be filled: " + refusal.get() + ". " + state);
  }
}
