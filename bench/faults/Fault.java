package bench.faults;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;

/** What can go wrong, and how often it is chosen. */
enum Fault implements Mishap {
  KILL_WORKER(3),
  KILL_ENDPOINT(1),
  KILL_TEMPORAL(1),
  STOP_WORKER(2),
  STOP_ENDPOINT(1),
  STOP_TEMPORAL(1),
  CUT_CONNECTIONS(6),
  STALL_CONNECTIONS(3),
  LOSE_A_REPLY(8),
  EXPIRE_CURSORS(3),
  ROTATE_KEYS(1),
  FILL_DISK(2),

  /**
   * A worker is stopped in the middle of its pages until they time out, and then races their
   * retries.
   */
  RACE_ATTEMPTS(2);

  /** The most that is ever written to fill the disk. */
  static final long SMALL_DISK_BYTES = 64 << 20;

  /** An attempt that is silent for this long is retried, and runs on beside its retry. */
  private static final int HEARTBEAT_TIMEOUT_MILLIS = 10_000;

  final int weight;

  Fault(int weight) {
    this.weight = weight;
  }

  /** Injects it and undoes it. */
  @Override
  public boolean inject(Site site, Random random) throws IOException, InterruptedException {
    Service worker = site.workers.get(random.nextInt(2));
    Link link = site.links.get(random.nextInt(site.links.size()));
    int brief = 200 + random.nextInt(2000);
    int maybePastTheHeartbeat = 500 + random.nextInt(HEARTBEAT_TIMEOUT_MILLIS + 3000);
    return switch (this) {
      case KILL_WORKER -> kill(worker);
      case KILL_ENDPOINT -> kill(site.endpoint);
      case KILL_TEMPORAL -> kill(site.temporal);
      case STOP_WORKER -> stop(worker, maybePastTheHeartbeat);
      case STOP_ENDPOINT -> stop(site.endpoint, brief);
      case STOP_TEMPORAL -> stop(site.temporal, maybePastTheHeartbeat);
      case CUT_CONNECTIONS -> link.cut();
      case LOSE_A_REPLY -> link.loseAReply();
      case ROTATE_KEYS -> site.rotateKeys();
      case FILL_DISK -> fill(site.disk, brief);
      case STALL_CONNECTIONS -> {
        link.holdRepliesFrom(Instant.now());
        Thread.sleep(brief);
        link.releaseReplies();
        yield true;
      }
      case EXPIRE_CURSORS -> {
        site.toEndpoint.target = site.hastyEndpointPort;
        site.toEndpoint.cut();
        Thread.sleep(1000);
        site.toEndpoint.target = site.endpointPort;
        yield site.toEndpoint.cut();
      }
      case RACE_ATTEMPTS -> race(worker, site.toEndpoint);
    };
  }

  /** The stale attempts get their pages first, so that those which Temporal waits for lose. */
  private static boolean race(Service worker, Link toEndpoint)
      throws IOException, InterruptedException {
    toEndpoint.holdRepliesFrom(Instant.now());
    Thread.sleep(1000);
    Instant beforeRetries = Instant.now().plusMillis(HEARTBEAT_TIMEOUT_MILLIS / 2);
    boolean stopped = stop(worker, HEARTBEAT_TIMEOUT_MILLIS + 1500);
    // The retries begin only now, because the stopped worker had their workflows' tasks too.
    Thread.sleep(3000);
    toEndpoint.holdRepliesFrom(beforeRetries);
    Thread.sleep(700);
    toEndpoint.releaseReplies();
    return stopped;
  }

  private static boolean kill(Service service) throws IOException, InterruptedException {
    boolean killed = service.signal("KILL");
    Thread.sleep(3000);
    return killed;
  }

  private static boolean stop(Service service, int millis)
      throws IOException, InterruptedException {
    boolean stopped = service.signal("STOP");
    Thread.sleep(millis);
    service.signal("CONT");
    return stopped;
  }

  private static boolean fill(Path disk, int millis) throws IOException, InterruptedException {
    if (Files.getFileStore(disk).getTotalSpace() > SMALL_DISK_BYTES) {
      return false;
    }
    Path ballast = disk.resolve("ballast");
    try (OutputStream out = Files.newOutputStream(ballast)) {
      for (long end = System.currentTimeMillis() + millis; System.currentTimeMillis() < end; ) {
        try {
          out.write(new byte[64 << 10]);
        } catch (IOException full) {
          Thread.sleep(5);
        }
      }
    }
    Files.delete(ballast);
    return true;
  }
}
