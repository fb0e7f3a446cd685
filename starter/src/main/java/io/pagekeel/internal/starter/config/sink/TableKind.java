package io.pagekeel.internal.starter.config.sink;

import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.engine.sink.DeleteLimits;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.sink.TableSink;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** {@code to: {table: NAME}}: a table in PostgreSQL, with its ledger in the same database. */
public final class TableKind implements SinkKind {
  record Spec(
      LedgerSpec.InDatabase table,
      WriteMode write,
      DeleteLimit maxDelete,
      boolean acceptsRowSecurity)
      implements SinkSpec {
    @Override
    public Sink open(Resources resources, RejectPolicy rejects) {
      TargetTable target = table.target(resources);
      return new TableSink(
          target,
          table.ledgerOf(target),
          write,
          WritePolicy.alone(rejects, maxDelete, acceptsRowSecurity));
    }
  }

  @Override
  public String key() {
    return "table";
  }

  @Override
  public Section otherKeys() {
    return Section.of(
            "database",
            "schema",
            "full_schema",
            "match",
            "immutable",
            "tenant_column",
            "environment_column")
        .with(
            "filters",
            new ValueShape.Named(
                Section.of("column", "value").with("op", ValueShape.choice(Operator.class))))
        .with("columns", ITEM_COLUMNS)
        .with("write", ValueShape.choice(WriteMode.class))
        .with("row_security", ValueShape.choice(DatasetSpec.RowSecurity.class))
        .with("schema_changes", ValueShape.choice(GroupSettings.SchemaChanges.class))
        .with("triggers", ValueShape.choice(GroupSettings.Triggers.class));
  }

  @Override
  public boolean isChosenIn(Setting to) {
    return to.get("table").isSet()
        || to.get("database").isSet()
        || (to.get("schema").isSet() && !to.get("iceberg").isSet());
  }

  @Override
  public SinkSpec read(JobEntry job) {
    return new Spec(ledger(job), job.write(), maxDelete(job), acceptsRowSecurity(job));
  }

  /** For a job on one table. */
  public static DeleteLimit maxDelete(JobEntry job) {
    DeleteLimits limits = deleteLimits(job);
    List<String> table = List.of(job.to().get("table").text());
    limits.refuseUnknownTables(table);
    return limits.of(table);
  }

  /** Reads a share, or a mapping of tables and {@code default} to their shares. */
  public static DeleteLimits deleteLimits(JobEntry job) {
    Setting written = job.get("max_delete");
    if (!written.isMapping()) {
      return new DeleteLimits(written.as(Parsers::deleteLimit, DeleteLimit.USUAL), Map.of());
    }
    Map<NamePattern, DeleteLimit> byTable = new LinkedHashMap<>();
    DeleteLimit usual = DeleteLimit.USUAL;
    for (Map.Entry<String, Setting> entry : written.entries().entrySet()) {
      Setting share = entry.getValue();
      if (entry.getKey().equalsIgnoreCase("default")) {
        usual = share.as(Parsers::deleteLimit);
      } else {
        byTable.put(
            share.as(unused -> NamePattern.ofTables(entry.getKey())),
            share.as(Parsers::deleteLimit));
      }
    }
    return new DeleteLimits(usual, byTable);
  }

  public static boolean acceptsRowSecurity(JobEntry job) {
    return job.to()
            .get("row_security")
            .as(Parsers.oneOf(DatasetSpec.RowSecurity.class), DatasetSpec.RowSecurity.REFUSE)
        == DatasetSpec.RowSecurity.ACCEPT;
  }

  @Override
  public boolean setsRowsAside(JobEntry job) {
    return true;
  }

  @Override
  public LedgerSpec.InDatabase ledger(JobEntry job) {
    Setting database = job.to().get("database");
    return new LedgerSpec.InDatabase(
        job.id(),
        job.databaseName(database),
        job.database(database).databaseUrl(),
        job.to().get("table").text(),
        job.inHome("runners", ".lock"));
  }

  @Override
  public RowFormat format(JobEntry job) {
    return RowFormat.CSV;
  }

  @Override
  public boolean takesRowsAgain(JobEntry job) {
    return job.write() == WriteMode.UPSERT;
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    definition.addValues(
        "its sink", job.to(), "table", "write", "columns", "schema", "schema_changes", "triggers");
    definition.addValues("its sink's row_security", job.to(), "row_security");
    definition.addValues("the columns that it matches on", job.to(), "match");
    definition.addValues("its sink's full_schema", job.to(), "full_schema");
    definition.addDatabase("its target database", () -> job.database(job.to().get("database")));
  }
}
