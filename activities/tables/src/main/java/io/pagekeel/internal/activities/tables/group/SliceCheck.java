package io.pagekeel.internal.activities.tables.group;

import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.BrokenKeys;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names each foreign key by which a mirror's row points to a row that it leaves out. */
record SliceCheck(TableGroupJob group, SyncPlan plan, SyncedTables tables) {

  /** A table whose copy has that key, or is to get it, fails. Any other gets a note. */
  void run(SourceSnapshot snapshot) {
    boolean isSliced = plan.tables().stream().anyMatch(table -> table.source().sliced());
    if (!group.settings().mirrors() || (!isSliced && plan.schema() == null)) {
      return;
    }
    Map<String, SyncedTable> bySource =
        Maps.uniqueIndex(tables.all(), table -> table.plan.member().table());
    for (BrokenKeys.Key key :
        group.source().under(snapshot.token()).brokenKeys(plan.schema() != null).keys()) {
      SyncedTable child = bySource.get(key.child());
      if (child == null || child.hasFailed() || child.progress.isPublished) {
        continue;
      }
      if (plan.schema() != null || isEnforced(child, key, bySource.get(key.parent()))) {
        child.progress.isAtFault = true;
        tables.fail(
            child, JobError.of(ErrorCode.INVALID_CONFIGURATION, problem(key), nextStep(key)));
      } else if (!child.progress.notes.contains(note(key))) {
        child.progress.notes.add(note(key));
      }
    }
  }

  private boolean isEnforced(SyncedTable child, BrokenKeys.Key key, @Nullable SyncedTable parent) {
    return parent != null
        && plan.keys().stream()
            .anyMatch(
                own ->
                    own.child().equals(child.target())
                        && own.parent().equals(parent.target())
                        && own.columns().equals(key.columns()));
  }

  private static String problem(BrokenKeys.Key key) {
    String parentRows =
        key.parentIsCopied()
            ? "rows of " + key.parent() + " that its \"where\" leaves out"
            : key.parent() + ", whose rows are not copied";
    return "the foreign key "
        + Sql.identifier(key.name())
        + " of "
        + key.child()
        + " points to "
        + parentRows;
  }

  private static String nextStep(BrokenKeys.Key key) {
    if (!key.parentIsCopied()) {
      return "Copy "
          + key.parent()
          + " too, or leave "
          + key.child()
          + " out with \"except\" (--except).";
    }
    return "Give %s a \"where\" (--where) that keeps only the rows of the copied ones, such as (%s) in (select %s from %s where ...)."
        .formatted(
            key.child(),
            Sql.identifiers(key.columns()),
            Sql.identifiers(key.referenced()),
            key.parent());
  }

  private static String note(BrokenKeys.Key key) {
    return problem(key)
        + "; to leave out the rows that point there, give "
        + key.child()
        + " a \"where\" (--where)";
  }
}
