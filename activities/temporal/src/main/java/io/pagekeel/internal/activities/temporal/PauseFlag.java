package io.pagekeel.internal.activities.temporal;

import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.WorkflowIds;
import io.temporal.client.WorkflowClient;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Remembers on the Temporal server that a person has paused a job. It outlives the job's runs. */
public final class PauseFlag {
  private final MarkerWorkflow marker;

  public PauseFlag(WorkflowClient client, String queue, JobId job) {
    marker =
        new MarkerWorkflow(
            client, "PagekeelPause", "pagekeel-pause", WorkflowIds.of(client, queue).of(job));
  }

  public void raise() {
    marker.set(
        "Records that a job is paused. It needs no worker. \"pagekeel resume\" ends it.", Map.of());
  }

  /** Returns whether it was raised. */
  public boolean lower() {
    return marker.remove("the pause is lifted");
  }

  /** When the last pause was lifted, for as long as the server remembers that. */
  public Optional<Instant> loweredAt() {
    return marker.removedAt();
  }

  public boolean isRaised() {
    return marker.find().isPresent();
  }
}
