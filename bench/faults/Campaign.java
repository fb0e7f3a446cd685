package bench.faults;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.temporal.client.WorkflowClient;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Injects faults while jobs run beside writers. It uses no class of Pagekeel's, and ends at the
 * first wrong result.
 */
public final class Campaign {
  static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<String, Integer> injected = new ConcurrentSkipListMap<>();

  private Campaign() {}

  /** Takes the part to run, the launcher, PostgreSQL's port, a seed and the number of faults. */
  public static void main(String[] arguments) {
    String launcher = arguments[1];
    Data data = new Data(Integer.parseInt(arguments[2]));
    long seed = Long.parseLong(arguments[3]);
    int faults = Integer.parseInt(arguments[4]);
    try {
      switch (arguments[0]) {
        case "workers" -> runOnWorkers(launcher, data, seed, faults);
        case "instant" -> new InstantCampaign(launcher, data, seed).run(faults);
        default -> throw new IllegalArgumentException("PARTS may name workers and instant");
      }
      System.out.println("seed " + seed + ", " + count() + " faults: " + injected);
      System.exit(0);
    } catch (Exception | AssertionError e) {
      fail(e);
    }
  }

  private static void runOnWorkers(String launcher, Data data, long seed, int faults)
      throws Exception {
    data.create();
    Churn churn = data.startWriters(seed);
    Bank bank = new Bank(data, seed);
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    WebhookOracle byPage = new WebhookOracle(Data.LAST_ID);
    WebhookOracle byRow = new WebhookOracle(3000);
    receiver.createContext("/by-page", byPage);
    receiver.createContext("/by-row", byRow);
    receiver.start();
    Site site = new Site(launcher, data.port(), receiver.getAddress().getPort());
    WorkflowClient temporal =
        WorkflowClient.newInstance(
            WorkflowServiceStubs.newServiceStubs(
                WorkflowServiceStubsOptions.newBuilder().setTarget(site.temporalAddress).build()));

    List<Operator> operators = new ArrayList<>();
    List<Thread> running = new ArrayList<>();
    Map<String, Oracle> oracles = new HashMap<>();
    oracles.put("export", new ExportOracle(site.disk.resolve("export.csv"), churn));
    oracles.put("bucket", new BucketOracle(data, churn, site.storePort));
    oracles.put("sync", new SyncOracle(data));
    oracles.put(
        "reconcile",
        new ReconcileOracle(data, site.disk.resolve("report.jsonl"), new Random(seed)));
    oracles.put("mirror", new MirrorOracle(data, new Random(seed)));
    oracles.put("bank-mirror", new BankCopyOracle(bank, data, "bank_copy"));
    oracles.put(
        "bank-export", new BankExportOracle(bank, data, "bank_files", site.disk.resolve("bank")));
    oracles.put("bank-lake", new BankLakeOracle(bank, data, site.storePort));
    oracles.put("by-page", byPage);
    oracles.put("by-row", byRow);
    oracles.put("exported", EstateOracle.ofFile(site.estate, site.disk.resolve("exported.csv")));
    for (String table : List.of("synced", "appended", "replaced")) {
      oracles.put(table, EstateOracle.ofTable(site.estate, table));
    }
    oracles.keySet().removeIf(job -> !isChosen(job));
    if (oracles.isEmpty()) {
      throw new IllegalArgumentException("JOB must match a name such as sync or by-page");
    }
    oracles.forEach(
        (job, oracle) -> {
          Operator operator = new Operator(site, temporal, job);
          operators.add(operator);
          running.add(
              inBackground(
                  () -> {
                    do {
                      operator.runPass(oracle);
                    } while (count() < faults);
                  }));
        });
    if (isChosen("by-row")) {
      byRow.awaitFirstRow();
    }
    inject(site, operators, new Random(seed), faults);
    for (Thread thread : running) {
      thread.join();
    }
    operators.forEach(System.out::println);
  }

  private static void inject(Site site, List<Operator> operators, Random random, int faults)
      throws Exception {
    Deque<Mishap> deck = new ArrayDeque<>();
    while (count() < faults) {
      while (operators.stream().anyMatch(Operator::needsCalm)) {
        Thread.sleep(300);
      }
      if (deck.isEmpty()) {
        deck.addAll(Mishap.deck(random));
      }
      Mishap fault = deck.remove();
      if (fault.inject(site, random)) {
        noteFault(fault.toString());
      }
      Thread.sleep(random.nextInt(1500));
    }
  }

  /** Whether the variable JOB, a regular expression, lets this job run. */
  static boolean isChosen(String job) {
    return job.matches(System.getenv().getOrDefault("JOB", ".*"));
  }

  static void noteFault(String name) {
    injected.merge(name, 1, Integer::sum);
  }

  static int count() {
    return injected.values().stream().mapToInt(Integer::intValue).sum();
  }

  interface Work {
    void run() throws Exception;
  }

  static Thread inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception | AssertionError e) {
                fail(e);
              }
            });
    thread.start();
    return thread;
  }

  /** Exits with 3 for a wrong result, and with 1 if the campaign itself broke. */
  static synchronized void fail(Throwable failure) {
    boolean caught = failure instanceof AssertionError;
    System.out.println(
        (caught ? "CAUGHT" : "BROKEN")
            + " after "
            + count()
            + " faults: "
            + (caught ? failure.getMessage() : failure));
    System.exit(caught ? 3 : 1);
  }
}
