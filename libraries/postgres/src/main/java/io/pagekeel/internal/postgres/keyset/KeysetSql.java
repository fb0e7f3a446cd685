package io.pagekeel.internal.postgres.keyset;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that read one table in one total order.
 *
 * <p>"After this key" is never written with OR, which would make PostgreSQL scan from the start of
 * the index. It is cut into branches that are each one index range, limited one by one and joined
 * with UNION ALL. Most keys need one branch: a row comparison.
 *
 * @param keys if there are any, only the rows that have one of them are read
 * @param where if there is one, only the rows of which it is true are read
 */
public record KeysetSql(
    String table,
    List<SortColumn> order,
    List<Condition> conditions,
    List<Key> keys,
    @Nullable Sql where) {
  public KeysetSql(String table, List<SortColumn> order, List<Condition> conditions) {
    this(table, order, conditions, List.of(), null);
  }

  /** Runs one of the statements that select a key. */
  public Optional<Key> key(Connection connection, Sql statement) throws SQLException {
    return keys(connection, statement).stream().findFirst();
  }

  public List<Key> keys(Connection connection, Sql statement) throws SQLException {
    Sql query = statement;
    if (hasAmbiguousKeys()) {
      List<Column> sorted = selected(List.of());
      String names = sorted.stream().map(aliases(sorted)).collect(joining(", "));
      query = Sql.format("select %s from (%s) k (%s)", keyTexts(sorted), statement, names);
    }
    return query.list(
        connection,
        row -> {
          List<@Nullable String> values = new ArrayList<>();
          for (int i = 1; i <= order.size(); i++) {
            values.add(row.getString(i));
          }
          return new Key(values);
        });
  }

  /** Whether a row's cells may not be enough to find it again; see {@link KeyText}. */
  public boolean hasAmbiguousKeys() {
    return order.stream().anyMatch(sort -> sort.column().ambiguousText());
  }

  /** Adds each row's key to a {@link #page} of {@code columns}, as its last columns. */
  public Sql withKeys(Sql page, List<Column> columns) {
    return Sql.format("select *, %s from (%s) k", keyTexts(selected(columns)), page);
  }

  private String keyTexts(List<Column> selected) {
    return order.stream()
        .map(sort -> KeyText.write(sort.column(), aliases(selected).apply(sort.column())))
        .collect(joining(", "));
  }

  /** The columns that {@link #page} selects: those asked for, then the other sort columns. */
  public List<Column> selected(List<Column> columns) {
    return Stream.concat(columns.stream(), order.stream().map(SortColumn::column))
        .distinct()
        .toList();
  }

  /**
   * The first {@code limit} rows above {@code after}, up to and including {@code until}.
   *
   * @param ranked adds a last column, {@code rank()}, in which rows that share a key show
   */
  public Sql page(
      List<Column> columns, @Nullable Key after, @Nullable Key until, long limit, boolean ranked) {
    return between(
        columns, ScanBoundary.at(order, after), ScanBoundary.at(order, until), limit, ranked);
  }

  /** The same rows, as these expressions of the columns that {@link #page} selects. */
  public Sql page(
      List<String> expressions,
      List<Column> columns,
      @Nullable Key after,
      @Nullable Key until,
      long limit,
      boolean ranked) {
    List<Column> selected = selected(columns);
    // Under their own names, they cannot be taken for the sort columns.
    String select =
        IntStream.range(0, expressions.size())
            .mapToObj(i -> expressions.get(i) + " as v" + i)
            .collect(joining(", "));
    Sql scan = scan(selected, ScanBoundary.at(order, after), limit);
    return upTo(select, ScanBoundary.at(order, until), scan, selected, ranked);
  }

  /** How a page's expressions name the selected column of that index. */
  public static String alias(int index) {
    return "c" + index;
  }

  Sql between(
      List<Column> columns,
      @Nullable ScanBoundary after,
      @Nullable ScanBoundary until,
      long limit,
      boolean ranked) {
    List<Column> selected = selected(columns);
    return upTo("*", until, scan(selected, after, limit), selected, ranked);
  }

  /** The key of the {@code n}th row above {@code after}, counting from 1. */
  public Sql nthKey(@Nullable Key after, @Nullable Key until, long n) {
    return nthKeyBetween(ScanBoundary.at(order, after), ScanBoundary.at(order, until), n);
  }

  /** Selects the key as {@code c0}, {@code c1} and so on. */
  Sql nthKeyBetween(@Nullable ScanBoundary after, @Nullable ScanBoundary until, long n) {
    List<Column> selected = selected(List.of());
    Sql last =
        Sql.format(
            "select * from (%s) s %s offset %s",
            scan(selected, after, n), orderBy(aliases(selected)), n - 1);
    return upTo("*", until, last, selected, /* ranked= */ false);
  }

  /**
   * Every {@code n}th key, in order and up to {@code until}, of a sample of this share of the
   * table's blocks.
   */
  public Sql sampledKeys(double percent, long n, Key until, int limit) {
    List<Column> selected = selected(List.of());
    String names = selected.stream().map(aliases(selected)).collect(joining(", "));
    String columns = selected.stream().map(Column::expression).collect(joining(", "));
    String numbered =
        "select *, row_number() over (%s) as place from (select %s from %s t tablesample system (%s)) s (%s)"
            .formatted(orderBy(aliases(selected)), columns, table, percent, names);
    Sql nth =
        Sql.format(
            "select %s from (%s) w where place %% %s = 0 order by place limit %s",
            names, numbered, n, limit);
    return upTo("*", ScanBoundary.at(order, until), nth, selected, /* ranked= */ false);
  }

  /** The last key in scan order. Unlike {@code max}, this works for every type. */
  public Sql lastKey() {
    return new KeysetSql(
            table, order.stream().map(SortColumn::reversed).toList(), conditions, keys, where)
        .nthKey(null, null, 1);
  }

  /** Selects the first key that comes after a later one when the table is asked for its order. */
  public Sql firstOutOfOrder() {
    List<Column> sorted = selected(List.of());
    Function<Column, String> alias = aliases(sorted);
    List<String> columns = new ArrayList<>(sorted.stream().map(alias).toList());
    List<Optional<Sql>> own = columns.stream().map(name -> Optional.of(Sql.of(name))).toList();
    sorted.forEach(
        column ->
            columns.add("lag(" + alias.apply(column) + ") over () as p" + alias.apply(column)));
    Sql previousIsLater =
        Sql.join(
            " or ",
            predicates().branches(new ScanBoundary(own), column -> "p" + alias.apply(column)));
    return Sql.format(
        "select * from (select %s, row_number() over () as n from (%s) s) w where n > 1 and"
            + " num_nulls(%s) = 0 and (%s) limit 1",
        String.join(", ", columns),
        scan(sorted, null, Long.MAX_VALUE),
        sorted.stream().map(alias).collect(joining(", ")),
        previousIsLater);
  }

  /** Every row that passes the conditions, in order if there is one. */
  public Sql whole(List<Column> columns) {
    return unordered(columns).wrap("", order.isEmpty() ? "" : " " + orderBy(Column::expression));
  }

  /** Every row that passes the conditions, in no order. */
  public Sql unordered() {
    return unordered(List.of());
  }

  public Sql unordered(List<Column> columns) {
    return select(columns.stream().map(Column::expression).toList());
  }

  /**
   * Selects these expressions, in which the table is {@code t}, over the rows that pass the
   * conditions.
   */
  public Sql select(List<String> expressions) {
    return from("select " + String.join(", ", expressions), filters(/* besideKey= */ false));
  }

  /**
   * Cuts a scan off at {@code until}. That is done outside the LIMIT, so that a range's last page
   * does not scan on in search of more rows.
   */
  private Sql upTo(
      String select,
      @Nullable ScanBoundary until,
      Sql scan,
      List<Column> selected,
      boolean ranked) {
    String orderBy = orderBy(aliases(selected));
    String rank = ranked ? ", rank() over (" + orderBy + ")" : "";
    if (until == null) {
      return Sql.format("select %s%s from (%s) p %s", select, rank, scan, orderBy);
    }
    Sql pastUntil = Sql.join(" or ", predicates().branches(until, aliases(selected)));
    return Sql.format(
        "select %s%s from (%s) p where (%s) is not true %s",
        select, rank, scan, pastUntil, orderBy);
  }

  private static Function<Column, String> aliases(List<Column> selected) {
    return column -> alias(selected.indexOf(column));
  }

  private Sql scan(List<Column> selected, @Nullable ScanBoundary after, long limit) {
    String select =
        IntStream.range(0, selected.size())
            .mapToObj(i -> selected.get(i).expression() + " as " + alias(i))
            .collect(joining(", ", "select ", ""));
    String tail = " " + orderBy(Column::expression) + " limit " + limit;
    if (after == null) {
      return from(select, filters(/* besideKey= */ false)).wrap("", tail);
    }
    List<Sql> scans = new ArrayList<>();
    for (Sql branch : predicates().branches(after, Column::expression)) {
      List<Sql> predicates = new ArrayList<>(filters(/* besideKey= */ true));
      predicates.add(branch);
      scans.add(Sql.format("(%s%s)", from(select, predicates), tail));
    }
    if (scans.size() == 1) {
      return scans.get(0);
    }
    return Sql.format(
        "select * from (%s) u %s limit %s",
        Sql.join(" union all ", scans), orderBy(aliases(selected)), limit);
  }

  private Sql from(String select, List<Sql> predicates) {
    if (predicates.isEmpty()) {
      return Sql.format("%s from %s t", select, table);
    }
    return Sql.format("%s from %s t where %s", select, table, Sql.join(" and ", predicates));
  }

  /**
   * The conditions as SQL. Beside a key predicate, a filter that also bounds the start is wrapped
   * in IS TRUE, or the index scan would begin at the filter's value.
   */
  private List<Sql> filters(boolean besideKey) {
    Optional<SortColumn> leading =
        order.stream().filter(sort -> !predicates().isFixed(sort)).findFirst();
    List<Sql> filters = new ArrayList<>();
    for (Condition condition : conditions) {
      boolean hidden = besideKey && leading.isPresent() && condition.starts(leading.get());
      filters.add(hidden ? Sql.format("(%s) is true", condition.sql()) : condition.sql());
    }
    if (!keys.isEmpty()) {
      filters.add(amongKeys());
    }
    if (where != null) {
      filters.add(where);
    }
    return filters;
  }

  private Sql amongKeys() {
    String columns = order.stream().map(sort -> sort.column().expression()).collect(joining(", "));
    String values =
        IntStream.range(0, order.size())
            .mapToObj(i -> "(e.value ->> " + i + ")::" + order.get(i).column().base().sql())
            .collect(joining(", "));
    return Sql.of(
        "(" + columns + ") in (select " + values + " from jsonb_array_elements(?::jsonb) e)",
        Json.write(keys));
  }

  private String orderBy(Function<Column, String> name) {
    return order.stream()
        .map(sort -> name.apply(sort.column()) + sort.direction())
        .collect(joining(", ", "order by ", ""));
  }

  private KeyPredicates predicates() {
    return new KeyPredicates(order, conditions);
  }
}
