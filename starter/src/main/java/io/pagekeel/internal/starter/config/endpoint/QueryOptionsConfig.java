package io.pagekeel.internal.starter.config.endpoint;

import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Grouping;
import io.pagekeel.internal.endpoint.dataset.Measure;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A dataset's {@code orders}, {@code group_by} and {@code measures}. */
final class QueryOptionsConfig {

  private QueryOptionsConfig() {}

  static void checkNames(String name, Setting dataset) {
    dataset.get("orders").entries().forEach(QueryOptionsConfig::checkName);
    Set<String> taken = new HashSet<>(Set.of(QueryOptions.COUNT));
    BiConsumer<String, Setting> claim =
        (member, setting) -> {
          checkName(member, setting);
          if (!taken.add(member)) {
            throw setting.error(
                "has the name of a group, or is named count, and each row of an aggregate has those"
                    + " too",
                "Rename it.");
          }
        };
    dataset.get("group_by").entries().forEach(claim);
    dataset.get("measures").entries().forEach(claim);
    if (taken.size() == 1) {
      return;
    }
    if (name.length() > DatasetSpec.LONGEST_AGGREGATED_NAME) {
      throw dataset.error(
          "has too long a name for a tool that aggregates",
          "Use up to " + DatasetSpec.LONGEST_AGGREGATED_NAME + " characters.");
    }
    for (Map.Entry<String, Setting> filter : dataset.get("filters").entries().entrySet()) {
      if (DatasetTools.AGGREGATE_ARGUMENT_NAMES.contains(filter.getKey())) {
        throw filter
            .getValue()
            .error(
                "has the name of an argument of the tool that aggregates",
                "Rename the filter, and name its column with \"column\".");
      }
    }
  }

  private static void checkName(String name, Setting setting) {
    if (!name.matches("[\\w.-]{1,64}")) {
      throw setting.error("cannot be a name", "Use up to 64 letters, digits, _ and -.");
    }
  }

  static QueryOptions read(Setting dataset) {
    Map<String, List<String>> orders = new LinkedHashMap<>();
    dataset.get("orders").entries().forEach((name, terms) -> orders.put(name, order(terms)));

    Map<String, Grouping> groups = new LinkedHashMap<>();
    dataset
        .get("group_by")
        .entries()
        .forEach(
            (name, group) ->
                groups.put(
                    name,
                    new Grouping(
                        group.get("column").as(Function.identity(), name),
                        group
                            .get("by")
                            .optional(Parsers.oneOf(Grouping.Period.class))
                            .orElse(null))));
    Map<String, Measure> measures = new LinkedHashMap<>();
    dataset
        .get("measures")
        .entries()
        .forEach((name, measure) -> measures.put(name, measure(measure)));
    return new QueryOptions(orders, groups, measures);
  }

  private static List<String> order(Setting terms) {
    if (terms.names().isEmpty()) {
      throw terms.error("is empty", "List its terms, such as [created_at desc].");
    }
    return terms.names();
  }

  private static Measure measure(Setting measure) {
    Map<String, Setting> given = measure.entries();
    if (given.size() != 1) {
      throw measure.error(
          "must have one of sum, min, max, avg and count_distinct", "Write it as {sum: amount}.");
    }
    String statistic = given.keySet().iterator().next();
    return new Measure(
        Parsers.oneOf(Measure.Statistic.class).apply(statistic), measure.get(statistic).text());
  }
}
