package io.pagekeel.internal.activities.tables.apply;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.write.BadRowFinder;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes room where a unique value, or a range under an exclusion constraint, moves from one row
 * that stays to another. PostgreSQL checks such a value row by row, so the row that gives it up is
 * deleted and added again, or first gets a value that no other row has.
 */
record UniqueValueSwaps(Connection connection, TableChanges changes, List<ForeignKey> keys) {
  /** Returns how many rows it has updated. */
  long makeRoom() throws SQLException {
    if (!changes.overwrites()) {
      return 0;
    }
    long parked = 0;
    for (UniqueIndex index : UniqueIndex.of(connection, changes.target())) {
      if (changes.identity().containsAll(index.uses())) {
        continue;
      }
      Sql givers = givers(index);
      if (!givers.wrap("", " limit 1").exists(connection)) {
        continue;
      }
      if (mayAddAgain()) {
        changes.addDeletes(givers);
      } else {
        parked += park(index, givers);
      }
    }
    return parked;
  }

  /** Selects the identities of the rows that stay, and whose value another row wants. */
  private Sql givers(UniqueIndex index) {
    List<String> identity = changes.identity();
    String columns = Sql.identifiers(identity);
    Sql staying = Sql.format("%s and not %s", changes.isStaged("t"), changes.isDeleted("t"));
    return Sql.format(
        "select distinct %s from %s g join %s w on %s where not (%s)",
        identity.stream().map(name -> "g." + Sql.identifier(name)).collect(joining(", ")),
        index.entries(columns, changes.target().name(), staying),
        index.entries(columns, changes.rows(), Sql.of("true")),
        index.clash("g", "w"),
        changes.same("g", "w"));
  }

  /** It must lose neither a column that is the target's own, nor a row that points to it. */
  private boolean mayAddAgain() {
    TableMapping target = changes.target();
    return target.table().columns().size() == target.columns().size()
        && target.filters().isEmpty()
        && target.where() == null
        && keys.stream()
            .filter(key -> key.parent().equals(target.name()))
            .allMatch(ForeignKey::looksOnlyAtTheEnd);
  }

  /** Tries each column of the index, since a constraint may refuse the passing value. */
  private long park(UniqueIndex index, Sql givers) throws SQLException {
    long rows = givers.wrap("select count(*) from (", ") g").number(connection);
    TableMapping target = changes.target();
    List<String> movable = target.updated();
    for (String name : index.uses()) {
      if (!movable.contains(name) || changes.identity().contains(name)) {
        continue;
      }
      for (String value : unusedValues(target.table().exactColumn(name).orElseThrow())) {
        Sql update =
            Sql.format(
                "update %s t set %s = %s from (select *, row_number() over () as pagekeel_place"
                    + " from (%s) g) g where %s",
                target.ownName(), Sql.identifier(name), value, givers, changes.same("t", "g"));
        if (makesRoom(update, givers)) {
          return rows;
        }
      }
    }
    return 0;
  }

  /** Under an exclusion constraint, a new value may clash as the old one did. It is then undone. */
  private boolean makesRoom(Sql update, Sql givers) throws SQLException {
    Savepoint before = connection.setSavepoint();
    boolean succeeded =
        new BadRowFinder(connection).attempt(update::run).isEmpty()
            && !givers.wrap("", " limit 1").exists(connection);
    if (!succeeded) {
      connection.rollback(before);
    }
    connection.releaseSavepoint(before);
    return succeeded;
  }

  /** Expressions for a value that differs from every other row's. */
  private List<String> unusedValues(Column column) {
    String name = Sql.identifier(column.name());
    String highest =
        "greatest((select max(%1$s) from %2$s), (select max(%1$s) from %3$s))"
            .formatted(name, changes.target().name(), changes.rows());
    List<String> values = new ArrayList<>(column.nullable() ? List.of("null") : List.of());
    switch (column.base().name()) {
      case "int2", "int4", "int8", "numeric", "date" ->
          values.add(highest + " + g.pagekeel_place::int");
      case "timestamp", "timestamptz" ->
          values.add(highest + " + g.pagekeel_place * interval '1 second'");
      case "uuid" -> values.add("gen_random_uuid()");
      case "text", "varchar", "bpchar", "citext" -> {
        values.add("(g.pagekeel_place || md5(random()::text))::" + column.declaredType());
        values.add("('x' || g.pagekeel_place || 'x' || t." + name + ")::" + column.declaredType());
      }
      case "int4range", "int8range", "numrange", "daterange", "tsrange", "tstzrange" ->
          values.add("'empty'");
      default -> {}
    }
    return values;
  }
}
