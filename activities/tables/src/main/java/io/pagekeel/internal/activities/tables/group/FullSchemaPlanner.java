package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.tables.fullschema.SchemaMigration;
import io.pagekeel.internal.activities.tables.fullschema.SourceSchema;
import io.pagekeel.internal.activities.tables.schema.MigrationFence;
import io.pagekeel.internal.activities.tables.schema.SideBySide;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.dump.SchemaReader;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.List;
import java.util.function.Supplier;

/** Plans a run of a mirror with the full schema. It reads both schemas when it is made. */
final class FullSchemaPlanner {
  private final TableGroupJob group;
  private final StartRequest start;
  private final SourceTables tables;
  private final SourceSchema source;
  private final Schema target;

  /**
   * The tables are described after the source's schema. So if that is of the run's instant, they
   * are too.
   */
  FullSchemaPlanner(TableGroupJob group, StartRequest start) {
    this.group = group;
    this.start = start;
    List<Supplier<Schema>> readers =
        List.of(group.source()::schema, () -> SchemaReader.readWithGrants(group.database()));
    List<Schema> schemas = SideBySide.map(readers, Supplier::get);
    this.tables = group.source().tables();
    this.source = new SourceSchema(schemas.get(0), tables);
    this.target = schemas.get(1);
  }

  /** It changes nothing. */
  SyncPlan outline() {
    return new SyncPlanner(group, tables, source, start).outline();
  }

  /** Gives the target all that it needs before the rows, and returns the plan for those. */
  SyncPlan migrate(MigrationFence fence) {
    SyncPlan before = outline();
    // The definitions depend on each other, so none is changed while any table must stay as it is.
    for (TableSyncPlan table : before.tables()) {
      if (table.problem() != null) {
        throw table.problem();
      }
    }
    group.ledger().headOrCreate();
    return new SchemaMigration(source, group.database(), group.ledger(), target, fence).beforeRows()
        ? outline()
        : before;
  }
}
