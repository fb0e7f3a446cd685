package io.pagekeel.internal.starter.config.source;

import io.pagekeel.internal.activities.apis.listing.ItemMapping;
import io.pagekeel.internal.activities.apis.listing.ListingRun;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.job.Repair;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.workflows.JobId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The keys under {@code to} that say which rows of a table an API's items stand for: {@code
 * filters}, {@code immutable}, {@code tenant_column} and {@code environment_column}.
 */
record TargetRowsConfig(JobEntry job) {
  static final String[] KEYS = {"filters", "immutable", "tenant_column", "environment_column"};

  private static final List<String> OWNERS = List.of(JobId.TENANT, JobId.ENVIRONMENT);

  /** Adds the columns of the tenant and the environment that the job does not map. */
  ItemMapping withOwners(ItemMapping items) {
    ItemMapping all = items;
    for (String owner : OWNERS) {
      if (columnOf(owner).isSet()) {
        all =
            all.withConstant(
                columnOf(owner).text(), new RequestArguments(job).valueOf(owner).orElse(""));
      }
    }
    return all;
  }

  /** The tenant and the environment, if the job fills their columns itself. */
  List<String> ownersThatItemsLack() {
    return OWNERS.stream()
        .filter(owner -> columnOf(owner).isSet())
        .filter(owner -> !job.to().get("columns").entries().containsKey(columnOf(owner).text()))
        .toList();
  }

  /** Refuses a job whose runs could take each other's rows for their own. */
  ListingRun read(ItemMapping items) {
    ParametersConfig parameters = new ParametersConfig(job);
    RowOwner owner = parameters.owner();
    List<TableLayout.Restriction> tenancy = tenancy();
    List<TableLayout.Restriction> filters = filters(items.columns().keySet());
    refuseUnknownImmutable(items.columns().keySet());
    if (job.write() == WriteMode.REPLACE || job.repair() != Repair.NEVER) {
      refuseIfMovedItemsLookDeleted("would delete its row");
    }
    return new ListingRun(
        owner.tenant(), owner.environment(), tenancy, filters, parameters.isComplete());
  }

  private List<TableLayout.Restriction> tenancy() {
    List<TableLayout.Restriction> tenancy = new ArrayList<>();
    for (String owner : OWNERS) {
      Setting column = columnOf(owner);
      if (column.isSet()) {
        new RequestArguments(job)
            .valueOf(owner)
            .ifPresent(
                value -> tenancy.add(restriction(column.text(), Operator.EQUAL, List.of(value))));
      } else if (sharesTableBy(owner)) {
        throw column.error(
            "is missing, so the job could not tell the rows of its " + owner + " from others'",
            "Name the table's column that holds the "
                + owner
                + ". If \"columns\" does not map it, the job fills it.");
      }
    }
    return tenancy;
  }

  /**
   * Whether the job matches rows in a table that may hold those of other tenants, or of other
   * environments.
   */
  private boolean sharesTableBy(String owner) {
    if (!job.to().get("table").isSet() || job.write() == WriteMode.APPEND) {
      return false;
    }
    ParametersConfig parameters = new ParametersConfig(job);
    if (parameters.runsAsCaller()) {
      return parameters.varying().contains(owner);
    }
    return owner.equals(JobId.TENANT)
        ? parameters.owner().tenant() != null
        : parameters.owner().environment() != null
            && job.endpoint().clients().oneTenantHasSeveralEnvironments();
  }

  private Setting columnOf(String owner) {
    return job.to().get(owner + "_column");
  }

  private List<TableLayout.Restriction> filters(Set<String> columns) {
    boolean judgesOtherRows =
        job.mode() == GroupSettings.Mode.RECONCILE || job.write() == WriteMode.REPLACE;
    if (!judgesOtherRows) {
      job.to()
          .refuse(
              "has no effect without \"mode: reconcile\" or \"write: replace\"",
              "filters",
              "immutable");
      return List.of();
    }
    Setting written = job.to().get("filters");
    List<String> parameters = new ParametersConfig(job).names();
    Map<String, Setting> filters = new TreeMap<>(written.entries());
    for (String parameter : parameters) {
      if (!filters.containsKey(parameter) && !columns.contains(parameter)) {
        throw job.get("parameters")
            .error(
                "has \""
                    + parameter
                    + "\", which restricts no column of the table, so a run would take the rows of"
                    + " other runs for extra",
                "Say which rows it stands for under \"to\", as in filters: {"
                    + parameter
                    + ": {column: created_at, op: \">=\"}}.");
      }
      filters.putIfAbsent(parameter, written.get(parameter));
    }
    return filters.entrySet().stream()
        .flatMap(filter -> filter(filter.getKey(), filter.getValue(), columns).stream())
        .toList();
  }

