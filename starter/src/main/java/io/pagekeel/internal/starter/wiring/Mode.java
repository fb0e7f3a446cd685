package io.pagekeel.internal.starter.wiring;

import static java.util.Comparator.comparing;

import com.google.common.collect.Maps;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.dates.DateSchedule;
import io.pagekeel.internal.activities.engine.dates.DatedJob;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.repair.ReportReaders;
import io.pagekeel.internal.activities.engine.run.JobTemplate;
import io.pagekeel.internal.activities.engine.run.RunIndex;
import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.engine.source.BarrierPoll;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.activities.files.export.ExportFile;
import io.pagekeel.internal.activities.files.export.FileGroupJob;
import io.pagekeel.internal.activities.files.export.GroupFiles;
import io.pagekeel.internal.activities.iceberg.catalog.FolderCatalog;
import io.pagekeel.internal.activities.iceberg.catalog.LakeCatalog;
import io.pagekeel.internal.activities.iceberg.catalog.RestCatalog;
import io.pagekeel.internal.activities.iceberg.mirror.Lake;
import io.pagekeel.internal.activities.iceberg.mirror.LakeSettings;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.group.TableGroupJob;
import io.pagekeel.internal.activities.tables.reconcile.ListingReconciler;
import io.pagekeel.internal.activities.tables.reconcile.ReconcileSettings;
import io.pagekeel.internal.activities.tables.reconcile.Reconciler;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What a job does with its source's rows, and where they go. */
public interface Mode {
  Job open(JobSpec job, Resources resources);

  private static ReportReaders opened(Map<JobId, LedgerSpec> readers, Resources resources) {
    return new ReportReaders(Maps.transformValues(readers, ledger -> ledger.open(resources)));
  }

  /** Each pass copies every row. */
  record Full(SinkSpec to) implements Mode {
    @Override
    public SingleJob open(JobSpec job, Resources resources) {
      to.makeFolder();
      Source source = job.from().open(resources);
      Sink sink =
          to.pacedBy(job.readSettings())
              .open(resources, new RejectPolicy(job.maxRejects(), source::lookup));
      return new SingleJob(job.id(), source, sink, job.readSettings(), null, job.definition());
    }
  }

  /** Each pass copies the rows that changed since the last one. */
  record Incremental(SinkSpec to) implements Mode {
    @Override
    public SingleJob open(JobSpec job, Resources resources) {
      SingleJob full = new Full(to).open(job, resources);
      BarrierPoll barrier = full.source().barrier().orElseThrow();
      return new SingleJob(
          job.id(), full.source(), full.consumer(), job.readSettings(), barrier, job.definition());
    }
  }

  /**
   * Each pass compares a dataset with a table.
   *
   * @param base the report's folder is made if it lies below this one
   */
  record Reconcile(
      DatasetReference dataset,
      LedgerSpec.InDatabase table,
      ReconcileSettings settings,
      Map<JobId, LedgerSpec> readers,
      DeleteLimit maxDelete,
      boolean acceptsRowSecurity,
      Path base)
      implements Mode {
    @Override
    public SingleJob open(JobSpec job, Resources resources) {
      OutputFolders.make(settings.report().folder(), base);
      DatasetSource source = dataset.open(resources);
      TargetTable target = table.target(resources);
      WritePolicy policy =
          WritePolicy.alone(
              new RejectPolicy(job.maxRejects(), source::lookup), maxDelete, acceptsRowSecurity);
      Reconciler reconciler =
          new Reconciler(
              source,
              target,
              table.ledgerOf(target),
              settings.readBy(opened(readers, resources)),
              policy);
      return new SingleJob(
          job.id(), source, reconciler, job.readSettings(), null, job.definition());
    }
  }

