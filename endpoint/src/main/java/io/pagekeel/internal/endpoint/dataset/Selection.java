package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.endpoint.fingerprint.RelationDescription;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshot;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.RelationVersion;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.SearchPath;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.keyset.Expression;
import io.pagekeel.internal.postgres.keyset.KeyText;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import io.pagekeel.internal.postgres.value.Money;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a dataset that one caller's query stands for.
 *
 * @param instant null unless they are read under a held snapshot
 * @param version the relation's under that snapshot
 */
public record Selection(
    RelationDescription description,
    Dataset dataset,
    Scope scope,
    KeysetSql sql,
    @Nullable SnapshotFacts instant,
    @Nullable RelationVersion version) {
  static Selection of(
      RelationDescription description, Dataset dataset, Query query, Connection connection)
      throws SQLException {
    DatasetSpec spec = dataset.spec();
    Identity caller = query.caller();
    List<Condition> conditions = new ArrayList<>();
    confine(dataset, caller, "tenant", spec.tenancy().tenantColumn(), caller.tenant())
        .ifPresent(conditions::add);
    confine(
            dataset,
            caller,
            "environment",
            spec.tenancy().environmentColumn(),
            caller.environment())
        .ifPresent(conditions::add);
    int owners = conditions.size();
    SortedMap<String, JsonNode> filters = new TreeMap<>();
    Map<String, Condition> byName = new HashMap<>();
    for (Map.Entry<String, JsonNode> given : new TreeMap<>(query.filters()).entrySet()) {
      Condition condition =
          Filters.normalize(dataset, given.getKey(), given.getValue(), connection);
      conditions.add(condition);
      byName.put(given.getKey(), condition);
      filters.put(given.getKey(), Filters.show(condition));
    }
    Relation relation = dataset.relation();
    boolean holdsNames = dataset.columns().stream().anyMatch(Column::holdsNames);
    List<String> searchPath = holdsNames ? SearchPath.of(connection) : null;
    TableLayout layout =
        layout(
            description,
            dataset,
            caller,
            conditions.subList(0, owners),
            conditions.subList(owners, conditions.size()),
            searchPath);
    List<String> shown =
        new ArrayList<>(
            conditions.stream().map(c -> c.column().name() + " " + c.operator()).toList());
    for (Condition limit : window(dataset, query.reading(), connection)) {
      conditions.add(limit);
      shown.add(limit.column().name() + " " + limit.operator() + " " + limit.values().get(0));
    }
    shown.addAll(subset(dataset, layout.masks()));
    ReadMode.WrittenSince written = query.reading().writtenSince();
    if (written != null) {
      shown.add("written since " + written.horizon());
    }
    if (query.keys().stream().anyMatch(key -> key.values().size() != dataset.order().size())) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "each of \"keys\" needs one value for each of " + dataset.order(),
          "Correct them and call again.");
    }
    Scope scope =
        new Scope(
                spec.name(),
                relation.database(),
                relation.name(),
                dataset.order().stream().map(SortColumn::toString).toList(),
                dataset.order().stream().map(sort -> sort.column().collation()).toList(),
                dataset.columns().stream()
                    .map(c -> new Scope.Field(c.name(), c.declaredType()))
                    .toList(),
                !spec.columns().isEmpty(),
                written == null ? spec.paging() : Consistency.LIVE,
                caller.tenant(),
                caller.environment(),
                filters,
                shown,
                layout,
                SourceFingerprints.of(description, dataset, query, conditions, connection))
            .narrowedTo(query.keys());
    query.onScope().accept(scope);
    SpanLimits.refuseBackwards(byName, connection);
    Optional<DatasetSpec.MaxSpan> span = spec.access().spanFor(caller);
    if (span.isPresent()) {
      SpanLimits.check(span.get(), byName, connection);
    }
    return new Selection(
        description,
        dataset,
        scope,
        new KeysetSql(
            relation.from(), dataset.order(), conditions, query.keys(), where(spec, written)),
        null,
        null);
  }

  Selection under(HeldSnapshot snapshot, RelationVersion seen) {
    return new Selection(
        description, dataset, scope, sql, snapshot.facts(ChangeCounter.version(this, seen)), seen);
  }

  private static @Nullable Sql where(DatasetSpec spec, ReadMode.@Nullable WrittenSince written) {
    List<Sql> conditions = new ArrayList<>();
    if (written != null) {
      conditions.add(Sql.of(new XminHorizon(written.horizon()).writtenSince()));
    }
    Expression where = spec.subset().where();
    if (where != null) {
      conditions.add(where.sql());
    }
    return conditions.isEmpty() ? null : Sql.join(" and ", conditions);
  }

  /** The dataset's {@code where}, {@code exclude} and masks, as a scope shows them. */
  private static List<String> subset(Dataset dataset, TableLayout.@Nullable Masks masks) {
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

  private static List<Condition> window(Dataset dataset, ReadMode reading, Connection connection)
      throws SQLException {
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

  private static TableLayout layout(
      RelationDescription description,
      Dataset dataset,
      Identity caller,
      List<Condition> tenancy,
      List<Condition> filters,
      @Nullable List<String> searchPath) {
    Relation relation = dataset.relation();
    boolean mayHideRows = relation.rowSecurity() || relation.view();
    boolean confined = !mayHideRows || columnsShowOwner(dataset, caller, tenancy);
    Money money =
        dataset.columns().stream().anyMatch(Column::holdsMoney) ? description.money() : null;
    return new TableLayout(
        dataset.columns().stream().map(Selection::shape).toList(),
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

  /**
   * Tells row-level security who is calling, and puts the operators of extension types in reach.
   */
  static Database.Session session(
      RelationDescription description, DatasetSpec spec, Identity caller) {
    Map<String, String> settings = new HashMap<>(spec.subset().masking().settings());
    settings.put(spec.tenancy().tenantSetting(), requireNonNullElse(caller.tenant(), ""));
    settings.put(spec.tenancy().environmentSetting(), requireNonNullElse(caller.environment(), ""));
    if (description.money() != null) {
      settings.put(Money.SETTING, description.money().locale());
    }
    return new Database.Session(settings, description.relation().typeSchemas());
  }

  public SourceFingerprint pin() {
    return requireNonNull(scope.pin());
  }

  private static Optional<Condition> confine(
      Dataset dataset,
      Identity caller,
      String what,
      @Nullable String column,
      @Nullable String value) {
    if (column == null) {
      return Optional.empty();
    }
    if (value == null) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \""
              + dataset.spec().name()
              + "\" is divided by "
              + what
              + ", and client \""
              + caller.client()
              + "\" has none",
          "Use a client that has \"" + what + "\" set.");
    }
    return Optional.of(
        new Condition(dataset.relation().column(column), Operator.EQUAL, List.of(value)));
  }

  /**
   * How many rows the planner expects, or 0 for a caller that may not see all the table's rows. The
   * statistics cover every tenant's, and a plan shows both this number and the ranges that it leads
   * to.
   */
  public long estimate(Connection connection) throws SQLException {
    if (scope().tenant() != null
        || scope().environment() != null
        || dataset.relation().rowSecurity()) {
      return 0;
    }
    return estimateForOperator(connection);
  }

  /** How many rows the planner expects, going by the statistics of the whole table. */
  public long estimateForOperator(Connection connection) throws SQLException {
    String plan =
        sql.unordered().wrap("explain ", "").list(connection, row -> row.getString(1)).get(0);
    Matcher rows = Pattern.compile(" rows=(\\d{1,18}) width=\\d+\\)$").matcher(plan);
    return rows.find() ? Long.parseLong(rows.group(1)) : 0;
  }

  /** Runs one of {@link KeysetSql}'s statements that select a key. */
  public Optional<Key> key(Connection connection, Sql statement) throws SQLException {
    return sql.key(connection, statement);
  }

  /** Refuses a key from a caller unless PostgreSQL can read it as the sort columns. */
  public void checkKey(Connection connection, String argument, Key key) throws SQLException {
    List<SortColumn> order = dataset.order();
    if (key.values().size() != order.size()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"" + argument + "\" needs one value for each of " + order,
          "Pass last_key or until from an earlier page, unchanged.");
    }
    for (int i = 0; i < order.size(); i++) {
      String value = key.values().get(i);
      if (value != null) {
        Column column = order.get(i).column();
        Filters.asColumn(connection, argument, column, List.of(KeyText.read(column, value)));
      }
    }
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

  /** Whether a sink could tell the caller's rows from those of other callers by their columns. */
  private static boolean columnsShowOwner(
      Dataset dataset, Identity caller, List<Condition> tenancy) {
    if (caller.tenant() != null) {
      return dataset.spec().tenancy().tenantColumn() != null;
    }
    return caller.environment() == null || !tenancy.isEmpty();
  }

  public long count(Connection connection, @Nullable Long atMost) throws SQLException {
    return Sql.format(
            "select count(*) from (%s limit %s) w",
            sql.unordered(), atMost == null ? "all" : atMost)
        .number(connection);
  }
}
