package io.pagekeel.internal.activities.tables.schema;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.List;

/**
 * An enum of the target, and labels for it in their order.
 *
 * @param name qualified and quoted
 */
public record EnumLabels(String name, List<String> labels) {
  List<String> create() {
    return List.of(
        "CREATE TYPE " + name + " AS ENUM (" + literals() + ")", TableDefinition.markType(name));
  }

  String literals() {
    return labels.stream().map(Sql::literal).collect(joining(", "));
  }

  /**
   * Adds the steps that give it those of the source's labels which it lacks. The copy's rows still
   * need the old labels, so those stay until {@link EnumRebuild} follows.
   */
  void addMissing(List<String> sourceLabels, SchemaSteps steps) {
    steps.needs(new EnumLabels(name, sourceLabels));
    String place = labels.isEmpty() ? "" : " BEFORE " + Sql.literal(labels.get(0));
    for (String label : sourceLabels) {
      if (!labels.contains(label)) {
        steps.addShared(
            "ALTER TYPE " + name + " ADD VALUE IF NOT EXISTS " + Sql.literal(label) + place);
        steps.note("the enum " + name + " gets the new label " + Sql.literal(label));
      }
      place = " AFTER " + Sql.literal(label);
    }
  }
}
