package io.pagekeel.internal.starter.cli;

import com.google.common.net.HostAndPort;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.starter.demo.Invoices;
import io.pagekeel.internal.starter.run.TemporalConnection;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.throwaway.ThrowawayPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A small export, sync and reconciliation on a throwaway database. The build runs it to learn which
 * classes they load, and keeps those in an archive that halves the time to start.
 */
public final class ClassArchiveTraining {
  private static final String CONFIGURATION =
      """
      databases: {db: "%s"}
      datasets: {invoices: {table: invoices, changed_at: created_at, changed_at_margin: 1ms}}
      jobs:
        sync: {from: {dataset: invoices}, to: {table: copy}, mode: incremental}
        compare: {from: {dataset: invoices}, to: {table: copy}, mode: reconcile}
      """;

  private ClassArchiveTraining() {}

  public static void main(String[] args) throws IOException, SQLException {
    Main.configureLogging();
    Path folder = Files.createTempDirectory("pagekeel-rehearsal");
    int status = 0;
    try (EmbeddedPostgres postgres = ThrowawayPostgres.start()) {
      Invoices.create(postgres.getPostgresDatabase());
      String url = postgres.getJdbcUrl("postgres", "postgres");
      for (String ending : List.of("jsonl", "csv.zst", "parquet")) {
        String file = folder.resolve("invoices." + ending).toString();
        status = Math.max(status, Main.run("export", url, "invoices", file));
      }
      status = Math.max(status, loadAndCompare(postgres));
      for (String flag : List.of("--json", "--full", "--json")) {
        status =
            Math.max(
                status,
                Main.run("sync", url, "iceberg:" + folder, "--keep-snapshots", "1ms", flag));
      }

      Path configuration =
          Files.writeString(folder.resolve("pagekeel.yaml"), CONFIGURATION.formatted(url));
      for (String job : List.of("sync", "sync", "compare")) {
        status = Math.max(status, Main.run("run", job, "--config", configuration.toString()));
      }
      status = Math.max(status, Main.run("status", "--config", configuration.toString()));
      callAServer();
    } finally {
      DurableFiles.deleteTree(folder);
    }
    System.exit(status);
  }

  private static int loadAndCompare(EmbeddedPostgres postgres) throws SQLException {
    try (Connection connection = postgres.getPostgresDatabase().getConnection()) {
      Sql.of("create database mirror").run(connection);
    }
    String source = postgres.getJdbcUrl("postgres", "postgres");
    String target = postgres.getJdbcUrl("postgres", "mirror");
    int loaded = Main.run("sync", source, target);
    return Math.max(loaded, Main.run("sync", source, target));
  }

  /** The in-process server needs no network, and a real one needs a thousand classes more. */
  private static void callAServer() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(loopback, 0)).build().start();
    try {
      TemporalConnection.at(
              HostAndPort.fromParts(loopback.getHostAddress(), server.getPort()).toString(),
              List.of())
          .close();
    } catch (PagekeelException isNotTemporal) {
      // The call only has to load the classes, which a refusal does as well as an answer.
    } finally {
      server.shutdownNow();
    }
  }
}
