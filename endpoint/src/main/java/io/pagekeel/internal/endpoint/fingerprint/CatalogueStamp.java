package io.pagekeel.internal.endpoint.fingerprint;

import com.google.common.collect.Streams;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The versions of the catalogue's rows that a {@link RelationDescription} was read from. A new
 * version may be harmless, so it only means that the description must be read again. Every page
 * checks them, so they cover no more than the relation needs.
 */
public record CatalogueStamp(Sql query, String value) {
  /** Takes one for each draft, in one round trip. */
  static List<CatalogueStamp> take(Connection connection, List<RelationDescription.Draft> drafts)
      throws SQLException {
    List<Sql> queries =
        drafts.stream()
            .map(draft -> query(draft.table(), draft.relation(), draft.dependencies()))
            .toList();
    List<String> values = Sql.textOfEach(connection, queries);
    return Streams.zip(queries.stream(), values.stream(), CatalogueStamp::new).toList();
  }

  private static Sql query(String table, Relation relation, RelationDependencies dependencies) {
    String relations = "any('" + Sql.array(dependencies.relations()) + "'::oid[])";
    String tables = "any('" + Sql.array(dependencies.tables()) + "'::oid[])";

    List<String> parts = new ArrayList<>();
    // The path holds the database's oid.
    parts.add("pg_relation_filepath('pg_catalog.pg_class')");
    if (!relation.database().endsWith("/")) {
      parts.add("(pg_control_system()).system_identifier");
    }
    parts.add(versions("pg_attribute", "attnum > 0 and attrelid = " + relation.oid() + "::oid"));
    if (!relation.view()) {
      parts.add(versions("pg_inherits", "inhparent = " + relation.oid() + "::oid"));
    }
    for (Relation.UniqueKey key : relation.uniqueKeys()) {
      parts.add("pg_relation_filenode(" + key.index() + "::oid)");
    }
    dependencies.tables().forEach(oid -> parts.add("row_security_active(" + oid + "::oid)"));
    if (relation.view() || dependencies.dependsOnRole()) {
      parts.add(versions("pg_class", "oid = " + relations));
      parts.add(versions("pg_rewrite", "ev_class = " + relations));
    }
    if (dependencies.dependsOnRole()) {
      parts.add("current_user");
      parts.add(versions("pg_policy", "polrelid = " + tables));
      parts.add(versions("pg_auth_members", "true"));
    }
    if (!dependencies.functions().isEmpty()) {
      parts.add(
          versions("pg_proc", "oid = any('" + Sql.array(dependencies.functions()) + "'::oid[])"));
    }
    if (dependencies.remote()) {
      parts.add(versions("pg_foreign_table", "ftrelid = " + tables));
      parts.add(versions("pg_foreign_server", "true"));
    }
    // These names are only letters, digits, _ and dots.
    dependencies
        .settings()
        .forEach(name -> parts.add("coalesce(current_setting('" + name + "', true), '')"));

    // With a parameter, the server would plan it again each time.
    return Sql.of(
        "select row(to_regclass("
            + Sql.literal(Relation.withoutOnly(table))
            + ")::oid, "
            + String.join(", ", parts)
            + ")");
  }

  private static String versions(String catalogue, String condition) {
    return "array(select xmin from pg_catalog." + catalogue + " where " + condition + ")";
  }

  /**
   * Whether the versions are still the same. It also ends the read-only transaction, so that the
   * check costs a page no round trip.
   */
  public boolean holdsAtEnd(Connection connection) throws SQLException {
    try (PreparedStatement statement = query.wrap("", "; rollback").prepareRepeated(connection)) {
      statement.execute();
      ResultSet row = statement.getResultSet();
      return row.next() && value.equals(row.getString(1));
    }
  }
}
