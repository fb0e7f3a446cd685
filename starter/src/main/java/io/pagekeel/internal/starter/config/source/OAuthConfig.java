package io.pagekeel.internal.starter.config.source;

import io.pagekeel.internal.activities.apis.oauth.StoredTokens;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.WebConfig;
import io.pagekeel.internal.web.ClientCredentials;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The keys under {@code oauth}. */
final class OAuthConfig {
  /** The client's secret may have to be sent in a second way, and the result be stored. */
  private static final int TIMEOUTS_OF_AN_EXCHANGE = 3;

  private OAuthConfig() {}

  /** Null if {@code section} has no {@code oauth}. Takes the timeout of one request. */
  static @Nullable ClientCredentials read(Setting section, JobEntry job, Duration timeout) {
    Setting oauth = section.get("oauth");
    if (!oauth.isSet()) {
      return null;
    }
    section
        .get("headers")
        .refuse("would take the place of the token that \"oauth\" gets", "Authorization");
    URI tokenUrl = WebConfig.url(oauth.get("token_url"));
    String client = notBlank(oauth.get("client_id"));
    String scope = oauth.get("scope").isSet() ? String.join(" ", oauth.get("scope").names()) : null;
    String audience = oauth.get("audience").optionalText();
    Setting secret = oauth.get("client_secret");
    if (!oauth.get("refresh_token").isSet()) {
      return new ClientCredentials(tokenUrl, client, notBlank(secret), scope, audience, null);
    }
    StoredTokens tokens =
        new StoredTokens(
            job.sharedInStorage("tokens"),
            notBlank(oauth.get("refresh_token")),
            Digests.id(tokenUrl.toString(), client, scope, audience),
            timeout.multipliedBy(TIMEOUTS_OF_AN_EXCHANGE));
    return new ClientCredentials(
        tokenUrl, client, secret.isSet() ? notBlank(secret) : null, scope, audience, tokens);
  }

  private static String notBlank(Setting value) {
    if (value.text().isBlank()) {
      throw value.error("is empty", "Give it a value.");
    }
    return value.text().strip();
  }
}
