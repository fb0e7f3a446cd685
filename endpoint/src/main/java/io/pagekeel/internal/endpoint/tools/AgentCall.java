package io.pagekeel.internal.endpoint.tools;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.page.Aggregator;
import io.pagekeel.internal.endpoint.page.GroupOrder;
import io.pagekeel.internal.endpoint.page.Pager;
import io.pagekeel.internal.postgres.keyset.Operator;
import java.util.List;
import java.util.Map;

/**
 * An agent's call about one dataset.
 *
 * @param filters holds the filters' values, perhaps among other arguments
 */
record AgentCall(Call call, Pager pager, Arguments filters, Arguments options) {
  static final String SCOPE = "scope";
  static final String COLUMNS = "columns";
  static final String ORDER = "order";
  static final String GROUP_BY = "group_by";
  static final String ORDER_BY = "order_by";
  static final String LIMIT = "limit";

  ToolResult list() {
    List<String> columns = options.texts(COLUMNS);
    Query query =
        query()
            .choosing(
                columns.isEmpty() ? columns : pager.dataset().current().chosen(columns), order());
    SignedPage page =
        PageCall.of(call, options)
            .page(pager, query, PageFormat.of(RowFormat.JSONL), /* forJob= */ false, notes());
    return ToolResult.signedWithItems(page.evidence(), page.statement(), page.rows());
  }

  ToolResult aggregate(KeyRing keys) {
    QueryOptions queryOptions = spec().queryOptions();
    if (!queryOptions.aggregates()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "dataset \"" + spec().name() + "\" has no groups and no measures",
          "List its rows, or ask the operator to give it \"group_by\" or \"measures\".");
    }
    List<String> groupBy = options.texts(GROUP_BY).stream().distinct().toList();
    groupBy.forEach(name -> named("group", name, queryOptions.groups()));
    String orderBy = options.text(ORDER_BY);
    GroupOrder order =
        orderBy == null ? GroupOrder.BY_GROUPS : GroupOrder.parse(orderBy, queryOptions, groupBy);
    Aggregator.Answer answer =
        new Aggregator(pager.dataset(), keys)
            .answer(
                new Aggregator.Request(
                    query(),
                    groupBy,
                    order,
                    options.positive(LIMIT),
                    call.traceId(),
                    call.requestKey(),
                    notes()));
    return ToolResult.signedWithItems(answer.statement(), answer.signed(), answer.rows());
  }

  private Query query() {
    Map<String, JsonNode> values = filters.only(spec().filters().keySet());
    spec()
        .filters()
        .forEach(
            (name, filter) -> {
              if (filter.operator() == Operator.IN) {
                values.computeIfPresent(
                    name, (unused, value) -> Arguments.decoded(value, JsonNode::isArray));
              }
              if (filter.required() && !values.containsKey(name)) {
                throw ErrorCode.INVALID_ARGUMENT.error(
                    "dataset \"" + spec().name() + "\" needs the filter \"" + name + "\"",
                    "Give it a value that is not null.");
              }
            });
    return new Query(
        call.caller(),
        values,
        List.of(),
        List.of(),
        ReadMode.AS_ORDERED,
        List.of(),
        call.subject()::listing);
  }

  private List<String> order() {
    String name = options.text(ORDER);
    return name == null ? List.of() : named("order", name, spec().queryOptions().orders());
  }

  private <T> T named(String what, String name, Map<String, T> known) {
    T found = known.get(name);
    if (found == null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "dataset \"" + spec().name() + "\" has no " + what + " " + Json.write(name),
          Suggestions.suggest(name, known.keySet()));
    }
    return found;
  }

  /**
   * Notes on arguments that are null. A model that sends null often means the rows that have NULL,
   * but gets no filter.
   */
  private List<String> notes() {
    List<String> nulls =
        spec().filters().keySet().stream().filter(name -> filters.raw(name).isNull()).toList();
    if (nulls.isEmpty()) {
      return List.of();
    }
    List<String> forNulls =
        spec().filters().entrySet().stream()
            .filter(filter -> filter.getValue().operator() == Operator.IS_NULL)
            .map(Map.Entry::getKey)
            .toList();
    return List.of(
        "A null argument is no filter, so these were ignored: "
            + String.join(", ", nulls)
            + ". To find rows that have NULL, give true to an is_null filter. This dataset has "
            + (forNulls.isEmpty() ? "none" : String.join(", ", forNulls))
            + ".");
  }

  private DatasetSpec spec() {
    return pager.dataset().spec();
  }
}
