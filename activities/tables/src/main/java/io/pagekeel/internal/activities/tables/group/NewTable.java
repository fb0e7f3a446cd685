package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy that a run creates. It is loaded in the ledger's schema, where readers do not look, and
 * then moved into its place.
 */
record NewTable(Connection connection, SyncedTable table) {

  /** What ALTER DEFAULT PRIVILEGES would have granted, had the table been created in its schema. */
  private static final String DEFAULT_GRANTS =
      """
      select format('grant %s on %s to %s%s', a.privilege_type, ?::text,
                    case a.grantee when 0 then 'public' else a.grantee::regrole::text end,
                    case when a.is_grantable then ' with grant option' else '' end)
      from pg_default_acl d join pg_namespace n on n.oid = d.defaclnamespace, aclexplode(d.defaclacl) a
      where n.nspname = ? and d.defaclobjtype = 'r' and pg_get_userbyid(d.defaclrole) = current_user
      """;

  /** It has no index yet, so that COPY is as fast as it can be. */
  void create() throws SQLException {
    String creation = table.plan.change().dumpedCreation();
    if (creation == null) {
      run(definition().createWithoutKey(table.staged.rows()));
      return;
    }
    // The source's statements name the table's own place, where nobody sees it before this commits.
    Sql.runScript(connection, creation);
    run(
        List.of(
            "alter table " + table.target() + " rename to " + stagedName(),
            "alter table " + schema() + "." + stagedName() + " set schema pagekeel_ledger"));
  }

  /** Differs if the run would create another table than an earlier one has staged. */
  static @Nullable String shape(SyncedTable table) {
    String creation = table.plan.change().dumpedCreation();
    return creation == null ? null : Digests.id(creation);
  }

  void addKey() throws SQLException {
    if (hasOwnKey()) {
      run(TableDefinition.addKey(table.staged.rows(), keyName(), definition().key()));
    }
  }

  void moveIntoPlace() throws SQLException {
    List<String> names = NamePattern.namesIn(table.target());
    List<String> statements = new ArrayList<>();
    statements.add("alter table " + table.staged.rows() + " set schema " + schema());
    statements.add(
        "alter table "
            + schema()
            + "."
            + stagedName()
            + " rename to "
            + Sql.identifier(names.get(1)));
    if (hasOwnKey()) {
      statements.add(
          "alter table "
              + table.target()
              + " rename constraint "
              + keyName()
              + " to "
              + Sql.identifier(TableDefinition.freeKeyName(connection, table.target())));
    }
    statements.addAll(
        Sql.of(DEFAULT_GRANTS, table.target(), names.get(0))
            .list(connection, row -> row.getString(1)));
    run(statements);
  }

  /**
   * With the full schema, the key is made after the rows are published, beside the other indexes.
   */
  private boolean hasOwnKey() {
    return table.plan.change().newTable() != null && !definition().key().isEmpty();
  }

  private String schema() {
    return Sql.identifier(NamePattern.namesIn(table.target()).get(0));
  }

  private String stagedName() {
    return NamePattern.namesIn(table.staged.rows()).get(1);
  }

  private TableDefinition definition() {
    return requireNonNull(table.plan.change().newTable());
  }

  private void run(List<String> statements) throws SQLException {
    Sql.of(String.join("; ", statements)).run(connection);
  }

  /** No table that was moved into its place earlier has kept this name. */
  private String keyName() {
    return "pkey_" + table.progress.id;
  }
}
