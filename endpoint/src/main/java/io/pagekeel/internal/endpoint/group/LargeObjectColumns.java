package io.pagekeel.internal.endpoint.group;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds the columns whose values point to large objects. */
final class LargeObjectColumns {
  private LargeObjectColumns() {}

  /**
   * It reads no row unless the database has a large object, and the dataset serves a column of
   * oids.
   */
  static List<String> of(Database database, Dataset dataset) {
    List<String> found = new ArrayList<>();
    for (Column column : dataset.columns()) {
      String type = requireNonNullElse(column.base().element(), column.base().spelling());
      boolean holdsOids =
          column.computedAs() == null && (type.equals("oid") || type.equals("oid[]"));
      if (holdsOids
          && database.transact(
              Database.Session.PLAIN, tx -> pointsToAny(tx.connection(), dataset, column))) {
        found.add(column.name());
      }
    }
    return found;
  }

  private static boolean pointsToAny(Connection connection, Dataset dataset, Column column)
      throws SQLException {
    String value = "t." + Sql.identifier(column.name());
    String oids = column.valueType().array() ? "unnest(" + value + "::oid[])" : value + "::oid";
    String query =
        """
        select from (select %s as pointer from %s t) v
        where exists (select from pg_largeobject_metadata)
          and exists (select from pg_largeobject_metadata m where m.oid = v.pointer) limit 1
        """;
    return Sql.format(query, oids, dataset.relation().from()).exists(connection);
  }
}
