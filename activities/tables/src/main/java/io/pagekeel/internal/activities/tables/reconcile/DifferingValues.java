package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Both sides' values of the rows that differ, for the report.
 *
 * @param staged the table that has the source's rows
 * @param keepsRows false for only the differing columns of changed rows
 */
record DifferingValues(TableMapping target, String staged, boolean keepsRows) {
  private static final int MAX_CHARACTERS = 1000;
  private static final String MASKED = "(masked)";

  /** The target's rows must not be repaired yet. */
  void keep(DifferenceStore findings, List<DifferenceStore.Difference> found) throws SQLException {
    List<DifferenceStore.Difference> kept = found.stream().filter(this::hasValues).toList();
    if (kept.isEmpty()) {
      return;
    }
    List<Column> columns =
        target.columns().stream()
            .filter(column -> kept.stream().anyMatch(one -> shows(one, column)))
            .toList();
    String wholeRows =
        keepsRows
            ? String.join(
                ", ",
                target.values("f"),
                target.values("t"),
                target.digest("f"),
                targetDigest(/* isExtra= */ false),
                targetDigest(/* isExtra= */ true))
            : "null";
    String query =
        """
        select s.pagekeel_place - 1, %s, %s, %s from %s s left join %s f on %s left join %s t on %s and %s
        order by (%s) is true
        """;
    List<String> key = target.layout().key();
    Sql both =
        Sql.format(
            query,
            texts(columns, "f"),
            texts(columns, "t"),
            wholeRows,
            target.asTable(kept.stream().map(DifferenceStore.Difference::key).toList()),
            staged,
            target.same(key, "f"),
            target.name(),
            target.same(key),
            Condition.all(target.tenancy()),
            target.inScope());
    Map<Key, DifferenceStore.Values> values = new HashMap<>();
    both.forEach(
        findings.connection(),
        row -> {
          DifferenceStore.Difference difference = kept.get(row.getInt(1));
          values.put(
              difference.key(),
              new DifferenceStore.Values(
                  shown(difference, columns, row),
                  keepsRows ? Json.write(line(difference, row)) : null));
        });
    findings.keepValues(values);
  }

  /**
   * Of a key that the target holds twice, no one row is the extra one. A key with a NULL finds no
   * row.
   */
  private boolean hasValues(DifferenceStore.Difference difference) {
    return switch (difference.kind()) {
      case CHANGED -> true;
      case MISSING, EXTRA ->
          keepsRows
              && difference.copies() <= 1
              && difference.key().values().stream().allMatch(Objects::nonNull);
      case UNSETTLED -> false;
    };
  }

  private static boolean shows(DifferenceStore.Difference difference, Column column) {
    return difference.kind() != DifferenceStore.Kind.CHANGED
        || difference.columns().contains(column.name());
  }

  private String shown(DifferenceStore.Difference difference, List<Column> columns, ResultSet row)
      throws SQLException {
    List<String> inSource = Sql.texts(row, 2);
    List<String> inTarget = Sql.texts(row, 3);
    ObjectNode json = Json.MAPPER.createObjectNode();
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      // A row of another window is missing from this one.
      String own =
          difference.kind() == DifferenceStore.Kind.MISSING
              ? null
              : isMasked(name) ? MASKED : inTarget.get(i);
      if (shows(difference, columns.get(i))) {
        json.set(name, pair(inSource.get(i), own));
      }
    }
    return Json.write(json);
  }

  /** The target may hold the value that the mask hides. */
  private boolean isMasked(String column) {
    return target.layout().maskedColumns().containsKey(column);
  }

  /**
   * What shows later whether the target's row {@code t} has changed. For an extra row that is its
   * version, since a delete takes the columns that are not compared too. So it is where a column is
   * masked, since a digest would let anyone test guesses at its value.
   */
  private String targetDigest(boolean isExtra) {
    return isExtra || !target.layout().maskedColumns().isEmpty()
        ? "t.xmin::text"
        : target.digest("t");
  }

  private ReportRows.Line line(DifferenceStore.Difference difference, ResultSet row)
      throws SQLException {
    boolean isExtra = difference.kind() == DifferenceStore.Kind.EXTRA;
    List<@Nullable String> values = new ArrayList<>(Sql.texts(row, isExtra ? 5 : 4));
    for (int i = 0; isExtra && i < values.size(); i++) {
      if (isMasked(target.layout().names().get(i))) {
        values.set(i, null);
      }
    }
    return new ReportRows.Line(
        difference.kind().toString(),
        difference.key(),
        values,
        row.getString(6),
        row.getString(isExtra ? 8 : 7));
  }

  /** One character more than is shown tells that there are more. */
  private static String texts(List<Column> columns, String alias) {
    return columns.stream()
        .map(
            column ->
                "left("
                    + column.text(alias + "." + Sql.identifier(column.name()))
                    + ", "
                    + (MAX_CHARACTERS + 1)
                    + ")")
        .collect(joining(", ", "array[", "]"));
  }

  private static ObjectNode pair(@Nullable String inSource, @Nullable String inTarget) {
    ObjectNode pair =
        Json.MAPPER.createObjectNode().put("source", cut(inSource)).put("target", cut(inTarget));
    return isLong(inSource) || isLong(inTarget) ? pair.put("cut", true) : pair;
  }

  private static boolean isLong(@Nullable String text) {
    return text != null && text.codePointCount(0, text.length()) > MAX_CHARACTERS;
  }

  private static @Nullable String cut(@Nullable String text) {
    return text != null && isLong(text)
        ? text.substring(0, text.offsetByCodePoints(0, MAX_CHARACTERS))
        : text;
  }
}
