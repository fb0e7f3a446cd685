package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** Refuses to delete or compare in a table whose policies may hide rows from the job's role. */
public final class TargetRowSecurity {
  // A permissive policy that is plainly true shows every row, unless a restrictive one applies too.
  private static final String SHOWS_EVERY_ROW =
      """
      select from (
        select polpermissive, pg_get_expr(polqual, polrelid) = 'true' as is_true
        from pg_policy
        where polrelid = ?::oid and polcmd in ('r', '*') and polqual is not null and exists (
          select from unnest(polroles) grantee
          where case grantee when 0 then true else pg_has_role(grantee, 'usage') end)) p
      having bool_or(polpermissive and is_true) and bool_and(polpermissive or is_true)
      """;

  private TargetRowSecurity() {}

  /** A job with a tenant expects to see only a part of the table. */
  public static void refuseHiddenRows(Connection connection, Relation table, Scope source)
      throws SQLException {
    if (!table.rowSecurity()
        || source.tenant() != null
        || Sql.of(SHOWS_EVERY_ROW, Long.toString(table.oid())).exists(connection)) {
      return;
    }
    throw ErrorCode.TARGET_MISMATCH.error(
        "row-level security on the target "
            + table.name()
            + " may hide rows from this role, so the job could neither find nor delete them",
        "Connect as a role with BYPASSRLS, or as the table's owner if it does not force row"
            + " security. If the rows that the policies show are all that the job should touch, set"
            + " \"row_security: accept\" under \"to\" in a job's configuration.");
  }
}
