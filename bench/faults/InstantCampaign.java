package bench.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Takes their snapshots away from commands that sync and export the {@link Bank}, from its primary
 * and from a standby. Each run that exits 0 must be of one instant.
 *
 * <p>It cannot pass without having tried that: in each cycle, every job must complete a run that
 * reports a lost snapshot after every fault that can befall it.
 */
final class InstantCampaign {
  private enum Loss {
    NONE,
    KILL,
    EXPIRY,
    CONFLICT
  }

  private record Trial(BankJob job, Loss loss) {}

  /** How often a fault may come too early or too late for its run. */
  private static final int MAX_MISSES = 10;

  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final String LONG_TTL = "15m";
  private static final int KILLED = 128 + 9;

  private final Server primary;
  private final Server standby;
  private final Random random;

  private final List<BankJob> jobs = new ArrayList<>();
  private final Map<String, Integer> completed = new TreeMap<>();
  private final Map<String, Integer> completedAfterLoss = new TreeMap<>();

  /** The longest wait between a run's snapshot and its fault. It follows the machine's pace. */
  private int maxDelayMillis = 2000;

  InstantCampaign(String launcher, Data target, long seed) throws Exception {
    random = new Random(seed);
    primary = new Server("primary", Site.freePort());
    Bank bank = new Bank(new Data(primary.port), seed);
    standby = primary.startStandby("standby", Site.freePort());
    for (Server source : List.of(primary, standby)) {
      jobs.add(BankJob.sync(launcher, bank, source, target));
      jobs.add(BankJob.export(launcher, bank, source, target));
    }
    jobs.removeIf(job -> !Campaign.isChosen(job.toString()));
    if (jobs.isEmpty()) {
      throw new IllegalArgumentException(
          "JOB must be a name such as sync_from_primary or export_from_standby");
    }
  }

  /** Runs whole cycles, until at least so many faults have cost a run its snapshot. */
  void run(int faults) throws Exception {
    do {
      for (Trial trial : cycle()) {
        runUntilItHits(trial);
        // So soon after the last run, no later write has made up for a row that was missed.
        if (trial.job().oracle instanceof BankCopyOracle) {
          complete(trial.job(), Loss.NONE);
        }
      }
      BankJob job = jobs.get(random.nextInt(jobs.size()));
      if (job.oracle instanceof BankCopyOracle copy) {
        copy.dropCopy();
      }
    } while (Campaign.count() < faults);
    jobs.forEach(this::report);
  }

  private List<Trial> cycle() {
    List<Trial> trials = new ArrayList<>();
    for (BankJob job : jobs) {
      trials.add(new Trial(job, Loss.KILL));
      trials.add(new Trial(job, Loss.EXPIRY));
      if (job.source == standby) {
        trials.add(new Trial(job, Loss.CONFLICT));
      }
    }
    Collections.shuffle(trials, random);
    return trials;
  }

  private void runUntilItHits(Trial trial) throws Exception {
    for (int misses = 0; misses <= MAX_MISSES; misses++) {
      if (complete(trial.job(), trial.loss())) {
        Campaign.noteFault(trial.loss().toString());
        return;
      }
      // A run that fetches few rows may be too short to hit, which a first load is not.
      if (misses >= 2 && trial.job().oracle instanceof BankCopyOracle copy) {
        copy.dropCopy();
      }
    }
    throw new IllegalStateException(trial.job() + " never lost a snapshot to " + trial.loss());
  }

  /** Runs the job under the fault, and again if that stopped it. True if it lost a snapshot. */
  private boolean complete(BankJob job, Loss loss) throws Exception {
    job.oracle.prepare();
    standby.awaitReplayOf(primary);
    String ttl = loss == Loss.EXPIRY ? (200 + random.nextInt(600)) + "ms" : LONG_TTL;
    Process run = job.start(ttl);
    inject(loss, run, job.source);
    int status = exitStatus(job, run);
    boolean wasStopped = wasStoppedBy(loss, status, job);
    if (wasStopped) {
      status = exitStatus(job, job.start(LONG_TTL));
    }
    JsonNode result = job.result();
    Oracle.require(
        status == 0, job + " exited " + status + " for a reason that no fault gives: " + result);
    job.judge();
    boolean lostSnapshot = result.path("snapshots_lost").asInt() > 0;
    if (!lostSnapshot && (loss == Loss.KILL || loss == Loss.CONFLICT)) {
      // A run that is killed before its first page has nothing to lose.
      maxDelayMillis = wasStopped ? maxDelayMillis * 2 : Math.max(500, maxDelayMillis / 2);
    }
    completed.merge(job.toString(), 1, Integer::sum);
    completedAfterLoss.merge(job.toString(), lostSnapshot ? 1 : 0, Integer::sum);
    return lostSnapshot;
  }

  private static boolean wasStoppedBy(Loss loss, int status, BankJob job) throws Exception {
    return switch (loss) {
      case KILL -> status == KILLED;
      case CONFLICT ->
          status == 1 && job.result().at("/error/code").asText().equals("snapshot_lost");
      case NONE, EXPIRY -> false;
    };
  }

  private static int exitStatus(BankJob job, Process run) throws InterruptedException {
    Oracle.require(run.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS), job + " did not end");
    return run.exitValue();
  }

  private void inject(Loss loss, Process run, Server source) throws Exception {
    if (loss == Loss.NONE || loss == Loss.EXPIRY) {
      return;
    }
    Instant deadline = Instant.now().plus(PATIENCE);
    while (run.isAlive() && !holdsSnapshot(source) && Instant.now().isBefore(deadline)) {
      Thread.sleep(100);
    }
    run.waitFor(random.nextInt(maxDelayMillis / 4, maxDelayMillis), TimeUnit.MILLISECONDS);
    if (loss == Loss.KILL) {
      run.destroyForcibly();
    } else {
      cancelSnapshotsOnStandby();
    }
  }

  private static boolean holdsSnapshot(Server source) throws SQLException {
    return !source
        .rows("select pid from pg_stat_activity where application_name like 'pagekeel snapshot%'")
        .isEmpty();
  }

  /** Without the standby's feedback, a vacuum removes rows that its snapshots still need. */
  private void cancelSnapshotsOnStandby() throws Exception {
    standby.set("hot_standby_feedback", "off");
    Thread.sleep(200);
    new Data(primary.port).rows(Bank.DATABASE, "vacuum checking, savings");
    standby.awaitReplayOf(primary);
    standby.set("hot_standby_feedback", "on");
  }

  private void report(BankJob job) {
    String reader =
        job.oracle instanceof BankCopyOracle copy
            ? ", and so were " + copy.queries() + " queries of a reader"
            : "";
    System.out.printf(
        "%s: %d runs judged right, %d of them after a lost snapshot%s%n",
        job, completed.get(job.toString()), completedAfterLoss.get(job.toString()), reader);
  }
}
