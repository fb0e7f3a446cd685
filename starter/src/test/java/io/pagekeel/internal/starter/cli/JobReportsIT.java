package io.pagekeel.internal.starter.cli;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.starter.run.DevServer;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.Totals;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code status --check} finds without a server, at a time that the test chooses. */
class JobReportsIT extends Scenario {
  private static final String EVERY_MINUTE = "to: {file: out.csv}, schedule: \"* * * * *\"";

  @BeforeEach
  void givenItems() {
    db.items(3);
    db.execute("create table copy (like items including all, check (id <> 20))");
    user.otherSections =
        "databases: {db: \""
            + db.url()
            + "\", gone: \"postgres://me@127.0.0.1:"
            + Program.freePort()
            + "/none\"}\ndatasets: {items: {database: db, table: items, filters: {id: {}}}}\n";
  }

  /** Those of every run. */
  private List<String> problemsAfter(Duration time) {
    try (Resources resources = Resources.forLooking()) {
      JobReports reports = new JobReports(user.config(), Optional.empty(), resources, true);
      return user.config().jobs().runsOf("job").stream()
          .flatMap(
              run ->
                  reports.of(run, Instant.now().plus(time)).json().path("problems").valueStream())
          .map(JsonNode::asText)
          .toList();
    }
  }

  @Test
  void aScheduleThatNothingRunsCountsFromWhenItIsFirstSeen() throws Exception {
    user.job("dataset: items", EVERY_MINUTE);

    assertThat(problemsAfter(Duration.ZERO)).isEmpty();
    assertThat(problemsAfter(Duration.ofMinutes(1))).isEmpty();
    assertThat(problemsAfter(Duration.ofMinutes(4))).containsExactly("overdue");
  }

  @Test
  void aSuccessInTheFutureDoesNotCountAsFresh() throws Exception {
    user.job("dataset: items", EVERY_MINUTE);
    user.run(false);
    assertThat(problemsAfter(Duration.ZERO)).isEmpty();
    assertThat(problemsAfter(Duration.ofHours(-1))).containsExactly("overdue");

    user.job("dataset: items", "to: {file: out.csv}, max_age: 10m");
    assertThat(problemsAfter(Duration.ofHours(-1))).containsExactly("overdue");
  }

  @Test
  void aDevThatHasStoppedIsMissedUntilTheJobIsRunWithoutIt() throws Exception {
    user.job("dataset: items", EVERY_MINUTE);
    user.run(false);
    Files.createDirectories(user.file(".pagekeel/dev"));
    user.write(".pagekeel/dev/server.json", "{}");
    assertThat(problemsAfter(Duration.ZERO)).containsExactly("no_worker");

    user.run(false);
    assertThat(problemsAfter(Duration.ZERO)).isEmpty();
  }

  @Test
  void aJobThatWasPausedWhenDevStoppedStaysPausedUntilItRuns() throws Exception {
    user.job("dataset: items", EVERY_MINUTE);
    user.run(false);
    Files.createDirectories(user.file(".pagekeel/dev"));
    user.write(".pagekeel/dev/server.json", "{}");

    DevServer.notePause(user.config().home(), JobId.of("job"), true);
    assertThat(problemsAfter(Duration.ofHours(1))).isEmpty();

    user.run(false);
    assertThat(problemsAfter(Duration.ofHours(1))).containsExactly("overdue");
  }

  @Test
  void differencesAndRowsSetAsideFailTheCheckUntilTheyAreGone() throws Exception {
    user.job("dataset: items", "to: {database: db, table: copy}, mode: reconcile");
    user.run(false);
    assertThat(problemsAfter(Duration.ZERO)).containsExactly("differences");
    user.pagekeel("status", "--check").exited(3);

    user.job("dataset: items", "to: {database: db, table: copy}, rejects: {max: 1}");
    user.run(false);
    assertThat(problemsAfter(Duration.ZERO)).containsExactly("rejected");
    user.pagekeel("status", "--check").exited(3);

    db.execute("alter table copy drop constraint copy_id_check");
    user.run(false);
    assertThat(problemsAfter(Duration.ZERO)).isEmpty();
  }

  @Test
  void aRunThatLooksAtItsOwnJobKeepsItsLock() {
    user.job("dataset: items", "to: {file: out.csv}");
    Ledger ledger = user.open(false).job.ledger();

    try (RunnerLock.Held unused = ledger.runnerLock().tryAcquire().orElseThrow()) {
      assertThat(problemsAfter(Duration.ZERO)).isEmpty();
      assertThat(user.status("job").path("state").asText()).isEqualTo("running");
    }
  }

  @Test
  void aRunWithArgumentsThatNeverOpenedAPassFailsTheCheck() {
    user.job("dataset: items", "parameters: [id], to: {database: gone, table: copy}");

    assertFails(ErrorCode.UNAVAILABLE, () -> user.run("job?id=10", false));

    assertThat(problemsAfter(Duration.ZERO)).containsExactly("failed");
  }

  @Test
  void anOldWindowIsNotOverdueWhileNewerOnesSucceed() throws Exception {
    user.job("dataset: items", "parameters: [id], to: {file: \"{id}.csv\"}, max_age: 1h");
    user.run("job?id=10", false);
    assertThat(problemsAfter(Duration.ofHours(2))).containsExactly("overdue");

    String later = Instant.now().plus(Duration.ofHours(2)).toString();
    user.config().history().progress().change(JobId.of("job"), known -> known.succeeded(later));
    assertThat(problemsAfter(Duration.ofHours(2))).isEmpty();
  }

  @Test
  void aRecordedFailureFollowsARecordedSuccessWhateverTheClockSaid() throws Exception {
    user.job("dataset: items", "to: {file: out.csv}");
    user.run(false);
    recordFailureAt(Instant.now().minus(Duration.ofHours(1)));

    assertThat(problemsAfter(Duration.ZERO)).containsExactly("failed");
    user.run(false);
    assertThat(problemsAfter(Duration.ZERO)).isEmpty();
  }

  @Test
  void aSuccessThatNoHistoryHasIsShownUntilALaterFailure() throws Exception {
    user.job("dataset: items", "to: {file: out.csv}");
    user.run(false);
    DurableFiles.deleteTree(user.file(".pagekeel/history"));
    assertThat(user.status("job").path("state").asText()).isEqualTo("completed");

    recordFailureAt(Instant.now().minus(Duration.ofHours(1)));
    assertThat(problemsAfter(Duration.ZERO)).isEmpty();
    recordFailureAt(Instant.now());
    assertThat(problemsAfter(Duration.ZERO)).containsExactly("failed");
  }

  /** As a run does that cannot reach its ledger. */
  private void recordFailureAt(Instant time) {
    JobError error = JobError.of(ErrorCode.UNAVAILABLE, "the ledger is down", "Start it.");
    RunRecord.Outcome outcome =
        new RunRecord.Outcome(
            JobState.FAILED,
            time.toString(),
            null,
            Totals.NONE,
            0,
            null,
            0,
            0,
            List.of(),
            0,
            null,
            error,
            false,
            null,
            0);
    RunRecord run =
        new RunRecord(1, JobId.of("job"), "failed", time.toString(), false, outcome, null, null);
    user.config().history().put(run);
    user.config().history().updateHealth(run);
  }
}
