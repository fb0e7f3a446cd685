package io.pagekeel.internal.starter.config.endpoint;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Masking;
import io.pagekeel.internal.endpoint.group.GroupSpec;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One entry of {@code datasets}. */
public final class DatasetConfig {
  private DatasetConfig() {}

  static void checkNames(String name, Setting dataset) {
    if (!name.matches("[\\w-]{1,59}")) {
      throw dataset.error("cannot name a tool", "Use up to 59 letters, digits, _ and -.");
    }

    QueryOptionsConfig.checkNames(name, dataset);

    dataset
        .get("filters")
        .entries()
        .forEach(
            (filterName, filter) -> {
              if (DatasetSpec.RESERVED_NAMES.contains(filterName)
                  || !filterName.matches("[\\w.-]{1,64}")) {
                throw filter.error(
                    "cannot name a filter",
                    "Use up to 64 letters, digits, _ and -, and none of "
                        + new TreeSet<>(DatasetSpec.RESERVED_NAMES)
                        + ".");
              }
            });
  }

  public static boolean isGroup(Setting dataset) {
    return dataset.get("tables").isSet();
  }

  static GroupSpec readGroup(
      String name,
      Setting dataset,
      Setting databases,
      ClientsConfig clients,
      Masking secret,
      boolean hasJobWithSchema) {
    if (name.length() > GroupSpec.MAX_NAME_LENGTH) {
      throw dataset.error(
          "has too long a name for a group",
          "Use up to " + GroupSpec.MAX_NAME_LENGTH + " characters.");
    }
    dataset.refuse(
        "is for a single table, and \"tables\" makes this dataset a group",
        "table",
        "columns",
        "order",
        "key",
        "filters",
        "max_span",
        "orders",
        "group_by",
        "measures");
    List<NamePattern> tables = patterns(dataset.get("tables"));
    if (tables.isEmpty()) {
      throw dataset.get("tables").error("is empty", "List patterns such as public.*.");
    }
    DatasetSpec shared =
        read(
            name,
            dataset,
            databases,
            clients,
            "",
            changes(dataset, ""),
            new DatasetSpec.Subset(null, List.of(), secret));
    return new GroupSpec(
        shared,
        tables,
        patterns(dataset.get("except")),
        SubsetConfig.ofGroup(dataset),
        dataset.get("changed_at").names(),
        dataset.get("full_schema").as(Parsers::flag, hasJobWithSchema));
  }

  /** Reads a group's {@code tables} or {@code except}. */
  public static List<NamePattern> patterns(Setting list) {
    return list.items().stream().flatMap(item -> item.as(Parsers::tablePatterns).stream()).toList();
  }

  static DatasetSpec read(
      String name, Setting dataset, Setting databases, ClientsConfig clients, Masking secret) {
    dataset.refuse("has no effect without \"tables\"", "except", "full_schema");
    Setting stamp = dataset.get("changed_at");
    if (!stamp.isSet()) {
      dataset.refuse("has no effect without \"changed_at\"", "changed_at_zone");
    }
    return read(
        name,
        dataset,
        databases,
        clients,
        dataset.get("table").text(),
        stamp.isSet() ? changes(dataset, stamp.text()) : null,
        SubsetConfig.ofTable(dataset, secret));
  }

  private static DatasetSpec.Changes changes(Setting dataset, String column) {
    return new DatasetSpec.Changes(
        column,
        dataset.get("changed_at_margin").as(Parsers::duration, DatasetSpec.Changes.USUAL_MARGIN),
        dataset.get("changed_at_zone").optional(Parsers::zone).orElse(null));
  }

  private static DatasetSpec read(
      String name,
      Setting dataset,
      Setting databases,
      ClientsConfig clients,
      String table,
      DatasetSpec.@Nullable Changes changes,
      DatasetSpec.Subset subset) {
    Map<String, DatasetSpec.Filter> filters = new LinkedHashMap<>();
    dataset
        .get("filters")
        .entries()
        .forEach(
            (filterName, filter) ->
                filters.put(
                    filterName,
                    new DatasetSpec.Filter(
                        filter.get("column").as(Function.identity(), filterName),
                        filter.get("op").as(Parsers.oneOf(Operator.class), Operator.EQUAL),
                        filter.get("description").optionalText(),
                        filter.get("required").as(Parsers::flag, false))));
    DatasetSpec.Access defaults = DatasetSpec.Access.DEFAULT;
    return new DatasetSpec(
        name,
        database(dataset.get("database"), databases),
        table,
        dataset.get("description").optionalText(),
        dataset.get("columns").names(),
        subset,
        dataset.get("order").names(),
        dataset.get("key").names(),
        tenancy(dataset),
        dataset.get("consistency").optional(Parsers.oneOf(Consistency.class)).orElse(null),
        filters,
        QueryOptionsConfig.read(dataset),
        new DatasetSpec.Access(
            clients.listedIn(dataset.get("clients")),
            dataset.get("max_page_size").as(Parsers.upTo(100_000), defaults.maxPageSize()),
            dataset.get("max_page_bytes").as(Parsers.upTo(1 << 20), defaults.maxPageBytes()),
            maxSpan(dataset.get("max_span"), dataset.get("filters"))),
        changes);
  }

  private static DatasetSpec.Tenancy tenancy(Setting dataset) {
    String tenant =
        dataset
            .get("tenant_setting")
            .as(DatasetConfig::customSetting, DatasetSpec.Tenancy.NONE.tenantSetting());
    String environment =
        dataset
            .get("environment_setting")
            .as(DatasetConfig::customSetting, DatasetSpec.Tenancy.NONE.environmentSetting());
    if (tenant.equalsIgnoreCase(environment)) {
      throw dataset.error("has one setting for both tenant and environment", "Give each its own.");
    }
    if (dataset.get("tenant_column").isSet()) {
      dataset.refuse("has no effect beside \"tenant_column\"", "shared");
    }
    return new DatasetSpec.Tenancy(
        dataset.get("tenant_column").optionalText(),
        dataset.get("environment_column").optionalText(),
        tenant,
        environment,
        dataset.get("shared").as(Parsers::flag, false),
        dataset
            .get("row_security")
            .as(Parsers.oneOf(DatasetSpec.RowSecurity.class), DatasetSpec.RowSecurity.REFUSE));
  }

  private static String customSetting(String text) {
    if (!text.matches("\\w+\\.[\\w.]+")) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "it is not the name of a custom setting",
          "Write it as the policies read it, such as app.tenant_id.");
    }
    return text;
  }

  private static DatasetSpec.@Nullable MaxSpan maxSpan(Setting span, Setting filters) {
    if (!span.isSet()) {
      return null;
    }
    for (String end : List.of("from", "to")) {
      String side = end.equals("from") ? ">" : "<";
      if (!filters.referredToBy(span.get(end)).get("op").as(String::strip, "=").startsWith(side)) {
        throw span.get(end)
            .error(
                "names a filter that does not bound that side",
                "Name one whose op is " + side + " or " + side + "=.");
      }
    }
    return new DatasetSpec.MaxSpan(
        span.get("from").text(),
        span.get("to").text(),
        span.get("limit").as(Parsers::duration),
        span.get("limit").text());
  }

  public static String database(Setting reference, Setting databases) {
    Set<String> known = databases.entries().keySet();
    if (reference.isSet()) {
      databases.referredToBy(reference);
      return reference.text();
    }
    if (known.size() != 1) {
      throw reference.error(
          "is missing",
          known.isEmpty() ? "Add its URL under \"databases\"." : "Name one of " + known + ".");
    }
    return known.iterator().next();
  }
}
