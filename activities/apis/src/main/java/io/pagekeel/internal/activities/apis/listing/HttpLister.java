package io.pagekeel.internal.activities.apis.listing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.apis.paging.ApiRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.web.RateLimits;
import io.pagekeel.internal.web.Reply;
import io.pagekeel.internal.web.Web;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A JSON API. Its credentials and its request body go to its own origin alone.
 *
 * @param body makes each request a POST
 */
public record HttpLister(Web web, @Nullable ObjectNode body, ApiConventions conventions)
    implements Lister {
  @Override
  public Page list(PageRequest wanted) {
    ApiRequest request = conventions.request(new ApiRequest(web.url(), body), wanted);

    Reply reply = send(request);
    for (int hops = 0; hops < Web.MAX_REDIRECTS && reply.redirect().isPresent(); hops++) {
      request = redirected(request, reply);
      reply = send(request);
    }
    Optional<JsonNode> document =
        reply.status() == 204 ? Optional.of(NullNode.instance) : ExactJson.read(reply.body());
    if (wanted.cursor() != null) {
      conventions.refuseExpiry(reply, document.orElse(MissingNode.getInstance()));
    }
    if (wanted.parent() != null && (reply.status() == 404 || reply.status() == 410)) {
      throw new NoSuchParent(reply.status());
    }
    refuseAnonymous(web, request.url(), reply);
    ApiErrors failures = new ApiErrors(reply.from(), reply, web, wanted.quotesErrors());
    if (reply.refusal(reply.from()).isEmpty() && document.isPresent()) {
      failures.refuseAt(conventions.errors(), document.get());
    }
    if (!reply.succeeded()) {
      throw failure(request, reply);
    }
    if (reply.status() == 202
        && document.map(body -> body.at(conventions.items()).isEmpty()).orElse(true)) {
      throw ErrorCode.UNAVAILABLE
          .error(
              reply.from() + " answered HTTP 202: the page is not ready",
              "Run the job again later, or raise its \"retry_for\".")
          .withRetryAfter(new RateLimits(reply.headers()).retryAfter());
    }
    if (document.isEmpty()) {
      throw ErrorCode.BAD_REPLY.error(
          "a reply from " + reply.from() + " is not JSON", "Check the job's URL and headers.");
    }
    return conventions.read(failures, wanted, request, document.get());
  }

  /** Jira and Confluence answer bad credentials with HTTP 200, and with what anyone may see. */
  static void refuseAnonymous(Web web, URI asked, Reply reply) {
    boolean loginFailed =
        reply.headers().getOrDefault("x-seraph-loginreason", "").matches(".*_(FAILED|DENIED).*");
    boolean isAnonymous =
        "anonymous".equals(reply.headers().get("x-ausername"))
            && web.isHome(asked)
            && web.sendsAuthorization();
    if ((reply.succeeded() || reply.status() == 404) && (loginFailed || isAnonymous)) {
      throw ErrorCode.UNAUTHORIZED.error(
          reply.from()
              + " did not accept the job's credentials, and answered as it would to anyone",
          "Correct them, or remove them if the public items are enough. Then lift the block with"
              + " \"pagekeel resume JOB\".");
    }
  }

  private Reply send(ApiRequest request) {
    ObjectNode sent = web.isHome(request.url()) ? request.body() : null;
    return web.send(request.url(), Map.of(), sent == null ? null : ExactJson.bytes(sent));
  }

  private static ApiRequest redirected(ApiRequest request, Reply reply) {
    ApiRequest moved = request.at(reply.redirect().orElseThrow());
    return reply.status() == 303 ? new ApiRequest(moved.url(), null) : moved;
  }

  private PagekeelException failure(ApiRequest request, Reply reply) {
    int status = reply.status();
    if ((status == 401 || status == 403) && !web.isHome(request.url())) {
      return failedElsewhere(web, reply);
    }
    return reply
        .refusal(reply.from())
        .orElseGet(
            () ->
                ErrorCode.BAD_REPLY.error(
                    reply.from() + " answered HTTP " + status,
                    "Check the job's request. If the source reports an expired cursor in this way,"
                        + " describe that under \"expired\"."));
  }

  static PagekeelException failedElsewhere(Web web, Reply reply) {
    return ErrorCode.BAD_REPLY.error(
        web
            + " led to "
            + reply.from()
            + ", which answered HTTP "
            + reply.status()
            + "; the job's headers are not sent to another origin",
        "If both are the same service, give the job the URL that its links use.");
  }

  @Override
  public String toString() {
    return web.toString();
  }
}
