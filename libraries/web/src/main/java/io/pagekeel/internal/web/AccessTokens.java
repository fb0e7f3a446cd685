package io.pagekeel.internal.web;

import com.nimbusds.oauth2.sdk.AccessTokenResponse;
import com.nimbusds.oauth2.sdk.AuthorizationGrant;
import com.nimbusds.oauth2.sdk.ClientCredentialsGrant;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.RefreshTokenGrant;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.auth.ClientAuthentication;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.token.AccessToken;
import com.nimbusds.oauth2.sdk.token.RefreshToken;
import com.nimbusds.oauth2.sdk.token.Tokens;
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets access tokens by OAuth's client credentials grant, or for a refresh token. */
final class AccessTokens {
  private static final Duration LONGEST_MARGIN = Duration.ofMinutes(1);

  private final ClientCredentials credentials;
  private final Function<HTTPRequest, Reply> sender;
  private RefreshTokens.@Nullable Tokens held;

  /** Servers must take the secret in a header, and some take it only in the body. */
  private boolean secretInBody;

  AccessTokens(ClientCredentials credentials, Function<HTTPRequest, Reply> sender) {
    this.credentials = credentials;
    this.sender = sender;
  }

  synchronized String current() {
    if (held == null || System.currentTimeMillis() > held.renewAt()) {
      held = renew(null);
    }
    return held.access();
  }

  /**
   * A token to replace {@code refused}. Of several calls that were refused with one token, only the
   * first fetches a new one.
   */
  synchronized String after(String refused) {
    if (held == null || refused.equals(held.access())) {
      held = renew(refused);
    }
    return current();
  }

  synchronized List<String> secrets() {
    RefreshTokens refresh = credentials.refresh();
    return Stream.of(
            credentials.secret(),
            refresh == null ? null : refresh.first(),
            held == null ? null : held.access(),
            held == null ? null : held.refresh())
        .filter(Objects::nonNull)
        .toList();
  }

  private RefreshTokens.Tokens renew(@Nullable String refused) {
    RefreshTokens refresh = credentials.refresh();
    if (refresh == null) {
      return fetch(new ClientCredentialsGrant());
    }
    return refresh.valid(refused, token -> fetch(new RefreshTokenGrant(new RefreshToken(token))));
  }

  private RefreshTokens.Tokens fetch(AuthorizationGrant grant) {
    Instant askedAt = Instant.now();
    Reply reply = ask(grant, secretInBody);
    if (isRefusal(reply) && credentials.secret() != null) {
      Reply otherWay = ask(grant, !secretInBody);
      if (!isRefusal(otherWay)) {
        secretInBody = !secretInBody;
        reply = otherWay;
      }
    }
    if (!reply.succeeded()) {
      throw failure(reply);
    }
    try {
      return toKeep(
          AccessTokenResponse.parse(JSONObjectUtils.parse(reply.text())).getTokens(), askedAt);
    } catch (ParseException e) {
      // Its message may quote the reply, so it is not kept as the cause.
      throw ErrorCode.BAD_REPLY.error(
          "a reply from " + server(reply) + " has no access_token and token_type",
          "Check \"token_url\".");
    }
  }

  private static RefreshTokens.Tokens toKeep(Tokens given, Instant askedAt) {
    AccessToken access = given.getAccessToken();
    Duration lifetime = Duration.ofSeconds(Math.min(access.getLifetime(), Integer.MAX_VALUE));
    Duration margin = Collections.min(List.of(LONGEST_MARGIN, lifetime.dividedBy(2)));
    long renewAt =
        lifetime.isZero() ? Long.MAX_VALUE : askedAt.plus(lifetime).minus(margin).toEpochMilli();
    RefreshToken refresh = given.getRefreshToken();
    return new RefreshTokens.Tokens(
        access.getValue(), refresh == null ? null : refresh.getValue(), renewAt);
  }

  private static boolean isRefusal(Reply reply) {
    return reply.status() == 400 || reply.status() == 401;
  }

  private TokenRequest.Builder request(AuthorizationGrant grant, boolean inBody) {
    ClientID id = new ClientID(credentials.id());
    if (credentials.secret() == null) {
      return new TokenRequest.Builder(credentials.tokenUrl(), id, grant);
    }
    Secret secret = new Secret(credentials.secret());
    ClientAuthentication client =
        inBody ? new ClientSecretPost(id, secret) : new ClientSecretBasic(id, secret);
    return new TokenRequest.Builder(credentials.tokenUrl(), client, grant);
  }

  private Reply ask(AuthorizationGrant grant, boolean inBody) {
    TokenRequest.Builder request = request(grant, inBody).scope(Scope.parse(credentials.scope()));
    if (credentials.audience() != null) {
      request.customParameter("audience", credentials.audience());
    }
    return sender.apply(request.build().toHTTPRequest());
  }

  private PagekeelException failure(Reply reply) {
    if (isRefusal(reply)) {
      String grant =
          credentials.refresh() == null ? "client credentials" : "refresh token or its client";
      String code =
          ExactJson.read(reply.body())
              .map(body -> body.path("error").asText())
              .filter(text -> text.matches("[a-z_]{1,40}"))
              .map(text -> " (" + text + ")")
              .orElse("");
      return ErrorCode.UNAUTHORIZED.error(
          server(reply) + " refused the job's " + grant + " with HTTP " + reply.status() + code,
          "Correct \"oauth\", then lift the block with \"pagekeel resume JOB\".");
    }
    return reply
        .refusal(server(reply))
        .orElseGet(
            () ->
                ErrorCode.BAD_REPLY.error(
                    server(reply) + " answered HTTP " + reply.status(), "Check \"token_url\"."));
  }

  private static String server(Reply reply) {
    return "the token server " + reply.from();
  }
}
