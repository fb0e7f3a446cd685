package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.RowHash;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import io.pagekeel.internal.postgres.value.RowEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as it can be read now.
 *
 * @param unserved the relation's columns whose real values no caller may have, masked ones included
 * @param order total, unless a declared key is false or a materialized dataset has none
 * @param key the columns that identify a row
 * @param provenUnique whether an index proves the order total, so that pages need not look for ties
 */
public record Dataset(
    DatasetSpec spec,
    Relation relation,
    List<Column> columns,
    Set<Column> unserved,
    List<SortColumn> order,
    List<Column> key,
    boolean provenUnique) {

  public static Dataset resolve(DatasetSpec spec, Relation relation) {
    List<Column> columns = ServedColumns.of(spec, relation);
    List<Column> key = key(spec, relation);
    boolean byKey = spec.consistency() != Consistency.MATERIALIZED;
    if (byKey && key.isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          relation.name() + lackOfKey(relation) + ", so paging could skip or repeat rows",
          "Name the columns that identify a row with \"key\" (--key), or read one instant of it"
              + " with \"consistency: materialized\" (--consistency materialized).");
    }
    // Looking a column up refuses a name that the relation lacks.
    Stream.concat(
            spec.tenancy().columns().stream(),
            spec.filters().values().stream().map(DatasetSpec.Filter::column))
        .forEach(relation::column);

    ServedColumns.refuseMasksOnKeys(spec, relation, key);
    checkSpan(spec, relation);
    checkChangedAt(spec, relation);
    spec.filters().forEach((name, filter) -> checkSearch(name, filter, relation));
    spec.queryOptions().check(relation);
    Set<Column> unserved =
        Set.copyOf(Sets.difference(Set.copyOf(relation.columns()), Set.copyOf(columns)));
    Dataset unordered = new Dataset(spec, relation, columns, unserved, List.of(), key, false);
    // Refuses now a named order that could not be used later.
    spec.queryOptions().orders().values().forEach(unordered::orderedBy);
    return unordered.orderedBy(spec.order());
  }

  /** This dataset in the order of terms such as {@code created_at desc}. */
  public Dataset orderedBy(List<String> terms) {
    List<SortColumn> total = Orders.total(terms, relation, key);
    if (spec.consistency() != Consistency.MATERIALIZED) {
      total.forEach(sort -> refuseComposite(sort.column()));
    }
    return sortedBy(total);
  }

  private Dataset sortedBy(List<SortColumn> total) {
    return new Dataset(
        spec, relation, columns, unserved, total, key, Orders.isProvenUnique(total, relation));
  }

  private static String lackOfKey(Relation relation) {
    boolean hasRowsOfHeirs =
        relation.kind() == 'r'
            && relation.hasChildren()
            && !relation.only()
            && !relation.hypertable();
    return hasRowsOfHeirs
        ? " has children by inheritance, whose rows no key of its own covers"
        : " has no primary key or other unique, NOT NULL key";
  }

  private static void checkSearch(String name, DatasetSpec.Filter filter, Relation relation) {
    Column column = relation.column(filter.column());
    if (filter.operator().searches() && !column.valueType().is(ValueType.Kind.TEXT)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the filter "
              + name
              + " looks for text in "
              + Sql.identifier(column.name())
              + " of "
              + relation.name()
              + ", which is a "
              + column.declaredType(),
          "Name a text column, or another \"op\".");
    }
  }

  /** The configured key, or else the relation's best unique key. Empty if it has none. */
  private static List<Column> key(DatasetSpec spec, Relation relation) {
    if (!spec.key().isEmpty()) {
      return spec.key().stream().map(relation::column).distinct().toList();
    }
    if (relation.uniqueKeys().isEmpty()) {
      return List.of();
    }
    return relation.uniqueKeys().get(0).columns().stream()
        .map(name -> relation.exactColumn(name).orElseThrow())
        .toList();
  }

  private static void refuseComposite(Column column) {
    if (column.base().composite()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "cannot page by " + Sql.identifier(column.name()) + ", which has a composite type",
          "Order by other columns, or by its fields through a view.");
    }
  }

  private static void checkChangedAt(DatasetSpec spec, Relation relation) {
    if (spec.changes() == null) {
      return;
    }
    Column stamp = relation.column(spec.changes().column());
    if (!spec.changes().fits(stamp)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "changed_at of dataset \""
              + spec.name()
              + "\" is a "
              + stamp.declaredType()
              + ", which names no instant",
          "Name a timestamptz column. For a timestamp column, set \"changed_at_zone\" to the zone"
              + " that it is written in, such as UTC.");
    }
  }

  private static void checkSpan(DatasetSpec spec, Relation relation) {
    DatasetSpec.MaxSpan span = spec.access().maxSpan();
    if (span == null) {
      return;
    }
    for (String filter : List.of(span.from(), span.to())) {
      Column column = relation.column(requireNonNull(spec.filters().get(filter)).column());
      if (!column.valueType().isDate()) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "max_span of dataset \""
                + spec.name()
                + "\" names the filter "
                + filter
                + ", whose column is a "
                + column.declaredType(),
            "Name two filters on a date or timestamp column.");
      }
    }
  }

  /** Whether only key columns place a row, so that an update cannot move it. */
  public boolean orderedByKey() {
    return order.stream()
        .map(SortColumn::column)
        .limit(key.size())
        .collect(Collectors.toSet())
        .equals(Set.copyOf(key));
  }

  /** Whether a sort key would give away the value of a column that is not served. */
  public boolean sortsByUnservedColumn() {
    return order.stream().map(SortColumn::column).anyMatch(unserved::contains);
  }

  /**
   * The {@code values} of {@code named}, for a message. It has none of a column that is not served.
   */
  public String quote(List<Column> named, Key values) {
    List<@Nullable String> shown = new ArrayList<>(values.values());
    for (int i = 0; i < named.size(); i++) {
      if (unserved.contains(named.get(i))) {
        shown.set(i, "(not served)");
      }
    }
    return new Key(shown).toString();
  }

  public String quote(Key sortKey) {
    return quote(order.stream().map(SortColumn::column).toList(), sortKey);
  }

  public Column changedAt() {
    return relation.column(spec.requireChanges().column());
  }

  /** The zone of {@link #changedAt}, if that column has none of its own. */
  public @Nullable String stampZone() {
    boolean zoneless =
        spec.changes() != null && changedAt().valueType().is(ValueType.Kind.TIMESTAMP);
    return zoneless ? spec.requireChanges().zone() : null;
  }

  /** This dataset with only what a comparison needs of each row. */
  Dataset projected(ReadMode.Projection projection) {
    List<Column> kept =
        new ArrayList<>(withColumns(key.stream().map(Column::name).toList()).columns());
    if (projection == ReadMode.Projection.HASHES) {
      kept.add(
          Column.computedBigint(ReadMode.HASH_COLUMN, RowHash.of(columns, Column::expression, "")));
    }
    return new Dataset(spec, relation, kept, unserved, order, key, provenUnique);
  }

  /** This dataset in the order that a job reads it in. */
  Dataset readAs(ReadMode reading) {
    if (!reading.byKey() || key.isEmpty()) {
      return this;
    }
    return reading.changedFrom() == null ? sortedByKeyAfter(List.of()) : sortedByStamp();
  }

  public Dataset sortedByStamp() {
    return sortedByKeyAfter(List.of(changedAt()));
  }

  private Dataset sortedByKeyAfter(List<Column> first) {
    Set<Column> sorted = new LinkedHashSet<>(first);
    sorted.addAll(key);
    return sortedBy(sorted.stream().map(SortColumn::ascending).toList());
  }

  /** The exact names of the columns that a caller has chosen, in the dataset's own order. */
  public List<String> chosen(List<String> written) {
    Set<Column> wanted = new HashSet<>();
    for (String name : written) {
      wanted.add(
          relation
              .exactColumn(name)
              .or(() -> relation.findColumn(name))
              .map(Column::name)
              .flatMap(this::served)
              .orElseThrow(
                  () ->
                      ErrorCode.INVALID_ARGUMENT.error(
                          "dataset \"" + spec.name() + "\" has no column " + Json.write(name),
                          Suggestions.suggest(name, columns.stream().map(Column::name).toList()))));
    }
    return columns.stream().filter(wanted::contains).map(Column::name).toList();
  }

  /** The column with exactly this name, as callers get it. */
  public Optional<Column> served(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findAny();
  }

  /** The mask of each column that is masked and not left out, by its name. */
  public SortedMap<String, Mask> masks() {
    SortedMap<String, Mask> masks = new TreeMap<>();
    spec.subset()
        .masking()
        .resolve(relation)
        .forEach((column, mask) -> masks.put(column.name(), mask));
    spec.subset().exclude().forEach(name -> masks.remove(relation.column(name).name()));
    if (!spec.columns().isEmpty()) {
      masks
          .keySet()
          .retainAll(spec.columns().stream().map(name -> relation.column(name).name()).toList());
    }
    return masks;
  }

  /** Narrows this to the columns that a pass began with. */
  public Dataset withColumns(List<String> names) {
    List<Column> kept = new ArrayList<>();
    for (String name : new LinkedHashSet<>(names)) {
      kept.add(
          served(name)
              .orElseThrow(
                  () ->
                      ErrorCode.SCHEMA_CHANGED.error(
                          "dataset \""
                              + spec.name()
                              + "\" no longer has the column "
                              + Sql.identifier(name),
                          "Restore the column and go on, or begin again without it with"
                              + " --restart.")));
    }
    return new Dataset(spec, relation, List.copyOf(kept), unserved, order, key, provenUnique);
  }

  public RowEncoder encoder(RowFormat format) {
    return RowEncoder.of(
        format,
        columns.stream().map(Column::name).toList(),
        columns.stream().map(Column::valueType).toList());
  }
}
