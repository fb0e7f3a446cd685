package io.pagekeel.internal.starter.cli;

import com.google.common.base.Stopwatch;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Approve the repair that waits, and apply it.",
    footer = "%nExample:%n  pagekeel approve audit")
final class ApproveCommand implements Callable<Integer> {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
  private static final Duration RETRY_FOR = Duration.ofMinutes(1);
  private static final Duration USUAL_PAUSE = Duration.ofSeconds(1);

  @Mixin JobArgument job = new JobArgument();

  @Option(
      names = "--pass",
      paramLabel = "ID",
      description =
          "Approve only a request for the report of this pass. If nobody has asked for one, repair"
              + " all its lines.")
  @Nullable String pass;

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws InterruptedException {
    Config config = options.config();
    try (Decision decision = new Decision(config, job.identify(config))) {
      RepairRequest approved = decision.decide(open(decision), RepairRequest.State.APPROVED);
      boolean hasWorker =
          decision.cluster.filter(server -> server.workers().areListed()).isPresent();
      RepairRequest ended =
          hasWorker ? awaitWorker(decision, approved) : applyHere(decision, approved);
      decision.show(ended, options.json);
      if (ended.error() != null) {
        return Terminal.fail(ended.error());
      }
      RepairRequest.Result result = ended.result();
      if (result == null) {
        return ExitStatus.FAILED;
      }
      return result.repaired() == ended.lines() ? ExitStatus.OK : ExitStatus.DIFFERENCES;
    }
  }

  private RepairRequest open(Decision decision) {
    Optional<RepairRequest> last = decision.request();
    Optional<RepairRequest> open = last.filter(RepairRequest::isOpen);
    if (open.isPresent() && pass != null && !open.get().pass().equals(pass)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the request that waits is not for the pass "
              + Json.write(pass)
              + ": "
              + open.get().describe(),
          "Look at that report first.");
    }
    if (open.isPresent()) {
      return open.get();
    }
    // A person who was told of some lines must not repair them all because that request has ended.
    if (pass == null || last.filter(request -> request.pass().equals(pass)).isPresent()) {
      throw decision.nothingToDecide(last);
    }
    return new Repairs(decision.config).ask(decision.job, pass, null, Decision.person());
  }

  private static RepairRequest awaitWorker(Decision decision, RepairRequest approved)
      throws InterruptedException {
    while (true) {
      RepairRequest now =
          decision
              .config
              .jobs()
              .repairRequests()
              .latest(decision.job)
              .filter(stored -> stored.id().equals(approved.id()))
              .orElseGet(approved::voided);
      if (!now.isOpen() || now.error() != null) {
        return now;
      }
      // The server lists a worker for some minutes after it has gone.
      Cluster cluster = decision.cluster.orElseThrow();
      if (!cluster.workers().areAlive(List.of(cluster.workflowOf(approved)))) {
        return applyHere(decision, approved);
      }
      TimeUnit.MILLISECONDS.sleep(POLL_INTERVAL.toMillis());
    }
  }

  /** A worker that begins on it meanwhile does no harm, since a repair is applied once. */
  private static RepairRequest applyHere(Decision decision, RepairRequest approved)
      throws InterruptedException {
    Config config = decision.config;
    try (JobCatalog catalog =
        config.catalog(List.of(config.jobs().spec(decision.job.name())), Extensions.NONE)) {
      SingleJob job = catalog.named(decision.job).as(SingleJob.class);
      Stopwatch failing = Stopwatch.createStarted();
      while (true) {
        try {
          return new Repairs(config)
              .settle(job, approved.id(), /* onServer= */ false)
              .orElseGet(approved::voided);
        } catch (PagekeelException e) {
          if (e.madeProgress()) {
            failing.reset().start();
          }
          if (failing.elapsed().compareTo(RETRY_FOR) > 0) {
            throw e;
          }
          Terminal.noteOnce("waiting: " + e.getMessage());
          TimeUnit.MILLISECONDS.sleep(
              Math.max(JobError.of(e).retryAfterMillis(), USUAL_PAUSE.toMillis()));
        }
      }
    }
  }
}
