package io.pagekeel.internal.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.failure.ApplicationFailure;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import java.time.Duration;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The loop over steps that fail as a test says, with time that skips. */
class JobLoopTest {
  private static final int PAGES = 3;
  private static final Duration RETRY_FOR = Duration.ofMinutes(10);

  @AutoClose private final TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance();

  /** What the next attempts at a page meet. */
  private final Deque<JobError> errors = new ConcurrentLinkedDeque<>();

  private final List<JobActivities.Opening> openings = new CopyOnWriteArrayList<>();
  private final List<String> steps = new CopyOnWriteArrayList<>();

  private final Deque<Long> attemptedAt = new ConcurrentLinkedDeque<>();

  private final List<RunTrace> begun = new CopyOnWriteArrayList<>();
  private final List<RunTrace> ended = new CopyOnWriteArrayList<>();

  public final class Steps implements JobActivities {
    @Override
    public boolean begin(JobId job, RunTrace trace) {
      begun.add(trace);
      return false;
    }

    @Override
    public void end(RunTrace trace, JobStatus status) {
      ended.add(trace);
    }

    @Override
    public boolean unblock(JobId job) {
      return steps.add("unblock");
    }

    @Override
    public OpenOutcome open(Opening opening) {
      openings.add(opening);
      steps.add("open");
      return new OpenOutcome.Opened(
          new Pass(
              new PassRef(JobId.of("job"), "pass", "storage"),
              List.of(Position.start(0)),
              1,
              0,
              0,
              0,
              List.of(),
              null,
              null));
    }

    @Override
    public PageOutcome copyPage(PassRef pass, Position at) {
      steps.add("page " + at.page());
      attemptedAt.add(temporal.currentTimeMillis());
      JobError error = errors.poll();
      if (error != null) {
        throw TemporalFailures.of(error);
      }
      Totals totals = at.totals().plus(new Totals(1, 10, 0, 0, 0));
      return new PageOutcome.Committed(
          new Position(0, "cursor", List.of("key"), totals.pages() == PAGES, totals));
    }

    @Override
    public PassResult finish(PassRef pass) {
      steps.add("finish");
      return new PassResult("2026-01-01T00:00:00Z", null, null, 0, 0, 0, null);
    }

    @Override
    public boolean settleUnit(JobId job, List<TableStatus> tables) {
      throw new UnsupportedOperationException();
    }

    @Override
    public GroupOutcome settleGroup(JobStatus group, boolean mayRepeat) {
      throw new UnsupportedOperationException();
    }
  }

  private void meet(int times, ErrorCode code, long retryAfterMillis) {
    errors.addAll(
        Collections.nCopies(
            times, new JobError(code, "message", "next step", retryAfterMillis, false, false)));
  }

  private JobStatus run(StartRequest start, int stepsPerHistory) {
    Worker worker = temporal.newWorker("queue");
    worker.registerWorkflowImplementationTypes(JobLoop.class);
    worker.registerActivitiesImplementations(new Steps());
    temporal.start();
    JobWorkflow job =
        temporal
            .getWorkflowClient()
            .newWorkflowStub(
                JobWorkflow.class, WorkflowOptions.newBuilder().setTaskQueue("queue").build());
    try {
      return job.run(
          new JobRun(
              JobId.of("job"),
              start,
              false,
              RETRY_FOR.toMillis(),
              stepsPerHistory,
              JobRun.Carried.NOTHING));
    } catch (WorkflowFailedException e) {
      return ((ApplicationFailure) e.getCause()).getDetails().get(0, JobStatus.class);
    }
  }

  @Test
  void aPageIsTriedAgainAndTheJobGoesOn() {
    meet(2, ErrorCode.UNAVAILABLE, 0);

    assertThat(run(StartRequest.PLAIN.unblocking(), 0).totals().rows()).isEqualTo(30);
    assertThat(steps)
        .containsExactly(
            "unblock", "open", "page 0", "page 0", "page 0", "page 1", "page 2", "finish");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20})
  void retriesEndAfterTheirTimeInHoweverManyHistories(int stepsPerHistory) {
    meet(1000, ErrorCode.UNAVAILABLE, 0);

    assertThat(run(StartRequest.PLAIN, stepsPerHistory).state()).isEqualTo(JobState.FAILED);
    assertThat(Duration.ofMillis(attemptedAt.getLast() - attemptedAt.getFirst()))
        .isBetween(RETRY_FOR, RETRY_FOR.plusMinutes(1));
    assertThat(steps).doesNotContain("finish").hasSizeLessThanOrEqualTo(90);
  }

  @Test
  void aWaitThatTheSourceAsksForIsNoFailing() {
    meet(3, ErrorCode.RATE_LIMITED, Duration.ofHours(1).toMillis());
    long start = temporal.currentTimeMillis();

    assertThat(run(StartRequest.PLAIN, 0).state()).isEqualTo(JobState.COMPLETED);
    assertThat(temporal.currentTimeMillis() - start)
        .isGreaterThanOrEqualTo(Duration.ofHours(3).toMillis());
  }

  @ParameterizedTest
  @CsvSource({"BAD_REPLY, FAILED", "UNAUTHORIZED, BLOCKED"})
  void anyOtherErrorStopsItAtOnce(ErrorCode code, JobState state) {
    meet(1, code, 0);

    assertThat(run(StartRequest.PLAIN, 0).state()).isEqualTo(state);
    assertThat(steps).containsExactly("open", "page 0");
  }

  @ParameterizedTest
  @CsvSource({
    "SNAPSHOT_LOST, 1, COMPLETED",
    "SNAPSHOT_LOST, 2, FAILED",
    "PASS_OUTDATED, 3, COMPLETED",
    "PASS_OUTDATED, 4, FAILED"
  })
  void aPassIsOpenedAgainOnlySoOften(ErrorCode code, int times, JobState state) {
    meet(times, code, 0);

    assertThat(run(StartRequest.PLAIN, 0).state()).isEqualTo(state);
    assertThat(openings).extracting(JobActivities.Opening::run).doesNotHaveDuplicates();
    assertThat(openings.get(1).start().restart()).isEqualTo(code == ErrorCode.SNAPSHOT_LOST);
  }

  @Test
  void aRunIsRecordedOnceThroughItsHistoriesWithWhatItRetried() {
    meet(3, ErrorCode.UNAVAILABLE, 0);

    run(StartRequest.PLAIN, 2);

    assertThat(begun).hasSize(1);
    assertThat(ended)
        .singleElement()
        .satisfies(
            trace -> {
              assertThat(trace.id()).isEqualTo(begun.get(0).id());
              assertThat(trace.retries()).isEqualTo(3);
            });
  }
}