  /** Empty for a parameter, while the job is read without a run. */
  private Optional<TableLayout.Restriction> filter(
      String name, Setting filter, Set<String> columns) {
    String column = filter.get("column").as(Function.identity(), name);
    if (!columns.contains(column)) {
      throw filter.error(
          "is on \"" + column + "\", which is not among the job's \"columns\"",
          Suggestions.suggest(column, columns));
    }
    Operator operator = filter.get("op").as(Parsers.oneOf(Operator.class), Operator.EQUAL);
    if (!new ParametersConfig(job).names().contains(name)) {
      return Optional.of(restriction(column, operator, fixedValues(filter, operator)));
    }
    filter.refuse("is given by the parameter of that name", "value");
    if (operator == Operator.IN || operator == Operator.IS_NULL) {
      throw filter
          .get("op")
          .error(
              "is for a filter that has a \"value\"",
              "Compare a parameter with =, <, <=, > or >=.");
    }
    return new RequestArguments(job)
        .valueOf(name)
        .map(value -> restriction(column, operator, List.of(value)));
  }

  private static List<String> fixedValues(Setting filter, Operator operator) {
    Setting value = filter.get("value");
    if (value.items().isEmpty()) {
      throw filter.error(
          "is none of the job's parameters, and has no \"value\"",
          "Name it as the parameter is named, or give it a value.");
    }
    return switch (operator) {
      case IN -> value.items().stream().map(Setting::text).toList();
      case IS_NULL -> List.of(value.as(Parsers::flag) ? "t" : "f");
      default -> List.of(value.text());
    };
  }

  private static TableLayout.Restriction restriction(
      String column, Operator operator, List<String> values) {
    return new TableLayout.Restriction(column, operator.toString(), values);
  }

  private void refuseUnknownImmutable(Set<String> columns) {
    Setting immutable = job.to().get("immutable");
    for (String column : immutable.names()) {
      if (!columns.contains(column)) {
        throw immutable.error(
            "has \"" + column + "\", which is not among the job's \"columns\"",
            Suggestions.suggest(column, columns));
      }
    }
  }

  /**
   * A listing lacks an item that has left the filters just as it lacks a deleted one. Only {@code
   * one} tells them apart.
   *
   * @param harm what the job would then do, for the message
   */
  void refuseIfMovedItemsLookDeleted(String harm) {
    if (job.from().get("one").isSet()) {
      return;
    }
    Set<String> names = new TreeSet<>(job.to().get("filters").entries().keySet());
    names.addAll(new ParametersConfig(job).names());
    for (String name : names) {
      Setting filter = job.to().get("filters").get(name);
      String column = filter.get("column").as(Function.identity(), name);
      if (canLeave(filter, column)) {
        throw job.to()
            .error(
                "has a filter on \""
                    + column
                    + "\". An item that changes there is no longer listed, like a deleted one, and"
                    + " a run "
                    + harm,
                "If an item never changes there, add \"immutable: ["
                    + column
                    + "]\" under \"to\". Otherwise use \"mode: reconcile\" with \"one\", or list"
                    + " every item.");
      }
    }
  }

  /**
   * Whether an item that passes the filter may later fail it. Every item has a value in {@code
   * match}.
   */
  private boolean canLeave(Setting filter, String column) {
    boolean asksForAKey =
        filter.get("op").as(Parsers.oneOf(Operator.class), Operator.EQUAL) == Operator.IS_NULL
            && job.to().get("match").names().contains(column);
    return !asksForAKey && !job.to().get("immutable").names().contains(column);
  }
}
