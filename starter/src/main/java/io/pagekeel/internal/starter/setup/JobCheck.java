package io.pagekeel.internal.starter.setup;

import io.pagekeel.internal.activities.apis.listing.ReportSource;
import io.pagekeel.internal.activities.engine.dates.DatedJob;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.job.VolatileWhereCheck;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.activities.files.export.FileGroupJob;
import io.pagekeel.internal.activities.tables.group.TableGroupJob;
import io.pagekeel.internal.activities.tables.group.TableSyncPlan;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.endpoint.check.Finding;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.starter.wiring.JobSpec;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that a job's source and sink fit each other. It writes nothing. */
final class JobCheck {
  private static final ReadMode EVERY_CHANGE = new ReadMode(true, "-infinity", "infinity");

  private final JobSpec spec;
  private final String name;
  private final List<Finding> findings = new ArrayList<>();

  JobCheck(JobSpec spec) {
    this.spec = spec;
    this.name = spec.id().name();
  }

  List<Finding> run(Job opened) {
    opened.check();
    Optional<JobError> block = opened.storedErrors().block();
    if (block.isPresent()) {
      return List.of(
          new Finding(
              Finding.Code.JOB_BLOCKED,
              name,
              "it is blocked, so its source was not tried: " + block.get().message(),
              block.get().nextStep()));
    }
    Job own = opened instanceof DatedJob dated ? dated.today().bare() : opened;
    if (own instanceof SingleJob job
        && job.source() instanceof ReportSource source
        && !source.isWritten()) {
      findings.add(
          new Finding(
              Finding.Code.FIRST_PAGE,
              name,
              "not read, since job \"" + source.job().name() + "\" has no report yet",
              ""));
    } else if (own instanceof SingleJob job) {
      checkKeys(job.source());
      job.source()
          .sample()
          .forEach(found -> findings.add(new Finding(Finding.Code.FIRST_PAGE, name, found, "")));
      checkFit(job);
      checkTriggers(job);
    } else if (own instanceof FileGroupJob files) {
      checkKeys(files.source());
      checkFiles(files);
    } else {
      checkTables(own.as(TableGroupJob.class));
    }
    return findings;
  }

  /**
   * Checks a remote endpoint's keys. A hosted endpoint's are left alone, because reading them would
   * create them.
   */
  private void checkKeys(Source source) {
    if (spec.from().hostedDataset().isEmpty()) {
      source.trust().check();
    }
  }

  private void checkFiles(FileGroupJob files) {
    for (SourceTables.Table table : files.tables().tables()) {
      ErrorReply.Body problem = table.problem();
      if (problem != null) {
        findings.add(
            new Finding(
                Finding.Code.UNUSABLE,
                name,
                table.qualifiedName() + ": " + problem.message(),
                problem.nextStep()));
      }
    }
  }

  private void checkTables(TableGroupJob group) {
    checkKeys(group.source());
    for (TableSyncPlan table : group.outline(StartRequest.PLAIN).tables()) {
      try {
        checkTable(group, table);
      } catch (PagekeelException e) {
        findings.add(
            new Finding(
                Finding.Code.UNUSABLE,
                name,
                table.member().table() + ": " + e.getMessage(),
                e.nextStep()));
      }
    }
  }

  private void checkTable(TableGroupJob group, TableSyncPlan table) {
    if (table.problem() != null) {
      throw table.problem();
    }
    // A copy that the run will first alter cannot be checked against the source yet, and a full
    // schema may alter any.
    if (group.settings().fullSchema()) {
      return;
    }
    if (table.change().steps().isEmpty()) {
      group.checkFit(table);
    }
    noteTriggers(group.alteringTriggers(table), table.member().target());
  }

  private static void checkFit(SingleJob job) {
    ReadMode reading = job.barrier() == null ? ReadMode.AS_ORDERED : EVERY_CHANGE;
    Scope scope = job.source().describe(reading);
    VolatileWhereCheck.check(scope, job.consumer().takesUnsteadyRows());
    job.consumer().checkFit(scope);
  }

  private void checkTriggers(SingleJob job) {
    noteTriggers(job.consumer().alteringTriggers(), job.consumer().toString());
  }

  private void noteTriggers(List<String> triggers, String table) {
    for (String trigger : triggers) {
      findings.add(
          new Finding(
              Finding.Code.TRIGGER_ALTERS_ROWS,
              name,
              "the trigger "
                  + Sql.identifier(trigger)
                  + " of "
                  + table
                  + " may change the rows that the job writes, so that the copy is never equal to"
                  + " its source",
              "Unless that is meant, use \"triggers: skip\" (--triggers skip), or disable the"
                  + " trigger."));
    }
  }
}
