package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.identity.Identity;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps the operator's errors from agents. Those may name a host, a role, or a table or column that
 * is not served. A bulk client gets them as they are, since its job shows them to the operator.
 */
final class AgentErrors {
  /** These speak only of the agent's own request, and of what the dataset serves. */
  private static final Set<ErrorCode> SHOWN =
      Set.of(
          ErrorCode.INVALID_ARGUMENT,
          ErrorCode.CURSOR_EXPIRED,
          ErrorCode.CURSOR_INVALID,
          ErrorCode.CURSOR_SCOPE_MISMATCH,
          ErrorCode.SNAPSHOT_LOST,
          ErrorCode.RATE_LIMITED,
          ErrorCode.KEY_NOT_UNIQUE,
          ErrorCode.ROW_TOO_LARGE);

  private static final String IN_CHECK = "with \"pagekeel check\"";

  private AgentErrors() {}

  static <T> T hidingCauses(Identity caller, Supplier<T> work) {
    try {
      return work.get();
    } catch (PagekeelException e) {
      throw caller.bulk() || SHOWN.contains(e.code()) ? e : redacted(e);
    }
  }

  private static PagekeelException redacted(PagekeelException e) {
    return switch (e.code()) {
      case INVALID_CONFIGURATION ->
          e.redacted("the dataset cannot be served as it is configured", IN_CHECK);
      case UNAVAILABLE -> e.redacted("the database cannot be reached, or has failed", IN_CHECK);
      case UNAUTHORIZED -> e.redacted("the database has refused the endpoint", IN_CHECK);
      case ROWS_UNREACHABLE ->
          e.redacted(
              "this client cannot reach every row, as when a policy shows rows only to a tenant and"
                  + " the client has none",
              IN_CHECK);
      case DISK_FULL ->
          e.code()
              .error(
                  "the endpoint has no room for this listing",
                  "Narrow it with filters, or ask the operator to free the disk or raise"
                      + " endpoint.spool_quota.")
              .causedBy(e);
      default ->
          e.redacted(
              "the endpoint has met the error " + e.code().wireName(),
              IN_CHECK + ", or in PostgreSQL's log");
    };
  }
}
