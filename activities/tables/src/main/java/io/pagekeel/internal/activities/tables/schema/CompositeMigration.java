package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.activities.tables.write.TypeCompatibility;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Works out how a composite type that Pagekeel has created follows the source's. PostgreSQL lets it
 * gain and lose attributes while columns use it.
 */
record CompositeMigration(Connection connection, CopyTypes types, SchemaSteps steps) {
  private static final String OWN_COMPOSITE =
      """
      select t.typrelid, t.typnamespace::regnamespace::text, format_type(t.oid, null) from pg_type named
      join pg_type t on t.oid in (named.oid, named.typelem)
      where named.oid = to_regtype(?) and t.typtype = 'c' and obj_description(t.oid, 'pg_type') = ?
      """;

  private static final String ATTRIBUTES =
      """
      select attname, format_type(atttypid, atttypmod) from pg_attribute
      where attrelid = ?::oid and not attisdropped order by attnum
      """;

  private record Composite(String relation, String schema, String name) {}

  private record Attribute(String name, String type) {}

  /**
   * Takes a type of the source, and the target's type that stands for it. It leaves any other than
   * its own composite type alone.
   */
  void follow(SourceTables.Type type, String counterpart) throws SQLException {
    Optional<SourceTables.OtherType> source = types.compositeBeneath(type);
    Optional<Composite> own = source.isEmpty() ? Optional.empty() : find(counterpart);
    if (own.isPresent()) {
      followAttributes(source.get().attributes(), own.get());
    }
  }

  /**
   * Whether the column's type has only got another name in the source. If so, the copy's gets that
   * too.
   */
  boolean followsRename(SourceTables.Type was, SourceTables.Type now, Column column)
      throws SQLException {
    Optional<SourceTables.OtherType> source = types.compositeBeneath(now);
    if (source.isEmpty()
        || types.compositeBeneath(was).isPresent()
        || was.array() != now.array()
        || TypeCompatibility.exists(connection, now.plain())) {
      return false;
    }
    Optional<Composite> own = find(column.base().spelling());
    if (own.isEmpty()
        || !NamePattern.namesIn(own.get().schema()).get(0).equals(source.get().schema())) {
      return false;
    }
    followAttributes(source.get().attributes(), own.get());
    steps.addShared(
        "ALTER TYPE "
            + own.get().name()
            + " RENAME TO "
            + Sql.identifier(NamePattern.namesIn(source.get().name()).get(1)));
    return true;
  }

  private Optional<Composite> find(String type) throws SQLException {
    return Sql.of(OWN_COMPOSITE, type, TableDefinition.OWN_COMMENT)
        .first(
            connection, row -> new Composite(row.getString(1), row.getString(2), row.getString(3)));
  }

  /**
   * Those from the first that differs are dropped and added anew. The run then compares every row.
   */
  private void followAttributes(List<SourceTables.Field> wanted, Composite own)
      throws SQLException {
    List<Attribute> present =
        Sql.of(ATTRIBUTES, own.relation())
            .list(connection, row -> new Attribute(row.getString(1), row.getString(2)));
    int kept = 0;
    while (kept < Math.min(wanted.size(), present.size())
        && isSame(wanted.get(kept), present.get(kept))) {
      follow(wanted.get(kept).type(), present.get(kept).type());
      kept++;
    }
    StringJoiner changes = new StringJoiner(", ");
    present
        .subList(kept, present.size())
        .forEach(attribute -> changes.add("DROP ATTRIBUTE " + Sql.identifier(attribute.name())));
    for (SourceTables.Field attribute : wanted.subList(kept, wanted.size())) {
      changes.add(
          "ADD ATTRIBUTE "
              + Sql.identifier(attribute.name())
              + " "
              + types.typeOf(connection, attribute, steps));
    }
    if (changes.length() > 0) {
      steps.addShared("ALTER TYPE " + own.name() + " " + changes);
      steps.note("the type " + own.name() + " gets the source's attributes");
    }
  }

  private boolean isSame(SourceTables.Field wanted, Attribute present) throws SQLException {
    return wanted.name().equals(present.name())
        && CopyTypes.isSame(
            connection, present.type(), types.spell(connection, wanted.type(), steps));
  }
}
