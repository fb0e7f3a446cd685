package io.pagekeel.internal.activities.tables.write;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which of the target's types can hold which of the source's. */
public final class TypeCompatibility {
  private static final Set<String> INTEGERS = Set.of("smallint", "integer", "bigint");
  private static final Set<String> TEXTS = Set.of("text", "character varying");
  private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

  private static final int DIGITS_OF_A_SECOND = 6;

  private TypeCompatibility() {}

  /**
   * The source's own type if this database has it, and else one that keeps the text of its values.
   */
  static String forNewColumn(Connection connection, TableLayout.Shape column) throws SQLException {
    for (String type : List.of(column.type(), column.plainType())) {
      if (exists(connection, type)) {
        return type;
      }
    }
    return column.plainType().endsWith("[]") ? "text[]" : "text";
  }

  public static boolean exists(Connection connection, String type) throws SQLException {
    return isTypeName(type)
        && Sql.of("select where to_regtype(?) is not null", type).exists(connection);
  }

  /** It goes into a statement, so it must have no comment or anything else. */
  public static boolean isTypeName(String type) {
    return type.replaceAll("\"[^\"]*\"", "q").replace(",-", ",").matches("[\\w .,()\\[\\]]+");
  }

  /**
   * Whether {@code to} takes each value of {@code from} unchanged or rejects it, and never rounds
   * one.
   */
  static boolean holds(Column to, TableLayout.Shape from) {
    String target = to.base().spelling();
    if (from.type().isEmpty()
        || target.equals(from.plainType())
        || TEXTS.contains(family(target))) {
      return true;
    }
    if (target.endsWith("[]") != from.plainType().endsWith("[]")) {
      return false;
    }
    String source = family(from.plainType()).replace("[]", "");
    String family = family(target).replace("[]", "");
    boolean textual = TEXTS.contains(source) || !from.builtIn();
    return switch (family) {
      case "text", "character varying" -> true;
      case "smallint", "integer", "bigint" -> scale(from.plainType(), source) <= 0;
      case "numeric" ->
          (INTEGERS.contains(source) || source.equals(family))
              && scale(from.plainType(), source) <= scale(target, family);
      case "double precision" -> source.equals("real");
      case "json", "jsonb" -> source.startsWith("json");
      case "uuid" -> textual;
      default ->
          to.base().builtIn()
              ? source.equals(family) && isAsLong(target, from.plainType())
              : textual;
    };
  }

  /** For two types of one family that has a length or a precision. */
  private static boolean isAsLong(String target, String source) {
    String family = family(target).replace("[]", "");
    return family.matches("time.*|interval|character|bit varying")
        && length(source, family) <= length(target, family);
  }

  /** Whether equal values of the two have the same text, and sort alike. */
  public static boolean alike(Column to, TableLayout.Shape from) {
    Set<String> both =
        new HashSet<>(List.of(family(to.base().spelling()), family(from.plainType())));
    return sortsAlike(to, from)
        && to.nondeterministic() == from.nondeterministic()
        && (to.base().spelling().equals(from.plainType())
            || INTEGERS.containsAll(both)
            || TEXTS.containsAll(both));
  }

  /**
   * Whether an expression gives one result for the two. Takes whether it depends on how text sorts.
   */
  static boolean answersAlike(Column to, TableLayout.Shape from, boolean collates) {
    boolean isText = TEXTS.contains(family(to.base().spelling()));
    boolean comparesBytes = !collates && !to.nondeterministic() && !from.nondeterministic();
    boolean sameValues =
        to.base().spelling().equals(from.plainType())
            || (isText && (TEXTS.contains(family(from.plainType())) || !from.builtIn()));
    // Nothing says how the fields of the user's composite type sort on each side.
    boolean hidesItsOrder =
        collates && !from.builtIn() && from.labels() == null && from.locale().isEmpty();
    return (alike(to, from) && !hidesItsOrder) || (comparesBytes && sameValues);
  }

  /** Whether values that {@code from} tells apart are sure to differ in {@code to} too. */
  static boolean keepsApart(Column to, TableLayout.Shape from) {
    String target = family(to.base().spelling());
    if (TEXTS.contains(target) && !to.nondeterministic()) {
      return true;
    }
    if (from.type().isEmpty()) {
      return false;
    }
    String source = family(from.plainType());
    boolean numbers =
        INTEGERS.contains(source) && (INTEGERS.contains(target) || target.equals("numeric"));
    boolean sameCollation =
        to.locale().equals(from.locale()) && to.nondeterministic() == from.nondeterministic();
    boolean collationMatters = to.nondeterministic() || !to.base().builtIn();
    return numbers || (source.equals(target) && (sameCollation || !collationMatters));
  }

  /**
   * Whether {@code to} may take a value of {@code from} and keep less of it. For instance, {@code
   * varchar(n)} drops spaces at the end, and an API's numbers may have any scale.
   */
  static boolean mayCut(Column to, TableLayout.Shape from) {
    String target = to.base().spelling();
    boolean limited = !target.equals(family(target)) || target.startsWith("interval ");
    if (from.type().isEmpty()) {
      return limited;
    }
    return limited && target.startsWith("character") && !target.equals(from.plainType());
  }

  private static String family(String type) {
    return MODIFIER.matcher(type).replaceFirst("");
  }

  /** The most digits after the point. */
  private static int scale(String type, String family) {
    if (INTEGERS.contains(family)) {
      return 0;
    }
    Matcher modifier = MODIFIER.matcher(type);
    if (family.equals("numeric") && modifier.find()) {
      return Integer.parseInt(requireNonNullElse(modifier.group(2), "0"));
    }
    return Integer.MAX_VALUE;
  }

  private static int length(String type, String family) {
    Matcher modifier = MODIFIER.matcher(type);
    if (modifier.find()) {
      return Integer.parseInt(modifier.group(1));
    }
    return family.matches("time.*|interval") ? DIGITS_OF_A_SECOND : Integer.MAX_VALUE;
  }

  /** Whether the two put text, and the labels that both have, in one order. */
  static boolean sortsAlike(Column to, TableLayout.Shape from) {
    List<String> labels = requireNonNullElse(from.labels(), List.of());
    List<String> inSource = labels.stream().filter(to.labels()::contains).toList();
    return to.locale().equals(from.locale())
        && inSource.equals(to.labels().stream().filter(labels::contains).toList());
  }

  /** What a column needs in order to sort as {@code from} does. */
  static String orderOf(TableLayout.Shape from) {
    if (from.labels() != null) {
      return "the source's enum, with its labels in the same order";
    }
    String type = "the source's type, " + from.type();
    return from.locale().isEmpty()
        ? type
        : type
            + ", and a collation with the locale "
            + Sql.literal(from.locale())
            + ", as CREATE COLLATION makes one";
  }
}
