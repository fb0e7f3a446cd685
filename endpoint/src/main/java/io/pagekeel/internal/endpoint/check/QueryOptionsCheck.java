package io.pagekeel.internal.endpoint.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.page.AggregateSql;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.TableFacts;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;

/**
 * Whether a dataset's filters, named orders and aggregates work, and what they cost. One that is
 * only slow is no fault.
 */
record QueryOptionsCheck(Selection selection, Connection connection) {
  /** Below this, reading a whole table takes too little time to warn of. */
  private static final long LARGE_TABLE_ROWS = 100_000;

  List<Finding> run() throws SQLException {
    List<Finding> findings = new ArrayList<>();
    DatasetSpec spec = selection.dataset().spec();
    QueryOptions queryOptions = spec.queryOptions();
    if (spec.filters().isEmpty() && queryOptions.equals(QueryOptions.NONE)) {
      return findings;
    }
    for (Map.Entry<String, DatasetSpec.Filter> filter : spec.filters().entrySet()) {
      failure("the filter " + filter.getKey(), sample(filter.getValue())).ifPresent(findings::add);
    }
    for (String name : queryOptions.orders().keySet()) {
      Sql sorted = new KeysetSql(table().name(), order(name), List.of()).whole(List.of());
      failure("the order " + name, sorted).ifPresent(findings::add);
    }
    if (queryOptions.aggregates()) {
      failure(
              "its aggregate",
              AggregateSql.allGroups(selection, List.copyOf(queryOptions.groups().keySet())))
          .ifPresent(findings::add);
    }
    TableFacts facts = TableFacts.of(connection, table());
    if (facts.rows() >= LARGE_TABLE_ROWS) {
      spec.filters().forEach((name, filter) -> scan(name, filter, facts).ifPresent(findings::add));
      queryOptions.orders().keySet().forEach(name -> sort(name, facts).ifPresent(findings::add));
    }
    return findings;
  }

  /** A statement that PostgreSQL can plan only if the filter can be used. */
  private Sql sample(DatasetSpec.Filter filter) {
    String own = table().column(filter.column()).expression();
    Operator operator = filter.operator();
    boolean compares = operator != Operator.IS_NULL && !operator.searches();
    return selection
        .sql()
        .select(List.of(compares ? "%s %s (%s)".formatted(own, operator, own) : own));
  }

  private Optional<Finding> failure(String what, Sql statement) throws SQLException {
    Savepoint before = connection.setSavepoint();
    try {
      QueryPlan.of(connection, statement);
      connection.releaseSavepoint(before);
      return Optional.empty();
    } catch (PSQLException e) {
      if (!String.valueOf(e.getSQLState()).startsWith("42") || e.getServerErrorMessage() == null) {
        throw e;
      }
      connection.rollback(before);
      return Optional.of(
          finding(
              Finding.Code.UNUSABLE,
              what + " cannot be used: " + e.getServerErrorMessage().getMessage(),
              "Remove "
                  + what
                  + ", or give it columns that the role may read and whose types can be"
                  + " compared."));
    }
  }

  private Optional<Finding> scan(String name, DatasetSpec.Filter filter, TableFacts facts) {
    String column = table().column(filter.column()).name();
    boolean searches = filter.operator().searches();
    boolean indexed =
        searches ? facts.searchable().contains(column) : facts.canSeek(column, tenancy());
    // No index helps to find the rows that lack one value, and they are nearly always most.
    if (indexed || filter.operator() == Operator.NOT_EQUAL) {
      return Optional.empty();
    }
    String index =
        searches
            ? "CREATE EXTENSION IF NOT EXISTS pg_trgm; CREATE INDEX ON "
                + table().name()
                + " USING gin ("
                + Sql.identifier(column)
                + " gin_trgm_ops);"
            : createIndex(List.of(Sql.identifier(column)));
    return Optional.of(
        finding(
            Finding.Code.FILTER_SCANS,
            "no index serves the filter "
                + name
                + ", so a page may read all of about "
                + facts.rows()
                + " rows. Its answers are right",
            "If agents use it often, run: " + index));
  }

  private Optional<Finding> sort(String name, TableFacts facts) {
    List<SortColumn> order = order(name);
    if (order.isEmpty() || facts.canSeek(order.get(0).column().name(), tenancy())) {
      return Optional.empty();
    }
    List<String> terms =
        order.stream()
            .map(sort -> Sql.identifier(sort.column().name()) + sort.direction())
            .toList();
    return Optional.of(
        finding(
            Finding.Code.ORDER_SORTS,
            "no index gives the order "
                + name
                + ", so each page sorts up to about "
                + facts.rows()
                + " rows. Its answers are right",
            "If agents use it often, run: " + createIndex(terms)));
  }

  private String createIndex(List<String> terms) {
    String list =
        Stream.concat(tenancy().stream().map(Sql::identifier), terms.stream())
            .collect(joining(", "));
    return "CREATE INDEX ON " + table().name() + " (" + list + ");";
  }

  private List<SortColumn> order(String name) {
    Dataset dataset = selection.dataset();
    return dataset
        .orderedBy(requireNonNull(dataset.spec().queryOptions().orders().get(name)))
        .order();
  }

  private List<String> tenancy() {
    return selection.dataset().spec().tenancy().columns().stream()
        .map(name -> table().column(name).name())
        .toList();
  }

  private Relation table() {
    return selection.dataset().relation();
  }

  private Finding finding(Finding.Code code, String message, String nextStep) {
    return new Finding(code, selection.dataset().spec().name(), message, nextStep);
  }
}
