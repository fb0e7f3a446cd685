package io.pagekeel.internal.postgres.catalogue;

import io.pagekeel.internal.postgres.database.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column.
 *
 * @param number its place in its table, which it keeps when it is renamed
 * @param declaredType the type as it was declared, such as {@code numeric(18,4)}
 * @param collation empty for the database's default, or none
 * @param locale what its text is sorted by; empty if it has no collation
 * @param nondeterministic whether its collation takes different texts for equal
 * @param labels those of its enum, or of its elements' enum, in their order; otherwise empty
 * @param holdsMoney whether {@code money} is its type, or a part of it
 * @param holdsNames whether its type, or a part of it, is one like {@code regclass}, whose text
 *     depends on the search path
 * @param computedAs the expression over {@code t} that it stands for, if the table has no such
 *     column
 * @param ambiguousText whether the database's encoding has two codes for some characters, so that a
 *     value may come back from UTF-8 as another
 */
public record Column(
    String name,
    int number,
    String declaredType,
    BaseType base,
    boolean nullable,
    String collation,
    String locale,
    boolean nondeterministic,
    List<String> labels,
    boolean holdsMoney,
    boolean holdsNames,
    boolean ambiguousText,
    ValueType valueType,
    @Nullable String computedAs) {

  /**
   * The type beneath any domains, without a length or precision that a cast would cut values to.
   *
   * @param behindDomain whether the column's own type is a domain over it
   * @param spelling as SQL declares it, with that length or precision
   * @param element of an array of domains: the built-in type beneath those, if there is one
   */
  public record BaseType(
      long oid,
      String schema,
      String name,
      boolean composite,
      boolean behindDomain,
      String spelling,
      @Nullable String element) {
    public boolean builtIn() {
      return schema.equals("pg_catalog");
    }

    public String sql() {
      return Sql.identifier(schema) + "." + Sql.identifier(name);
    }
  }

  public boolean collatable() {
    return !locale.isEmpty();
  }

  /** This column of the table aliased {@code t}. A domain over an enum has no operators itself. */
  public String expression() {
    return computedAs == null ? expression("t") : computedAs;
  }

  public String expression(String alias) {
    return alias + "." + Sql.identifier(name) + (base.behindDomain() ? "::" + base.sql() : "");
  }

  /** An expression of type text, as a value that compares like this column's. */
  public String cast(String text) {
    String collate = collation.isEmpty() ? "\"default\"" : Sql.identifier(collation);
    return text + "::" + base.sql() + (collatable() ? " collate " + collate : "");
  }

  /** Text, read by PostgreSQL as a value of this column. */
  public Sql value(String text) {
    return Sql.of("?::" + base.sql(), text);
  }

  /**
   * A value of this column as text that tells all values apart. A cast would drop the spaces that
   * end a bpchar of no fixed length.
   */
  public String text(String value) {
    String text =
        base.spelling().equals("bpchar") ? "textin(bpcharout(" + value + "))" : value + "::text";
    return text + " collate \"C\"";
  }

  /** A column like this one, whose values a query computes from the table {@code t}. */
  public Column computedAs(String expression) {
    return new Column(
        name,
        number,
        declaredType,
        base,
        nullable,
        collation,
        locale,
        nondeterministic,
        labels,
        holdsMoney,
        holdsNames,
        ambiguousText,
        valueType,
        expression);
  }

  /** A bigint that a query computes from the table {@code t}. */
  public static Column computedBigint(String name, String expression) {
    BaseType bigint =
        new BaseType(
            20,
            "pg_catalog",
            "int8",
            /* composite= */ false,
            /* behindDomain= */ false,
            "bigint",
            null);
    return new Column(
        name,
        Integer.MAX_VALUE,
        "bigint",
        bigint,
        /* nullable= */ false,
        /* collation= */ "",
        /* locale= */ "",
        /* nondeterministic= */ false,
        List.of(),
        /* holdsMoney= */ false,
        /* holdsNames= */ false,
        /* ambiguousText= */ false,
        new ValueType(ValueType.Kind.DECIMAL, false),
        expression);
  }
}
