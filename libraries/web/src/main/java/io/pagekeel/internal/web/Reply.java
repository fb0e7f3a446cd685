package io.pagekeel.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.PagekeelException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A whole HTTP reply.
 *
 * @param from the server's origin, and the proxy if there was one
 * @param headers by their names in lower case
 */
@SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
public record Reply(String from, int status, Map<String, String> headers, byte[] body) {
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  public boolean succeeded() {
    return status / 100 == 2;
  }

  public String text() {
    return new String(body, UTF_8);
  }

  /** Where it redirects to, if it does. */
  public Optional<String> redirect() {
    return REDIRECTS.contains(status)
        ? Optional.ofNullable(headers.get("location"))
        : Optional.empty();
  }

  /** The failure that its status stands for, if that blocks a job or is worth a retry. */
  public Optional<PagekeelException> refusal(String who) {
    if ((status == 403 || status == 429) && Refusals.namesSecondaryLimit(text())) {
      return Optional.of(Refusals.secondaryLimit(who, headers));
    }
    return Refusals.of(who, status, headers);
  }
}
