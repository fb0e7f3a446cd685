package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.postgres.database.Database;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * The client side of bench/latency. Arguments: the endpoint's URL, the database's, the table, and
 * perhaps the URL of MCP Toolbox.
 */
final class Latency {
  private static final int DEPTH = 1_000_000;
  private static final int WARM_UP = 20_000;
  private static final int SAMPLES = 5_000;
  private static final Duration LOAD = Duration.ofSeconds(15);

  private final URI url;

  private Latency(URI url) {
    this.url = url;
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("http.maxConnections", "64");
    Latency bench = new Latency(URI.create(args[0]));
    try (Database database =
        new Database(DatabaseUrl.parse(args[1], System.getenv()), 1, Duration.ofMinutes(1))) {
      Optional<Latency> peer =
          Stream.of(args).skip(3).map(URI::create).map(Latency::new).findFirst();
      database.transact(Database.Session.PLAIN, tx -> bench.alone(tx.connection(), args[2], peer));
    }
    bench.together(64, 0);
    bench.together(8, 56);
  }

  private interface Request {
    void make() throws SQLException;
  }

  /** Takes the measurements in turn, so that they share the machine's moods. */
  private boolean alone(Connection connection, String table, Optional<Latency> peer)
      throws SQLException {
    Map<String, Request> requests = new LinkedHashMap<>();
    requests.put("signed page 2", expecting(nextPage(0), "has_more"));
    requests.put("signed page, deep", expecting(nextPage(DEPTH - 100), "has_more"));
    requests.put("JDBC, deep", () -> select(connection, table, DEPTH));
    peer.ifPresent(
        toolbox ->
            requests.put(
                "MCP Toolbox, deep",
                toolbox.expecting(
                    call("list_invoices", Map.of("after", DEPTH)), Integer.toString(DEPTH + 1))));

    Map<String, List<Long>> times = new LinkedHashMap<>();
    for (int i = -WARM_UP; i < SAMPLES; i++) {
      for (Map.Entry<String, Request> request : requests.entrySet()) {
        long start = System.nanoTime();
        request.getValue().make();
        long took = System.nanoTime() - start;
        if (i >= 0) {
          times.computeIfAbsent(request.getKey(), unused -> new ArrayList<>()).add(took);
        }
      }
    }
    times.forEach((name, nanos) -> System.out.println(name + ": " + summary(nanos)));
    return true;
  }

  /** A call that fails unless its reply has this text near its start. */
  private Request expecting(byte[] body, String text) {
    return () -> {
      String head = head(post("agent0", body));
      if (!head.contains(text)) {
        throw new IllegalStateException(head);
      }
    };
  }

  private void together(int agents, int bulkReaders) throws Exception {
    byte[] page = nextPage(0);
    byte[] bulkPage = call("read_page", Map.of("dataset", "invoices", "page_size", 25_000));
    Map<String, LongAdder> outcomes = new ConcurrentSkipListMap<>();
    Queue<Long> times = new ConcurrentLinkedQueue<>();
    long end = System.nanoTime() + LOAD.toNanos();
    List<Callable<Boolean>> clients = new ArrayList<>();
    for (int i = 0; i < agents + bulkReaders; i++) {
      boolean agent = i < agents;
      String token = (agent ? "agent" : "bulk") + i;
      clients.add(
          () -> {
            for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
              String outcome = outcome(post(token, agent ? page : bulkPage));
              outcomes
                  .computeIfAbsent(
                      (agent ? "agent " : "bulk ") + outcome, unused -> new LongAdder())
                  .increment();
              if (agent) {
                times.add(System.nanoTime() - start);
              }
            }
            return true;
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Boolean> client : threads.invokeAll(clients)) {
        client.get();
      }
    } finally {
      threads.shutdown();
    }
    System.out.printf(
        "%d agents, %d bulk readers, %d s: %s; agents' %s%n",
        agents, bulkReaders, LOAD.toSeconds(), outcomes, summary(times));
  }

  /** The call for the second page of 100 rows after an id. */
  private byte[] nextPage(int after) {
    try {
      JsonNode first =
          Json.MAPPER.readTree(
              post(
                  "agent0",
                  call(
                      "list_invoices",
                      Map.of("page_size", 100, "after", List.of(Integer.toString(after))))));
      if (first.at("/result/structuredContent/count").asInt() != 100) {
        throw new IllegalStateException(first.toString());
      }
      return call(
          "list_invoices",
          Map.of("cursor", first.at("/result/structuredContent/next_cursor").asText()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] call(String tool, Map<String, Object> arguments) {
    return Json.write(
            Map.of(
                "jsonrpc",
                "2.0",
                "id",
                1,
                "method",
                "tools/call",
                "params",
                Map.of("name", tool, "arguments", arguments)))
        .getBytes(UTF_8);
  }

  private byte[] post(String token, byte[] body) {
    try {
      HttpURLConnection http = (HttpURLConnection) url.toURL().openConnection();
      http.setRequestProperty("Authorization", "Bearer " + token);
      http.setRequestProperty("Content-Type", "application/json");
      http.setDoOutput(true);
      http.getOutputStream().write(body);
      try (InputStream in = http.getInputStream()) {
        return in.readAllBytes();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String head(byte[] reply) {
    return new String(reply, 0, Math.min(reply.length, 200), UTF_8);
  }

  private static String outcome(byte[] reply) {
    String head = head(reply);
    return head.contains("has_more") ? "ok" : head.contains("rate_limited") ? "rate_limited" : head;
  }

  private static void select(Connection connection, String table, long after) throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "select * from " + table + " where id > ? order by id limit 101")) {
      statement.setLong(1, after);
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        for (int column = rows.getMetaData().getColumnCount(); column > 0; column--) {
          rows.getString(column);
        }
      }
    }
  }

  private static String summary(Collection<Long> nanos) {
    List<Long> sorted = nanos.stream().sorted().toList();
    return "median %.2f ms, p99 %.2f ms"
        .formatted(sorted.get(sorted.size() / 2) / 1e6, sorted.get(sorted.size() * 99 / 100) / 1e6);
  }
}
