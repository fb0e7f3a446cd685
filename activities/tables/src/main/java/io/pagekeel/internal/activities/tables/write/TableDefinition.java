package io.pagekeel.internal.activities.tables.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The definition of a table that Pagekeel creates. No other class writes one.
 *
 * @param key empty if it has none
 */
public record TableDefinition(List<ColumnDefinition> columns, List<String> key) {
  /** The comment on each primary key and type that Pagekeel creates, and so may later replace. */
  public static final String OWN_COMMENT = "Created by Pagekeel";

  public static final int MAX_NAME_BYTES = 63;

  /**
   * One column.
   *
   * @param type with its collation, if that is not the default
   */
  public record ColumnDefinition(String name, String type, boolean notNull) {
    public String sql() {
      return Sql.identifier(name) + " " + type + (notNull ? " NOT NULL" : "");
    }
  }

  /** The type with that collation, if the target has it. */
  public static String collated(Connection connection, String type, String collation)
      throws SQLException {
    boolean exists =
        !collation.isEmpty()
            && Sql.of(
                    "select from pg_collation where collname = ? and pg_collation_is_visible(oid)",
                    collation)
                .exists(connection);
    return exists ? type + " COLLATE " + Sql.identifier(collation) : type;
  }

  /** The statement that marks a type as one that Pagekeel has created. */
  public static String markType(String type) {
    return "COMMENT ON TYPE " + type + " IS " + Sql.literal(OWN_COMMENT);
  }

  /** Empty if the schema exists. */
  public static Optional<String> createSchema(Connection connection, String schema)
      throws SQLException {
    return Sql.of("select from pg_namespace where nspname = ?", schema).exists(connection)
        ? Optional.empty()
        : Optional.of("CREATE SCHEMA IF NOT EXISTS " + Sql.identifier(schema));
  }

  /** The statements that create it with its key. */
  public List<String> create(Connection connection, String table) throws SQLException {
    List<String> statements = new ArrayList<>(createWithoutKey(table));
    if (!key.isEmpty()) {
      statements.addAll(addKey(table, freeKeyName(connection, table), key));
    }
    return statements;
  }

  public List<String> createWithoutKey(String table) {
    String create =
        "CREATE TABLE "
            + table
            + " ("
            + columns.stream().map(ColumnDefinition::sql).collect(joining(", "))
            + ")";
    return key.isEmpty() ? List.of(create, identifyByAllColumns(table)) : List.of(create);
  }

  /**
   * Otherwise no row could be deleted from a table without a key, in a database that publishes all
   * its tables.
   */
  public static String identifyByAllColumns(String table) {
    return "ALTER TABLE " + table + " REPLICA IDENTITY FULL";
  }

  public static List<String> addKey(String table, String constraint, List<String> key) {
    String name = Sql.identifier(constraint);
    return List.of(
        "ALTER TABLE %s ADD CONSTRAINT %s PRIMARY KEY (%s)"
            .formatted(table, name, Sql.identifiers(key)),
        "COMMENT ON CONSTRAINT %s ON %s IS %s".formatted(name, table, Sql.literal(OWN_COMMENT)));
  }

  /**
   * A name for the table's primary key: the usual one, unless that is too long or taken. Takes the
   * table's full name.
   */
  public static String freeKeyName(Connection connection, String table) throws SQLException {
    List<String> names = NamePattern.namesIn(table);
    String usual = names.get(1) + "_pkey";
    boolean isFree =
        usual.getBytes(UTF_8).length <= MAX_NAME_BYTES
            && !Sql.of(
                    "select from pg_class c join pg_namespace n on n.oid = c.relnamespace where"
                        + " nspname = ? and relname = ?",
                    names.get(0),
                    usual)
                .exists(connection);
    return isFree ? usual : "pkey_" + Digests.randomHex(8);
  }
}
