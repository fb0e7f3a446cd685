package io.pagekeel.internal.activities.apis.oauth;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.web.RefreshTokens;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A grant's tokens in a folder that every worker sees. One process at a time uses the refresh
 * token, since a server that rotates them may revoke the grant if one is used twice.
 *
 * @param purpose a digest of what access tokens are asked for, such as their scope
 * @param longestExchange after this long, a process that has claimed the token is taken to have
 *     died
 */
public record StoredTokens(Location folder, String first, String purpose, Duration longestExchange)
    implements RefreshTokens {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int MAX_POLLS = 100;

  /** By their file, the exchanges whose result the store has not taken yet. */
  private static final Map<String, Exchange> UNSAVED = new ConcurrentHashMap<>();

  private record Exchange(String spent, TokenFile.State result) {}

  @Override
  public Tokens valid(@Nullable String refused, Function<String, Tokens> exchange) {
    TokenFile file = new TokenFile(folder.store(), first);
    try {
      saveUnsaved(file);
      for (int poll = 0; poll < MAX_POLLS; poll++) {
        TokenFile.Seen seen = file.read();
        Optional<Tokens> usable = usable(seen.state(), refused);
        if (usable.isPresent()) {
          return usable.get();
        }
        TokenFile.State claimed =
            seen.state().withClaim(System.currentTimeMillis() + longestExchange.toMillis());
        if (!isClaimed(seen.state()) && file.write(seen, claimed)) {
          return exchange(file, claimed, exchange);
        }
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
    throw ErrorCode.UNAVAILABLE.error(
        "another process is renewing the job's OAuth tokens", "Try again shortly.");
  }

  private Optional<Tokens> usable(TokenFile.State state, @Nullable String refused) {
    return Optional.ofNullable(state.tokens())
        .filter(tokens -> state.purpose().equals(purpose) && !tokens.access().equals(refused))
        .filter(tokens -> System.currentTimeMillis() <= tokens.renewAt());
  }

  private static boolean isClaimed(TokenFile.State state) {
    return System.currentTimeMillis() < state.claimedUntil();
  }

  /** The new refresh token is stored before its access token is used. */
  private Tokens exchange(
      TokenFile file, TokenFile.State claimed, Function<String, Tokens> exchange)
      throws IOException {
    Tokens fresh;
    try {
      fresh = exchange.apply(claimed.refresh());
    } catch (RuntimeException e) {
      release(file, claimed);
      throw e;
    }
    String next = requireNonNullElse(fresh.refresh(), claimed.refresh());
    UNSAVED.put(
        file.toString(),
        new Exchange(claimed.refresh(), new TokenFile.State(next, fresh, purpose, 0)));
    saveUnsaved(file);
    return fresh;
  }

  private static void release(TokenFile file, TokenFile.State claimed) throws IOException {
    TokenFile.Seen seen = file.read();
    if (seen.state().equals(claimed)) {
      file.write(seen, claimed.withClaim(0));
    }
  }

  /** A process that has stalled does not put its token over a later one. */
  private static void saveUnsaved(TokenFile file) throws IOException {
    Exchange done = UNSAVED.get(file.toString());
    if (done == null) {
      return;
    }
    TokenFile.Seen seen = file.read();
    while (seen.state().refresh().equals(done.spent()) && !file.write(seen, done.result())) {
      seen = file.read();
    }
    UNSAVED.remove(file.toString(), done);
  }

  /** Only the folder, since the token is secret. */
  @Override
  public String toString() {
    return folder.toString();
  }
}
