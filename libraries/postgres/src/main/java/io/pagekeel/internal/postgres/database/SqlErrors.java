package io.pagekeel.internal.postgres.database;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.io.FileNotFoundException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Turns the driver's failures into coded errors. Text that may quote a row is left out. */
public final class SqlErrors {
  public static final String UNDEFINED_TABLE = "42P01";

  private static final Pattern REFUSED_LOGIN =
      Pattern.compile("(?i)authentication failed|no such user|password|login rejected|not allowed");
  private static final Pattern UNKNOWN_DATABASE = Pattern.compile("(?i)no such database");

  /** What PostgreSQL 16 and later answer to the import of a snapshot that is gone. */
  static final String NO_SUCH_SNAPSHOT = "42704";

  public static final String LOCK_NOT_AVAILABLE = "55P03";

  private static final String OVERSIZED_FETCH = "08S01";

  private SqlErrors() {}

  /** Whether the driver dropped a fetch that passed {@link Database#MAX_FETCH_BYTES}. */
  public static boolean isOversizedFetch(SQLException e) {
    return state(e).equals(OVERSIZED_FETCH);
  }

  /** The same failure, for a connection that was dropped here. */
  public static SQLException oversizedFetch() {
    return new SQLException("the result is too large to be read at once", OVERSIZED_FETCH);
  }

  /**
   * Whether a snapshot could not be imported, because the transaction that exported it has ended.
   */
  public static boolean isMissingSnapshot(PagekeelException failure) {
    boolean isNamesake =
        hasState(failure, NO_SUCH_SNAPSHOT) && !(failure.getCause() instanceof PSQLException);
    return isNamesake
        || isFromRoutine(failure, "ImportSnapshot")
        || isFromRoutine(failure, "SetTransactionSnapshot");
  }

  /** Whether a statement was stopped, as by its timeout. */
  public static boolean isStopped(SQLException e) {
    return state(e).equals("57014");
  }

  /** Whether PostgreSQL could not read a value as its type. */
  public static boolean isBadValue(SQLException e) {
    return state(e).startsWith("22") || state(e).equals("42601");
  }

  /** Whether it is about the session or the server, and so could have met any statement. */
  public static boolean concernsSession(PagekeelException failure) {
    return failure.getCause() instanceof SQLTransientConnectionException
        || hasState(failure, "(08|25|26|28|3D|53|57|58|XX).*|42P05");
  }

  /** Whether {@code failure} stands for an error of PostgreSQL's whose state matches. */
  public static boolean hasState(PagekeelException failure, String pattern) {
    return failure.getCause() instanceof SQLException cause && state(cause).matches(pattern);
  }

  /**
   * Whether PostgreSQL raised it in this function of its own, which is the same in every language.
   */
  public static boolean isFromRoutine(PagekeelException failure, String routine) {
    return failure.getCause() instanceof SQLException cause && isFromRoutine(cause, routine);
  }

  private static boolean isFromRoutine(SQLException e, String routine) {
    return fields(e).filter(error -> routine.equals(error.getRoutine())).isPresent();
  }

  private static Optional<ServerErrorMessage> fields(SQLException e) {
    return Optional.ofNullable(
        e instanceof PSQLException server ? server.getServerErrorMessage() : null);
  }

  static PagekeelException explain(SQLException failure, DatabaseUrl url, boolean writing) {
    // A pool that times out carries the reason why it could not connect.
    SQLException e =
        failure instanceof SQLTransientConnectionException
                && failure.getCause() instanceof SQLException cause
            ? cause
            : failure;
    return (writing ? ofTarget(e, url) : translate(e, url)).causedBy(failure);
  }

  private static PagekeelException ofTarget(SQLException e, DatabaseUrl url) {
    String problem = "cannot write to " + url + ": " + reason(e);
    return switch (state(e)) {
      case "42501" ->
          ErrorCode.INVALID_CONFIGURATION.error(
              problem,
              reason(e).contains("session_replication_role")
                  ? "To skip triggers, a superuser must run GRANT SET ON PARAMETER"
                      + " session_replication_role TO the role. On a managed service, use its"
                      + " administrator's role. Or leave \"triggers: skip\" (--triggers skip)"
                      + " out."
                  : "Let the role read and write the table, create temporary tables, and create or"
                      + " use the schema pagekeel_ledger.");
      case "25006" ->
          ErrorCode.INVALID_CONFIGURATION.error(
              problem, "Name a primary, and a role that is not read-only.");
      case "55000" ->
          isFromRoutine(e, "CheckCmdReplicaIdentity")
              ? ErrorCode.TARGET_MISMATCH.error(
                  problem,
                  "As its owner, run ALTER TABLE ... REPLICA IDENTITY FULL on that table, which is"
                      + " the target or lies in the schema pagekeel_ledger. Then run the job"
                      + " again.")
              : translate(e, url);
      case "53200" ->
          isFromRoutine(e, "LockAcquireExtended")
              ? ErrorCode.INVALID_CONFIGURATION.error(
                  problem,
                  "One transaction must lock every table that has changed. Raise"
                      + " max_locks_per_transaction on the target, or split the job.")
              : translate(e, url);
      case "53100" ->
          ErrorCode.DISK_FULL.error(
              problem, "Make room there, then run the job again. Committed pages are kept.");
      case "57014", "55P03", "25P03" ->
          ErrorCode.UNAVAILABLE.error(
              problem, "Look for a session that holds a lock on the table or the ledger.");
      default -> translate(e, url);
    };
  }

