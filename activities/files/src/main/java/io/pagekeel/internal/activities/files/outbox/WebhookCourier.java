package io.pagekeel.internal.activities.files.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.EmptyWebhookSecretException;
import com.standardwebhooks.exceptions.WebhookSigningException;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.web.Reply;
import io.pagekeel.internal.web.Web;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests with {@code Idempotency-Key} and the Standard Webhooks headers.
 *
 * @param secrets what a reply must not show, besides the headers and the query that it was sent
 * @param jsonColumns the columns that a row leaves out if they are SQL NULL
 */
public record WebhookCourier(
    Web web,
    @Nullable Webhook signer,
    RequestTemplate template,
    StatusRules statuses,
    List<String> secrets,
    Set<String> jsonColumns)
    implements Courier {
  private static final int LONGEST_REASON = 500;

  /** Posts its JSON as it is. */
  public WebhookCourier(Web web, @Nullable Webhook signer) {
    this(web, signer, RequestTemplate.postTo(web.url()), StatusRules.USUAL, List.of(), Set.of());
  }

  /** Reads the secret as receivers' libraries do: base64, after an optional {@code whsec_}. */
  public static Webhook signer(String secret) {
    try {
      return new Webhook(secret.strip());
    } catch (EmptyWebhookSecretException | IllegalArgumentException e) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "a webhook secret must be base64, after an optional whsec_",
          "Make one with: echo whsec_$(openssl rand -base64 32)");
    }
  }

  @Override
  public String identity() {
    return template.identity();
  }

  @Override
  public Courier forRows(TableLayout layout) {
    template.checkColumns(layout);
    return new WebhookCourier(
        web, signer, template, statuses, secrets, RequestTemplate.jsonColumns(layout));
  }

  @Override
  public void deliver(String key, @Nullable String id, String json) {
    String what = id == null ? "the page with the key " + key : "the row " + id;
    RequestTemplate.Request request = request(json, what);
    String body = request.body();
    Reply reply =
        web.send(
            template.method().name(),
            request.url(),
            headers(key, body == null ? "" : body),
            body == null ? null : body.getBytes(UTF_8));
    if (!reply.succeeded()) {
      throw statuses.failure(reply, what).withReason(reason(reply));
    }
  }

  private RequestTemplate.Request request(String json, String what) {
    try {
      return template.fill(json, jsonColumns);
    } catch (PagekeelException e) {
      throw e.code()
          .error(
              what + " was not sent to " + this + ": " + e.getMessage(),
              e.nextStep() + " To set such rows aside, give the job \"rejects\".");
    }
  }

  private Map<String, String> headers(String key, String body) {
    long now = Instant.now().getEpochSecond();
    Map<String, String> headers = new HashMap<>();
    headers.put("Idempotency-Key", key);
    headers.put("webhook-id", key);
    headers.put("webhook-timestamp", Long.toString(now));
    if (signer == null) {
      return headers;
    }
    try {
      headers.put("webhook-signature", signer.sign(key, now, body));
    } catch (WebhookSigningException e) {
      throw new IllegalStateException("every JDK has HmacSHA256", e);
    }
    return headers;
  }

  /**
   * The start of the reply's body, on one line. It is masked first, so that no cut splits a secret.
   */
  private @Nullable String reason(Reply reply) {
    String masked = web.withoutSecrets(reply.text(), secrets);
    String line = masked.replaceAll("[\\s\\p{Cc}]+", " ").strip();
    if (line.codePointCount(0, line.length()) > LONGEST_REASON) {
      return line.substring(0, line.offsetByCodePoints(0, LONGEST_REASON)) + "...";
    }
    return line.isEmpty() ? null : line;
  }

  @Override
  public String toString() {
    return "the webhook at " + web;
  }
}
