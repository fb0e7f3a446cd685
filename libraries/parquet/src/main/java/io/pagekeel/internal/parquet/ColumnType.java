package io.pagekeel.internal.parquet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.parquet.format.Type;

/** The type of a Parquet column. Its text form is what {@code --type} takes. */
public final class ColumnType {
  /** Readers refuse a decimal with more digits, or misread it. */
  public static final int MAX_PRECISION = 38;

  /** The default scale for a numeric with no precision, or with more digits than Parquet allows. */
  public static final int USUAL_SCALE = 18;

  private static final int DIGITS_IN_32_BITS = 9;
  private static final int DIGITS_IN_64_BITS = 18;

  private static final Pattern SPELLING =
      Pattern.compile(
          "([a-z0-9 ]+?) ?(?:\\( ?(\\d{1,4}) ?(?:, ?(-?\\d{1,4}) ?)?\\)([a-z ]*))?(\\[])?");

  final ValueKind kind;

  /** Both are 0, unless it is a decimal. */
  final int precision;

  final int scale;

  /** Whether each value is a list of {@link #kind}. */
  final boolean list;

  private ColumnType(ValueKind kind, int precision, int scale, boolean list) {
    this.kind = kind;
    this.precision = precision;
    this.scale = scale;
    this.list = list;
  }

  /** A type that a user has chosen. */
  public static ColumnType parse(String written) {
    Matcher parts =
        SPELLING.matcher(written.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "));
    Optional<ColumnType> type = parts.matches() ? exactly(parts) : Optional.empty();
    return type.orElseThrow(
        () ->
            ErrorCode.INVALID_CONFIGURATION.error(
                Json.write(written) + " is not a type for Parquet",
                "Choose from: "
                    + Stream.of(ValueKind.values()).map(ValueKind::toString).collect(joining(", "))
                    + ". A decimal needs its digits, as in decimal(18,2), and has "
                    + MAX_PRECISION
                    + " at most. For a list, add []."));
  }

  private static Optional<ColumnType> exactly(Matcher parts) {
    Optional<ValueKind> kind = ValueKind.named(parts.group(1));
    boolean list = parts.group(5) != null;
    boolean hasDigits = parts.group(2) != null;
    if (kind.isEmpty() || hasDigits != (kind.get() == ValueKind.DECIMAL)) {
      return Optional.empty();
    }
    if (!hasDigits) {
      return Optional.of(new ColumnType(kind.get(), 0, 0, list));
    }
    int precision = Integer.parseInt(parts.group(2));
    int scale = Integer.parseInt(requireNonNullElse(parts.group(3), "0"));
    boolean valid =
        precision >= 1
            && precision <= MAX_PRECISION
            && scale >= 0
            && scale <= precision
            && parts.group(4).isEmpty();
    return valid
        ? Optional.of(new ColumnType(ValueKind.DECIMAL, precision, scale, list))
        : Optional.empty();
  }

  public static ColumnType text(boolean list) {
    return new ColumnType(ValueKind.TEXT, 0, 0, list);
  }

  /** A decimal of the greatest precision. */
  public static ColumnType widestDecimal(int scale, boolean list) {
    return new ColumnType(ValueKind.DECIMAL, MAX_PRECISION, scale, list);
  }

  /** The usual type for a built-in type of PostgreSQL, as {@code format_type} spells it. */
  public static ColumnType forBuiltIn(String spelling, boolean list) {
    ValueKind kind = kindOf(spelling);
    return switch (kind) {
      case DECIMAL -> declaredDecimal(spelling, list).orElse(widestDecimal(USUAL_SCALE, list));
      // Spark refuses a file with a UUID or a TIME, and polars gives JSON as bytes.
      case UUID, TIME, JSON -> text(list);
      default -> new ColumnType(kind, 0, 0, list);
    };
  }

  /** Whether it is a numeric with no precision, or with more digits than a decimal has. */
  public static boolean isUnboundedNumeric(String spelling) {
    return kindOf(spelling) == ValueKind.DECIMAL && declaredDecimal(spelling, false).isEmpty();
  }

  /** The kind that every value of a built-in type has. */
  static ValueKind kindOf(String spelling) {
    Matcher parts = SPELLING.matcher(spelling);
    if (!parts.matches()) {
      return ValueKind.TEXT;
    }
    String name = parts.group(1) + requireNonNullElse(parts.group(4), "");
    // Unlike jsonb, json may hold half a surrogate pair, which readers of Parquet's JSON refuse.
    return name.equals("json") ? ValueKind.TEXT : ValueKind.named(name).orElse(ValueKind.TEXT);
  }

  /** Readers refuse a scale that is negative or above the precision, so those are widened. */
  private static Optional<ColumnType> declaredDecimal(String spelling, boolean list) {
    Matcher parts = SPELLING.matcher(spelling);
    if (!parts.matches() || parts.group(2) == null) {
      return Optional.empty();
    }
    int declaredScale = Integer.parseInt(requireNonNullElse(parts.group(3), "0"));
    int wholeDigits = Math.max(0, Integer.parseInt(parts.group(2)) - declaredScale);
    int scale = Math.max(0, declaredScale);
    return wholeDigits + scale > MAX_PRECISION
        ? Optional.empty()
        : Optional.of(new ColumnType(ValueKind.DECIMAL, wholeDigits + scale, scale, list));
  }

  public ValueKind kind() {
    return kind;
  }

  public int precision() {
    return precision;
  }

  public boolean isDecimal() {
    return kind == ValueKind.DECIMAL;
  }

  public boolean isWidestDecimal() {
    return precision == MAX_PRECISION;
  }

  public int scale() {
    return scale;
  }

  public boolean isUuid() {
    return kind == ValueKind.UUID;
  }

  public boolean isJson() {
    return kind == ValueKind.JSON;
  }

  public boolean isList() {
    return list;
  }

  Type physical() {
    return switch (kind) {
      case TEXT, JSON, BYTEA -> Type.BYTE_ARRAY;
      case BOOLEAN -> Type.BOOLEAN;
      case SMALLINT, INTEGER, DATE -> Type.INT32;
      case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> Type.INT64;
      case REAL -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      case UUID -> Type.FIXED_LEN_BYTE_ARRAY;
      case DECIMAL -> physicalDecimal();
    };
  }

  private Type physicalDecimal() {
    if (precision <= DIGITS_IN_32_BITS) {
      return Type.INT32;
    }
    return precision <= DIGITS_IN_64_BITS ? Type.INT64 : Type.FIXED_LEN_BYTE_ARRAY;
  }

  @Override
  public String toString() {
    String digits = kind == ValueKind.DECIMAL ? "(" + precision + "," + scale + ")" : "";
    return kind + digits + (list ? "[]" : "");
  }
}
