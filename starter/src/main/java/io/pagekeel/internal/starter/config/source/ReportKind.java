package io.pagekeel.internal.starter.config.source;

import io.pagekeel.internal.activities.apis.listing.ReportSource;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.job.ReportConfig;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.starter.wiring.SourceSpec;
import io.pagekeel.internal.workflows.JobId;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** {@code from: {report: JOB}}: the lines of a reconciliation's latest report. */
public final class ReportKind implements SourceKind {
  private static final List<String> KINDS = List.of("missing", "extra", "changed");

  record Spec(JobId job, Location report, Set<String> kinds, RowFormat format)
      implements SourceSpec {
    @Override
    public Source open(Resources resources) {
      return new ReportSource(job, report, kinds, format);
    }
  }

  @Override
  public String key() {
    return "report";
  }

  @Override
  public Section otherKeys() {
    return Section.of("kinds", "client");
  }

  @Override
  public SourceSpec read(JobEntry job, RowFormat format) {
    job.to().refuse("is for the items of an API; a report has its own columns", "columns");
    job.to().refuse("is for the items of an API", TargetRowsConfig.KEYS);
    job.setting().refuse("has no effect on a report, which is read in its order", "lanes");
    JobEntry reconciliation = reconciliation(job);
    refuseSharedTable(job, reconciliation);
    Set<String> kinds = kinds(job.from().get("kinds"));
    if (kinds.contains("extra") && !reconciliation.from().get("dataset").isSet()) {
      new TargetRowsConfig(reconciliation)
          .refuseIfMovedItemsLookDeleted(
              "would give its row to job \"" + job.id().name() + "\" as extra");
    }
    return new Spec(reconciliation.id(), ReportConfig.location(reconciliation), kinds, format);
  }

  /** A report's rows do not say which of a table's rows are the run's. */
  private static void refuseSharedTable(JobEntry job, JobEntry reconciliation) {
    if (!job.to().get("table").isSet() || job.write() == WriteMode.APPEND) {
      return;
    }
    ParametersConfig runs = new ParametersConfig(reconciliation);
    boolean hasOwner = runs.runsAsCaller() || !runs.owner().equals(RowOwner.ANYONE);
    if (hasOwner || (runs.hasRuns() && job.write() == WriteMode.REPLACE)) {
      throw job.to()
          .error(
              "could overwrite or delete the rows of another tenant or run, since a report is of"
                  + " one only",
              "Use \"write: append\", a file or a webhook.");
    }
  }

  /** The job whose report it reads, with this run's arguments. */
  public static JobEntry reconciliation(JobEntry job) {
    Setting reference = job.from().get("report");
    JobEntry other = job.referredToBy(reference);
    if (other.mode() != GroupSettings.Mode.RECONCILE
        || !other.to().get("table").isSet()
        || other.from().get("report").isSet()
        || DatesConfig.runsByDate(other)) {
      throw reference.error(
          "names a job that is no reconciliation of one table, or that uses {date}",
          "Name a job with \"mode: reconcile\" and a \"table\".");
    }
    new ParametersConfig(job).requireRunsOf(other, reference);
    Setting client = job.from().get("client");
    if (client.isSet() && !client.text().equals(other.from().get("client").textSoFar())) {
      throw client.error(
          "is not the client of the job whose report it reads",
          "Remove it, or give both jobs the same.");
    }
    return other.as(job.id().renamed(other.id().name()));
  }

  private static Set<String> kinds(Setting written) {
    if (!written.isSet()) {
      return Set.copyOf(KINDS);
    }
    if (written.names().isEmpty() || !KINDS.containsAll(written.names())) {
      throw written.error(
          "must list kinds of line", "Choose from: " + String.join(", ", KINDS) + ".");
    }
    return Set.copyOf(written.names());
  }

  @Override
  public RowOwner owner(JobEntry job, Resources resources) {
    JobEntry other = reconciliation(job);
    return Sources.KINDS.of(other.from()).owner(other, resources);
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    definition.addValues("its source", job.from(), "report", "kinds");
    definition.add("its parameters", () -> new TreeSet<>(new ParametersConfig(job).names()));
  }
}