  /**
   * Each pass compares an API with a table.
   *
   * @param match the columns by which an item finds its row; empty for the table's key
   * @param base the report's folder is made if it lies below this one
   */
  record ReconcileListing(
      LedgerSpec.InDatabase table,
      List<String> match,
      ReconcileSettings settings,
      Map<JobId, LedgerSpec> readers,
      DeleteLimit maxDelete,
      boolean acceptsRowSecurity,
      Path base)
      implements Mode {
    @Override
    public SingleJob open(JobSpec job, Resources resources) {
      OutputFolders.make(settings.report().folder(), base);
      Source source = job.from().open(resources);
      TargetTable target = table.target(resources);
      WritePolicy policy = WritePolicy.alone(RejectPolicy.NONE, maxDelete, acceptsRowSecurity);
      ListingReconciler reconciler =
          new ListingReconciler(
              source,
              target,
              match,
              table.ledgerOf(target),
              settings.readBy(opened(readers, resources)),
              policy);
      return new SingleJob(
          job.id(), source, reconciler, job.readSettings(), null, job.definition());
    }
  }

  /**
   * Each run gives each table of a dataset passes of its own.
   *
   * @param comparing how comparisons read
   * @param base a report's folder is made if it lies below this one
   */
  record Tables(
      DatasetReference dataset,
      LedgerSpec.OfGroup ledger,
      GroupSettings settings,
      ReadSettings comparing,
      Path base)
      implements Mode {
    @Override
    public TableGroupJob open(JobSpec job, Resources resources) {
      if (settings.mode() == GroupSettings.Mode.RECONCILE) {
        OutputFolders.make(settings.reconciliation().report().folder(), base);
      }
      Database database =
          settings.triggers() == GroupSettings.Triggers.SKIP
              ? resources.databaseWithoutTriggers(ledger.database(), ledger.url())
              : resources.database(ledger.database(), ledger.url());
      return new TableGroupJob(
          job.id(),
          dataset.open(resources),
          database,
          ledger.in(database),
          settings,
          job.readSettings(),
          comparing,
          job.definition());
    }
  }

  /**
   * Each run gives each table of a dataset a file of its own.
   *
   * @param base the files' folder is made if it lies below this one
   */
  record TableFiles(
      DatasetReference dataset, ExportFile file, boolean incremental, Path base, Path home)
      implements Mode {
    @Override
    public FileGroupJob open(JobSpec job, Resources resources) {
      OutputFolders.make(file.root(), base);
      return new FileGroupJob(
          job.id(),
          dataset.open(resources),
          new GroupFiles(file, home, incremental),
          incremental,
          job.readSettings(),
          job.definition());
    }
  }

  /**
   * Each run brings an Iceberg table for each table of a dataset up to date.
   *
   * @param catalog the properties of a REST catalogue; empty for none
   * @param base the lake's folder is made if it lies below this one
   */
  record IntoLake(
      DatasetReference dataset, LakeSettings settings, Map<String, String> catalog, Path base)
      implements Mode {
    @Override
    public FileGroupJob open(JobSpec job, Resources resources) {
      OutputFolders.make(settings.root(), base);
      DatasetSource source = dataset.open(resources);
      LakeCatalog tables =
          catalog.isEmpty() ? new FolderCatalog() : new RestCatalog(settings.root(), catalog);
      resources.atClose(tables::close);
      return new FileGroupJob(
          job.id(),
          source,
          new Lake(settings, tables, source),
          false,
          job.readSettings(),
          job.definition());
    }
  }

  /** Each run is for one date or several, and each date is a job of its own. */
  record Dated(
      Function<LocalDate, JobSpec> jobs,
      LedgerSpec ledger,
      ZoneId zone,
      DateSchedule dateSchedule,
      RunHistory history)
      implements Mode {
    @Override
    public DatedJob open(JobSpec job, Resources resources) {
      return new DatedJob(
          job.id(),
          ledger.open(resources),
          zone,
          dateSchedule,
          history,
          date -> {
            JobSpec spec = jobs.apply(date);
            return spec.mode().open(spec, resources);
          });
    }
  }

  /**
   * Each set of arguments is a job of its own.
   *
   * @param ledger one that no run has
   */
  record Runs(Function<JobId, JobSpec> jobs, LedgerSpec ledger, RunIndex index) implements Mode {
    @Override
    public JobTemplate open(JobSpec job, Resources resources) {
      return new JobTemplate(
          job.id(),
          ledger.open(resources),
          job.definition(),
          index,
          run -> {
            JobSpec spec = jobs.apply(run);
            return spec.mode().open(spec, resources);
          });
    }
  }
}
