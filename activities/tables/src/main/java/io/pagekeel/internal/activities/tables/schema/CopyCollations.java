package io.pagekeel.internal.activities.tables.schema;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Collations;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Gives the source's collations their counterparts in the target. */
record CopyCollations(SourceTables source) {
  /** The collation's name in the target. Adds the step that creates it, if the target lacks it. */
  String spell(Connection connection, String name, SchemaSteps steps) throws SQLException {
    String wanted = requireNonNull(source.collations().get(name));
    String create = "CREATE COLLATION IF NOT EXISTS " + Sql.identifier(name) + " (" + wanted + ")";
    Optional<String> existing = Collations.options(connection, name);
    if (existing.isEmpty()) {
      steps.addShared(create);
    } else if (!existing.get().equals(wanted) && !isBuiltIn(connection, name)) {
      throw ErrorCode.TARGET_MISMATCH.error(
          "the target's collation "
              + Sql.identifier(name)
              + " is not defined as the source's, so text would compare differently",
          "Run: ALTER COLLATION "
              + Sql.identifier(name)
              + " RENAME TO "
              + Sql.identifier(name + "_former")
              + "; then run the job again.");
    }
    return Sql.identifier(name);
  }

  /** Versions of PostgreSQL spell the locales of their own collations differently. */
  private static boolean isBuiltIn(Connection connection, String collation) throws SQLException {
    return Sql.of(
            "select from pg_collation where collname = ? and collnamespace ="
                + " 'pg_catalog'::regnamespace",
            collation)
        .exists(connection);
  }
}
