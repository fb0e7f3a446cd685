package bench.faults;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Temporal, an endpoint and two workers, with a {@link Link} on each connection to data. */
final class Site {
  private static final String CONFIGURATION =
      """
      databases: {source: "postgres://postgres@127.0.0.1:%d/source", warehouse: "postgres://postgres@127.0.0.1:%d/warehouse",
        administered: "postgres://reader@127.0.0.1:%d/postgres", copies: "postgres://postgres@127.0.0.1:%d/postgres",
        shop: "postgres://postgres@127.0.0.1:%1$d/shop", shop_copy: "postgres://postgres@127.0.0.1:%2$d/shop_copy",
        bank: "postgres://auditor@127.0.0.1:%1$d/bank", bank_copy: "postgres://postgres@127.0.0.1:%2$d/bank_copy"}
      endpoint: {listen: "${PORT}", cursor_ttl: "${TTL}", snapshot_ttl: 10s, audit_log: audit.jsonl}
      clients: {jobs: {token: token, bulk: true}}
      datasets:
        items: {database: source, table: items, columns: [id, note], filters: {up_to: {column: id, op: "<="}}}
        changes: {database: source, table: items, changed_at: changed_at, changed_at_margin: 10ms}
        accounts: {database: administered, table: accounts, changed_at: changed_at, changed_at_margin: 10ms}
        shop: {database: shop, tables: [public.*]}
        bank: {database: bank, tables: [public.*]}
        rounds: {database: source, table: items_by_round, key: [id]}
      jobs:
        bucket: {from: {dataset: rounds, REMOTE}, to: {file: "s3://lake/items.csv"}, page_size: 200, lanes: 2}
        mirror: {from: {dataset: shop, REMOTE}, to: {database: shop_copy}, mode: mirror, max_delete: 90%%, page_size: 50}
        bank-mirror: {from: {dataset: bank, REMOTE}, to: {database: bank_copy}, mode: mirror, max_delete: 100%%, page_size: 200}
        bank-export: {from: {dataset: bank, REMOTE}, to: {file: "disk/bank/{table}.csv"}, page_size: 200, max_rows_per_second: 400}
        bank-lake:
          {from: {dataset: bank, REMOTE}, to: {iceberg: "s3://lake/bank", keep_snapshots: 1ms}, mode: mirror, max_delete: 100%%, page_size: 200}
        exported: {from: {dataset: accounts, REMOTE}, to: {file: disk/exported.csv}, page_size: 50, max_rows_per_second: 100}
        synced: {from: {dataset: accounts, REMOTE}, to: {database: copies, table: synced}, mode: incremental, page_size: 50, max_rows_per_second: 100}
        appended: {from: {dataset: accounts, REMOTE}, to: {database: copies, table: appended, write: append}, page_size: 50, max_rows_per_second: 100}
        replaced: {from: {dataset: accounts, REMOTE}, to: {database: copies, table: replaced, write: replace}, page_size: 50, max_rows_per_second: 100}
        export: {from: {dataset: items, REMOTE}, to: {file: disk/export.csv}, page_size: 50, lanes: 2, max_rows_per_second: 400}
        sync: {from: {dataset: changes, REMOTE}, to: {database: warehouse, table: synced}, mode: incremental, page_size: 50, max_rows_per_second: 300}
        reconcile:
          {from: {dataset: items, filters: {up_to: 3000}, REMOTE}, to: {database: warehouse, table: mirror}, mode: reconcile,
           repair: true, max_delete: 90%%, report: disk/report.jsonl, page_size: 20, max_rows_per_second: 40}
        by-page: {from: {dataset: items, REMOTE}, to: {webhook: "HOOK/by-page"}, page_size: 50, max_rows_per_second: 300}
        by-row: {from: {dataset: items, filters: {up_to: 3000}, REMOTE}, to: {webhook: "HOOK/by-row", per: row}, page_size: 20, max_rows_per_second: 40}
      """;

  final Path disk = Path.of("disk").toAbsolutePath();
  final int endpointPort = freePort();

  /** A second endpoint with the same keys, whose cursors expire at once. */
  final int hastyEndpointPort = freePort();

  final int storePort = freePort();
  final Estate estate;
  final String temporalAddress;
  final Link toEndpoint;
  final List<Link> links;
  final Service temporal;
  final Service endpoint;
  final List<Service> workers = new ArrayList<>();
  private final String launcher;
  private final Link toStore = new Link(storePort);

