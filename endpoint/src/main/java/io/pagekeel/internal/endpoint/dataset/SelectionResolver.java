package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.endpoint.fingerprint.RelationDescription;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.SearchPath;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.keyset.Expression;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import io.pagekeel.internal.postgres.value.Money;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns a caller's query into a {@link Selection}, or refuses it. */
record SelectionResolver(
    RelationDescription description, Dataset dataset, Query query, Connection connection) {

  Selection resolve() throws SQLException {
    List<Condition> tenancy = tenancyConditions();
    SortedMap<String, Condition> filters = filterConditions();
    TableLayout layout = layout(tenancy, filters.values());
    List<Condition> window = changeWindow();
    refuseKeysOfOtherLength();

    // WatermarkValidator relies on this order.
    List<Condition> conditions = new ArrayList<>(tenancy);
    conditions.addAll(filters.values());
    conditions.addAll(window);

    SourceFingerprint fingerprint =
        SourceFingerprints.of(description, dataset, query, conditions, connection);
    List<String> shown = shownConditions(tenancy, filters.values(), window, layout.masks());
    Scope scope = scope(filters, shown, layout, fingerprint).narrowedTo(query.keys());
    query.onScope().accept(scope);
    checkSpans(filters);

    KeysetSql sql =
        new KeysetSql(
            dataset.relation().from(), dataset.order(), conditions, query.keys(), where());
    return new Selection(description, dataset, scope, sql, null, null);
  }

  private List<Condition> tenancyConditions() {
    DatasetSpec.Tenancy tenancy = dataset.spec().tenancy();
    Identity caller = query.caller();
    List<Condition> conditions = new ArrayList<>();
    if (tenancy.tenantColumn() != null) {
      conditions.add(confine("tenant", tenancy.tenantColumn(), caller.tenant()));
    }
    if (tenancy.environmentColumn() != null) {
      conditions.add(confine("environment", tenancy.environmentColumn(), caller.environment()));
    }
    return conditions;
  }

  private Condition confine(String what, String column, @Nullable String value) {
    if (value == null) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \""
              + dataset.spec().name()
              + "\" is divided by "
              + what
              + ", and client \""
              + query.caller().client()
              + "\" has none",
          "Use a client that has \"" + what + "\" set.");
    }
    return new Condition(dataset.relation().column(column), Operator.EQUAL, List.of(value));
  }

  /** The condition of each filter that the caller has given, by the filter's name. */
  private SortedMap<String, Condition> filterConditions() throws SQLException {
    SortedMap<String, Condition> conditions = new TreeMap<>();
    for (Map.Entry<String, JsonNode> given : new TreeMap<>(query.filters()).entrySet()) {
      String name = given.getKey();
      conditions.put(name, Filters.normalize(dataset, name, given.getValue(), connection));
    }
    return conditions;
  }

  /** The bounds on {@code changed_at}. There are none unless the query reads only changes. */
  private List<Condition> changeWindow() throws SQLException {
    ReadMode reading = query.reading();
    if (reading.changedFrom() == null) {
      return List.of();
    }
    ChangedAtValues stamps = new ChangedAtValues(dataset, connection);
    String from = stamps.leastFrom(reading.changedFrom());
    String before = stamps.boundBefore(requireNonNullElse(reading.changedBefore(), "infinity"));
    return List.of(
        new Condition(dataset.changedAt(), Operator.AT_LEAST, List.of(from)),
        new Condition(dataset.changedAt(), Operator.LESS, List.of(before)));
  }

  private void refuseKeysOfOtherLength() {
    if (query.keys().stream().anyMatch(key -> key.values().size() != dataset.order().size())) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "each of \"keys\" needs one value for each of " + dataset.order(),
          "Correct them and call again.");
    }
  }

  private void checkSpans(Map<String, Condition> filters) throws SQLException {
    Map<String, Condition> byName = new HashMap<>();
    filters.forEach(byName::put);
    SpanLimits.refuseBackwards(byName, connection);
    Optional<DatasetSpec.MaxSpan> span = dataset.spec().access().spanFor(query.caller());
    if (span.isPresent()) {
      SpanLimits.check(span.get(), byName, connection);
    }
  }

  private Scope scope(
      SortedMap<String, Condition> filters,
      List<String> shownConditions,
      TableLayout layout,
      SourceFingerprint fingerprint) {
    DatasetSpec spec = dataset.spec();
    SortedMap<String, JsonNode> filterValues = new TreeMap<>();
    filters.forEach((name, condition) -> filterValues.put(name, Filters.show(condition)));
    return new Scope(
        spec.name(),
        dataset.relation().database(),
        dataset.relation().name(),
        dataset.order().stream().map(SortColumn::toString).toList(),
        dataset.order().stream().map(sort -> sort.column().collation()).toList(),
        dataset.columns().stream()
            .map(column -> new Scope.Field(column.name(), column.declaredType()))
            .toList(),
        /* columnsListed= */ !spec.columns().isEmpty(),
        query.reading().writtenSince() == null ? spec.paging() : Consistency.LIVE,
        query.caller().tenant(),
        query.caller().environment(),
        filterValues,
        shownConditions,
        layout,
        fingerprint);
  }

  /**
   * The texts of {@link Scope#conditions}. They are hashed, so their spelling and order are fixed.
   */
  private List<String> shownConditions(
      List<Condition> tenancy,
      Collection<Condition> filters,
      List<Condition> window,
      TableLayout.@Nullable Masks masks) {
    List<String> shown = new ArrayList<>();
    tenancy.forEach(condition -> shown.add(comparison(condition)));
    filters.forEach(condition -> shown.add(comparison(condition)));
    window.forEach(bound -> shown.add(comparison(bound) + " " + bound.values().get(0)));
    shown.addAll(shownSubset(masks));
    ReadMode.WrittenSince written = query.reading().writtenSince();
    if (written != null) {
      shown.add("written since " + written.horizon());
    }
    return shown;
  }

  private static String comparison(Condition condition) {
    return condition.column().name() + " " + condition.operator();
  }

  /** The dataset's {@code where}, {@code exclude} and masks, as a scope shows them. */
  private List<String> shownSubset(TableLayout.@Nullable Masks masks) {
    DatasetSpec.Subset subset = dataset.spec().subset();
    List<String> shown = new ArrayList<>();
    if (subset.where() != null) {
      shown.add("where " + subset.where().text());
    }
    subset.exclude().stream()
        .map(name -> Scope.exclusionOf(dataset.relation().column(name).name()))
        .sorted()
        .forEach(shown::add);
    if (masks != null) {
      masks
          .byColumn()
          .forEach(
              (column, mask) ->
                  shown.add(
                      "mask "
                          + column
                          + " as "
                          + mask
                          + (mask.usesSecret() ? " with secret " + masks.secretId() : "")));
    }
    return shown;
  }

  private @Nullable Sql where() {
    ReadMode.WrittenSince written = query.reading().writtenSince();
    List<Sql> conditions = new ArrayList<>();
    if (written != null) {
      conditions.add(Sql.of(new XminHorizon(written.horizon()).writtenSince()));
    }
    Expression where = dataset.spec().subset().where();
    if (where != null) {
      conditions.add(where.sql());
    }
    return conditions.isEmpty() ? null : Sql.join(" and ", conditions);
  }

  private TableLayout layout(List<Condition> tenancy, Collection<Condition> filters)
      throws SQLException {
    Relation relation = dataset.relation();
    boolean mayHideRows = relation.rowSecurity() || relation.view();
    boolean confined = !mayHideRows || columnsShowOwner(tenancy);
    boolean holdsNames = dataset.columns().stream().anyMatch(Column::holdsNames);
    List<String> searchPath = holdsNames ? SearchPath.of(connection) : null;
    Money money =
        dataset.columns().stream().anyMatch(Column::holdsMoney) ? description.money() : null;
    return new TableLayout(
        dataset.columns().stream().map(SelectionResolver::shape).toList(),
        dataset.key().stream().map(Column::name).toList(),
        tenancy.stream().map(Condition::asRestriction).toList(),
        filters.stream().map(Condition::asRestriction).toList(),
        confined,
        dataset.spec().changes() == null ? null : dataset.changedAt().name(),
        money == null ? null : money.sample(),
        dataset.stampZone(),
        description.filter() == null ? null : description.filter().where(),
        searchPath,
        Masking.describe(dataset));
  }

  /** Whether a sink could tell the caller's rows from those of other callers by their columns. */
  private boolean columnsShowOwner(List<Condition> tenancy) {
    Identity caller = query.caller();
    if (caller.tenant() != null) {
      return dataset.spec().tenancy().tenantColumn() != null;
    }
    return caller.environment() == null || !tenancy.isEmpty();
  }

  private static TableLayout.Shape shape(Column column) {
    return new TableLayout.Shape(
        column.name(),
        column.declaredType(),
        column.base().spelling(),
        column.base().builtIn(),
        column.collation(),
        column.locale(),
        column.nondeterministic(),
        column.labels().isEmpty() ? null : column.labels());
  }
}
