package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.history.StoredTime;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "List past runs, newest first. It needs no Temporal server, and no job's source or sink.",
    footer = "%nExample:%n  pagekeel history paid-invoices --since 24h")
final class HistoryCommand implements Callable<Integer> {
  private static final int USUAL_LIMIT = 100;

  @Parameters(
      arity = "0..1",
      paramLabel = "JOB",
      description = "A job, or the id of one of its runs. Default: every job.")
  @Nullable String job;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      converter = Converters.Since.class,
      description = "Only the runs that began since then, such as 24h or 2026-01-31.")
  @Nullable Instant since;

  @Option(
      names = "--limit",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "At most so many runs. Default: 100, or with --since all.")
  @Nullable Integer limit;

  @Mixin RunOptions run = new RunOptions();
  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() {
    Config config = options.config();
    run.refuseWithout(job);
    long maxRuns = requireNonNullElse(limit, since == null ? USUAL_LIMIT : Integer.MAX_VALUE);
    List<RunRecord> runs =
        (job == null ? config.jobs().names().stream() : Stream.of(job))
            .flatMap(name -> runsOf(config, name).limit(maxRuns + 1))
            .sorted(
                Comparator.comparing((RunRecord past) -> Instant.parse(past.startedAt()))
                    .reversed())
            .toList();
    if (runs.size() > maxRuns && limit == null) {
      Terminal.noteOnce("there are older runs; see them with --since or --limit");
    }
    List<HistoryEntry> entries = entries(config, runs.stream().limit(maxRuns).toList());
    Terminal.OUT.println(
        options.json
            ? Json.write(Map.of("runs", entries.stream().map(HistoryEntry::json).toList()))
            : text(entries));
    return ExitStatus.OK;
  }

  private Stream<RunRecord> runsOf(Config config, String name) {
    JobId id = run.areGiven() ? run.identify(config.jobs(), name) : config.jobs().id(name);
    return config
        .history()
        .withRepairs(id.name(), requireNonNullElse(since, Instant.EPOCH))
        .filter(past -> id.arguments().isEmpty() || past.job().equals(id));
  }

  /** Takes the runs newest first. Only a job's latest can be under way. */
  private static List<HistoryEntry> entries(Config config, List<RunRecord> runs) {
    Supplier<Optional<Cluster>> cluster = Suppliers.memoize(() -> reachableCluster(config))::get;
    Set<JobId> seen = new HashSet<>();
    List<HistoryEntry> entries = new ArrayList<>();
    for (RunRecord past : runs) {
      // A run that seems to begin in the future is from before the clock was set back.
      boolean isInFuture = StoredTime.isInFuture(Instant.parse(past.startedAt()), Instant.now());
      boolean mayGoOn =
          past.repair() == null && (isInFuture || seen.add(past.job())) && past.outcome() == null;
      entries.add(new HistoryEntry(past, mayGoOn && isRunning(past, config, cluster)));
    }
    return entries;
  }

  private static boolean isRunning(
      RunRecord past, Config config, Supplier<Optional<Cluster>> cluster) {
    try (Resources resources = Resources.forLooking()) {
      return past.onServer()
          ? cluster.get().filter(server -> server.isRunning(past.job())).isPresent()
          : config.jobs().ledger(past.job()).open(resources).runnerLock().isHeld();
    } catch (PagekeelException e) {
      Terminal.noteOnce(
          "a run that shows as interrupted may still be under way: " + e.getMessage());
      return false;
    }
  }

  private static Optional<Cluster> reachableCluster(Config config) {
    try {
      return Optional.of(Cluster.of(config));
    } catch (PagekeelException e) {
      Terminal.noteOnce(
          "no Temporal server answers, so a run that shows as interrupted may still go on there");
      return Optional.empty();
    }
  }

  /** Each run's remarks stand below its line. */
  private static String text(List<HistoryEntry> entries) {
    if (entries.isEmpty()) {
      return "No run is recorded.";
    }
    List<List<String>> rows = new ArrayList<>(List.of(HistoryEntry.HEADINGS));
    entries.forEach(entry -> rows.add(entry.cells()));
    Iterator<String> lines = Terminal.table(rows).lines().iterator();
    StringJoiner text = new StringJoiner("\n").add(lines.next());
    for (HistoryEntry entry : entries) {
      text.add(lines.next());
      entry.remarks().forEach(remark -> text.add("  " + Terminal.printable(remark)));
    }
    return text.toString();
  }
}