  Site(String launcher, int postgresPort, int receiverPort)
      throws IOException, InterruptedException, SQLException {
    this.launcher = launcher;
    estate = new Estate();
    int temporalPort = freePort();
    temporalAddress = "127.0.0.1:" + temporalPort;
    toEndpoint = new Link(endpointPort);
    links =
        List.of(
            new Link(postgresPort),
            new Link(postgresPort),
            new Link(receiverPort),
            toEndpoint,
            toStore);
    startStore();
    Files.createDirectory(disk.resolve("bank"));
    Files.writeString(
        Path.of("pagekeel.yaml"),
        CONFIGURATION
            .formatted(
                links.get(0).port(), links.get(1).port(), estate.source.port, estate.target.port)
            .replace("HOOK", "http://127.0.0.1:" + links.get(2).port())
            .replace(
                "REMOTE",
                "url: \"http://127.0.0.1:"
                    + toEndpoint.port()
                    + "/mcp\", token: token, trust: trust.jwks"));
    publishKeys();
    temporal =
        new Service(
            new ProcessBuilder(
                "temporal",
                "server",
                "start-dev",
                "--headless",
                "--ip=127.0.0.1",
                "--port=" + temporalPort,
                "--db-filename=temporal.db",
                "--sqlite-pragma=journal_mode=WAL",
                "--dynamic-config-value=frontend.enableServerVersionCheck=false",
                "--dynamic-config-value=system.enableActivityEagerExecution=true",
                "--dynamic-config-value=history.transferProcessorMaxPollRPS=1000"),
            Path.of("temporal.log"));
    endpoint = serve(endpointPort, "15m");
    serve(hastyEndpointPort, "1ms");
    for (int worker = 0; worker < 2; worker++) {
      workers.add(work());
    }
  }

  /** Its heap has room for every lane at once, or no retry could begin while replies are held. */
  private Service work() throws IOException {
    ProcessBuilder worker = pagekeel("worker", "--listen", "0");
    worker.environment().put("JAVA_OPTS", "-Xmx1g -XX:TieredStopAtLevel=1");
    return new Service(worker, Path.of("workers.log"));
  }

  private void startStore() throws IOException {
    ProcessBuilder minio =
        new ProcessBuilder(
            "minio",
            "server",
            "--address",
            "127.0.0.1:" + storePort,
            "--certs-dir",
            "certs",
            "objects");
    minio
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                BucketOracle.USER,
                "MINIO_ROOT_PASSWORD",
                BucketOracle.PASSWORD,
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off"));
    new Service(minio, Path.of("minio.log"));
  }

  private Service serve(int port, String cursorTtl) throws IOException {
    ProcessBuilder serve = besideKeys("serve");
    serve.environment().putAll(Map.of("PORT", Integer.toString(port), "TTL", cursorTtl));
    return new Service(serve, Path.of("endpoint.log"));
  }

  boolean rotateKeys() throws IOException, InterruptedException {
    boolean rotated = besideKeys("keys", "rotate").start().waitFor() == 0;
    publishKeys();
    return rotated;
  }

  private void publishKeys() throws IOException, InterruptedException {
    Path draft = Path.of("trust.draft");
    if (besideKeys("keys", "public").redirectOutput(draft.toFile()).start().waitFor() != 0) {
      throw new IOException("\"keys public\" failed");
    }
    Files.move(draft, Path.of("trust.jwks"), StandardCopyOption.ATOMIC_MOVE);
  }

  private ProcessBuilder besideKeys(String... arguments) {
    ProcessBuilder command = pagekeel(arguments);
    command.environment().put("PAGEKEEL_HOME", "endpoint-home");
    return command;
  }

  ProcessBuilder pagekeel(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(Stream.concat(Stream.of(launcher), Stream.of(arguments)).toList());
    command.environment().keySet().removeIf(name -> name.matches("(TEMPORAL|AWS)_.*"));
    command
        .environment()
        .putAll(
            Map.of(
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + toStore.port(),
                "AWS_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                BucketOracle.USER,
                "AWS_SECRET_ACCESS_KEY",
                BucketOracle.PASSWORD,
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "TEMPORAL_ADDRESS",
                temporalAddress,
                "TEMPORAL_CONFIG_FILE",
                "none.toml",
                "PAGEKEEL_HOME",
                disk.resolve("home").toString(),
                "JAVA_OPTS",
                "-Xmx256m -XX:TieredStopAtLevel=1"));
    return command
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(new File("commands.log")));
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
