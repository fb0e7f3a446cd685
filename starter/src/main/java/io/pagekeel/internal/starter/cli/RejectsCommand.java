package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.ledger.RejectedRow;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.config.CommandConfig;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "List the rows that a job has set aside.",
    footer = "%nExample:%n  pagekeel rejects paid-invoices --json")
final class RejectsCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "JOB",
      description = "A job in the configuration, or the TARGET_URL of a sync.")
  String job = "";

  @Mixin RunOptions run = new RunOptions();

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    List<RejectedRow> rows = new ArrayList<>();
    try (Resources resources = Resources.forLooking()) {
      ledger().open(resources).forEachRejected(rows::add);
    }
    Terminal.OUT.println(options.json ? Json.write(Map.of("rejects", rows)) : text(rows));
    return ExitStatus.OK;
  }

  private LedgerSpec ledger() {
    boolean isRun = !job.contains("://") && !JobId.parse(job).arguments().isEmpty();
    if (!isRun && (job.contains("://") || job.contains("="))) {
      return CommandConfig.syncLedger(CommonOptions.databaseUrl(job), "", options.home());
    }
    JobsConfig jobs = options.config().jobs();
    return jobs.ledger(run.identify(jobs, job));
  }

  private static String text(List<RejectedRow> rows) {
    if (rows.isEmpty()) {
      return "No rows are set aside.";
    }
    List<List<String>> lines = new ArrayList<>(List.of(List.of("TABLE", "KEY", "CAUSE")));
    rows.forEach(
        row ->
            lines.add(
                List.of(requireNonNullElse(row.table(), "-"), row.key().toString(), cause(row))));
    return Terminal.table(lines);
  }

  private static String cause(RejectedRow row) {
    return row.reason() == null ? row.cause() : row.cause() + ": " + row.reason();
  }
}
