package io.pagekeel.internal.starter.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonValue;
import io.grpc.Status;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TickWorkflow;
import io.temporal.api.enums.v1.ScheduleOverlapPolicy;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleActionExecutionStartWorkflow;
import io.temporal.client.schedules.ScheduleActionStartWorkflow;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleClientOptions;
import io.temporal.client.schedules.ScheduleDescription;
import io.temporal.client.schedules.ScheduleException;
import io.temporal.client.schedules.ScheduleInfo;
import io.temporal.client.schedules.ScheduleListDescription;
import io.temporal.client.schedules.ScheduleOptions;
import io.temporal.client.schedules.SchedulePolicy;
import io.temporal.client.schedules.ScheduleSpec;
import io.temporal.client.schedules.ScheduleUpdate;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The Temporal Schedules of one configuration: those of its task queue that were applied from its
 * file.
 */
public final class Schedules {
  private final TemporalConnection temporal;
  private final ScheduleClient client;
  private final JobsConfig jobs;
  private final String queue;
  private final String file;

  /** What applying does to one job's schedule. */
  public enum Change {
    CREATE,
    UPDATE,
    REMOVE,
    UNCHANGED,
    /** Another file has a job of this name on the same task queue. */
    FOREIGN;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One schedule, as the server has it or as it is wanted.
   *
   * @param next when it next fires; null if it is not on the server, or paused
   */
  public record Entry(
      String job, Change change, String schedule, String timeZone, @Nullable String next) {}

  public Schedules(TemporalConnection temporal, Config config, Path file) {
    this(temporal, config, file.toAbsolutePath().normalize().toString());
  }

  /** Only for {@link #drift}, which does not ask from which file a schedule was applied. */
  static Schedules forDrift(TemporalConnection temporal, Config config) {
    return new Schedules(temporal, config, "");
  }

  private Schedules(TemporalConnection temporal, Config config, String file) {
    this.temporal = temporal;
    this.client =
        ScheduleClient.newInstance(
            temporal.client().getWorkflowServiceStubs(),
            ScheduleClientOptions.newBuilder()
                .setNamespace(temporal.namespace())
                .setDataConverter(temporal.client().getOptions().getDataConverter())
                .build());
    this.jobs = config.jobs();
    this.queue = config.temporal().taskQueue();
    this.file = file;
  }

  /**
   * What {@link #apply} would do.
   *
   * @param adopt whether every schedule of the task queue is this configuration's, whichever file
   *     it came from
   */
  public List<Entry> compare(boolean adopt) {
    // The list lags behind the server, so the configured jobs are asked for by name.
    SortedSet<String> names = new TreeSet<>(jobs.names());
    names.addAll(
        temporal.call(
            () ->
                client
                    .listSchedules()
                    .map(ScheduleListDescription::getScheduleId)
                    .filter(id -> id.startsWith(id("")))
                    .map(id -> id.substring(id("").length()))
                    .toList()));
    return names.stream().flatMap(job -> compare(job, adopt).stream()).toList();
  }

  ScheduleDrift drift(String job) {
    Optional<ScheduleDescription> found = describe(job);
    Function<TickWorkflow.Tick, List<String>> times = tick -> List.of(tick.cron(), tick.timeZone());
    return new ScheduleDrift(
        wanted(job).map(times).equals(found.map(this::tickOf).map(times)),
        found.map(Schedules::nextTick).orElse(null),
        found.map(this::onServer));
  }

  private ScheduleDrift.OnServer onServer(ScheduleDescription schedule) {
    ScheduleInfo info = schedule.getInfo();
    Instant updatedAt = requireNonNullElse(info.getLastUpdatedAt(), Instant.EPOCH);
    Optional<String> latestTick =
        info.getRecentActions().stream()
            .reduce((earlier, later) -> later)
            .map(tick -> ((ScheduleActionExecutionStartWorkflow) tick.getAction()).getWorkflowId());
    return new ScheduleDrift.OnServer(
        updatedAt.equals(Instant.EPOCH) ? info.getCreatedAt() : updatedAt,
        schedule.getSchedule().getState().isPaused(),
        latestTick,
        (after, until) -> temporal.scheduleTimes(schedule.getId(), after, until));
  }

  private TickWorkflow.Tick tickOf(ScheduleDescription schedule) {
    ScheduleActionStartWorkflow action =
        (ScheduleActionStartWorkflow) schedule.getSchedule().getAction();
    return temporal.call(() -> action.getArguments().get(0, TickWorkflow.Tick.class));
  }

