package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.parquet.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A type that a job gives one of an API's columns, by PostgreSQL's own name for it. */
public record ItemType(String name) {
  private static final Pattern NUMERIC =
      Pattern.compile("(?:numeric|decimal)(?:\\((\\d{1,3})(?:,(\\d{1,3}))?\\))?");

  private static final List<List<String>> SPELLINGS =
      List.of(
          List.of("text", "string", "varchar"),
          List.of("boolean", "bool"),
          List.of("smallint", "int2"),
          List.of("integer", "int", "int4"),
          List.of("bigint", "int8"),
          List.of("real", "float4"),
          List.of("double precision", "double", "float", "float8"),
          List.of("date"),
          List.of("timestamp without time zone", "timestamp"),
          List.of("timestamp with time zone", "timestamptz"),
          List.of("uuid"),
          List.of("jsonb", "json"));

  public static ItemType parse(String written) {
    return find(written)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_CONFIGURATION.error(
                    Json.write(written) + " is not a type for a column",
                    "Choose from: text, boolean, smallint, integer, bigint, numeric, numeric(18,2),"
                        + " real, double, date, timestamp, timestamptz, uuid, jsonb."));
  }

  static Optional<ItemType> find(String written) {
    String plain = written.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
    Matcher numeric = NUMERIC.matcher(plain.replace(" ", ""));
    if (numeric.matches()) {
      return Optional.of(
          new ItemType(
              numeric.group(1) == null
                  ? "numeric"
                  : "numeric("
                      + numeric.group(1)
                      + ","
                      + requireNonNullElse(numeric.group(2), "0")
                      + ")"));
    }
    return SPELLINGS.stream()
        .filter(names -> names.contains(plain))
        .findAny()
        .map(names -> new ItemType(names.get(0)));
  }

  boolean isJson() {
    return name.equals("jsonb");
  }

  /**
   * Its Parquet type. {@code scale} is used for a numeric with no precision, or with more digits
   * than Parquet allows.
   */
  ColumnType inParquet(int scale) {
    return ColumnType.isUnboundedNumeric(name)
        ? ColumnType.widestDecimal(scale, false)
        : ColumnType.forBuiltIn(name, false);
  }
}
