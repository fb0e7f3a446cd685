package io.pagekeel.internal.activities.tables.group;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.tables.apply.ChangeApplier;
import io.pagekeel.internal.activities.tables.apply.TableChanges;
import io.pagekeel.internal.activities.tables.fullschema.PausedTriggers;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Writes the changes of one <em>family</em>: the copies of a group that foreign keys tie together.
 *
 * @param copies the names of all the group's copies
 */
record FamilyWriter(TableGroupJob group, SyncPlan plan, Set<String> copies) {
  /**
   * The triggers of a full schema are paused. They are the application's, and have already done
   * their work in the source.
   */
  ChangeApplier.Result write(
      Connection connection, List<SyncedTable> family, List<TableChanges> changes)
      throws SQLException {
    if (plan.schema() == null) {
      return ChangeApplier.applyAll(connection, changes, safeFromCascades(connection));
    }
    PausedTriggers paused =
        PausedTriggers.of(
            connection,
            changes.stream().map(table -> table.target().name()).toList(),
            family.stream().map(SyncedTable::target).toList());
    ChangeApplier.Result result =
        ChangeApplier.applyAll(connection, changes, safeFromCascades(connection));
    paused.resume();
    return result;
  }

  /**
   * The tables into which no delete may cascade: the copies, also those of tables that have left
   * the group, and with the full schema every other table.
   */
  private Set<String> safeFromCascades(Connection connection) throws SQLException {
    Set<String> others =
        plan.keys().stream()
            .filter(key -> key.cascades() && !copies.contains(key.child()))
            .map(ForeignKey::child)
            .collect(toSet());
    if (others.isEmpty() || plan.schema() != null) {
      return Sets.union(copies, others);
    }
    return Sets.union(
        copies,
        group.ledger().ofTables(connection).read(CopyRecord.KIND, CopyRecord.class).keySet());
  }
}
