package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.JobRecords;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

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
        target
            .refusalOf(
                connection ->
                    Sql.runScript(
                        connection, "REFRESH MATERIALIZED VIEW " + Definitions.qualifiedName(view)))
            .ifPresent(cause -> problems.add(view + " could not be filled: " + cause));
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
}
