package io.pagekeel.internal.activities.tables.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.tables.write.TableTraits;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what becomes of a copy's columns whose source column is gone. */
final class StaleColumns {
  private final Connection connection;
  private final SourceTables.Table source;
  private final Relation copy;
  private final @Nullable CopyRecord record;
  private final ColumnPairs pairs;
  private final KeyMigration keys;
  private final SchemaSteps steps;
  private final Mismatches mismatches;
  private final Set<Column> dropped = new HashSet<>();
  private final List<Integer> leaving = new ArrayList<>();
  private boolean anyTakenOver;

  StaleColumns(
      Connection connection,
      ColumnPairs pairs,
      KeyMigration keys,
      SchemaSteps steps,
      Mismatches mismatches) {
    this.connection = connection;
    this.source = pairs.source;
    this.copy = pairs.copy;
    this.record = pairs.record;
    this.pairs = pairs;
    this.keys = keys;
    this.steps = steps;
    this.mismatches = mismatches;
  }

  boolean isDropped(Column column) {
    return dropped.contains(column);
  }

  /** The numbers of those that are dropped when the rows are published. */
  List<Integer> leaving() {
    return List.copyOf(leaving);
  }

  /** Whether one of them now stands for a new column of the source. */
  boolean anyTakenOver() {
    return anyTakenOver;
  }

  /** For those whose name a new column of the source has. */
  void freeNames(boolean isMirror) throws SQLException {
    for (SourceTables.Field field : source.columns()) {
      Optional<Column> namesake = copy.exactColumn(field.name()).filter(pairs.stale::contains);
      if (namesake.isEmpty()) {
        continue;
      }
      String cause = "the source has another column under the name " + Sql.identifier(field.name());
      if (isMirror && mayTakeOver(field, namesake.get())) {
        takeOver(field, namesake.get());
        steps.note(cause + ", whose values replace those of the earlier one");
      } else {
        drop(namesake.get(), cause + ", so the values of the earlier one are dropped");
      }
    }
  }

  /** Only a mirror gives every row a new value. */
  private boolean mayTakeOver(SourceTables.Field field, Column namesake) {
    CopyRecord last = requireNonNull(record);
    boolean isInAKey =
        source.key().contains(field.name())
            || requireNonNullElse(last.key(), List.of(field.name())).contains(field.name());
    return !isInAKey
        && !pairs.counterparts.containsKey(field.name())
        && last.columns().stream()
            .anyMatch(
                pair ->
                    pair.number() == namesake.number()
                        && pair.source().type().equals(field.type()));
  }

  /** Readers see the earlier values until the new rows are published. */
  private void takeOver(SourceTables.Field field, Column namesake) throws SQLException {
    anyTakenOver = true;
    pairs.stale.remove(namesake);
    pairs.counterparts.put(field.name(), namesake);
    if (!namesake.nullable() && !field.notNull()) {
      keys.allowNull(namesake, field.name());
    }
  }

  void dropAll() throws SQLException {
    if (pairs.stale.isEmpty()) {
      return;
    }
    // PostgreSQL would let a column go that a trigger still uses.
    boolean mayBeUsed = TableTraits.of(connection, copy).triggers();
    for (Column column : List.copyOf(pairs.stale)) {
      String name = Sql.identifier(column.name());
      // An earlier run said that the copy would keep it, so its values are not this run's to
      // destroy.
      if (mayBeUsed || wasKept(column)) {
        mismatches.add("it still holds values of " + name + ", which the source no longer serves");
        mismatches.remark(
            "Save those values first if you need them. If the target has its own use for such a"
                + " column, add it anew.");
      }
      String note =
          "the column " + name + " is dropped, since the source no longer has it or serves it";
      if (mismatches.any() || !mayStayUntilPublished(column)) {
        drop(column, note);
      } else {
        dropWithRows(column, note);
      }
    }
  }

  /**
   * A column goes at once if it is withheld, or if something might refuse the new rows for its
   * sake.
   */
  private boolean mayStayUntilPublished(Column column) throws SQLException {
    return !source.withheld().containsKey(column.name())
        && !column.base().behindDomain()
        && Dependent.ofColumn(connection, copy.oid(), column.number()).isEmpty();
  }

  /** Until then, readers of the copy see the last instant with that column's values. */
  private void dropWithRows(Column column, String note) throws SQLException {
    if (!column.nullable()) {
      keys.allowNull(column, column.name());
    }
    steps.add(
        "ALTER TABLE " + copy.name() + " DROP COLUMN " + Sql.identifier(column.name()),
        SchemaStatement.Kind.WITH_ROWS);
    steps.note(note);
    pairs.stale.remove(column);
    dropped.add(column);
    leaving.add(column.number());
  }

  void keepAll() throws SQLException {
    for (Column column : pairs.stale) {
      if (!column.nullable()) {
        keys.allowNull(column, column.name());
      }
      if (!wasKept(column)) {
        steps.note(
            "the source has dropped the column "
                + Sql.identifier(column.name())
                + "; the copy keeps it, and it may be NULL");
      }
    }
  }

  private boolean wasKept(Column column) {
    return requireNonNull(record).dropped().contains(column.number());
  }

  /** PostgreSQL drops a column's indexes and constraints with it, and says nothing. */
  void drop(Column column, String note) throws SQLException {
    String name = Sql.identifier(column.name());
    keys.dropOver(column);
    steps.note(note);
    for (Dependent dependent : Dependent.ofColumn(connection, copy.oid(), column.number())) {
      if (dependent.kind() == Dependent.Kind.BLOCKS) {
        mismatches.add(dependent, "the column " + name + ", which must be dropped");
      } else {
        steps.note(
            "the target's " + dependent.description() + " is dropped with the column " + name);
      }
    }
    steps.add("ALTER TABLE " + copy.name() + " DROP COLUMN " + name, SchemaStatement.Kind.DROP);
    pairs.stale.remove(column);
    dropped.add(column);
  }
}
