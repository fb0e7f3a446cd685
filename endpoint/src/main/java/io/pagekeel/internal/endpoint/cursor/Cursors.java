package io.pagekeel.internal.endpoint.cursor;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.keys.MacToken;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Issues and opens cursors. Each is a {@link MacToken} that is bound to one scope. */
public final class Cursors {
  private static final String VERSION = "1";

  private final KeyRing keys;
  private final Clock clock;
  private final Duration lifetime;

  public Cursors(KeyRing keys, Clock clock, Duration lifetime) {
    this.keys = keys;
    this.clock = clock;
    this.lifetime = lifetime;
  }

  /** A new cursor. */
  public record Issued(String token, Instant expiresAt) {}

  /** What a cursor holds. It is written as an array, to cost a model few tokens. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"scope", "page_size", "expires_at", "bounds", "source_pin"})
  public record Content(
      String scope,
      int pageSize,
      long expiresAt,
      @JsonFormat(shape = JsonFormat.Shape.ARRAY) PageBounds bounds,
      @Nullable String sourcePin) {}

  public Issued issue(String scope, String sourcePin, PageBounds bounds, int pageSize) {
    long expiresAt = clock.millis() + lifetime.toMillis();
    Content content = new Content(scope, pageSize, expiresAt, bounds, sourcePin);
    return new Issued(MacToken.write(keys, VERSION, content), Instant.ofEpochMilli(expiresAt));
  }

  /**
   * Opens a cursor. It checks the scope before the expiry, so that only its owner learns where a
   * cursor pointed.
   */
  public Content open(
      String token, String scope, SourceFingerprint fingerprint, @Nullable Integer pageSize) {
    MacToken authentic =
        MacToken.authenticate(keys, VERSION, token)
            .orElseThrow(
                () ->
                    ErrorCode.CURSOR_INVALID.error(
                        "the cursor was altered, or was not issued here",
                        "Pass next_cursor exactly as it was given, or go on by key with"
                            + " after=last_key and the until of your last page. Do not start again"
                            + " from the first page."));
    Content content = authentic.content(Content.class);
    if (!content.scope().equals(scope)) {
      throw ErrorCode.CURSOR_SCOPE_MISMATCH.error(
          "the cursor belongs to another tenant, environment, dataset, filter, order or version of"
              + " the query",
          "Repeat the filters of the call that returned it. If you meant another query, that is a"
              + " new listing: keep its rows apart from those you have.");
    }
    boolean sameSource =
        content.sourcePin() == null
            ? !fingerprint.respelled()
            : fingerprint.admits(content.sourcePin());
    if (content.bounds().snapshot() == null && !sameSource) {
      throw ErrorCode.CURSOR_SCOPE_MISMATCH.error(
          "the table was replaced since the cursor was issued, or its columns, definition or row"
              + " security changed",
          "Discard the rows that you have, and begin a new listing with no cursor.");
    }
    if (pageSize != null && pageSize > content.pageSize()) {
      throw ErrorCode.CURSOR_SCOPE_MISMATCH.error(
          "the cursor was issued for pages of at most " + content.pageSize() + " rows",
          "Send it again without page_size.");
    }
    if (clock.millis() >= content.expiresAt() || !authentic.keyId().equals(keys.currentId())) {
      throw ErrorCode.CURSOR_EXPIRED
          .error(
              "the cursor has expired",
              "Call again with the same filters, no cursor, and the arguments in error.resume. Do"
                  + " not start again from the first page.")
          .withResume(content.bounds().asArguments(scope));
    }
    return content;
  }
}
