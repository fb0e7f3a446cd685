package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.tables.fullschema.SourceSchema;
import io.pagekeel.internal.activities.tables.schema.SchemaStatement;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run of a job on a group is about to do.
 *
 * @param keys the target's foreign keys from and to the copies
 * @param former the tables that have left the group, and whose copies are kept
 * @param schema null unless the job copies the full schema
 */
public record SyncPlan(
    List<TableSyncPlan> tables,
    List<ForeignKey> keys,
    List<TableStatus.Member> former,
    List<String> notes,
    String sourceDatabase,
    StoredProtections protections,
    @Nullable SourceSchema schema) {
  /** The statements that it runs before any row is read, in their order. */
  public List<String> statements() {
    return tables.stream()
        .filter(table -> table.problem() == null)
        .flatMap(table -> table.change().steps().stream())
        .map(SchemaStatement::statement)
        .distinct()
        .toList();
  }
}
