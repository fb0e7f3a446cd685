package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.starter.config.Config;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = "Deny the repair that waits for approval.",
    footer = "%nExample:%n  pagekeel deny audit")
final class DenyCommand implements Callable<Integer> {
  @Mixin JobArgument job = new JobArgument();
  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    Config config = options.config();
    try (Decision decision = new Decision(config, job.identify(config))) {
      Optional<RepairRequest> last = decision.request();
      RepairRequest open =
          last.filter(RepairRequest::isOpen).orElseThrow(() -> decision.nothingToDecide(last));
      decision.show(decision.decide(open, RepairRequest.State.DENIED), options.json);
      return ExitStatus.OK;
    }
  }
}
