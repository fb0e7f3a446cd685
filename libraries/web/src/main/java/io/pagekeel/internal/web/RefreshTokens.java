package io.pagekeel.internal.web;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the refresh token of one grant, which the server may replace each time that it is used. */
public interface RefreshTokens {
  /**
   * What a refresh token has brought.
   *
   * @param refresh the one to use next, if the server has given one
   * @param renewAt when {@code access} is about to expire, in milliseconds since 1970
   */
  record Tokens(String access, @Nullable String refresh, long renewAt) {
    @Override
    public String toString() {
      return "(tokens)";
    }
  }

  /**
   * Tokens that are not about to expire. It calls {@code exchange} with the present refresh token
   * unless another process has got some.
   *
   * @param refused an access token that must not be given again
   */
  Tokens valid(@Nullable String refused, Function<String, Tokens> exchange);

  /** The refresh token that the grant began with. */
  String first();
}
