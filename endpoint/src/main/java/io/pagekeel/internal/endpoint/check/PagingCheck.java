package io.pagekeel.internal.endpoint.check;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.fingerprint.UnderlyingRelation;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Whether one caller's pages are right, and as cheap deep in a listing as at its start. */
record PagingCheck(
    Selection selection, List<UnderlyingRelation> underlying, Connection connection) {
  private static final int PROBE_ROWS = 10;
  private static final int BUFFERS = 100;
  private static final int BUFFERS_FOR_EACH_SCAN = 5;
  private static final long MAX_DEPTH = 1_000_000;

  private static final String MAY_LEAK =
      """
      select from pg_type t
      join pg_opclass c on c.opcdefault and c.opcintype = case
        when t.typtype = 'e' then 'anyenum'::regtype when t.typtype = 'r' then 'anyrange'::regtype
        when t.typcategory = 'A' then 'anyarray'::regtype else t.oid end
      join pg_am m on m.oid = c.opcmethod and m.amname = 'btree'
      join pg_amop a on a.amopfamily = c.opcfamily and a.amoplefttype = c.opcintype and a.amoprighttype = c.opcintype
      join pg_operator o on o.oid = a.amopopr
      join pg_proc p on p.oid = o.oprcode
      where t.oid = ?::oid and not p.proleakproof
      """;

  /** The first cause of slow pages. */
  Optional<Finding> cost() throws SQLException {
    Optional<Finding> found = missingIndex();
    if (found.isEmpty()) {
      found = keyThatLosesItsIndex();
    }
    if (found.isEmpty()) {
      found = overBudget();
    }
    return found;
  }

  Optional<Finding> ties() throws SQLException {
    if (dataset().provenUnique()) {
      return Optional.empty();
    }
    List<Column> sorted = sortColumns();
    String positions =
        IntStream.rangeClosed(1, sorted.size()).mapToObj(Integer::toString).collect(joining(", "));
    Sql sharedKey =
        Sql.format(
            "select * from (%s) w group by %s having count(*) > 1 limit 1",
            selection.sql().whole(sorted), positions);
    return selection
        .key(connection, sharedKey)
        .map(
            key ->
                finding(
                    Finding.Code.ORDER_NOT_TOTAL,
                    "the order " + dataset().order() + " is not total: two rows share " + key,
                    "Add a column that makes \"key\" unique, or set \"consistency:"
                        + " materialized\"."));
  }

  /**
   * Looks for a plan that uses an index, with every other plan discouraged, so that the answer is
   * the same for an empty table.
   */
  private Optional<Finding> missingIndex() throws SQLException {
    Savepoint before = connection.setSavepoint();
    Sql.of(
            "select set_config(name, 'off', true) from pg_settings where name ~"
                + " '^enable_(seqscan|bitmapscan|sort|incremental_sort)$'")
        .list(connection, row -> true);
    QueryPlan plan = QueryPlan.of(connection, page(null));
    connection.rollback(before);
    if (!plan.sortsEverything()) {
      return Optional.empty();
    }
    Optional<UnderlyingRelation> barrier =
        underlying.stream().filter(UnderlyingRelation::barrier).findFirst();
    if (barrier.isPresent()) {
      return Optional.of(
          finding(
              Finding.Code.SECURITY_BARRIER,
              barrier.get().name()
                  + " is a security_barrier view, so each page sorts all the rows that remain",
              "Use security_invoker and row-level security instead, or set \"consistency:"
                  + " materialized\"."));
    }
    return Optional.of(
        finding(
            Finding.Code.MISSING_INDEX,
            "no index gives the order "
                + dataset().order()
                + ", so each page sorts all the rows that remain",
            createIndex()));
  }

  private Optional<Finding> keyThatLosesItsIndex() throws SQLException {
    if (underlying.stream().noneMatch(UnderlyingRelation::policiesApply)) {
      return Optional.empty();
    }
    for (Column column : sortColumns()) {
      if (Sql.of(MAY_LEAK, Long.toString(column.base().oid())).exists(connection)) {
        return Optional.of(
            finding(
                Finding.Code.KEY_LOSES_INDEX,
                "under row-level security PostgreSQL will not seek in an index by "
                    + Sql.identifier(column.name())
                    + " ("
                    + column.declaredType()
                    + "), so each page scans from the start",
                "Order by integer, text, uuid or timestamp columns, or set \"consistency:"
                    + " materialized\"."));
      }
    }
    return Optional.empty();
  }

  private Optional<Finding> overBudget() throws SQLException {
    long deepest = Math.min(MAX_DEPTH, selection.estimateForOperator(connection) * 9 / 10);
    // The estimate may be far too high, so ever shallower rows are tried.
    for (long depth = deepest; depth > 0; depth /= 4) {
      Optional<Key> key = selection.key(connection, selection.sql().nthKey(null, null, depth));
      // A page that the listing's end cuts short would look cheap.
      if (key.isPresent()
          && selection.sql().nthKey(key.get(), null, PROBE_ROWS).exists(connection)) {
        return overBudgetAfter(key.get(), depth);
      }
    }
    return Optional.empty();
  }

  private Optional<Finding> overBudgetAfter(Key key, long depth) throws SQLException {
    QueryPlan plan = QueryPlan.analyzed(connection, page(key));
    long budget = BUFFERS + BUFFERS_FOR_EACH_SCAN * plan.scans();
    if (plan.buffers() <= budget) {
      return Optional.empty();
    }
    return Optional.of(
        finding(
            Finding.Code.OVER_BUDGET,
            "a page of "
                + PROBE_ROWS
                + " rows after row "
                + depth
                + " reads "
                + plan.buffers()
                + " buffers, and its budget is "
                + budget,
            "If VACUUM ANALYZE does not cure it, it needs a better index. " + createIndex()));
  }

  private String createIndex() {
    Map<String, String> terms = new LinkedHashMap<>();
    dataset()
        .spec()
        .tenancy()
        .columns()
        .forEach(column -> terms.put(dataset().relation().column(column).name(), ""));
    dataset()
        .order()
        .forEach(
            sort -> terms.putIfAbsent(sort.column().name(), sort.direction().replace(" asc", "")));
    String list =
        terms.entrySet().stream()
            .map(term -> Sql.identifier(term.getKey()) + term.getValue())
            .collect(joining(", ", "(", ")"));
    return underlying.stream()
        .filter(table -> table.table() && table.columns().containsAll(terms.keySet()))
        .findFirst()
        .map(table -> "Run: CREATE INDEX ON " + table.name() + " " + list + ";")
        .orElse("Index the columns behind " + list + ", or set \"consistency: materialized\".");
  }

  private Sql page(@Nullable Key after) {
    return selection
        .sql()
        .page(dataset().columns(), after, null, PROBE_ROWS + 1, !dataset().provenUnique());
  }

  private List<Column> sortColumns() {
    return dataset().order().stream().map(SortColumn::column).toList();
  }

  private Dataset dataset() {
    return selection.dataset();
  }

  private Finding finding(Finding.Code code, String message, String nextStep) {
    return new Finding(code, dataset().spec().name(), message, nextStep);
  }
}
