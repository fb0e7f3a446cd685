package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.activities.engine.ledger.StoredErrors;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Lift a job's pause, or its block once the cause is mended. On a server, the job goes on.",
    footer = "%nExample:%n  pagekeel resume paid-invoices")
final class ResumeCommand implements Callable<Integer> {
  @Mixin JobArgument job = new JobArgument();

  @Option(names = "--restart", description = "On a server: discard the unfinished pass.")
  boolean restart;

  @Option(
      names = "--new-storage",
      description =
          "On a server: give up the ledger that workers can no longer see, and use theirs.")
  boolean newStorage;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    Config config = options.config();
    Optional<TemporalConnection> server =
        restart || newStorage
            ? Optional.of(TemporalConnection.required(config))
            : TemporalConnection.configured(config);
    JobId id = job.identify(config);
    if (server.isEmpty()) {
      boolean lifted = liftBlock(config.jobs().ledger(id));
      return JobArgument.report(
          id,
          options,
          "resumed",
          lifted,
          (lifted ? "is no longer blocked." : "was not blocked.")
              + " Go on with: pagekeel run "
              + id.forCommands());
    }
    try (Cluster cluster = new Cluster(server.get(), config)) {
      boolean resumed = cluster.resume(id, restart, newStorage);
      return JobArgument.report(
          id,
          options,
          "resumed",
          resumed,
          resumed
              ? "goes on."
              : "has nothing to resume. Run it with: pagekeel start " + id.forCommands());
    }
  }

  private static boolean liftBlock(LedgerSpec ledger) {
    try (Resources resources = Resources.forLooking()) {
      return new StoredErrors(ledger.open(resources)).liftBlock();
    }
  }
}