  private Optional<Entry> compare(String job, boolean adopt) {
    Optional<TickWorkflow.Tick> wanted = wanted(job);
    Optional<ScheduleDescription> found = describe(job);
    if (found.isEmpty()) {
      return wanted.map(tick -> new Entry(job, Change.CREATE, tick.cron(), tick.timeZone(), null));
    }
    TickWorkflow.Tick stored = tickOf(found.get());
    Change change = adopt || stored.file().equals(file) ? change(stored, wanted) : Change.FOREIGN;
    if (change == Change.UPDATE) {
      return wanted.map(tick -> new Entry(job, change, tick.cron(), tick.timeZone(), null));
    }
    return Optional.of(
        new Entry(job, change, stored.cron(), stored.timeZone(), nextTick(found.get())));
  }

  private static Change change(TickWorkflow.Tick stored, Optional<TickWorkflow.Tick> wanted) {
    if (wanted.isEmpty()) {
      return Change.REMOVE;
    }
    return wanted.get().equals(stored) ? Change.UNCHANGED : Change.UPDATE;
  }

  /**
   * The next times of the job's schedule, as the server reads it. Empty if it is paused, or not
   * there.
   */
  public List<Instant> nextTimes(String job) {
    return describe(job).map(Schedules::nextTimes).orElse(List.of());
  }

  private static List<Instant> nextTimes(ScheduleDescription schedule) {
    return schedule.getSchedule().getState().isPaused()
        ? List.of()
        : schedule.getInfo().getNextActionTimes();
  }

  private static @Nullable String nextTick(ScheduleDescription schedule) {
    return nextTimes(schedule).stream().findFirst().map(Instant::toString).orElse(null);
  }

  /** Applies what {@link #compare} has found, unless a job's schedule is another file's. */
  public void apply(List<Entry> entries) {
    for (Entry entry : entries) {
      if (entry.change() == Change.FOREIGN && jobs.names().contains(entry.job())) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the schedule of job \"" + entry.job() + "\" was applied from another file",
            "If the configuration has moved, run \"pagekeel schedule apply --adopt\". Otherwise"
                + " give each its own temporal.task_queue.");
      }
    }
    entries.forEach(this::apply);
  }

  private void apply(Entry entry) {
    String id = id(entry.job());
    try {
      temporal.call(
          () -> {
            switch (entry.change()) {
              case CREATE ->
                  client.createSchedule(
                      id, schedule(entry.job()).build(), ScheduleOptions.newBuilder().build());
              case UPDATE ->
                  client.getHandle(id).update(now -> updated(entry.job(), now.getDescription()));
              case REMOVE -> client.getHandle(id).delete();
              case UNCHANGED, FOREIGN -> {}
            }
            return id;
          });
    } catch (PagekeelException e) {
      throw e.code()
          .error(
              "the schedule of job \"" + entry.job() + "\" was not applied: " + e.getMessage(),
              e.nextStep())
          .causedBy(e);
    }
  }

  /** The state is kept, so that a schedule that was paused in the Web UI stays paused. */
  private ScheduleUpdate updated(String job, ScheduleDescription now) {
    return new ScheduleUpdate(schedule(job).setState(now.getSchedule().getState()).build());
  }

  private Optional<TickWorkflow.Tick> wanted(String job) {
    if (!jobs.names().contains(job)) {
      return Optional.empty();
    }
    return jobs.schedule(job)
        .map(
            times ->
                new TickWorkflow.Tick(
                    jobs.run(JobId.of(job), StartRequest.PLAIN, /* attended= */ false),
                    times.cron(),
                    times.timeZone(),
                    file));
  }

  private Schedule.Builder schedule(String job) {
    TickWorkflow.Tick tick = wanted(job).orElseThrow();
    return Schedule.newBuilder()
        .setSpec(
            ScheduleSpec.newBuilder()
                .setCronExpressions(List.of(tick.cron()))
                .setTimeZoneName(tick.timeZone())
                .build())
        .setPolicy(
            SchedulePolicy.newBuilder()
                .setOverlap(ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_SKIP)
                .build())
        .setAction(
            ScheduleActionStartWorkflow.newBuilder()
                .setWorkflowType(TickWorkflow.class)
                .setArguments(tick)
                .setOptions(
                    WorkflowOptions.newBuilder().setWorkflowId(id(job)).setTaskQueue(queue).build())
                .build());
  }

  private Optional<ScheduleDescription> describe(String job) {
    return temporal.call(
        () -> {
          try {
            return Optional.of(client.getHandle(id(job)).describe());
          } catch (ScheduleException e) {
            if (Status.fromThrowable(e).getCode() == Status.Code.NOT_FOUND) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  private String id(String job) {
    return "pagekeel-schedule/" + temporal.ids(queue).of(JobId.of(job));
  }
}
