package io.pagekeel.internal.activities.tables.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.database.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares what the source sent with what the target's types make of it. */
public record ValueConversionCheck(Connection connection, TableMapping target) {

  /** Takes rows that the target's types have accepted, and names one that they cut or round. */
  void refuseCuts(ByteBuffer rows) throws SQLException {
    if (target.columns().stream().anyMatch(Column::ambiguousText)) {
      refuseOtherCharacters(rows);
    }
    Map<Column, String> cuts = new LinkedHashMap<>();
    target
        .columns()
        .forEach(column -> cut(column).ifPresent(condition -> cuts.put(column, condition)));
    if (cuts.isEmpty()) {
      return;
    }
    String sent = StagingTable.asText(connection, target, rows);
    for (Map.Entry<Column, String> cut : cuts.entrySet()) {
      Optional<List<String>> key = firstKeyWhere(sent, cut.getValue());
      if (key.isPresent()) {
        String name = Sql.identifier(cut.getKey().name());
        String usual = TypeCompatibility.forNewColumn(connection, target.source(cut.getKey()));
        String wider = usual.equals(cut.getKey().declaredType()) ? "text" : usual;
        throw ErrorCode.ROW_REJECTED.error(
            target.name()
                + " would cut or round "
                + target.describeRow(key.get())
                + ", in column "
                + name
                + ", which is "
                + cut.getKey().declaredType(),
            "Run: ALTER TABLE "
                + target.name()
                + " ALTER COLUMN "
                + name
                + " TYPE "
                + wider
                + "; or mend that row. Then run the job again. It goes on at this page.");
      }
    }
  }

  /** True of a row of {@code s} that loses something in this column. Empty if none can. */
  private Optional<String> cut(Column column) {
    if (target.traits().computed().contains(column.name())) {
      return Optional.empty();
    }
    TableLayout.Shape source = target.source(column);
    Column.BaseType type = column.base();
    String value = "s." + Sql.identifier(column.name());
    String stored = value + "::" + column.declaredType();
    Optional<String> misread =
        source.type().isEmpty() ? misread(value, column, source.plainType()) : Optional.empty();
    if (misread.isPresent()) {
      return misread;
    }
    if (type.spelling().startsWith("jsonb") && source.plainType().matches("json(\\[])?")) {
      // jsonb keeps only the last of the members that share a name.
      return Optional.of(members(value + "::" + source.plainType()) + " <> " + members(stored));
    }
    if (TypeCompatibility.mayCut(column, source)) {
      return Optional.of(stored + "::" + type.sql() + " <> " + value + "::" + type.sql());
    }
    // The name of a user's type says nothing about the limits of its fields or elements.
    if (type.composite() && !source.builtIn()) {
      return Optional.of(stored + "::text collate \"C\" <> " + value);
    }
    boolean textArray =
        column.valueType().array() && column.valueType().kind() == ValueType.Kind.TEXT;
    if (textArray && !type.builtIn() && !source.type().isEmpty()) {
      return Optional.of(stored + "::text[] collate \"C\" <> " + value + "::text[]");
    }
    return Optional.empty();
  }

  /** Counts the members of all the objects in a JSON value, by the colons outside its strings. */
  private static String members(String json) {
    return "length(regexp_replace(to_json(%s)::text collate \"C\", %s, '', 'g'))"
        .formatted(json, Sql.literal("\"([^\"\\\\]|\\\\.)*\"|[^:\"]+"));
  }

  /**
   * For an API's column, which may have been given a type. PostgreSQL would take "now", guess at
   * 01/02/03, and drop a time, a zone or digits.
   */
  private static Optional<String> misread(String value, Column column, String givenType) {
    String type = column.base().spelling();
    if (type.equals("date") || type.startsWith("timestamp")) {
      String unclear =
          "'now|today|tomorrow|yesterday|^\\s*\\d\\d?[-./]\\d\\d?[-./]|\\.\\d{6}0*[1-9]'";
      return Optional.of(
          "(%1$s ~* %2$s or %1$s::timestamptz <> %1$s::%3$s)"
              .formatted(value, unclear, column.declaredType()));
    }
    boolean isFloat = type.equals("real") || type.equals("double precision");
    return isFloat && type.equals(givenType)
        ? Optional.of("%1$s::numeric <> %1$s::%2$s::text::numeric".formatted(value, type))
        : Optional.empty();
  }

  /** The key of a row that the target spells otherwise, as it does a uuid in capitals. */
  public Optional<List<String>> respelledKey(ByteBuffer rows) throws SQLException {
    return respelled(rows, target.key());
  }

  /** The key of a row in which it spells one of these columns otherwise. */
  public Optional<List<String>> respelled(ByteBuffer rows, List<Column> columns)
      throws SQLException {
    return firstKeyWhere(
        StagingTable.asText(connection, target, rows),
        columns.stream()
            .map(
                column ->
                    "s.%1$s::%2$s::text collate \"C\" <> s.%1$s"
                        .formatted(Sql.identifier(column.name()), column.declaredType()))
            .collect(joining(" or ")));
  }

  private Optional<List<String>> firstKeyWhere(String sent, String condition) throws SQLException {
    return Sql.format("select %s from %s s where %s limit 1", target.keyText("s"), sent, condition)
        .first(connection, row -> Sql.texts(row, 1));
  }

  /** An encoding such as EUC_JP stores some characters as others that look alike. */
  private void refuseOtherCharacters(ByteBuffer rows) throws SQLException {
    int[] used =
        UTF_8.decode(rows.duplicate()).codePoints().filter(code -> code > 127).distinct().toArray();
    int[] stored =
        Sql.of("select ?::text", new String(used, 0, used.length))
            .text(connection)
            .codePoints()
            .toArray();
    int first = Arrays.mismatch(used, stored);
    if (first >= 0) {
      throw ErrorCode.ROW_REJECTED.error(
          "the encoding of %s would store the character U+%04X, which a row holds, as another"
              .formatted(target.name(), used[Math.min(first, used.length - 1)]),
          "Replace that character in the source, or write to a database whose encoding is UTF8.");
    }
  }
}
