package io.pagekeel.internal.starter.setup;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Grouping;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Reference;
import io.pagekeel.internal.postgres.catalogue.TableFacts;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Operator;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Chooses the filters, orders, groups and measures that an agent is likely to want of a table, by
 * its columns' names and types.
 */
final class GeneratedDataset {
  private static final Pattern NAME = Pattern.compile("(?i).*(name|title|subject|label|e_?mail)");
  private static final Pattern CATEGORY =
      Pattern.compile("(?i)(.*_)?(status|state|type|kind|category|currency|country)");
  private static final Pattern AMOUNT =
      Pattern.compile("(?i)(.*_)?(amount|total|quantity|qty|count|cents|price|cost|balance)");
  private static final Pattern LAST_CHANGE = Pattern.compile("(?i).*(update|modif|chang|sync).*");
  private static final Pattern IDENTIFIER = Pattern.compile("(?i:(.*_)?id)|.*[a-z]I[dD]");

  /** Each filter costs every conversation tokens. */
  private static final int MAX_FILTERS = 30;

  private static final int MAX_MEASURED_COLUMNS = 10;

  private final Dataset dataset;
  private final TableFacts facts;
  private final Set<String> foreignKeys;
  private final Map<String, String> filters = new LinkedHashMap<>();
  private final Map<String, String> groups = new LinkedHashMap<>();
  private final Map<String, String> measures = new LinkedHashMap<>();

  /** Takes a dataset that has no more than its table and the columns that it excludes. */
  GeneratedDataset(Dataset dataset, TableFacts facts, List<Reference> references) {
    this.dataset = dataset;
    this.facts = facts;
    this.foreignKeys =
        ViewReview.isView(dataset.relation())
            ? columns(GeneratedDataset::looksLikeForeignKey).stream()
                .map(Column::name)
                .collect(toSet())
            : references.stream()
                .flatMap(reference -> reference.columns().stream())
                .collect(toSet());
    chooseFilters();
    if (dataset.spec().name().length() <= DatasetSpec.LONGEST_AGGREGATED_NAME) {
      chooseGroups();
      chooseMeasures();
    }
  }

  boolean aggregates() {
    return !groups.isEmpty() || !measures.isEmpty();
  }

  /** The lines that follow the dataset's {@code table}. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    comment("").ifPresent(text -> lines.add("description: " + text));
    addSection(lines, "filters", filters);
    newest()
        .ifPresent(
            time ->
                lines.add(
                    "orders: {newest: ["
                        + YamlText.scalar(
                            spelled(time) + (time.nullable() ? " desc nulls last" : " desc"))
                        + "]}"));
    addSection(lines, "group_by", groups);
    addSection(lines, "measures", measures);
    return lines;
  }

  private static void addSection(List<String> lines, String key, Map<String, String> members) {
    if (!members.isEmpty()) {
      lines.add(key + ":");
      members.forEach((name, value) -> lines.add("  " + YamlText.scalar(name) + ": " + value));
    }
  }

  private void chooseFilters() {
    columns(column -> isKey(column) || foreignKeys.contains(column.name()))
        .forEach(column -> filter(column, "", Operator.EQUAL));
    columns(column -> isText(column) && NAME.matcher(column.name()).matches())
        .forEach(column -> filter(column, "_contains", Operator.CONTAINS));
    columns(column -> isCategory(column) && !isKey(column) && !foreignKeys.contains(column.name()))
        .forEach(column -> filter(column, "", Operator.EQUAL));
    for (Column time : columns(column -> column.valueType().isDate())) {
      filter(time, "_from", Operator.AT_LEAST);
      filter(time, "_before", Operator.LESS);
      if (time.nullable()) {
        filter(time, "_is_null", Operator.IS_NULL);
      }
    }
    for (Column amount : columns(this::isAmount)) {
      if (filters.size() + 2 <= MAX_FILTERS) {
        filter(amount, "_min", Operator.AT_LEAST);
        filter(amount, "_max", Operator.AT_MOST);
      }
    }
  }

  private void filter(Column column, String ending, Operator operator) {
    if (filters.size() == MAX_FILTERS) {
      return;
    }
    String name =
        freeName(
            column.name() + ending,
            taken -> filters.containsKey(taken) || DatasetTools.ARGUMENT_NAMES.contains(taken));
    StringJoiner keys = members(name, column);
    if (operator != Operator.EQUAL) {
      keys.add("op: " + YamlText.scalar(operator.toString()));
    }
    comment(column.name()).ifPresent(text -> keys.add("description: " + text));
    filters.put(name, keys.toString());
  }

  private void chooseGroups() {
    newest()
        .ifPresent(
            time -> {
              for (Grouping.Period period :
                  List.of(Grouping.Period.DAY, Grouping.Period.MONTH, Grouping.Period.YEAR)) {
                groups.put(
                    period.toString(),
                    "{column: " + YamlText.scalar(spelled(time)) + ", by: " + period + "}");
              }
            });
    for (Column column :
        columns(column -> isCategory(column) || foreignKeys.contains(column.name()))) {
      String name = freeName(column.name(), this::isInAggregate);
      groups.put(name, members(name, column).toString());
    }
  }

  private void chooseMeasures() {
    for (Column column : columns(this::isAmount).stream().limit(MAX_MEASURED_COLUMNS).toList()) {
      String spelled = YamlText.scalar(spelled(column));
      measures.put(
          freeName("total_" + column.name(), this::isInAggregate), "{sum: " + spelled + "}");
      measures.put(
          freeName("average_" + column.name(), this::isInAggregate), "{avg: " + spelled + "}");
    }
  }

  private boolean isInAggregate(String name) {
    return name.equals(QueryOptions.COUNT)
        || groups.containsKey(name)
        || measures.containsKey(name);
  }

  /** The time that best says how old a row is: one that every row has, and that no update moves. */
  private Optional<Column> newest() {
    return columns(column -> column.valueType().isDate()).stream()
        .min(
            Comparator.comparing((Column column) -> LAST_CHANGE.matcher(column.name()).matches())
                .thenComparing(Column::nullable)
                .thenComparing(Column::number));
  }

