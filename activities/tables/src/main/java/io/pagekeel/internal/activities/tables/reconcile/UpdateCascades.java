package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.tables.apply.ReadBack;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A repair of a column that a foreign key points to may cascade into rows that were found equal. If
 * the old value has gone to another parent, those rows are then wrong. So such a table is repaired
 * only at the end, where the rows that a cascade changes are repaired in turn.
 */
public final class UpdateCascades {
  /** How often the end of a repair follows a cascade. Rows that are left count as differences. */
  public static final int MAX_ROUNDS = 4;

  private UpdateCascades() {}

  /** Whether an update of this table's rows can cascade. No repair changes a row's key. */
  static boolean mayStartIn(Connection connection, TableMapping table) throws SQLException {
    return table.traits().updatesCascade()
        && ForeignKey.around(connection, Set.of(table.name())).stream()
            .filter(key -> key.updatesCascade() && key.parent().equals(table.name()))
            .anyMatch(key -> !table.matching().columns().containsAll(key.referenced()));
  }

  /**
   * Records as differences the rows of {@code child} that a cascade has changed in this
   * transaction, which must be REPEATABLE READ. Returns whether there are any.
   *
   * @param staged the table of the rows that the repair has written itself, if any
   */
  static boolean reopenRows(
      Connection connection, TableMapping child, @Nullable String staged, DifferenceStore findings)
      throws SQLException {
    List<String> columns =
        ForeignKey.around(connection, Set.of(child.name())).stream()
            .filter(key -> key.updatesCascade() && key.child().equals(child.name()))
            .flatMap(key -> key.columns().stream())
            .filter(child.layout().names()::contains)
            .distinct()
            .toList();
    if (columns.isEmpty()) {
      return false;
    }
    String isStaged =
        staged == null
            ? "false"
            : "exists (select from %s s where %s)"
                .formatted(staged, child.same(child.layout().key()));
    Sql keys =
        Sql.format(
            "select %s from %s t where %s and %s and not %s",
            child.keyText("t"), child.name(), ReadBack.IS_JUST_WRITTEN, child.inScope(), isStaged);
    return findings.reopen(keys, columns) > 0;
  }
}
