package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.files.export.ExportFile;
import io.pagekeel.internal.activities.files.export.FileSink;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.cluster.Cluster;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.workflows.JobId;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Show what jobs are doing, or why they stopped.",
    footer = "%nExample:%n  pagekeel status --check")
final class StatusCommand implements Callable<Integer> {
  private static final int ASKED_AT_ONCE = 64;
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(
      arity = "0..1",
      paramLabel = "JOB",
      description = "A job, or the FILE of an export. Default: every job.")
  @Nullable String job;

  @Option(names = "--watch", description = "Keep it current, until Ctrl-C.")
  boolean watch;

  @Option(
      names = "--check",
      description =
          "Exit 3 if a job has failed, is blocked, is overdue or has no worker, or has left"
              + " differences, missing dates or rows set aside.")
  boolean check;

  @Mixin RunOptions run = new RunOptions();

  @Mixin CommonOptions options = new CommonOptions();

  /** Whether one job or run was asked for, and not a list of them. */
  private boolean single;

  @Override
  public Integer call() throws InterruptedException {
    Config config = job == null ? options.config() : options.configIfPresent();
    JobsConfig jobs = config.jobs();
    run.refuseWithout(job);
    if (check && watch) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--check does not go with --watch, which never exits", "Leave one out.");
    }
    single = job != null;
    if (job != null
        && !jobs.names().contains(job)
        && !jobs.names().contains(JobId.parse(job).name())
        && job.contains(".")) {
      Ledger ledger =
          new FileSink(ExportFile.of(Path.of(""), job, ExportFile.Options.USUAL), config.home())
              .ledger();
      return show(
          List.of(JobId.of(job)),
          file -> JobReport.ofFile(file, new LedgerStatus(file, ledger).read()));
    }
    List<JobId> names =
        job == null
            ? jobs.names().stream().flatMap(name -> jobs.runsOf(name).stream()).toList()
            : asked(jobs, job);
    Optional<Cluster> cluster =
        TemporalConnection.configured(config).map(server -> new Cluster(server, config));
    try (Resources resources = Resources.forLooking()) {
      JobReports reports = new JobReports(config, cluster, resources, check);
      return show(names, id -> reports.of(id, Instant.now()));
    } finally {
      cluster.ifPresent(Cluster::close);
    }
  }

  private List<JobId> asked(JobsConfig jobs, String name) {
    single = run.areGiven() || !jobs.names().contains(name) || !jobs.hasRuns(name);
    return single ? List.of(run.identify(jobs, name)) : jobs.runsOf(name);
  }

  private int show(List<JobId> names, Function<JobId, JobReport> source)
      throws InterruptedException {
    if (!watch) {
      List<JobReport> reports = ask(names, source);
      Terminal.OUT.println(render(reports));
      return check && reports.stream().anyMatch(JobReport::needsAttention)
          ? ExitStatus.DIFFERENCES
          : ExitStatus.OK;
    }
    String shown = "";
    while (true) {
      String now = renderThroughOutages(names, source);
      if (!now.equals(shown)) {
        Terminal.OUT.println(Terminal.INTERACTIVE && !options.json ? CLEAR_SCREEN + now : now);
        shown = now;
      }
      TimeUnit.SECONDS.sleep(1);
    }
  }

  private String renderThroughOutages(List<JobId> names, Function<JobId, JobReport> source)
      throws InterruptedException {
    try {
      return render(ask(names, source));
    } catch (PagekeelException e) {
      if (e.code().severity() != ErrorCode.Severity.TRANSIENT) {
        throw e;
      }
      if (options.json) {
        return Json.write(Map.of("error", StatusJson.of(JobError.of(e))));
      }
      return Terminal.printable(e.getMessage());
    }
  }

  private static List<JobReport> ask(List<JobId> names, Function<JobId, JobReport> source)
      throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(ASKED_AT_ONCE);
    try {
      List<Future<JobReport>> answers =
          names.stream().map(name -> threads.submit(() -> source.apply(name))).toList();
      List<JobReport> reports = new ArrayList<>();
      for (Future<JobReport> answer : answers) {
        reports.add(answer.get());
      }
      return reports;
    } catch (ExecutionException e) {
      throw PagekeelException.from(requireNonNull(e.getCause()));
    } finally {
      threads.shutdownNow();
    }
  }

  private String render(List<JobReport> reports) {
    if (!options.json) {
      return StatusText.table(reports);
    }
    List<ObjectNode> objects = reports.stream().map(JobReport::json).toList();
    return Json.write(single ? objects.get(0) : Map.of("jobs", objects));
  }
}