  /** A view declares no keys, so its column named id is taken for one. */
  private boolean isKey(Column column) {
    if (ViewReview.isView(dataset.relation())) {
      return looksLikeId(column) && !looksLikeForeignKey(column);
    }
    return dataset.relation().uniqueKeys().stream()
        .anyMatch(key -> key.columns().contains(column.name()));
  }

  private static boolean looksLikeForeignKey(Column column) {
    return looksLikeId(column) && !column.name().equalsIgnoreCase("id");
  }

  private static boolean looksLikeId(Column column) {
    ValueType type = column.valueType();
    boolean canBeCompared =
        type.is(ValueType.Kind.INTEGER)
            || type.is(ValueType.Kind.DECIMAL)
            || isText(column)
            || column.base().name().equals("uuid");
    return canBeCompared && IDENTIFIER.matcher(column.name()).matches();
  }

  private static boolean isText(Column column) {
    return column.valueType().is(ValueType.Kind.TEXT) && column.collatable();
  }

  private static boolean isCategory(Column column) {
    boolean isEnum = !column.labels().isEmpty() && !column.valueType().array();
    return isEnum
        || column.valueType().is(ValueType.Kind.BOOLEAN)
        || (isText(column) && CATEGORY.matcher(column.name()).matches());
  }

  private boolean isAmount(Column column) {
    if (isKey(column)
        || foreignKeys.contains(column.name())
        || IDENTIFIER.matcher(column.name()).matches()) {
      return false;
    }
    ValueType type = column.valueType();
    boolean whole =
        type.is(ValueType.Kind.INTEGER)
            || (type.is(ValueType.Kind.DECIMAL) && column.base().name().equals("int8"));
    return whole
        ? AMOUNT.matcher(column.name()).matches()
        : type.is(ValueType.Kind.DECIMAL) || type.is(ValueType.Kind.FLOAT);
  }

  private List<Column> columns(Predicate<Column> wanted) {
    return dataset.columns().stream().filter(wanted).toList();
  }

  private Optional<String> comment(String column) {
    return Optional.ofNullable(facts.comments().get(column))
        .map(text -> YamlText.quoted(text.strip()));
  }

  /** A mapping that names the column, unless {@code name} does. */
  private static StringJoiner members(String name, Column column) {
    StringJoiner keys = new StringJoiner(", ", "{", "}");
    return name.equals(column.name())
        ? keys
        : keys.add("column: " + YamlText.scalar(spelled(column)));
  }

  /** As a configuration spells it. */
  static String spelled(Column column) {
    return column.name().matches("\\w+") ? column.name() : Sql.identifier(column.name());
  }

  private static String freeName(String wanted, Predicate<String> isTaken) {
    String plain = wanted.replaceAll("\\W+", "_");
    String stem = plain.substring(0, Math.min(plain.length(), 60));
    String name = stem;
    for (int n = 2; isTaken.test(name); n++) {
      name = stem + "_" + n;
    }
    return name;
  }
}
