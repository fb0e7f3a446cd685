package io.pagekeel.internal.endpoint.page;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The order that a caller wants an aggregate's groups in. NULLs come last in either direction.
 *
 * @param terms none for the order of the groups' own values
 */
public record GroupOrder(List<Term> terms) {
  public static final GroupOrder BY_GROUPS = new GroupOrder(List.of());

  private static final Pattern TERM = Pattern.compile("(\\S+)(?:\\s+(?i:(asc|desc)))?");

  /** A group, a measure or the count, with its direction. */
  public record Term(String name, boolean descending) {
    private String direction() {
      return descending ? " desc" : " asc";
    }

    @Override
    public String toString() {
      return name + direction();
    }
  }

  /** Reads terms with commas between them, such as {@code total desc, month}. */
  public static GroupOrder parse(String written, QueryOptions queryOptions, List<String> groupBy) {
    List<String> names = new ArrayList<>(groupBy);
    names.add(QueryOptions.COUNT);
    names.addAll(queryOptions.measures().keySet());

    Map<String, Term> terms = new LinkedHashMap<>();
    for (String part : Splitter.on(',').trimResults().split(written)) {
      Matcher term = TERM.matcher(part);
      if (!term.matches()) {
        throw ErrorCode.INVALID_ARGUMENT.error(
            "\"order_by\" must be a name and then asc or desc, such as \"count desc\"",
            "Use one of "
                + String.join(", ", names)
                + ". Put a comma between several terms. NULLs always come last.");
      }
      String name = term.group(1);
      if (!names.contains(name)) {
        throw ErrorCode.INVALID_ARGUMENT.error(
            "\"order_by\" names "
                + Json.write(name)
                + ", which the rows of this answer do not have",
            queryOptions.groups().containsKey(name)
                ? "Add it to group_by."
                : Suggestions.suggest(name, names));
      }
      terms.putIfAbsent(name, new Term(name, "desc".equalsIgnoreCase(term.group(2))));
    }
    return new GroupOrder(List.copyOf(terms.values()));
  }

  /** This order, and then the groups that it does not name. No two groups tie in that. */
  GroupOrder completedBy(List<String> groupBy) {
    Map<String, Term> all = new LinkedHashMap<>();
    terms.forEach(term -> all.put(term.name(), term));
    groupBy.forEach(name -> all.putIfAbsent(name, new Term(name, false)));
    return new GroupOrder(List.copyOf(all.values()));
  }

  /**
   * The clause, in which {@code expression} gives the SQL for a name. It is empty without terms.
   */
  String sql(UnaryOperator<String> expression) {
    if (terms.isEmpty()) {
      return "";
    }
    return terms.stream()
        .map(term -> expression.apply(term.name()) + term.direction() + " nulls last")
        .collect(joining(", ", "order by ", ""));
  }

  List<String> spelled() {
    return terms.stream().map(Term::toString).toList();
  }
}
