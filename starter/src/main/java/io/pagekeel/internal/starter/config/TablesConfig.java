package io.pagekeel.internal.starter.config;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.reconcile.ReconcileSettings;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.job.ReportConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.sink.IcebergKind;
import io.pagekeel.internal.starter.config.sink.TableKind;
import io.pagekeel.internal.starter.wiring.LedgerSpec;

/** The keys of a job that gives each table of its dataset passes of its own. */
final class TablesConfig {
  private TablesConfig() {}

  /**
   * Whether the job runs as a group. A job on a single table does too if it mirrors, follows
   * migrations or skips triggers.
   */
  static boolean isChosenIn(JobEntry job) {
    Setting to = job.to();
    if (new IcebergKind().isChosenIn(to)) {
      return false;
    }
    boolean fromDataset = job.from().get("dataset").isSet();
    boolean namesNoTable =
        fromDataset && new TableKind().isChosenIn(to) && !to.get("table").isSet();
    boolean chosen =
        fullSchema(job)
            || namesNoTable
            || job.mode() == GroupSettings.Mode.MIRROR
            || schemaChanges(job) == GroupSettings.SchemaChanges.APPLY
            || triggers(job) == GroupSettings.Triggers.SKIP;
    if (to.get("table").isSet()) {
      to.refuse("has no effect beside \"table\", which names its own schema", "schema");
    }
    if (chosen && !(fromDataset && new TableKind().isChosenIn(to))) {
      throw job.setting()
          .error(
              "mirrors, follows migrations or skips triggers, which takes a dataset and a database",
              "Give \"from\" a dataset, and \"to\" a database.");
    }
    return chosen;
  }

  static GroupSettings read(JobEntry job) {
    Setting to = job.to();
    GroupSettings.Mode mode = job.mode();
    WriteMode write = job.write();
    if (write == WriteMode.APPEND
        || (write == WriteMode.REPLACE && mode != GroupSettings.Mode.FULL)) {
      throw to.get("write")
          .error(
              "does not go with this job, which writes each row by its key",
              "Remove it. \"write: replace\" needs \"mode: full\".");
    }
    return new GroupSettings(
        mode,
        to.get("schema").optionalText(),
        to.get("table").optionalText(),
        fullSchema(job),
        write == WriteMode.REPLACE,
        schemaChanges(job),
        triggers(job),
        job.get("adopt").as(Parsers::flag, false),
        job.get("compare_every").as(Parsers::duration, GroupSettings.USUAL_COMPARE_EVERY),
        ModeConfig.maxRejects(job),
        TableKind.deleteLimits(job),
        TableKind.acceptsRowSecurity(job),
        ModeConfig.reconciliation(job)
            .orElseGet(() -> new ReconcileSettings(ReportConfig.location(job), true, null)));
  }

  static LedgerSpec.OfGroup ledger(JobEntry job) {
    Setting database = job.to().get("database");
    if (job.isOfCommand()) {
      return CommandConfig.syncLedger(
          job.database(database).databaseUrl(),
          new ParametersConfig(job).selectionOfSync(),
          job.home());
    }
    String place =
        requireNonNullElse(
            job.to().get("table").optionalText(),
            requireNonNullElse(job.to().get("schema").optionalText(), ""));
    return new LedgerSpec.OfGroup(
        job.id(),
        job.databaseName(database),
        job.database(database).databaseUrl(),
        place,
        job.inHome("runners", ".lock"));
  }

  private static GroupSettings.SchemaChanges schemaChanges(JobEntry job) {
    boolean isGroup =
        new TableKind().isChosenIn(job.to())
            && job.from().get("dataset").isSet()
            && !job.to().get("table").isSet();
    return job.to()
        .get("schema_changes")
        .as(
            Parsers.oneOf(GroupSettings.SchemaChanges.class),
            isGroup ? GroupSettings.SchemaChanges.APPLY : GroupSettings.SchemaChanges.STOP);
  }

  private static boolean fullSchema(JobEntry job) {
    Setting to = job.to();
    Setting fullSchema = to.get("full_schema");
    if (!fullSchema.as(Parsers::flag, false)) {
      return false;
    }
    to.refuse(
        "does not go with a full schema, where every table keeps its name and schema",
        "table",
        "schema");
    if (job.mode() != GroupSettings.Mode.MIRROR
        || schemaChanges(job) == GroupSettings.SchemaChanges.STOP) {
      throw fullSchema.error(
          "is for a mirror that follows migrations",
          "Give the job \"mode: mirror\", and no \"schema_changes: stop\".");
    }
    return true;
  }

  private static GroupSettings.Triggers triggers(JobEntry job) {
    return job.to()
        .get("triggers")
        .as(Parsers.oneOf(GroupSettings.Triggers.class), GroupSettings.Triggers.FIRE);
  }
}
