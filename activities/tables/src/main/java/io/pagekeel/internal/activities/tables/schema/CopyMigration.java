package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.activities.tables.write.TableTraits;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out how a copy follows what has become of its source's columns since the last run. It
 * changes no type that the source has not changed, since the copy's owner may have chosen it.
 */
public final class CopyMigration {
  private final Connection connection;
  private final CopyTypes types;
  private final SourceTables.Table source;
  private final Relation copy;
  private final @Nullable CopyRecord record;
  private final Rules rules;
  private final SchemaSteps steps = new SchemaSteps();
  private final Mismatches mismatches = new Mismatches();
  private final KeyMigration keys;

  private final ColumnPairs pairs;
  private final StaleColumns stale;

  private boolean needsComparison;

  /**
   * What the job may remove from a copy.
   *
   * @param dropsColumns whether it keeps no column that the source does not serve, as a mirror
   * @param deletesRows whether it keeps no row that the source lacks
   */
  public record Rules(boolean dropsColumns, boolean deletesRows) {}

  public CopyMigration(
      Connection connection,
      CopyTypes types,
      SourceTables.Table source,
      Relation copy,
      @Nullable CopyRecord record,
      Rules rules) {
    this.connection = connection;
    this.types = types;
    this.source = source;
    this.copy = copy;
    this.record = record;
    this.rules = rules;
    this.pairs = new ColumnPairs(source, copy, record);
    this.keys = new KeyMigration(connection, copy, steps, mismatches);
    this.stale = new StaleColumns(connection, pairs, keys, steps, mismatches);
  }

  /** Throws {@code target_mismatch}, with every cause and one script, if a change is not safe. */
  public CopyChange change() throws SQLException {
    stale.freeNames(rules.dropsColumns());
    needsComparison = pairs.hasUnfilledColumn() || stale.anyTakenOver();
    rename();
    for (SourceTables.Field field : source.columns()) {
      Column own = pairs.counterparts.get(field.name());
      if (own == null) {
        add(field);
      } else {
        follow(field, own);
      }
    }
    if (rules.dropsColumns()) {
      stale.dropAll();
    } else {
      stale.keepAll();
    }
    List<String> laterKey = record == null ? List.of() : followKey(record);
    mismatches.refuseAny(copy.name(), steps.all());
    boolean remade = record != null && record.sourceOid() != source.oid();
    return new CopyChange(
        steps.all(),
        steps.notes(),
        null,
        needsComparison || remade,
        pairs.stale.stream().map(Column::number).toList(),
        stale.leaving(),
        laterKey,
        steps.enums(),
        null);
  }

  /** If names change places, each column first steps aside. */
  private void rename() {
    Map<String, String> renames = new LinkedHashMap<>();
    pairs.counterparts.forEach(
        (name, own) -> {
          if (!own.name().equals(name)) {
            renames.put(own.name(), name);
          }
        });
    boolean crosses = renames.values().stream().anyMatch(renames::containsKey);
    List<String> secondHalves = new ArrayList<>();
    renames.forEach(
        (from, to) -> {
          String aside = crosses ? "pagekeel_renamed_" + secondHalves.size() : from;
          if (crosses) {
            alter(renaming(from, aside));
          }
          secondHalves.add(renaming(aside, to));
          steps.note("the column " + Sql.identifier(from) + " is renamed to " + Sql.identifier(to));
        });
    secondHalves.forEach(this::alter);
  }

  private static String renaming(String from, String to) {
    return "RENAME COLUMN " + Sql.identifier(from) + " TO " + Sql.identifier(to);
  }

  private void add(SourceTables.Field field) throws SQLException {
    needsComparison = true;
    alter(
        "ADD COLUMN "
            + new TableDefinition.ColumnDefinition(
                    field.name(), types.typeOf(connection, field, steps), /* notNull= */ false)
                .sql());
    steps.note(
        "the column " + Sql.identifier(field.name()) + " is added, and filled for every row");
  }

  private void follow(SourceTables.Field field, Column own) throws SQLException {
    Optional<CopyRecord.Pair> was = pairs.lastSeen(field);
    if (pairs.hasOtherType(field)) {
      needsComparison = true;
      new TypeMigration(connection, types, copy, keys, steps, mismatches)
          .follow(field, own, was.orElseThrow(), source.key().contains(field.name()));
    } else {
      types.followLabels(connection, field, own, steps);
      new CompositeMigration(connection, types, steps).follow(field.type(), own.base().spelling());
    }
    if (was.isPresent() && was.get().source().notNull() && !field.notNull() && !own.nullable()) {
      keys.allowNull(own, field.name());
      steps.note("the column " + Sql.identifier(field.name()) + " may now be NULL");
    }
  }

  /** Returns the statements that must wait until the copy's rows are replaced. */
  private List<String> followKey(CopyRecord last) throws SQLException {
    Set<String> now = pairs.key();
    Set<String> former = pairs.formerKey(last);
    if (now != null && isSameKey(last.key(), former, now)) {
      return List.of();
    }
    needsComparison = true;
    keys.dropFormer(former, now);
    if (source.key().isEmpty()) {
      refuseToLoseOwnValues();
      return List.of();
    }
    if (now != null && keys.hasUniqueIndex(now)) {
      return List.of();
    }
    String key = "(" + Sql.identifiers(source.key()) + ")";
    if (keys.rowsFit(now)) {
      // A script may yet change those rows, so the run after it looks at them again.
      if (!mismatches.any()) {
        keys.add(source.key()).forEach(steps::add);
        steps.note("the copy gets the key " + key);
      }
      return List.of();
    }
    if (rules.deletesRows()) {
      refuseToLoseOwnValues();
    } else {
      mismatches.add(
          "its rows do not fit the key " + key + ", and this job deletes none",
          "DELETE FROM " + copy.name());
      mismatches.remark("First save any rows that the source no longer has.");
    }
    steps.note("the copy's rows are replaced, and it then gets the key " + key);
    return keys.add(source.key());
  }

  private boolean isSameKey(
      @Nullable List<String> lastKey, @Nullable Set<String> former, Set<String> now)
      throws SQLException {
    if (lastKey == null) {
      // Release 0.2.0 recorded no key. Its mirrors have an index for the one that they knew.
      return now.isEmpty() || !rules.dropsColumns() || keys.hasUniqueIndex(now);
    }
    return now.equals(former)
        && source.columns().stream()
            .noneMatch(field -> source.key().contains(field.name()) && pairs.hasOtherType(field));
  }

  /**
   * Rows that no key matches are deleted and added again, without the values that only the target
   * has.
   */
  private void refuseToLoseOwnValues() throws SQLException {
    List<String> computed = TableTraits.of(connection, copy).computed();
    for (Column column : copy.columns()) {
      String name = Sql.identifier(column.name());
      boolean isOwn =
          !pairs.counterparts.containsValue(column)
              && !stale.isDropped(column)
              && !computed.contains(column.name());
      if (!isOwn
          || !Sql.format("select from %s where num_nonnulls(%s) > 0 limit 1", copy.name(), name)
              .exists(connection)) {
        continue;
      }
      String cause =
          "its rows must be replaced, since the source's key has changed, and that would lose the"
              + " values of "
              + name;
      mismatches.remark("First save the values of " + name + " if you need them.");
      if (column.nullable()) {
        mismatches.add(cause, "UPDATE " + copy.name() + " SET " + name + " = NULL");
      } else {
        mismatches.add(cause);
        stale.drop(column, cause);
      }
    }
  }

  private void alter(String alteration) {
    steps.add("ALTER TABLE " + copy.name() + " " + alteration);
  }
}
