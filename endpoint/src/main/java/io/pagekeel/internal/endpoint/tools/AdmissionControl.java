package io.pagekeel.internal.endpoint.tools;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PageArrays;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.limit.ConcurrencyLimiter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Decides which calls run now. A call takes a database connection until its tool returns, and
 * memory until its reply is sent.
 */
public final class AdmissionControl {
  private static final int KEPT_FOR_OTHERS = 2;
  private static final int AGENTS_REPLIES = 64;
  private static final int REPLIES_OF_ONE_AGENT = 8;
  private static final int REPLIES_KEPT_FOR_OTHER_AGENTS = 16;
  private static final int REMEMBERED_CLIENTS = 10_000;
  private static final Duration MAX_WAIT = Duration.ofSeconds(5);

  private final int callsPerSecond;
  private final int poolSize;
  private final Map<Identity, Bucket> buckets = new ConcurrentHashMap<>();
  private final ConcurrencyLimiter connections;
  private final ConcurrencyLimiter agentReplies;
  private final ConcurrencyLimiter bulkReplies;

  public AdmissionControl(int callsPerSecond, int poolSize) {
    this.callsPerSecond = callsPerSecond;
    this.poolSize = poolSize;
    connections = new ConcurrencyLimiter(poolSize, poolSize, KEPT_FOR_OTHERS);
    int ofOneAgent = Math.max(REPLIES_OF_ONE_AGENT, poolSize);
    agentReplies =
        new ConcurrencyLimiter(
            Math.max(AGENTS_REPLIES, 2 * ofOneAgent), ofOneAgent, REPLIES_KEPT_FOR_OTHER_AGENTS);
    int pages = Math.max(1, Math.min(poolSize - KEPT_FOR_OTHERS, PageArrays.pagesThatFit()));
    bulkReplies = new ConcurrencyLimiter(pages + KEPT_FOR_OTHERS, pages, KEPT_FOR_OTHERS);
  }

  /** Counts a call against its client's rate, or throws {@code rate_limited}. */
  void count(Identity caller) {
    ConsumptionProbe probe = bucket(caller.withoutScopes()).tryConsumeAndReturnRemaining(1);
    if (!probe.isConsumed()) {
      throw refusal(
          "client \"" + caller.client() + "\" may make " + callsPerSecond + " calls a second",
          Duration.ofNanos(probe.getNanosToWaitForRefill()).plusMillis(1));
    }
  }

  /** The same tools, for which each call waits its turn. */
  public Tools around(Tools tools) {
    return new Tools() {
      @Override
      public String instructions() {
        return tools.instructions();
      }

      @Override
      public List<ToolDefinition> list(RequestContext context) {
        awaitRoomForReply(context);
        return tools.list(context);
      }

      @Override
      public ToolResult call(Call call) {
        awaitRoomForReply(call.exchange());
        return withConnection(call.caller(), () -> tools.call(call));
      }
    };
  }

  /** Does work on a database, once it is the caller's turn. */
  public <T> T withConnection(Identity caller, Supplier<T> work) {
    // Jobs never hold every connection, so they cannot starve agents.
    int mustLeave = caller.bulk() && poolSize > 1 ? 1 : 0;
    try (ConcurrencyLimiter.Turn unused =
        connections.take(caller, mustLeave, MAX_WAIT).orElseThrow(AdmissionControl::busy)) {
      return work.get();
    }
  }

  private void awaitRoomForReply(RequestContext context) {
    ConcurrencyLimiter replies = context.caller().bulk() ? bulkReplies : agentReplies;
    ConcurrencyLimiter.Turn turn =
        replies.take(context.caller(), 0, MAX_WAIT).orElseThrow(AdmissionControl::busy);
    context.afterReply(turn::close);
  }

  private Bucket bucket(Identity caller) {
    if (buckets.size() > REMEMBERED_CLIENTS) {
      buckets.values().removeIf(idle -> idle.getAvailableTokens() == callsPerSecond);
    }
    return buckets.computeIfAbsent(
        caller,
        unused ->
            Bucket.builder()
                .addLimit(
                    limit ->
                        limit
                            .capacity(callsPerSecond)
                            .refillGreedy(callsPerSecond, Duration.ofSeconds(1)))
                .build());
  }

  private static PagekeelException busy() {
    return refusal(
        "the endpoint is busy with other calls, or this client has not read its replies",
        Duration.ofSeconds(1));
  }

  private static PagekeelException refusal(String reason, Duration wait) {
    return ErrorCode.RATE_LIMITED
        .error(reason, "Wait a moment, then repeat the same call.")
        .withRetryAfter(wait);
  }
}
