package io.pagekeel.internal.endpoint.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;

/** One node of what EXPLAIN says, with the nodes below it. */
record QueryPlan(JsonNode node) {
  static QueryPlan of(Connection connection, Sql statement) throws SQLException {
    return explain(connection, statement, "format json");
  }

  /** Runs the statement, so that the plan has the buffers that it read. */
  static QueryPlan analyzed(Connection connection, Sql statement) throws SQLException {
    return explain(connection, statement, "analyze, buffers, timing off, format json");
  }

  private static QueryPlan explain(Connection connection, Sql statement, String options)
      throws SQLException {
    String text =
        statement
            .wrap("explain (" + options + ") ", "")
            .list(connection, row -> row.getString(1))
            .get(0);
    try {
      return new QueryPlan(Json.MAPPER.readTree(text).at("/0/Plan"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long buffers() {
    return node.path("Shared Hit Blocks").asLong() + node.path("Shared Read Blocks").asLong();
  }

  long scans() {
    return (node.has("Relation Name") ? 1 : 0) + children().mapToLong(QueryPlan::scans).sum();
  }

  /** Whether it sorts rows that no LIMIT has thinned first. */
  boolean sortsEverything() {
    return (type().endsWith("Sort") && readsEverything())
        || children().anyMatch(QueryPlan::sortsEverything);
  }

  private boolean readsEverything() {
    return !type().equals("Limit")
        && (node.has("Relation Name") || children().anyMatch(QueryPlan::readsEverything));
  }

  private String type() {
    return node.path("Node Type").asText();
  }

  private Stream<QueryPlan> children() {
    return Json.elements(node.path("Plans")).stream().map(QueryPlan::new);
  }
}
