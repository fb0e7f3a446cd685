package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What a sink must know to hold a listing in a table, and to tell its rows from others there.
 *
 * @param key the columns that identify a row
 * @param tenancy the tenant and environment that every row has
 * @param confined false if policies or a view may choose the rows by a tenant that no column shows
 * @param changedAtZone the zone of {@code changedAt}, if that column has none of its own
 * @param money how the source spells one amount, if a column holds {@code money}
 * @param masks null if no column is masked
 * @param searchPath the schemas whose objects the source names without their schema, if a column
 *     holds such names
 */
public record TableLayout(
    List<Shape> columns,
    List<String> key,
    List<Restriction> tenancy,
    List<Restriction> filters,
    boolean confined,
    @Nullable String changedAt,
    @Nullable String money,
    @Nullable String changedAtZone,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable WhereClause where,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> searchPath,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Masks masks) {

  /**
   * The masked columns.
   *
   * @param secretId tells one secret from another; empty if no mask uses one
   */
  public record Masks(SortedMap<String, Mask> byColumn, String secretId) {}

  /**
   * A column.
   *
   * @param type as declared; empty if the source has no types
   * @param plainType the type beneath any domains
   * @param builtIn whether every database has {@code plainType}
   * @param collation empty for the database's default, or none
   * @param locale what its text is sorted by; empty if it has no collation
   * @param nondeterministic whether its collation takes different texts for equal
   * @param labels those of its enum in their order, if it has one
   */
  public record Shape(
      String name,
      String type,
      String plainType,
      boolean builtIn,
      String collation,
      String locale,
      boolean nondeterministic,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> labels) {}

  /** A column compared with values, which are PostgreSQL's text. */
  public record Restriction(String column, String operator, List<String> values) {}

  public List<String> names() {
    return columns.stream().map(Shape::name).toList();
  }

  /** Whether it has a key, and serves all its columns. */
  public boolean servesKey() {
    return !key.isEmpty() && names().containsAll(key);
  }

  public List<String> tenancyColumns() {
    return tenancy.stream().map(Restriction::column).toList();
  }

  public TableLayout withoutKey() {
    return withKey(List.of());
  }

  public TableLayout withKey(List<String> other) {
    return new TableLayout(
        columns,
        other,
        tenancy,
        filters,
        confined,
        changedAt,
        money,
        changedAtZone,
        where,
        searchPath,
        masks);
  }

  /** For a job whose rows are all that its target holds, whether or not they pass the condition. */
  public TableLayout withoutWhere() {
    return new TableLayout(
        columns,
        key,
        tenancy,
        filters,
        confined,
        changedAt,
        money,
        changedAtZone,
        null,
        searchPath,
        masks);
  }

  /** The mask of each column that has one. */
  public Map<String, Mask> maskedColumns() {
    return masks == null ? Map.of() : masks.byColumn();
  }
}
