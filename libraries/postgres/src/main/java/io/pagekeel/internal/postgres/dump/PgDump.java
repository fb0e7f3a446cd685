package io.pagekeel.internal.postgres.dump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.connection.Connector;
import io.pagekeel.internal.postgres.database.Database;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Runs the {@code pg_dump} on the PATH. */
final class PgDump {
  private static final List<String> OPTIONS =
      List.of(
          "--format=custom",
          "--schema-only",
          "--encoding=UTF8",
          "--no-password",
          "--lock-wait-timeout=30s",
          "--no-publications",
          "--no-subscriptions",
          "--no-security-labels",
          "--exclude-schema=pagekeel_ledger");

  private static final int MAX_ARCHIVE_BYTES = 256 << 20;
  private static final String INSTALL =
      "Install PostgreSQL's client programs, of the server's version or a newer one, and put their"
          + " folder on the PATH.";

  private final Database database;
  private final Map<String, String> variables;

  /** It connects to the same server as {@code connection}, and as the same role. */
  PgDump(Database database, Connection connection) throws SQLException {
    if (!Connector.isDirect(connection)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          database
              + " is a pooler, where the settings of pg_dump's session would reach other clients",
          "For a full schema, name the database's own host and port.");
    }
    this.database = database;
    this.variables = database.url().libpqVariables(connection);
  }

  /** The archive of the database's definitions. */
  byte[] run(List<String> options) {
    Process process = start(options);
    try {
      FutureTask<byte[]> messages = new FutureTask<>(process.getErrorStream()::readAllBytes);
      new Thread(messages, "pg_dump messages").start();
      byte[] archive = process.getInputStream().readNBytes(MAX_ARCHIVE_BYTES);
      if (archive.length == MAX_ARCHIVE_BYTES) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the schema of " + database + " is larger than 256 MiB",
            "Copy it without the full schema.");
      }
      if (process.waitFor() != 0) {
        throw failure(new String(messages.get(), UTF_8));
      }
      return archive;
    } catch (IOException | ExecutionException e) {
      throw ErrorCode.UNAVAILABLE
          .error("pg_dump's output could not be read", "Run the job again.")
          .causedBy(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ErrorCode.INTERRUPTED
          .error("pg_dump was interrupted", "Run the job again.")
          .causedBy(e);
    } finally {
      process.destroy();
    }
  }

  /** The password goes in the environment, where other users cannot see it. */
  private Process start(List<String> options) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.of(List.of("pg_dump"), OPTIONS, options).flatMap(List::stream).toList());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("PG"));
    environment.putAll(
        Map.of("LC_ALL", "C", "PGCONNECT_TIMEOUT", "10", "PGAPPNAME", "pagekeel pg_dump"));
    environment.putAll(variables);
    try {
      return builder.start();
    } catch (IOException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error("a full schema needs pg_dump, which was not found", INSTALL)
          .causedBy(e);
    }
  }

  private PagekeelException failure(String messages) {
    String cause =
        messages
            .lines()
            .limit(2)
            .map(line -> line.replaceFirst("^pg_dump: (error: |detail: )?", ""))
            .collect(joining("; "));
    if (messages.contains("server version mismatch")) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          "pg_dump is too old for " + database + ": " + cause, INSTALL);
    }
    boolean mayPass =
        Stream.of(
                "canceling statement",
                "could not obtain lock",
                "cache lookup failed",
                "does not exist",
                "could not open relation",
                "onnection refused",
                "closed the connection",
                "terminating connection",
                "too many clients",
                "the database system is")
            .anyMatch(messages::contains);
    String problem = "pg_dump could not read " + database + ": " + cause;
    return mayPass
        ? ErrorCode.UNAVAILABLE.error(problem, "Run the job again, once no migration is under way.")
        : ErrorCode.INVALID_CONFIGURATION.error(
            problem, "Check that pg_dump --schema-only works with this URL.");
  }
}
