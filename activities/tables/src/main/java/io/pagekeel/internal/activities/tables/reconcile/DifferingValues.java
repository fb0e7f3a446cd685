package io.pagekeel.internal.activities.tables.reconcile;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.write.StagingTable;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Both sides' values in the columns in which rows differ, for the report. */
record DifferingValues(ComparisonContext context) {
  private static final int MAX_CHARACTERS = 1000;
  private static final String MASKED = "(masked)";

  /** The source's rows must be staged, and the target's not yet repaired. */
  void keep(Connection connection, List<DifferenceStore.Difference> found) throws SQLException {
    List<DifferenceStore.Difference> changed =
        found.stream().filter(one -> one.kind() == DifferenceStore.Kind.CHANGED).toList();
    if (changed.isEmpty()) {
      return;
    }
    TableMapping target = context.target();
    List<Column> columns =
        target.columns().stream()
            .filter(
                column -> changed.stream().anyMatch(one -> one.columns().contains(column.name())))
            .toList();
    Sql query =
        Sql.format(
            "select s.pagekeel_place - 1, %s, %s from %s s join %s f on %s %s where %s",
            texts(columns, "f"),
            texts(columns, "t"),
            target.asTable(changed.stream().map(DifferenceStore.Difference::key).toList()),
            StagingTable.page(target),
            target.same(target.layout().key(), "f"),
            context.joinTarget(),
            target.inScope());
    Map<Key, String> values = new HashMap<>();
    query.forEach(
        connection,
        row -> {
          DifferenceStore.Difference difference = changed.get(row.getInt(1));
          List<String> inSource = Sql.texts(row, 2);
          List<String> inTarget = Sql.texts(row, 3);
          ObjectNode json = Json.MAPPER.createObjectNode();
          for (int i = 0; i < columns.size(); i++) {
            if (difference.columns().contains(columns.get(i).name())) {
              String name = columns.get(i).name();
              // The target may hold the value that the mask hides.
              boolean isMasked = target.layout().maskedColumns().containsKey(name);
              json.set(name, pair(inSource.get(i), isMasked ? MASKED : inTarget.get(i)));
            }
          }
          values.put(difference.key(), Json.write(json));
        });
    context.findings(connection).keepValues(values);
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
