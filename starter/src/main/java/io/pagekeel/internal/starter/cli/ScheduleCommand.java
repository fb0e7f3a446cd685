package io.pagekeel.internal.starter.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.cluster.Schedules;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.config.job.JobSchedule;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.setup.ScheduleCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Make Temporal's Schedules match the configuration, or show them.",
    footer = "%nExample:%n  pagekeel schedule apply --dry-run")
final class ScheduleCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "ACTION",
      description =
          "apply: create, update and remove this configuration's schedules. list: show them.")
  Action action = Action.LIST;

  @Option(names = "--dry-run", description = "Show the changes, and make none.")
  boolean dryRun;

  @Option(
      names = "--adopt",
      description = "Take over the task queue's schedules that were applied from another path.")
  boolean adopt;

  @Mixin CommonOptions options = new CommonOptions();

  enum Action {
    APPLY,
    LIST;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public Integer call() {
    boolean listing = action == Action.LIST;
    Config config = options.config();
    if (!listing) {
      warnings(config.jobs())
          .forEach(warning -> Terminal.ERR.println("warning: " + Terminal.printable(warning)));
    }
    try (TemporalConnection temporal = TemporalConnection.required(config)) {
      Schedules schedules = new Schedules(temporal, config, options.file());
      List<Schedules.Entry> entries = schedules.compare(adopt);
      if (!listing && !dryRun) {
        schedules.apply(entries);
      }
      List<Schedules.Entry> shown =
          entries.stream()
              .filter(entry -> !listing || entry.change() != Schedules.Change.CREATE)
              .toList();
      Map<Schedules.Entry, List<String>> times =
          Maps.toMap(shown, entry -> nextTimes(entry, schedules, config.jobs()));
      Terminal.OUT.println(
          options.json ? json(shown, times, listing) : text(shown, times, listing));
    }
    return ExitStatus.OK;
  }

  /** The schedules' surprises. It throws if Temporal would refuse one. */
  static List<String> warnings(JobsConfig jobs) {
    return jobs.names().stream()
        .flatMap(
            job ->
                jobs.schedule(job).stream()
                    .flatMap(times -> ScheduleCheck.warnings(job, times).stream()))
        .map(warning -> warning.subject() + ": " + warning.message() + ". " + warning.nextStep())
        .toList();
  }

  /**
   * The server's times. Only a dry run of a change computes them, since the server lacks that
   * schedule.
   */
  private List<String> nextTimes(Schedules.Entry entry, Schedules schedules, JobsConfig jobs) {
    if (action == Action.LIST || entry.change() == Schedules.Change.FOREIGN) {
      return Stream.ofNullable(entry.next()).toList();
    }
    if (entry.change() == Schedules.Change.REMOVE) {
      return List.of();
    }
    JobSchedule schedule = jobs.schedule(entry.job()).orElseThrow();
    if (dryRun && entry.change() != Schedules.Change.UNCHANGED) {
      return ScheduleCheck.nextTimes(schedule);
    }
    return ScheduleCheck.shown(schedules.nextTimes(entry.job()), schedule);
  }

  private String json(
      List<Schedules.Entry> entries, Map<Schedules.Entry, List<String>> times, boolean listing) {
    List<ObjectNode> schedules =
        entries.stream()
            .map(
                entry ->
                    Json.MAPPER
                        .<ObjectNode>valueToTree(entry)
                        .putPOJO("next_times", times.getOrDefault(entry, List.of())))
            .toList();
    return Json.write(Map.of("schedules", schedules, "applied", !listing && !dryRun));
  }

  private String text(
      List<Schedules.Entry> entries, Map<Schedules.Entry, List<String>> times, boolean listing) {
    if (entries.isEmpty()) {
      return "There are no schedules.";
    }
    List<List<String>> rows =
        new ArrayList<>(
            List.of(
                List.of(
                    "JOB",
                    "SCHEDULE",
                    "TIME ZONE",
                    "NEXT",
                    listing ? "PENDING CHANGE" : "CHANGE")));
    entries.forEach(
        entry ->
            rows.add(
                List.of(
                    entry.job(),
                    entry.schedule(),
                    entry.timeZone(),
                    times.getOrDefault(entry, List.of()).isEmpty()
                        ? "-"
                        : String.join(", ", times.getOrDefault(entry, List.of())),
                    switch (entry.change()) {
                      case UNCHANGED -> "none";
                      case FOREIGN -> "none: it is another file's";
                      case CREATE, UPDATE, REMOVE -> entry.change().toString();
                    })));
    return Terminal.table(rows) + (dryRun ? "\nNothing was changed." : "");
  }
}
