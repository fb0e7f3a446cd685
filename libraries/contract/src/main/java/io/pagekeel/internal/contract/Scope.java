package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides which rows a listing holds, and in what order and shape.
 *
 * @param database the database's name and its cluster's identifier
 * @param order each sort column with its direction
 * @param collations the collation of each sort column, empty for the default
 * @param columnsListed false when the dataset serves whichever columns its table has
 * @param filters the normalized value of each filter in use
 * @param conditions the column and operator behind each filter in use, and behind the tenant
 * @param layout no part of the hash
 * @param pin the source's fingerprint, which is no part of the hash either. Null for an API, and in
 *     a plan that release 0.1.0 has stored
 */
public record Scope(
    String dataset,
    String database,
    String table,
    List<String> order,
    List<String> collations,
    List<Field> columns,
    boolean columnsListed,
    Consistency consistency,
    @Nullable String tenant,
    @Nullable String environment,
    SortedMap<String, JsonNode> filters,
    List<String> conditions,
    TableLayout layout,
    @Nullable SourceFingerprint pin) {

  /**
   * The dataset of a listing whose rows are the lines of a report. Its table is then the id of that
   * report's pass.
   */
  public static final String REPORT = "report";

  @JsonIgnore
  public boolean isOfReport() {
    return dataset.equals(REPORT) && database.isEmpty();
  }

  /** A column, with its type as SQL spells it. */
  public record Field(String name, String type) {
    @Override
    public String toString() {
      return name + " " + type;
    }
  }

  public String queryVersion() {
    return Digests.id(database, table, order, collations, columns, consistency);
  }

  public String hash() {
    return Digests.id(dataset, queryVersion(), tenant, environment, filters, conditions);
  }

  /**
   * Only the rows with these keys. It is another scope, so that their page proves nothing about
   * this one.
   */
  public Scope narrowedTo(List<Key> keys) {
    return keys.isEmpty()
        ? this
        : new Scope(
            dataset,
            database,
            table,
            order,
            collations,
            columns,
            columnsListed,
            consistency,
            tenant,
            environment,
            filters,
            Stream.concat(conditions.stream(), Stream.of("keys " + Digests.id(keys))).toList(),
            layout,
            pin);
  }

  public Scope pinnedBy(@Nullable SourceFingerprint other) {
    return new Scope(
        dataset,
        database,
        table,
        order,
        collations,
        columns,
        columnsListed,
        consistency,
        tenant,
        environment,
        filters,
        conditions,
        layout,
        other);
  }

  /** How {@link #conditions} shows a column that is excluded. */
  public static String exclusionOf(String column) {
    return "without " + column;
  }

  public boolean excludes(String column) {
    return conditions.contains(exclusionOf(column));
  }

  /** Whether a rule excludes or masks any column. */
  public boolean hidesColumns() {
    return !layout.maskedColumns().isEmpty()
        || conditions.stream().anyMatch(condition -> condition.startsWith(exclusionOf("")));
  }

  /** Whether the operator has chosen to leave the column out. */
  public boolean withholds(String column) {
    return excludes(column) || (columnsListed && !columnNames().contains(column));
  }

  public List<String> columnNames() {
    return columns.stream().map(Field::name).toList();
  }
}
