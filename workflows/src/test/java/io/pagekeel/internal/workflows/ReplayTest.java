package io.pagekeel.internal.workflows;

import io.temporal.testing.WorkflowReplayer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Histories from a real server, which every later release must be able to go on with. Release 0.1.0
 * recorded those that begin with 1. The name of each other one begins with its release.
 */
class ReplayTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "1-pause-expiry-continue",
        "1-continued-to-its-end",
        "1-timers",
        "1-failed-activity",
        "1-retried-activity",
        "1-barrier-wait",
        "1-pause-resume",
        "1-cancel",
        "1-tick",
        "1-tick-skipped",
        "0.2-cancel",
        "0.2-dates",
        "0.2-group",
        "0.2-group-with-failed-parent",
        "0.2-pause-resume",
        "0.2-run-by-name",
        "0.2-run-by-name-joined",
        "0.2-run-by-unknown-name",
        "0.2-table-of-group",
        "0.2-tick",
        "0.3-repair-approved",
        "0.3-follower",
        "0.3-export-loses-snapshots",
        "0.3-mirror-pause-resume"
      })
  void aRecordedHistoryReplays(String name) throws Exception {
    WorkflowReplayer.replayWorkflowExecutionFromResource(
        "histories/" + name + ".json",
        JobLoop.class,
        JobTick.class,
        RunByName.class,
        RepairWait.class,
        JobFollower.class);
  }
}
