package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a dataset stands for now, with what it takes to create their copies.
 *
 * @param types the enums and domains that the columns use, each after the one that it is built on
 * @param otherTypes the other types that the columns use and that are not built in, by each {@link
 *     Type#spelling}
 * @param collations the options of CREATE COLLATION for each collation that the columns use, by its
 *     name
 * @param notes what a user should know, such as a pattern that matches nothing
 */
public record SourceTables(
    SourceFingerprint.Server server,
    List<Table> tables,
    List<UserType> types,
    Map<String, OtherType> otherTypes,
    Map<String, String> collations,
    RuleCoverage coverage,
    List<String> notes) {
  /** A workflow carries a result for each, and Temporal limits the size of that. */
  public static final int MAX_TABLES = 2000;

  /**
   * One table.
   *
   * @param dataset the name by which the endpoint's tools read it
   * @param qualifiedName as SQL spells it
   * @param oid 0 for a view, whose columns have no identity but their names
   * @param withheld the numbers of the columns that are not served, by their names
   * @param key empty if it has none, or does not serve it
   * @param sliced whether it has a {@code where}
   * @param stamped whether it can be read incrementally
   * @param materialized whether it is read from one instant, and so cannot be compared
   * @param hasHeirs whether it has children by inheritance
   * @param references the oids of the tables that its foreign keys point to
   * @param largeObjects the columns whose values point to large objects
   * @param problem why it cannot be read, if it cannot
   */
  public record Table(
      String dataset,
      String schema,
      String name,
      String qualifiedName,
      long oid,
      List<Field> columns,
      Map<String, Integer> withheld,
      List<String> key,
      boolean sliced,
      boolean stamped,
      boolean materialized,
      boolean hasHeirs,
      List<Long> references,
      List<String> largeObjects,
      List<String> notes,
      ErrorReply.@Nullable Body problem) {}

  /**
   * A column.
   *
   * @param number stays the same when it is renamed
   * @param collation empty for the default
   */
  public record Field(
      int number,
      String name,
      Type type,
      boolean notNull,
      String collation,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Mask mask) {}

  /**
   * A column's type, or a domain's.
   *
   * @param spelling as SQL declares it, with the schema unless it is built in
   * @param plain the same, beneath any domains
   * @param userType the oid of the enum or domain that it is, or is an array of; otherwise 0
   */
  public record Type(String spelling, String plain, long userType, boolean array) {}

  /** An enum, which has labels, or a domain, which has a base. */
  public record UserType(
      long oid, String schema, String name, List<String> labels, @Nullable Type base) {}

  /**
   * A type that is not built in, and no enum or domain. At most one of its extension, its
   * attributes and its subtype says how it is made.
   *
   * @param name as SQL spells it, with its schema
   * @param attributes empty unless it is a composite type that is no table's
   * @param subtype of a range or multirange that has the subtype's usual order and no functions of
   *     its own
   * @param multirange the name of that range's multirange. {@code name} is then the range's
   */
  public record OtherType(
      String schema,
      String name,
      @Nullable String extension,
      List<Field> attributes,
      @Nullable Field subtype,
      @Nullable String multirange) {}
}
