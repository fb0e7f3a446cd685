package io.pagekeel.internal.activities.temporal;

import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowException;
import java.util.Map;
import java.util.Optional;

/** Remembers on the Temporal server which ledger is a job's. It outlives the job's runs. */
public final class LedgerLocationMarker {
  private static final String MEMO = "storage";

  private final MarkerWorkflow marker;

  /** The pin of {@code job} while the configuration puts its ledger at {@code path}. */
  public LedgerLocationMarker(WorkflowClient client, String queue, JobId job, String path) {
    String name = WorkflowIds.of(client, queue).of(job) + "/" + Digests.id(path).substring(0, 8);
    marker = new MarkerWorkflow(client, "PagekeelStorage", "pagekeel-storage", name);
  }

  /** Pins this worker's ledger if none is pinned, and refuses any other than the pinned one. */
  void check(Job job) {
    Ledger ledger = job.pinHolder().ledger();
    if (pinned().isEmpty()) {
      job.check();
      marker.set(
          "Records where a job's ledger is. It needs no worker, and never ends.",
          Map.of(MEMO, ledger.headOrCreate().storage()));
    }
    if (!pinned().equals(ledger.head().map(LedgerHead::storage))) {
      throw job.ledgerOutOfSight();
    }
  }

  /** Lets the next worker that opens the job pin its own ledger. Returns whether one was pinned. */
  public boolean forget() {
    return marker.remove("the job has new storage");
  }

  private Optional<String> pinned() {
    try {
      return marker.find().map(pin -> String.valueOf(pin.getMemo(MEMO, String.class)));
    } catch (WorkflowException e) {
      throw ErrorCode.UNAVAILABLE
          .error("cannot ask Temporal where the job's ledger is", "Check that Temporal is running.")
          .causedBy(e);
    }
  }
}
