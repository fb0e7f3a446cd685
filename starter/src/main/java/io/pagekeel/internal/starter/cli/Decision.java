package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.JobStatusReader;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import java.util.Optional;

/** What {@code approve} and {@code deny} share: the job, its open request, and who decides. */
final class Decision implements AutoCloseable {
  final Config config;
  final JobId job;
  final Optional<Cluster> cluster;
  private final Resources resources = Resources.forLooking();

  Decision(Config config, JobId job) {
    new Repairs(config).refuseUnlessOnApproval(job);
    this.config = config;
    this.job = job;
    this.cluster = TemporalConnection.configured(config).map(server -> new Cluster(server, config));
  }

  /** The user of this machine, as history names them. */
  static String person() {
    return requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name"));
  }

  /** The latest request, as it stands now. */
  Optional<RepairRequest> request() {
    JobStatusReader statuses =
        cluster
            .map(Cluster::statuses)
            .orElseGet(() -> JobStatusReader.withoutServer(config, resources));
    return new Repairs(config).beside(job, statuses.status(job));
  }

  PagekeelException nothingToDecide(Optional<RepairRequest> last) {
    return ErrorCode.INVALID_ARGUMENT.error(
        "no repair of job \""
            + job
            + "\" waits for approval"
            + last.map(request -> ": " + request.describe()).orElse(""),
        "An agent asks for one with request_repair. To repair every line of the latest report"
            + " without that, give \"approve\" its pass with --pass.");
  }

  RepairRequest decide(RepairRequest request, RepairRequest.State decision) {
    RepairRequest decided = new Repairs(config).decide(job, request.id(), decision, person());
    cluster.ifPresent(server -> server.wake(decided));
    return decided;
  }

  void show(RepairRequest request, boolean json) {
    ObjectNode result =
        Json.MAPPER
            .createObjectNode()
            .put("job", job.name())
            .set("repair", StatusJson.inFull(request));
    Terminal.OUT.println(
        json
            ? StatusJson.naming(job, result)
            : Terminal.printable(job + ": " + request.describe() + "."));
  }

  @Override
  public void close() {
    cluster.ifPresent(Cluster::close);
    resources.close();
  }
}
