package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.starter.config.CommandConfig;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.LocalRun;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.slf4j.LoggerFactory;

/**
 * An export to standard output. Its ledger and its keys lie in a temporary folder, since nothing
 * can resume it or prove it later.
 */
record StreamExport(JobId id, CommandConfig flags) {

  /** What {@code --format} takes. */
  enum Format {
    CSV,
    JSONL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns the exit status. */
  int run() throws InterruptedException {
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    Path home = DurableFiles.using(temporary, () -> Files.createTempDirectory("pagekeel"));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(home)));
    Progress progress = new Progress(Terminal.ERR, false, System::nanoTime);
    JobStatus status = copy(home, progress);
    progress.end(status);
    JobError error = status.error();
    if (error == null) {
      return ExitStatus.OK;
    }
    String warning =
        "Standard output is incomplete and cannot be resumed: discard it, and export from the"
            + " start. ";
    return Terminal.fail(
        status.totals().rows() == 0
            ? error
            : JobError.of(error.code(), error.message(), warning + error.nextStep()));
  }

  private JobStatus copy(Path home, Progress progress) throws InterruptedException {
    Config config = CommonOptions.config(flags, home);
    try (JobCatalog catalog = config.catalog(config.jobs().specs(), Extensions.NONE)) {
      JobRun run = config.jobs().run(id, StartRequest.PLAIN, /* attended= */ true);
      return new LocalRun(catalog, run, TemporalConnection::inProcess)
          .run(progress.interval(), progress::show);
    }
  }

  private static void delete(Path folder) {
    try {
      DurableFiles.deleteTree(folder);
    } catch (IOException e) {
      LoggerFactory.getLogger(StreamExport.class).debug("temporary folder not deleted", e);
    }
  }
}
