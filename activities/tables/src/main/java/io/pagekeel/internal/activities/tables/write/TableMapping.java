package io.pagekeel.internal.activities.tables.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.SearchPath;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.value.Money;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a listing's rows fit the target table as it is now. In SQL the table is {@code t}, and the
 * rows on their way to it are {@code s}.
 *
 * @param columns the target's, in the source's order
 * @param key the source's key; empty if it has none, or does not serve it
 * @param where the dataset's, if the job must apply it here
 */
public record TableMapping(
    TableLayout layout,
    Relation table,
    TableTraits traits,
    List<Column> columns,
    List<Column> key,
    RowMatching matching,
    List<Condition> tenancy,
    List<Condition> filters,
    @Nullable Sql where) {

  /** Names every mismatch at once. */
  public static TableMapping of(
      Connection connection, String name, TableLayout layout, TargetUse use) throws SQLException {
    use.checkSource(layout);
    boolean replaces = use.replaces();
    Relation table = Catalogue.read(connection, name);
    TableTraits traits = TableTraits.of(connection, table);

    boolean keyed = layout.servesKey();
    int serverVersion = connection.getMetaData().getDatabaseMajorVersion();
    boolean keepsRows =
        (replaces && traits.referenced())
            || (use == TargetUse.REPLACE_IN_PLACE && keyed)
            || use == TargetUse.CORRECT;
    RowMatching matching = RowMatching.of(layout, table, traits, keepsRows, serverVersion);
    SchemaMismatches mismatches = new SchemaMismatches(connection, layout, table, traits);
    mismatches.refuseAny(use.inserts(), use.needsUniqueKey() && !matching.exists());
    mismatches.refuseOtherMoney();
    if (replaces && !matching.exists()) {
      mismatches.refuseCascade();
    }
    TargetConditions conditions = new TargetConditions(table, layout, use.needsFilters());
    TableMapping mapping =
        new TableMapping(
            layout,
            table,
            traits,
            columns(table, layout.names()),
            keyed ? columns(table, layout.key()) : List.of(),
            matching,
            conditions.of(layout.tenancy()),
            conditions.of(layout.filters()),
            use.needsFilters() ? TargetWhere.on(connection, table, layout) : null);
    if (ListingWindow.isIn(layout)) {
      new ListingWindow(connection, mapping.reachingItsTypes(connection)).check();
    } else if (use.needsFilters()) {
      mismatches.refuseOtherOrders(mapping.filters());
    }
    return mapping;
  }

  private static List<Column> columns(Relation table, List<String> names) {
    return names.stream().map(name -> table.exactColumn(name).orElseThrow()).toList();
  }

  public String name() {
    return table.name();
  }

  /** The table without its children by inheritance, whose rows are not the job's to change. */
  public String ownName() {
    return traits.heirs() ? "only " + name() : name();
  }

  /** True of the job's rows. */
  public Sql inScope() {
    List<Sql> predicates = new ArrayList<>(List.of(Condition.all(conditions())));
    if (where != null) {
      predicates.add(where);
    }
    return Sql.join(" and ", predicates);
  }

  public TableLayout.Shape source(Column column) {
    return layout.columns().get(layout.names().indexOf(column.name()));
  }

  /** The columns that the job gives values for. */
  public List<String> written() {
    return layout.names().stream().filter(name -> !traits.computed().contains(name)).toList();
  }

  /**
   * The columns that name a row in messages: the source's key, or else those that it is matched by.
   */
  public List<String> naming() {
    return key.isEmpty() ? matching.columns() : layout.key();
  }

  /** Takes the values of {@link #naming}. */
  public String describeRow(List<String> values) {
    if (naming().isEmpty()) {
      return "a row";
    }
    return "the row with (" + String.join(", ", naming()) + ") = " + Json.write(values);
  }

  /** Whether the table holds whatever its statements accept, so that nothing need be read back. */
  public boolean isPlain() {
    if (traits.interferes() || traits.heirs()) {
      return false;
    }
    return !matching.exists()
        || (matching.byConflict() && !matching.mayMerge() && !table.rowSecurity());
  }

  /** The values of {@link #naming} among a row's, which are in the source's order. */
  public Key keyOf(List<@Nullable String> values) {
    List<@Nullable String> found = new ArrayList<>();
    naming().forEach(name -> found.add(values.get(layout.names().indexOf(name))));
    return new Key(found);
  }

  /** Whether two keys that the source tells apart may be one to the target. */
  public boolean keysMayMerge() {
    return key.stream().anyMatch(column -> !TypeCompatibility.keepsApart(column, source(column)));
  }

  public PagekeelException merged(List<String> values) {
    return ErrorCode.KEY_TAKEN.error(
        name()
            + " takes "
            + describeRow(values)
            + " for another row of the source, so one of them would be lost",
        "Give the target's key columns the source's types and collations, or remove one of the two"
            + " rows from the source. Then run the job with --restart.");
  }

  /** Makes other transactions that call this for the table wait until this one ends. */
  public void takeTurn(Connection connection) throws SQLException {
    Sql.of("select pg_advisory_xact_lock(hashtext('pagekeel write'), hashtext(?))", name())
        .run(connection);
  }

  /**
   * Without statistics, PostgreSQL takes the job's rows for a handful, and sorts them all for each
   * range of keys. It skips a table that the role does not own.
   */
  public TableMapping analyzedIfNever(Connection connection) throws SQLException {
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
    return same(names, alias, "s");
  }

  /** The key of {@code alias}, as an array of text. */
  public String keyText(String alias) {
    return texts(naming(), alias);
  }

  public static String texts(List<String> names, String alias) {
    return names.stream()
        .map(name -> alias + "." + Sql.identifier(name) + "::text collate \"C\"")
        .collect(joining(", ", "array[", "]::text[]"));
  }

  /**
   * The values of {@code alias}, as an array of text that reads back to them. A cast to text would
   * drop the spaces that end a bpchar.
   */
  public String values(String alias) {
    return layout.names().stream()
        .map(name -> alias + "." + Sql.identifier(name))
        .map(
            column ->
                "case num_nulls(%1$s) when 0 then concat(%1$s) collate \"C\" end".formatted(column))
        .collect(joining(", ", "array[", "]::text[]"));
  }

  /** These columns of {@code alias} as one text, since not every type has an equality. */
  public static String rowText(List<String> names, String alias) {
    return names.stream()
        .map(name -> alias + "." + Sql.identifier(name))
        .collect(joining(", ", "row(", ")::text"));
  }

  /** True where {@code t} and {@code other} differ in {@code names}. */
  public static String differs(List<String> names, String other) {
    return "(" + rowText(names, "t") + " <> " + rowText(names, other) + ")";
  }

  /** The keys as a subquery with the key's columns and types, numbered from 1. */
  public Sql asTable(List<Key> keys) {
    List<Column> key = columns(table, naming());
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < key.size(); i++) {
      values.add(
          "(k ->> "
              + i
              + ")::"
              + key.get(i).base().sql()
              + " as "
              + Sql.identifier(key.get(i).name()));
    }
    return Sql.of(
        "(select "
            + values
            + ", pagekeel_place from jsonb_array_elements(?::jsonb) with ordinality e (k,"
            + " pagekeel_place))",
        Json.write(keys));
  }

  /**
   * Puts the operators of extension types in reach, and has money and names read as the source
   * spells them, for the rest of the transaction.
   */
  public TableMapping reachingItsTypes(Connection connection) throws SQLException {
    SearchPath.extend(connection, table.typeSchemas());
    if (layout.searchPath() != null && columns.stream().anyMatch(Column::holdsNames)) {
      SearchPath.putFirst(connection, layout.searchPath());
    }
    if (columns.stream().anyMatch(Column::holdsMoney)) {
      Money.setLocale(connection);
    }
    return this;
  }

  /** The columns that an overwrite sets. */
  public List<String> updated() {
    return written().stream().filter(name -> !traits.identities().contains(name)).toList();
  }

  /** What no overwrite may change: whose row it is, and the identities. */
  public List<String> fixed() {
    List<String> fixed = new ArrayList<>();
    for (Column column : columns) {
      String name = column.name();
      boolean isOwner = tenancy.stream().anyMatch(condition -> condition.column().equals(column));
      boolean ownersMayMerge =
          isOwner && column.collatable() && !TypeCompatibility.keepsApart(column, source(column));
      boolean isMatchedExactly = matching.columns().contains(name) && !ownersMayMerge;
      if (written().contains(name)
          && !isMatchedExactly
          && (isOwner || traits.identities().contains(name))) {
        fixed.add(name);
      }
    }
    return fixed;
  }

  /** True where the rows with these two aliases agree in {@code names}. */
  public String same(List<String> names, String one, String other) {
    return names.stream()
        .map(name -> table.exactColumn(name).orElseThrow())
        .map(column -> column.expression(one) + " = " + column.expression(other))
        .collect(joining(" and "));
  }

  /**
   * Whether the job's filters name its rows by their keys. The absence of those few is no sign of
   * an emptied source.
   */
  public boolean hasGivenKeys() {
    Set<Column> given =
        conditions().stream()
            .filter(condition -> condition.operator().equates())
            .map(Condition::column)
            .collect(toSet());
    return !key.isEmpty() && given.containsAll(key);
  }

  /** For a staging table, whose messages then name the table that its rows are meant for. */
  public TableMapping standingFor(String copy) {
    Relation named =
        new Relation(
            table.oid(),
            copy,
            table.database(),
            table.columns(),
            table.uniqueKeys(),
            table.rowSecurity(),
            table.kind(),
            table.hasChildren(),
            table.only(),
            table.hypertable());
    return new TableMapping(layout, named, traits, columns, key, matching, tenancy, filters, where);
  }

  /** The columns of {@code t} that rows are matched by, as a select list. */
  public String matchedColumns() {
    return matching.columns().stream()
        .map(name -> "t." + Sql.identifier(name))
        .collect(joining(", "));
  }

  /** True where the row with this alias has the key {@code d.key}, which is an array of text. */
  public String hasKey(String alias) {
    return IntStream.range(0, key.size())
        .mapToObj(
            i ->
                key.get(i).expression(alias)
                    + " = d.key["
                    + (i + 1)
                    + "]::"
                    + key.get(i).base().sql())
        .collect(joining(" and "));
  }

  /**
   * A digest of the values of the row with this alias. It is NULL where an outer join has found no
   * such row.
   */
  public String digest(String alias) {
    return "case when %s.xmin is not null then encode(sha256(textsend(%s::text)), 'base64') end"
        .formatted(alias, values(alias));
  }

  /** Whether a column by which rows are matched may be NULL in the target. */
  public boolean hasNullableKey() {
    return matching().columns().stream()
        .anyMatch(name -> table().exactColumn(name).orElseThrow().nullable());
  }
}
