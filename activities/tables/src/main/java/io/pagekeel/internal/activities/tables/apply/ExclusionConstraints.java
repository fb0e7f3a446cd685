package io.pagekeel.internal.activities.tables.apply;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The exclusion constraints of some tables and of their partitions, as far as the role owns them.
 * PostgreSQL checks them row by row, so they may refuse a change whose result passes.
 */
final class ExclusionConstraints {
  /** Selects the statement that drops each, and those that make it again. */
  private static final String OF_TABLES =
      """
      with recursive tree (oid) as (
        select unnest(?::oid[]) union select inhrelid from pg_inherits join tree on inhparent = tree.oid)
      select format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
             format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
                    conrelid::regclass, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))
      from pg_constraint k join pg_class c on c.oid = conrelid
      where conrelid in (table tree) and contype = 'x' and conparentid = 0 and pg_has_role(relowner, 'usage')
      """;

  private final Connection connection;
  private final List<String> dropping = new ArrayList<>();
  private final List<String> adding = new ArrayList<>();

  ExclusionConstraints(Connection connection, List<TableChanges> tables) throws SQLException {
    this.connection = connection;
    List<Long> oids = tables.stream().map(table -> table.target().table().oid()).toList();
    Sql.of(OF_TABLES, Sql.array(oids))
        .forEach(
            connection,
            row -> {
              dropping.add(row.getString(1));
              adding.add(row.getString(2));
            });
  }

  boolean exist() {
    return !dropping.isEmpty();
  }

  /** Drops them for the write, and makes them again. Readers wait until the transaction ends. */
  void checkOnlyAfter(TableLedger.Action write) throws SQLException {
    Sql.runScript(connection, String.join("; ", dropping));
    write.run(connection);
    Sql.runScript(connection, String.join("; ", adding));
  }
}
