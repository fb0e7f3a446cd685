package io.pagekeel.internal.endpoint.tools;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The three tools that serve all datasets under {@code tools: compact}. */
final class CompactSchemas {
  private static final Map<String, Object> FILTERS =
      Schemas.described(Schemas.OBJECT, "A value for any of the dataset's filters, by name.");

  static final ToolDefinition DESCRIBE =
      tool(
          "describe_datasets",
          "Call this first. Gives the datasets with their columns, filters, orders, groups and"
              + " measures, and the filters that their foreign keys lead to. If there are many, it"
              + " gives only names and columns: then ask for one dataset.",
          Map.of(
              "dataset", Schemas.described(Schemas.STRING, "Only this one, in full."),
              "search",
                  Schemas.described(
                      Schemas.STRING,
                      "Only those with this text in their name, description or columns."),
              "cursor",
                  Schemas.described(
                      Schemas.STRING, "next_cursor of the answer before, while has_more is true.")),
          List.of());

  static final ToolDefinition LIST =
      tool(
          "list_rows",
          "Lists a dataset's rows. " + DatasetSchemas.ONE_PAGE,
          Map.of(
              "dataset",
              Schemas.STRING,
              "filters",
              FILTERS,
              AgentCall.COLUMNS,
              Schemas.described(Schemas.STRINGS, "Only these columns. Default: all."),
              AgentCall.ORDER,
              Schemas.described(Schemas.STRING, "One of the dataset's orders."),
              "page_size",
              Schemas.POSITIVE,
              "cursor",
              Schemas.STRING,
              "after",
              Schemas.described(
                  Schemas.KEY, "From error.resume, as are until, scope and snapshot."),
              "until",
              Schemas.KEY,
              AgentCall.SCOPE,
              Schemas.STRING,
              "snapshot",
              Schemas.STRING),
          List.of("dataset"));

  private static final ToolDefinition AGGREGATE =
      tool(
          "aggregate_rows",
          "Counts a dataset's rows at one instant, by group, and gives its measures, such as sums.",
          Map.of(
              "dataset",
              Schemas.STRING,
              "filters",
              FILTERS,
              AgentCall.GROUP_BY,
              Schemas.described(
                  Schemas.STRINGS,
                  "Some of the dataset's groups. Periods are in UTC. Default: one row for all."),
              AgentCall.ORDER_BY,
              DatasetSchemas.ORDER_BY,
              AgentCall.LIMIT,
              DatasetSchemas.LIMIT),
          List.of("dataset"));

  static final List<ToolDefinition> ALL = List.of(DESCRIBE, LIST, AGGREGATE);

  private CompactSchemas() {}

  private static ToolDefinition tool(
      String name, String description, Map<String, Object> arguments, List<String> required) {
    return new ToolDefinition(
        name,
        description,
        Schemas.input(new TreeMap<>(arguments), required),
        null,
        ToolDefinition.Effect.READS);
  }
}
