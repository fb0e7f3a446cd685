package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.Run;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import java.util.Optional;

/** Runs a job while its user watches, and reports how it ended, also after Ctrl-C. */
final class ForegroundRunner {
  private final JobId job;
  private final JobsConfig jobs;
  private final boolean json;
  private final Progress progress =
      new Progress(Terminal.ERR, Terminal.INTERACTIVE, System::nanoTime);
  private volatile boolean interrupted;

  /** What the command {@code rejects} takes for this job. */
  private String rejectsArgument;

  ForegroundRunner(JobsConfig jobs, JobId job, boolean json) {
    this.jobs = jobs;
    this.job = job;
    this.json = json;
    this.rejectsArgument = job.forCommands();
  }

  ForegroundRunner listingRejectsWith(String argument) {
    rejectsArgument = argument;
    return this;
  }

  /** Returns the exit status. */
  int run(Run run) throws InterruptedException {
    Thread onSignal =
        new Thread(
            () -> {
              interrupted = true;
              ExitStatus.halt(report(run.interrupt()));
            });
    Runtime.getRuntime().addShutdownHook(onSignal);
    JobStatus status;
    try {
      status = run.run(progress.interval(), progress::show);
    } catch (PagekeelException e) {
      status = stoppedBy(JobError.of(e));
    } finally {
      if (interrupted) {
        onSignal.join();
      }
      Runtime.getRuntime().removeShutdownHook(onSignal);
    }
    return report(status);
  }

  private JobStatus stoppedBy(JobError error) {
    if (error.kind() != JobError.Kind.BLOCKED) {
      return JobStatus.unopened(job).stoppedBy(error);
    }
    try (Resources resources = Resources.forLooking()) {
      return new LedgerStatus(job, jobs.ledger(job).open(resources)).progress().stoppedBy(error);
    } catch (PagekeelException ledgerRefusesToo) {
      return JobStatus.unopened(job).stoppedBy(error.advising(StoredErrors.BLOCK_NOT_STORED));
    }
  }

  private int report(JobStatus status) {
    progress.end(status);
    // After Ctrl-C the ledger has only each table's plan and not its progress, so no tables are
    // shown.
    if (status.tables() != null && !json && !interrupted) {
      Terminal.OUT.println(new TablesText(status).result(jobs.report(job, Optional.of(status))));
    } else if (status.tables() == null && status.state() == JobState.COMPLETED) {
      describe(status);
    }
    if (status.leavesDifferences() && requireNonNull(status.last()).rejected() > 0) {
      Terminal.ERR.println(
          "note: "
              + StatusText.rejected(requireNonNull(status.last()))
              + ". Each run tries them again. List them with: pagekeel rejects "
              + rejectsArgument);
    }
    if (status.leavesDifferences()
        && requireNonNull(status.last()).differences() == null
        && status.remainingDifferences() > 0) {
      Terminal.ERR.println(
          "note: the target does not hold "
              + Terminal.count(status.remainingDifferences(), "row", "rows")
              + " as sent, and each run sends them again. Mend the trigger or rule, set \"triggers:"
              + " skip\" under \"to\", or exclude the column that it writes.");
    }
    if (json) {
      Terminal.OUT.println(StatusJson.naming(job, StatusJson.of(status)));
    }
    if (status.error() != null) {
      return Terminal.fail(status.error());
    }
    return status.leavesDifferences() ? ExitStatus.DIFFERENCES : ExitStatus.OK;
  }

  private void describe(JobStatus completed) {
    try (Resources resources = Resources.forLooking()) {
      ResultText text =
          new ResultText(completed, openSink(resources), jobs.report(job, Optional.of(completed)));
      text.formulaNote().ifPresent(Terminal.ERR::println);
      if (!json) {
        Terminal.OUT.println(text.summary());
      }
    }
  }

  /** Empty if only a worker elsewhere holds the sink's secrets. */
  private Optional<Sink> openSink(Resources resources) {
    try {
      return Optional.of(jobs.sink(job).open(resources, RejectPolicy.NONE));
    } catch (PagekeelException lacksVariables) {
      return Optional.empty();
    }
  }
}
