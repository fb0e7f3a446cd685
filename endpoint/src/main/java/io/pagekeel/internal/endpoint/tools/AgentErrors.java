package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.identity.Identity;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Keeps the operator's errors from agents. Those may name a host, a role, or a table or column that
 * is not served. A bulk client gets them as they are, since its job shows them to the operator.
 */
final class AgentErrors {
  private static final Map<ErrorCode, String> FIXED_MESSAGES =
      Map.of(
          ErrorCode.INVALID_CONFIGURATION,
          "the dataset cannot be served as it is configured",
          ErrorCode.UNAVAILABLE,
          "the database cannot be reached, or has failed",
          ErrorCode.UNAUTHORIZED,
          "the database has refused the endpoint");

  private AgentErrors() {}

  static <T> T hidingCauses(Identity caller, Supplier<T> work) {
    try {
      return work.get();
    } catch (PagekeelException e) {
      String message = FIXED_MESSAGES.get(e.code());
      if (message == null || caller.bulk()) {
        throw e;
      }
      String askOperator = "ask the operator, who can see the cause with \"pagekeel check\".";
      String nextStep =
          e.code().severity() == ErrorCode.Severity.TRANSIENT
              ? "Try again shortly. If it lasts, " + askOperator
              : "Do not repeat the call, but " + askOperator;
      throw e.code().error(message, nextStep).withRetryAfter(e.retryAfter()).causedBy(e);
    }
  }
}
