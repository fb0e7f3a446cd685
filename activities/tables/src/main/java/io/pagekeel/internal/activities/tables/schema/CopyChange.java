package io.pagekeel.internal.activities.tables.schema;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a copy needs before rows are written to it, and afterwards.
 *
 * @param newTable null if there is a copy already
 * @param needsComparison whether rows that did not change may differ all the same
 * @param dropped the numbers of the copy's columns whose source column is gone
 * @param leaving the numbers of those that the run drops when it publishes its rows
 * @param laterKey the statements that add a key which the copy's present rows do not fit. Those
 *     rows are replaced first
 * @param enums the labels that the source has for each enum of the copy
 * @param dumped null without the full schema
 */
public record CopyChange(
    List<SchemaStatement> steps,
    List<String> notes,
    @Nullable TableDefinition newTable,
    boolean needsComparison,
    List<Integer> dropped,
    List<Integer> leaving,
    List<String> laterKey,
    List<EnumLabels> enums,
    @Nullable Dumped dumped) {
  public static final CopyChange NONE =
      new CopyChange(
          List.of(), List.of(), null, false, List.of(), List.of(), List.of(), List.of(), null);

  /**
   * The state of a copy that has the source's own definitions, and so needs no steps.
   *
   * @param creation the statements that make it, if it is missing
   * @param awaitsKey whether it gets its key only after its rows are replaced
   */
  public record Dumped(@Nullable String creation, boolean awaitsKey) {}

  public static CopyChange of(Dumped copy) {
    return new CopyChange(
        List.of(), List.of(), null, false, List.of(), List.of(), List.of(), List.of(), copy);
  }

  public boolean creates() {
    return newTable != null || dumpedCreation() != null;
  }

  /** The source's own statements for a copy that the run creates with the full schema. */
  public @Nullable String dumpedCreation() {
    return dumped == null ? null : dumped.creation();
  }

  public boolean rewrites() {
    return steps.stream().anyMatch(step -> step.kind() == SchemaStatement.Kind.REWRITE);
  }

  public List<String> statementsWithRows() {
    return steps.stream()
        .filter(step -> step.kind() == SchemaStatement.Kind.WITH_ROWS)
        .map(SchemaStatement::statement)
        .toList();
  }

  /** Whether the copy stops being of its last instant before it gets the new rows. */
  public boolean losesValuesEarly() {
    return steps.stream().anyMatch(step -> step.kind() == SchemaStatement.Kind.DROP);
  }

  public boolean awaitsKey() {
    return !laterKey.isEmpty() || (dumped != null && dumped.awaitsKey());
  }

  /** The steps, for a person to run. */
  public String script() {
    return steps.stream().map(step -> step.statement() + ";").collect(joining(" "));
  }
}
