package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.StoredPlan;
import io.pagekeel.internal.contract.DatasetRequest;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Plan;
import io.temporal.api.workflowservice.v1.RequestResponseProto;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import java.util.List;

/**
 * Initializes what every run of a job needs, on a core that would be idle while the command line
 * and the configuration are read. It touches no file and no server.
 */
final class Preloader {
  private static final List<Class<?>> JSON_TYPES =
      List.of(
          LedgerHead.class,
          DatasetRequest.class,
          Plan.class,
          StoredPlan.class,
          Evidence.class,
          Receipt.class);

  private Preloader() {}

  static void start() {
    Thread thread = new Thread(Preloader::load, "pagekeel-preloader");
    thread.setDaemon(true);
    thread.start();
  }

  private static void load() {
    var unusedMapper = Json.MAPPER;
    var unusedMessages = RequestResponseProto.getDescriptor();
    var unusedService = WorkflowServiceGrpc.getServiceDescriptor();
    for (Class<?> type : JSON_TYPES) {
      var unusedReader = Json.MAPPER.readerFor(type);
      var unusedWriter = Json.MAPPER.writerFor(type);
    }
  }
}
