package io.pagekeel.internal.activities.sink.table;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Layout;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.keyset.Operator;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How a listing's rows fit the target table as it is now. In SQL the table is {@code t}, and the
 * rows on their way to it are {@code s}.
 *
 * @param columns the target's, in the source's order
 * @param key the source's key; empty if it has none, or does not serve it
 * @param uniqueKey that key, with any tenancy columns that a unique index has beside it; empty if
 *     no index has it
 */
public record Mapping(
    Layout layout,
    Relation table,
    TableTraits traits,
    List<Column> columns,
    List<Column> key,
    List<String> uniqueKey,
    List<Condition> tenancy,
    List<Condition> filters) {
  /** What a job asks of its target. */
  public record Needs(
      boolean key, boolean uniqueKey, boolean writes, boolean ownRows, boolean filters) {}

  /** Names every mismatch at once. */
  public static Mapping of(Connection connection, String name, Layout layout, Needs needs)
      throws SQLException {
    checkSource(layout, needs);
    Relation table = Catalogue.read(connection, name);
    TableTraits traits = TableTraits.of(connection, table);
    List<String> owners = layout.tenancy().stream().map(Layout.Restriction::column).toList();
    boolean keyed = !layout.key().isEmpty() && layout.names().containsAll(layout.key());
    List<String> unique =
        traits.indexes().stream()
            .filter(
                index ->
                    keyed
                        && index.unique()
                        && index.columns().containsAll(layout.key())
                        && index.columns().stream()
                            .allMatch(
                                column -> layout.key().contains(column) || owners.contains(column)))
            .map(TableTraits.Index::columns)
            .findFirst()
            .orElse(List.of());
    Mismatches mismatches = new Mismatches(connection, layout, table, traits);
    mismatches.refuseAny(needs.writes(), needs.uniqueKey() && unique.isEmpty());
    Function<String, Column> column = wanted -> table.exactColumn(wanted).orElseThrow();
    Function<List<Layout.Restriction>, List<Condition>> conditions =
        all ->
            all.stream()
                .filter(one -> layout.names().contains(one.column()))
                .map(
                    one ->
                        new Condition(
                            column.apply(one.column()), Operator.of(one.operator()), one.values()))
                .toList();
    Mapping mapping =
        new Mapping(
            layout,
            table,
            traits,
            layout.names().stream().map(column).toList(),
            keyed ? layout.key().stream().map(column).toList() : List.of(),
            unique,
            conditions.apply(layout.tenancy()),
            conditions.apply(layout.filters()));
    if (needs.filters()) {
      mismatches.refuseOtherOrders(mapping.filters());
    }
    return mapping;
  }

  /** Refuses a listing whose rows could not be told from others in any table. */
  static void checkSource(Layout layout, Needs needs) {
    if (needs.key() && layout.key().isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the source has no key, so its rows cannot be matched with the target's",
          "Name its \"key\", or use \"write: replace\" or \"write: append\".");
    }
    if (needs.ownRows() && !layout.confined()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "no column shows the job's tenant, so it cannot tell its own rows in the target from"
              + " others",
          "Set the dataset's \"tenant_column\", or read as a client that has no tenant.");
    }
    List<String> absent =
        Stream.of(
                layout.key().stream().filter(unused -> needs.key()),
                layout.tenancy().stream()
                    .map(Layout.Restriction::column)
                    .filter(unused -> needs.ownRows()),
                layout.filters().stream()
                    .map(Layout.Restriction::column)
                    .filter(unused -> needs.filters()))
            .flatMap(Function.identity())
            .distinct()
            .filter(column -> !layout.names().contains(column))
            .toList();
    if (!absent.isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the dataset does not serve "
              + Sql.identifiers(absent)
              + ", so the job cannot tell its rows in the target by their key, tenant and filters",
          "Add that to the dataset's \"columns\".");
    }
  }

  public String name() {
    return table.name();
  }

  /** True of the job's rows. */
  public Sql inScope() {
    return Condition.all(conditions());
  }

  /**
   * Without statistics, PostgreSQL takes the job's rows for a handful, and sorts them all for each
   * range of keys. It skips a table that the role does not own.
   */
  public Mapping analyzedIfNever(Connection connection) throws SQLException {
    if (!conditions().isEmpty()
        && !Sql.of(
                "select from pg_stats where format('%I.%I', schemaname, tablename) = ? limit 1",
                name())
            .exists(connection)) {
      Sql.of("analyze (skip_locked) " + name()).run(connection);
    }
    return this;
  }

  public List<Condition> conditions() {
    return Stream.concat(tenancy.stream(), filters.stream()).toList();
  }

  /** True where {@code s} and {@code t} agree in {@code names}. */
  public String same(List<String> names) {
    return same(names, "t");
  }

  public String same(List<String> names, String alias) {
    return names.stream()
        .map(name -> table.exactColumn(name).orElseThrow())
        .map(column -> column.expression(alias) + " = " + column.expression("s"))
        .collect(joining(" and "));
  }

  /** The key of {@code alias}, as an array of text. */
  public String keyText(String alias) {
    return key.stream()
        .map(column -> alias + "." + Sql.identifier(column.name()) + "::text collate \"C\"")
        .collect(joining(", ", "array[", "]"));
  }

  /** Puts the operators of extension types in reach, for the rest of the transaction. */
  public Mapping reachingItsTypes(Connection connection) throws SQLException {
    Database.extendSearchPath(connection, table.typeSchemas());
    return this;
  }
}
