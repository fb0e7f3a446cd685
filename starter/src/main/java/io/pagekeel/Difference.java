package io.pagekeel;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a reconciliation's report.
 *
 * @param table null unless the job is on a group
 * @param kind {@code missing}, {@code extra} or {@code changed}
 * @param columns those that differ
 * @param values by the column's name, as far as the report has them
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Difference(
    @Nullable String table,
    String kind,
    List<@Nullable String> key,
    List<String> columns,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, Values> values,
    boolean repaired) {
  /**
   * A column on both sides, as PostgreSQL's text.
   *
   * @param cut whether the report has only their beginnings
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Values(@Nullable String source, @Nullable String target, boolean cut) {}
}
