package io.pagekeel.internal.activities.tables.write;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * Lifts FORCE ROW LEVEL SECURITY within one transaction, so that the owner of some tables reads and
 * writes all their rows. Other sessions never see that: they wait for those tables until it ends.
 */
public final class ForcedRowSecurity {
  private static final String FORCED =
      """
      with recursive tree (oid) as (
        select to_regclass(name)::oid from jsonb_array_elements_text(?::jsonb) name
        union select inhrelid from pg_inherits join tree on inhparent = tree.oid)
      select format('%s.%I', relnamespace::regnamespace, relname) from pg_class
      where oid = any(array(table tree)) and relforcerowsecurity and row_security_active(oid)
        and pg_has_role(relowner, 'usage')
      order by oid
      """;

  private final Connection connection;
  private final List<String> forced;

  /** Takes the names of tables, which need not exist. Their partitions count too. */
  public ForcedRowSecurity(Connection connection, Collection<String> tables) throws SQLException {
    this.connection = connection;
    this.forced =
        tables.isEmpty()
            ? List.of()
            : Sql.of(FORCED, Json.write(tables)).list(connection, row -> row.getString(1));
  }

  /** Whether lifting it locks any table. */
  public boolean applies() {
    return !forced.isEmpty();
  }

  public <T> T liftedFor(TableLedger.Work<T> work) throws SQLException {
    if (!applies()) {
      return work.run(connection);
    }
    Sql.runScript(connection, altering("NO FORCE"));
    T result = work.run(connection);
    // A table cannot be altered while checks of its rows are still deferred.
    Sql.runScript(connection, "SET CONSTRAINTS ALL IMMEDIATE; " + altering("FORCE"));
    return result;
  }

  private String altering(String action) {
    return forced.stream()
        .map(table -> "ALTER TABLE ONLY " + table + " " + action + " ROW LEVEL SECURITY")
        .collect(joining("; "));
  }
}