  private static PagekeelException translate(SQLException e, DatabaseUrl url) {
    String state = state(e);
    Optional<PagekeelException> tls = ofTls(e, url);
    if (tls.isPresent()) {
      return tls.get();
    }
    if (state.startsWith("28") || state.equals("08004") || poolerSays(e, REFUSED_LOGIN)) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          url + " refused the login: " + reason(e),
          "Check the user, and the password in the URL, PGPASSWORD or .pgpass.");
    }
    if (state.equals("3D000") || poolerSays(e, UNKNOWN_DATABASE)) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          url + ": " + reason(e), "Check the database name at the end of the URL.");
    }
    if (state.equals("08P01") && reason(e).contains("unsupported startup parameter")) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          url + " refused the connection: " + reason(e),
          "A pooler passes on few settings. Unset PGOPTIONS or \"options\", and give the role"
              + " those settings with ALTER ROLE ... SET.");
    }
    if (state.isEmpty() && e instanceof SQLTransientConnectionException) {
      return ErrorCode.RATE_LIMITED
          .error("every database connection is busy", "Try again shortly.")
          .withRetryAfter(Duration.ofSeconds(1));
    }
    if (state.isEmpty() || state.startsWith("08")) {
      return ErrorCode.UNAVAILABLE.error(
          "cannot reach " + url + ": " + reason(e),
          "Check the host and port, and that PostgreSQL is running.");
    }
    if (isStopped(e)) {
      return ErrorCode.UNAVAILABLE.error(
          "the database stopped a query: " + reason(e),
          "Add an index on the sort columns, lower the page size, or raise"
              + " endpoint.statement_timeout.");
    }
    if (state.matches("(40|53|57).*|55P03")) {
      return ErrorCode.UNAVAILABLE.error(
          url + " cannot answer now: " + reason(e), "Try again shortly.");
    }
    boolean inFunction = fields(e).map(ServerErrorMessage::getWhere).isPresent();
    if ((state.equals("42703") || state.equals("42P01")) && !inFunction) {
      return ErrorCode.SCHEMA_CHANGED.error(
          "the table changed while it was being read: " + reason(e),
          "Undo that change and go on, or begin again with --restart.");
    }
    if (state.equals("42501")) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          url + ": " + reason(e), "Grant the role SELECT on it and USAGE on its schema.");
    }
    if (state.equals("42883")) {
      return ErrorCode.INVALID_CONFIGURATION.error(
          "a sort or filter column cannot be compared: " + reason(e),
          "Sort and filter by columns whose type has an order.");
    }
    return ErrorCode.DATABASE_ERROR.error(
        "the query failed with SQLSTATE "
            + state
            + (inFunction ? ", inside a trigger or function" : "")
            + fields(e).map(error -> ": " + ServerErrors.describe(error)).orElse(""),
        "PostgreSQL's log has the details. Mend the cause, then run it again.");
  }

  /** PgBouncer gives each of its errors the state of a protocol violation. */
  private static boolean poolerSays(SQLException e, Pattern words) {
    return state(e).equals("08P01") && words.matcher(reason(e)).find();
  }

  /** No retry mends a certificate or a key. */
  private static Optional<PagekeelException> ofTls(SQLException e, DatabaseUrl url) {
    for (Throwable cause = e.getCause(); cause != null; cause = cause.getCause()) {
      if (cause instanceof PagekeelException unreadableFile) {
        return Optional.of(
            unreadableFile.code().error(unreadableFile.getMessage(), unreadableFile.nextStep()));
      }
      if (cause instanceof CertificateException || cause instanceof FileNotFoundException) {
        return Optional.of(
            ErrorCode.INVALID_CONFIGURATION.error(
                "the TLS certificate of " + url + " is not trusted",
                "Name its authority's PEM file in sslrootcert or PGSSLROOTCERT."));
      }
    }
    return Optional.empty();
  }

  private static String reason(SQLException e) {
    Optional<ServerErrorMessage> fromServer = fields(e);
    if (fromServer.isPresent()) {
      return ServerErrors.describe(fromServer.get());
    }
    if (e.getCause() instanceof UnknownHostException) {
      return "no such host";
    }
    return String.valueOf(
            e.getCause() instanceof SocketException cause ? cause.getMessage() : e.getMessage())
        .replaceFirst("\\.$", "");
  }

  private static String state(SQLException e) {
    return requireNonNullElse(e.getSQLState(), "");
  }

  /** Whether the server refused a function. Aurora has some that fail whenever they are called. */
  public static boolean isUnsupportedOrForbidden(SQLException failure) {
    return String.valueOf(failure.getSQLState()).matches("0A000|55000|42501");
  }
}
