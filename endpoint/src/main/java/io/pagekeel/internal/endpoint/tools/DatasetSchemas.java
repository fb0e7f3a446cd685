package io.pagekeel.internal.endpoint.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.directory.DatasetEntry;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Describes the tools of one dataset to one caller's model. */
record DatasetSchemas(DatasetEntry entry, Identity caller) {
  static final String ONE_PAGE =
      "Returns ONE page: pass next_cursor as cursor, with the same arguments. You have every row"
          + " only when has_more is false.";

  static final Map<String, Object> ORDER_BY =
      Schemas.described(
          Schemas.STRING,
          "A measure, count or a name in group_by, then asc or desc, such as \"count desc\". NULLs"
              + " come last.");
  static final Map<String, Object> LIMIT =
      Schemas.described(
          Schemas.POSITIVE, "Only the first so many groups. Use it with order_by for a top list.");

  /**
   * Some hosts cut a description at 2 kB, so only so much of it may come before the words on
   * paging.
   */
  private static final int MAX_BYTES_BEFORE_PAGING = 1000;

  List<ToolDefinition> tools() {
    return spec().queryOptions().aggregates() ? List.of(list(), aggregate()) : List.of(list());
  }

  private ToolDefinition list() {
    Dataset dataset = entry.dataset();
    Map<String, Object> arguments = FilterSchemas.of(dataset);
    arguments.put(
        AgentCall.COLUMNS, Schemas.described(Schemas.STRINGS, "Only these columns. Default: all."));
    Map<String, List<String>> orders = spec().queryOptions().orders();
    if (!orders.isEmpty()) {
      arguments.put(
          AgentCall.ORDER, Schemas.described(Schemas.oneOf(orders.keySet()), meanings(orders)));
    }
    arguments.put(
        "page_size",
        Schemas.described(
            Schemas.POSITIVE,
            "The most rows to return, up to " + spec().access().maxPageSize() + "."));
    arguments.put("cursor", Schemas.described(Schemas.STRING, "next_cursor of the page before."));
    Map<String, Object> resumeKey = Schemas.described(Schemas.KEY, "From error.resume.");
    Map<String, Object> resumeText = Schemas.described(Schemas.STRING, "From error.resume.");
    arguments.put("after", resumeKey);
    arguments.put("until", resumeKey);
    arguments.put(AgentCall.SCOPE, resumeText);
    if (spec().paging() == Consistency.MATERIALIZED) {
      arguments.put("snapshot", resumeText);
    }

    StringJoiner text = opening();
    text.add(
        dataset.columns().stream()
            .map(DatasetSchemas::column)
            .collect(joining(", ", "Columns: ", ".")));
    links("Refers to", entry.leadsTo()).ifPresent(text::add);
    links("Referred to by", entry.reachedFrom()).ifPresent(text::add);
    if (!dataset.order().isEmpty()) {
      text.add(
          dataset.order().stream()
              .map(SortColumn::toString)
              .collect(joining(", ", "Ordered by ", ".")));
    }
    text.add(promise(spec().paging()));
    span().ifPresent(text::add);
    return tool(DatasetTools.LIST_PREFIX, text, arguments, OutputSchemas.page(dataset));
  }

  private ToolDefinition aggregate() {
    QueryOptions queryOptions = spec().queryOptions();
    Map<String, Object> arguments = FilterSchemas.of(entry.dataset());
    if (!queryOptions.groups().isEmpty()) {
      arguments.put(
          AgentCall.GROUP_BY,
          Schemas.described(
              Schemas.arrayOf(Schemas.oneOf(queryOptions.groups().keySet())),
              meanings(queryOptions.groups()) + " Periods are in UTC. Default: one row for all."));
      arguments.put(AgentCall.ORDER_BY, ORDER_BY);
      arguments.put(AgentCall.LIMIT, LIMIT);
    }
    StringJoiner text =
        new StringJoiner(" ")
            .add(
                "Counts the rows of "
                    + DatasetTools.LIST_PREFIX
                    + entry.name()
                    + " at one instant, by group.");
    if (!queryOptions.measures().isEmpty()) {
      text.add("Each group also has " + meanings(queryOptions.measures()));
    }
    span().ifPresent(text::add);
    return tool(
        DatasetTools.AGGREGATE_PREFIX, text, arguments, OutputSchemas.aggregate(entry.dataset()));
  }

  private ToolDefinition tool(
      String prefix, StringJoiner text, Map<String, Object> arguments, Map<String, Object> output) {
    return new ToolDefinition(
        prefix + entry.name(),
        text.toString(),
        Schemas.input(arguments, FilterSchemas.required(spec(), caller)),
        output,
        ToolDefinition.Effect.READS);
  }

  private StringJoiner opening() {
    StringJoiner text = new StringJoiner(" ");
    boolean isShort = about().getBytes(UTF_8).length <= MAX_BYTES_BEFORE_PAGING;
    return isShort ? text.add(about()).add(ONE_PAGE) : text.add(ONE_PAGE).add(about());
  }

  private String about() {
    return FilterSchemas.sentence(
        requireNonNullElse(spec().description(), "Rows of " + entry.name()));
  }

  /** Its name and type, and the values of its enum. */
  static String column(Column column) {
    List<String> labels = FilterSchemas.labels(column);
    return column.name()
        + " "
        + column.declaredType()
        + (labels.isEmpty() ? "" : " " + Json.write(labels));
  }

  Optional<String> span() {
    return spec()
        .access()
        .spanFor(caller)
        .map(
            span ->
                span.from()
                    + " and "
                    + span.to()
                    + " may be at most "
                    + span.limitText()
                    + " apart.");
  }

  private static Optional<String> links(String heading, List<DatasetEntry.Link> links) {
    if (links.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        links.stream().map(DatasetSchemas::link).collect(joining(", ", heading + " ", ".")));
  }

  /** Such as {@code list_customer(id=<customer_id>)}. */
  private static String link(DatasetEntry.Link link) {
    return IntStream.range(0, link.columns().size())
        .mapToObj(i -> link.filters().get(i) + "=<" + link.columns().get(i) + ">")
        .collect(joining(", ", DatasetTools.LIST_PREFIX + link.dataset() + "(", ")"));
  }

  private static String meanings(Map<String, ?> named) {
    return named.entrySet().stream()
        .map(one -> one.getKey() + ": " + one.getValue())
        .collect(joining("; ", "", "."));
  }

  private static String promise(Consistency consistency) {
    return switch (consistency) {
      case LIVE -> "Each page shows the rows as they are now, new ones included.";
      case BOUNDED, SNAPSHOT ->
          "Each page shows the rows as they are now, up to the last one that existed at the first"
              + " page.";
      case MATERIALIZED -> "All pages show the instant of the first page.";
    };
  }

  private DatasetSpec spec() {
    return entry.dataset().spec();
  }
}
