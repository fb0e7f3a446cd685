package io.pagekeel.internal.endpoint.dataset;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which columns a dataset serves. It refuses a dataset that would give away the others' values. */
final class ServedColumns {
  private ServedColumns() {}

  static List<Column> of(DatasetSpec spec, Relation relation) {
    List<Column> listed =
        spec.columns().isEmpty()
            ? relation.columns()
            : spec.columns().stream().map(relation::column).distinct().toList();
    List<Column> excluded = spec.subset().exclude().stream().map(relation::column).toList();
    if (!excluded.isEmpty() && excluded.containsAll(listed)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"exclude\" leaves no column of " + relation.name(), "Exclude fewer.");
    }
    Map<Column, Mask> masks = spec.subset().masking().resolve(relation);
    List<Column> served =
        listed.stream()
            .filter(column -> !excluded.contains(column))
            .map(
                column ->
                    masks.containsKey(column)
                        ? new MaskedColumn(relation, column, masks.get(column)).served()
                        : column)
            .toList();
    List<String> leaks = new ArrayList<>();
    for (Use use : filtersAndOrders(spec, relation)) {
      if (excluded.contains(use.column()) || masks.containsKey(use.column())) {
        leaks.add(use.toString());
      }
    }
    for (Use use : groupsAndMeasures(spec, relation)) {
      if (!served.contains(use.column())) {
        leaks.add(use.toString());
      }
    }
    if (!leaks.isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \""
              + spec.name()
              + "\" would give away the values of columns that it leaves out or masks: "
              + String.join(", ", leaks),
          "Remove each of those, or serve its column.");
    }
    return served;
  }

  /** Pages are found by the real values of these columns, and their evidence shows those values. */
  static void refuseMasksOnKeys(DatasetSpec spec, Relation relation, List<Column> key) {
    List<Use> uses = new ArrayList<>();
    key.forEach(column -> uses.add(new Use("a sort key", column)));
    spec.tenancy()
        .columns()
        .forEach(name -> uses.add(new Use("what tells tenants apart", relation.column(name))));
    if (spec.changes() != null) {
      uses.add(new Use("the stamp, and so a sort key", relation.column(spec.changes().column())));
    }
    Set<Column> masked = spec.subset().masking().resolve(relation).keySet();
    for (Use use : uses) {
      if (masked.contains(use.column())) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            Sql.identifier(use.column().name())
                + " of "
                + relation.name()
                + " cannot be masked, because it is "
                + use.part()
                + ": a page's proof shows its real values",
            "Remove that mask. If its values must not be copied, leave the table out.");
      }
    }
  }

  /** A part of the dataset that reads a column. */
  private record Use(String part, Column column) {
    @Override
    public String toString() {
      return part + " uses " + Sql.identifier(column.name());
    }
  }

  private static List<Use> filtersAndOrders(DatasetSpec spec, Relation relation) {
    List<Use> uses = new ArrayList<>();
    spec.filters()
        .forEach(
            (name, filter) ->
                uses.add(new Use("the filter " + name, relation.column(filter.column()))));
    for (String term : spec.order()) {
      uses.add(new Use("the order", Orders.sortColumn(term, relation).column()));
    }
    for (Map.Entry<String, List<String>> order : spec.queryOptions().orders().entrySet()) {
      for (String term : order.getValue()) {
        uses.add(
            new Use("the order " + order.getKey(), Orders.sortColumn(term, relation).column()));
      }
    }
    return uses;
  }

  private static List<Use> groupsAndMeasures(DatasetSpec spec, Relation relation) {
    List<Use> uses = new ArrayList<>();
    QueryOptions queryOptions = spec.queryOptions();
    queryOptions
        .groups()
        .forEach(
            (name, group) ->
                uses.add(new Use("the group " + name, relation.column(group.column()))));
    queryOptions
        .measures()
        .forEach(
            (name, measure) ->
                uses.add(new Use("the measure " + name, relation.column(measure.column()))));
    return uses;
  }
}
