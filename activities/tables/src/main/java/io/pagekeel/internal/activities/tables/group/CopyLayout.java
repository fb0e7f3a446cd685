package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.engine.job.VolatileWhereCheck;
import io.pagekeel.internal.activities.tables.write.TargetWhere;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.contract.WhereClause;

/** Says which rows of a copy are the job's, for a table that has a {@code where}. */
final class CopyLayout {
  private CopyLayout() {}

  /**
   * The layout by which the job tells its rows in the copy. A mirror deletes the rows that no
   * longer pass its {@code where}, so all the copy's rows are its own. Only a single dataset whose
   * {@code where} the copy can answer shares its table with other jobs.
   */
  static TableLayout of(TableGroupJob group, SourceTables.Table table, Scope scope) {
    TableLayout layout = scope.layout();
    WhereClause where = layout.where();
    if (where == null) {
      return layout;
    }
    if (!group.settings().mirrors()) {
      VolatileWhereCheck.check(scope, false);
      return layout;
    }
    boolean isOfGroup = !table.dataset().equals(group.source().dataset());
    return isOfGroup || where.unsteady() != null || TargetWhere.obstacle(layout).isPresent()
        ? layout.withoutWhere()
        : layout;
  }
}
