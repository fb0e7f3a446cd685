package io.pagekeel.internal.workflows;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a job on a group of tables will do.
 *
 * @param id names the run, as a pass's id does for other jobs
 * @param units in an order in which each comes after those that it waits for
 * @param atOnce how many units may run side by side
 * @param mark the instant before which every change is committed, if a table is read incrementally
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record GroupPlan(
    String id,
    @JsonSerialize(using = LongLists.Writer.class) @JsonDeserialize(using = LongLists.OfUnits.class)
        List<Unit> units,
    int atOnce,
    @Nullable String mark,
    List<String> notes,
    @Nullable PassResult last,
    JobFingerprint definition) {
  public static final int TABLES_AT_ONCE = 4;

  /**
   * One table, or several whose foreign keys lead in a circle.
   *
   * @param after the numbers of the units that its foreign keys point to
   * @param settles whether a step must follow its passes, as to record a date as finished
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Unit(List<TableStatus> tables, List<Integer> after, boolean settles) {}

  /**
   * Begins a barrier's token which says that the group has waited already. The barrier's instant
   * follows.
   */
  public static final String BARRIER_PASSED = "passed:";
}
