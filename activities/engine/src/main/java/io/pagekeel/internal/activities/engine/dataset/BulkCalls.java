package io.pagekeel.internal.activities.engine.dataset;

import com.fasterxml.jackson.core.type.TypeReference;
import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.DatasetRequest;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SignedAnswer;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracing;
import io.pagekeel.internal.web.McpClient;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Calls an endpoint's bulk tools, and checks what it signs. */
record BulkCalls(EndpointConnection endpoint, SignatureVerifier trust) {
  private static final Duration PAGE_TIMEOUT = Duration.ofMinutes(10);
  private static final TypeReference<Map<String, Object>> MEMBERS = new TypeReference<>() {};

  /** How an endpoint from before {@link BulkTools#PROTOCOL} refuses what a worker sends. */
  private static final String UNKNOWN_TO_OLDER_ENDPOINT = "there is no argument .*";

  /** Returns the tool's result, or throws its error. */
  ToolReply call(
      String tool, DatasetRequest request, BulkArguments own, String requestKey, Duration timeout) {
    Map<String, Object> arguments = new HashMap<>(Json.MAPPER.convertValue(request, MEMBERS));
    arguments.putAll(Json.MAPPER.convertValue(own, MEMBERS));

    try (Span span = Tracing.call("tools/call " + tool)) {
      Map<String, Object> meta = new HashMap<>(Map.of(BulkTools.REQUEST_KEY, requestKey));
      Optional.ofNullable(span.traceparent()).ifPresent(parent -> meta.put("traceparent", parent));
      try {
        return send(new McpClient.Call(tool, arguments, meta, timeout));
      } catch (PagekeelException e) {
        span.fail(e.code().wireName());
        throw e;
      }
    }
  }

  private ToolReply send(McpClient.Call call) {
    ToolReply reply = endpoint.call(call);
    if (!reply.isError()) {
      return reply;
    }
    PagekeelException refusal = parse(reply, ErrorReply.class).toException();
    boolean knowsNoProtocol =
        refusal.code() == ErrorCode.INVALID_ARGUMENT
            && refusal.getMessage().matches(UNKNOWN_TO_OLDER_ENDPOINT);
    throw knowsNoProtocol ? BulkTools.otherRelease() : refusal;
  }

  <T> T ask(String tool, DatasetRequest request, Class<T> type) {
    return ask(tool, request, new BulkArguments.None(), type);
  }

  <T> T ask(String tool, DatasetRequest request, BulkArguments own, Class<T> type) {
    return parse(call(tool, request, own, Digests.randomHex(16), PAGE_TIMEOUT), type);
  }

  /** For a tool whose result is a {@link SignedAnswer}. */
  <T> T askSigned(String tool, DatasetRequest request, Class<T> type) {
    String requestKey = Digests.randomHex(16);
    SignedAnswer answer =
        trust.answer(
            call(tool, request, new BulkArguments.None(), requestKey, PAGE_TIMEOUT).signed());
    if (!requestKey.equals(answer.requestKey())) {
      throw notAsked("answer", "it is to another request");
    }
    return Json.MAPPER.convertValue(answer.content(), type);
  }

  private static <T> T parse(ToolReply reply, Class<T> type) {
    try {
      return Json.read(reply.text(), type);
    } catch (IOException e) {
      throw notAsked("answer", "it is malformed").causedBy(e);
    }
  }

  /**
   * Reads and verifies a page. The last argument returns why a page is not the one that was asked
   * for, if it is not.
   */
  SignedPage page(
      DatasetRequest request,
      BulkArguments.ReadPage read,
      String requestKey,
      Function<Evidence, Optional<String>> objections) {
    ToolReply reply = call(BulkTools.READ, request, read, requestKey, PAGE_TIMEOUT);
    Evidence evidence = trust.page(reply.signed());
    Optional<String> objection = objections.apply(evidence);
    if (objection.isPresent()) {
      throw notAsked("page", objection.get());
    }
    SignedPage page = new SignedPage(reply.signed(), evidence, reply.rows());
    if (!hasSignedRows(page, read.earlier())) {
      throw ErrorCode.BAD_SIGNATURE.error(
          "a page's rows are not those that the endpoint signed",
          "Find out what altered them on their way from the endpoint.");
    }
    return page;
  }

  private boolean hasSignedRows(SignedPage page, @Nullable Signed earlier) {
    String signed = page.evidence().itemsSha256();
    if (page.isUnchanged()) {
      return earlier != null && trust.page(earlier).itemsSha256().equals(signed);
    }
    return !endpoint.mayAlterRows() || Digests.sha256Hex(page.rows()).equals(signed);
  }

  /**
   * Reads a page that belongs to no pass. It must have the hash {@code scope}, and start and end
   * where {@code inPlace} expects.
   */
  SignedPage pageOutsidePass(
      DatasetRequest request,
      BulkArguments.ReadPage read,
      String scope,
      Predicate<Evidence> inPlace) {
    String requestKey = Digests.randomHex(16);
    return page(
        request,
        read,
        requestKey,
        evidence -> {
          boolean isAnswer =
              scope.equals(evidence.scope())
                  && evidence.format() == read.format()
                  && requestKey.equals(evidence.requestKey());
          return isAnswer && inPlace.test(evidence)
              ? Optional.empty()
              : Optional.of("it is of another listing or place");
        });
  }

  static PagekeelException notAsked(String what, String reason) {
    return ErrorCode.BAD_REPLY.error(
        "the endpoint's " + what + " is not the one asked for: " + reason,
        "Check for a cache or proxy between the job and the endpoint, then run the job again.");
  }
}
