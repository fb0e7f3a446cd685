package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.web.ExactJson;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whose items one run of a job lists, and which rows of a table they stand for.
 *
 * @param tenancy the columns that hold its tenant and environment
 * @param hasArguments false while a job with parameters is only being checked
 */
public record ListingRun(
    @Nullable String tenant,
    @Nullable String environment,
    List<TableLayout.Restriction> tenancy,
    List<TableLayout.Restriction> filters,
    boolean hasArguments) {

  /** Of a job that has neither a tenant nor a window. */
  public static final ListingRun WHOLE = new ListingRun(null, null, List.of(), List.of(), true);

  TableLayout restrict(TableLayout items) {
    return new TableLayout(
        items.columns(), items.key(), tenancy, filters, true, null, null, null, null, null, null);
  }

  /** Its part of a scope's conditions, so that an unfinished pass notices an edit. */
  Stream<String> conditions() {
    return Stream.concat(tenancy.stream(), filters.stream())
        .map(own -> own.column() + " " + own.operator() + " " + Json.write(own.values()));
  }

  /** False if the item names another tenant or environment. Refuses one that names none. */
  boolean owns(String id, JsonNode item, ItemMapping items) {
    for (TableLayout.Restriction owner : tenancy) {
      String named =
          ExactJson.text(items.value(item, requireNonNull(items.columns().get(owner.column()))));
      if (named == null) {
        throw ErrorCode.BAD_REPLY.error(
            "the item with the id "
                + Json.write(id)
                + " has no value for the column "
                + Json.write(owner.column())
                + ", which says whose it is",
            "Correct that column's pointer. Or leave it out of \"columns\", and the job fills it"
                + " itself. Then begin again with --restart.");
      }
      if (!owner.values().contains(named)) {
        return false;
      }
    }
    return true;
  }

  /** The error does not name the item, since the run's caller may read it. */
  void refuseUnlessOwned(String id, JsonNode item, ItemMapping items) {
    if (!owns(id, item, items)) {
      throw ErrorCode.BAD_REPLY.error(
          "the API has listed an item of another tenant or environment than the run's",
          "Check that the job's request asks for one tenant's items, and that the API spells the"
              + " tenant as \"clients\" does. Then begin again with --restart.");
    }
  }
}
