package io.pagekeel.internal.endpoint.page;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.SqlTerm;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The statement that counts, sums and groups a dataset's rows. */
public final class AggregateSql {
  private static final SqlTerm COUNT = SqlTerm.count("*");

  private AggregateSql() {}

  /** What each row of the answer has, by name: the groups, the count, and the measures. */
  public static Map<String, SqlTerm> terms(Dataset dataset, List<String> groupBy) {
    QueryOptions queryOptions = dataset.spec().queryOptions();
    Map<String, SqlTerm> terms = new LinkedHashMap<>();
    groupBy.forEach(
        name ->
            terms.put(
                name, requireNonNull(queryOptions.groups().get(name)).on(dataset.relation())));
    terms.put(QueryOptions.COUNT, COUNT);
    queryOptions
        .measures()
        .forEach((name, measure) -> terms.put(name, measure.on(dataset.relation())));
    return terms;
  }

  /** The statement for all groups. */
  public static Sql allGroups(Selection selection, List<String> groupBy) {
    return select(selection, groupBy, GroupOrder.BY_GROUPS, List.of());
  }

  /** Selects the terms, and after them the expressions in {@code more}. */
  static Sql select(
      Selection selection, List<String> groupBy, GroupOrder order, List<String> more) {
    Map<String, SqlTerm> terms = terms(selection.dataset(), groupBy);
    Sql totals =
        selection
            .sql()
            .select(
                Stream.concat(terms.values().stream().map(SqlTerm::sql), more.stream()).toList());
    if (groupBy.isEmpty()) {
      return totals;
    }
    List<String> names = List.copyOf(terms.keySet());
    UnaryOperator<String> position = name -> Integer.toString(names.indexOf(name) + 1);
    return Sql.format(
        "%s group by %s %s",
        totals,
        groupBy.stream().map(position).collect(joining(", ")),
        order.completedBy(groupBy).sql(position));
  }

  /** Selects how many groups there are, and each one's rank, which groups that tie share. */
  static List<String> countAndRank(
      Map<String, SqlTerm> terms, List<String> groupBy, GroupOrder order) {
    GroupOrder ranking = order.terms().isEmpty() ? order.completedBy(groupBy) : order;
    return List.of(
        "count(*) over ()",
        "rank() over (" + ranking.sql(name -> requireNonNull(terms.get(name)).sql()) + ")");
  }
}
