package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/**
 * A repair of a column that a foreign key points to may cascade into rows that were already found
 * equal. If the old value has gone to another parent, those rows are then wrong.
 */
public final class CascadedRepairs {
  private CascadedRepairs() {}

  /**
   * Why each of these tables must be compared again, if it must.
   *
   * @param findings the differences of each table that was repaired, by its name
   */
  public static Map<String, PagekeelException> among(
      Connection connection, Map<String, DifferenceStore> findings) throws SQLException {
    Map<String, PagekeelException> reasons = new HashMap<>();
    for (ForeignKey key : ForeignKey.around(connection, findings.keySet())) {
      DifferenceStore ofParent = findings.get(key.parent());
      if (key.updatesCascade()
          && findings.containsKey(key.child())
          && ofParent != null
          && ofParent.hasRepaired(key.referenced())) {
        reasons.put(
            key.child(),
            ErrorCode.TARGET_CHANGED.error(
                "the foreign key %s may have changed rows of %s after they were compared, since the repair has changed %s of %s"
                    .formatted(
                        Sql.identifier(key.name()),
                        key.child(),
                        Sql.identifiers(key.referenced()),
                        key.parent()),
                "Run the job again, which compares and repairs those rows."));
      }
    }
    return reasons;
  }
}
