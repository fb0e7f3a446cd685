package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the triggers and rules of some tables from firing, within one transaction. Their owner may
 * do that, and other sessions never see it. Constraints that are NOT VALID are lifted too, since
 * the source's older rows need not pass them.
 */
public final class PausedTriggers {
  /** Selects the statement that pauses each, and the one that resumes it. */
  private static final String PAUSES =
      """
      with recursive given (oid, is_written) as (
        select to_regclass(name)::oid, ?::jsonb @> to_jsonb(name) from jsonb_array_elements_text(?::jsonb) name
        union select inhrelid, is_written from pg_inherits join given on inhparent = oid),
      firing (relation, kind, name, state) as (
        select tgrelid, 'TRIGGER', tgname, tgenabled from pg_trigger where not tgisinternal or (tgparentid <> 0 and tgconstraint = 0)
        union all select ev_class, 'RULE', rulename, ev_enabled from pg_rewrite where ev_type <> '1')
      select format('ALTER TABLE ONLY %s DISABLE %s %I', relation::regclass, kind, name),
        format('ALTER TABLE ONLY %s ENABLE %s %s %I', relation::regclass, case state when 'A' then 'ALWAYS' when 'R' then 'REPLICA' end, kind, name)
      from firing where relation in (select oid from given) and state <> 'D'
      union all
      select format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
      from pg_constraint
      where not convalidated and conislocal and conparentid = 0 and coninhcount = 0
        and (conrelid in (select oid from given where is_written) or confrelid in (select oid from given where is_written))
      """;

  private final Connection connection;
  private final List<String> resuming = new ArrayList<>();

  private PausedTriggers(Connection connection) {
    this.connection = connection;
  }

  /**
   * Pauses them.
   *
   * @param tables those that are written, and any that a foreign key's action may reach
   */
  public static PausedTriggers of(Connection connection, List<String> written, List<String> tables)
      throws SQLException {
    PausedTriggers paused = new PausedTriggers(connection);
    List<String> pausing =
        Sql.of(PAUSES, Json.write(written), Json.write(tables))
            .list(
                connection,
                row -> {
                  paused.resuming.add(row.getString(2));
                  return row.getString(1);
                });
    if (!pausing.isEmpty()) {
      Sql.runScript(connection, String.join("; ", pausing));
    }
    return paused;
  }

  /** A table cannot be altered while checks of its rows are still deferred. */
  public void resume() throws SQLException {
    if (!resuming.isEmpty()) {
      Sql.runScript(connection, "SET CONSTRAINTS ALL IMMEDIATE; " + String.join("; ", resuming));
    }
  }
}
