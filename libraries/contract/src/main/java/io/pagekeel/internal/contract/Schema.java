package io.pagekeel.internal.contract;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The definitions of a database, without owners and publications.
 *
 * @param version differs once any of them may have changed
 * @param definitions each after those that it needs
 * @param enums the labels of each enum, by its oid
 * @param domains by their oids
 * @param unreadable the names of the tables that it lacks, because the role may not read them
 * @param notes what is left out, for a user
 */
public record Schema(
    String version,
    List<Definition> definitions,
    List<Table> tables,
    Map<Long, List<String>> enums,
    Map<Long, Domain> domains,
    List<String> unreadable,
    List<String> notes) {

  /**
   * A domain's default and constraints, as the clauses of ALTER DOMAIN.
   *
   * @param base the type beneath it, with its collation
   */
  public record Domain(String base, List<String> adding, List<String> dropping) {}

  /**
   * One object as pg_dump writes it, or one property of a table that ALTER TABLE can change.
   *
   * @param number unique within its schema description
   * @param kind as pg_dump names it, such as {@code INDEX}
   * @param schema empty for an object that lies in none
   * @param oid 0 if the object has none of its own
   * @param afterRows whether it is made once the rows are loaded
   * @param drop empty if pg_dump gives no statement for that
   * @param needs the numbers of the definitions that it depends on
   */
  public record Definition(
      int number,
      String kind,
      String schema,
      String name,
      long oid,
      boolean afterRows,
      String create,
      String drop,
      List<Integer> needs) {

    /**
     * The same for the same object in two databases. Overloaded operators differ only in their DROP
     * statements. An index has none once it is attached to its parent's.
     */
    public String identity() {
      return String.join("\n", kind, schema, name, is("INDEX") ? "" : drop);
    }

    public boolean is(String... kinds) {
      return Arrays.asList(kinds).contains(kind);
    }

    /** For a message. */
    @Override
    public String toString() {
      return "the "
          + kind.toLowerCase(Locale.ROOT)
          + " "
          + name
          + (schema.isEmpty() ? "" : " in " + schema);
    }
  }

  /**
   * A table or a partition.
   *
   * @param name as SQL spells it
   * @param root the oid of the table through which its rows are read, which is its own unless it is
   *     a partition
   */
  public record Table(long oid, String name, long root, List<Column> columns) {
    public Optional<Column> column(String wanted) {
      return columns.stream().filter(column -> column.name().equals(wanted)).findAny();
    }
  }

  /**
   * A column of such a table.
   *
   * @param collation as a COLLATE clause, or empty for its type's own
   * @param generated as a GENERATED clause, or empty
   * @param required whether it refuses NULL
   * @param hasDefault whether it gets a value that an INSERT does not give
   * @param inherited whether it changes with a parent's column
   * @param notNullConstraint its name; empty if it has none, and before PostgreSQL 18
   */
  public record Column(
      int number,
      String name,
      String type,
      String collation,
      String generated,
      boolean required,
      boolean hasDefault,
      boolean inherited,
      String notNullConstraint) {}
}
