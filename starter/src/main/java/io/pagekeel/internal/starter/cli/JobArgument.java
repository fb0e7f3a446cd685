package io.pagekeel.internal.starter.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.workflows.JobId;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The job that a command is about. */
final class JobArgument {
  @Parameters(
      paramLabel = "JOB",
      description = "A job in the configuration, or the id of one of its runs.")
  String name = "";

  @Mixin RunOptions run = new RunOptions();

  JobId identify(Config config) {
    return run.identify(config.jobs(), name);
  }

  /** Prints {@code sentence} after the job's id, or as JSON whether {@code what} happened. */
  static int report(
      JobId job, CommonOptions options, String what, boolean happened, String sentence) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("job", job.name()).put(what, happened);
    Terminal.OUT.println(options.json ? StatusJson.naming(job, json) : job + " " + sentence);
    return ExitStatus.OK;
  }
}
