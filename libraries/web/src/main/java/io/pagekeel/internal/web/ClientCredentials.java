package io.pagekeel.internal.web;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How a job gets OAuth access tokens.
 *
 * @param secret null for a public client
 * @param refresh null for the client credentials grant
 */
public record ClientCredentials(
    URI tokenUrl,
    String id,
    @Nullable String secret,
    @Nullable String scope,
    @Nullable String audience,
    @Nullable RefreshTokens refresh) {
  /** Only the token server's origin, since the other components are secret. */
  @Override
  public String toString() {
    return Urls.origin(tokenUrl);
  }
}
