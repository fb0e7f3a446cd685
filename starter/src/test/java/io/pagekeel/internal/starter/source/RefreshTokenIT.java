package io.pagekeel.internal.starter.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.apis.oauth.StoredTokens;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.web.ClientCredentials;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.web.RefreshTokens;
import io.pagekeel.internal.web.Web;
import io.pagekeel.internal.workflows.JobStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A token server that rotates refresh tokens, and revokes the grant if one is used twice. */
class RefreshTokenIT extends Scenario {
  private final List<String> spent = new CopyOnWriteArrayList<>();
  private volatile String access = "";
  private volatile boolean rotates = true;
  private volatile boolean revoked;
  private volatile Runnable onExchange = () -> {};

  @AutoClose private final MockServer api = new MockServer(this::answer);

  private MockServer.Reply answer(MockServer.Request request) {
    if (request.url().getPath().equals("/token")) {
      return exchange(request.body());
    }
    boolean isAllowed = request.headers().values().contains(List.of("Bearer " + access));
    return isAllowed ? MockServer.Reply.ok("[{\"id\": 1}]") : MockServer.Reply.of(401, "");
  }

  private synchronized MockServer.Reply exchange(String form) {
    String valid = "hush-refresh-" + (rotates ? spent.size() : 0);
    revoked |=
        !List.of(form.split("&", -1))
            .containsAll(List.of("grant_type=refresh_token", "refresh_token=" + valid));
    if (revoked) {
      return MockServer.Reply.of(
          400, "{\"error\": \"invalid_grant\", \"error_description\": \"" + form + "\"}");
    }
    spent.add(valid);
    access = "hush-access-" + spent.size();
    Map<String, Object> reply =
        new HashMap<>(Map.of("access_token", access, "token_type", "Bearer", "expires_in", 3600));
    if (rotates) {
      reply.put("refresh_token", "hush-refresh-" + spent.size());
    }
    onExchange.run();
    return MockServer.Reply.ok(Json.write(reply));
  }

  /** Each run has clients of its own, as a new process has. */
  private JobStatus run(String client) {
    user.job(
        "http: \"%1$s/items\", items: \"\", id: /id, next: {link: true}, oauth: {token_url: \"%1$s/token\", refresh_token: hush-refresh-0, %2$s}"
            .formatted(api.url(), client),
        "to: {file: out.jsonl}");
    return user.runDirectly();
  }

  @ParameterizedTest
  @CsvSource({"true, 'client_id: me, client_secret: secret'", "false, client_id: me"})
  void eachProcessGoesOnWithTheLatestTokens(boolean rotating, String client) throws IOException {
    rotates = rotating;
    assertThat(run(client).error()).isNull();
    assertThat(run(client).error()).isNull();
    assertThat(spent).hasSize(1);

    for (int expiry = 0; expiry < 2; expiry++) {
      access = "expired";
      assertThat(run(client).error()).isNull();
    }

    assertThat(spent).hasSize(3);
    try (Stream<Path> files = Files.walk(user.folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1))
            .as(file.toString())
            .doesNotContain("hush-access", "hush-refresh-3");
      }
    }
  }

  @Test
  void aRevokedGrantBlocksTheJobAndIsNotQuoted() {
    revoked = true;

    JobStatus status = run("client_id: me");

    assertThat(status.error().code()).isEqualTo(ErrorCode.UNAUTHORIZED);
    assertThat(status.toString()).contains("refresh token", "invalid_grant").doesNotContain("hush");
  }

  private StoredTokens stored(Duration longestExchange) {
    return new StoredTokens(
        new Location.OnDisk(user.file("tokens")), "hush-refresh-0", "read", longestExchange);
  }

  private int callAsNewWorker() {
    URI url = URI.create(api.url() + "/items");
    ClientCredentials credentials =
        new ClientCredentials(
            url.resolve("/token"), "me", null, null, null, stored(Duration.ofMinutes(1)));
    try (Web web =
        new Web(Web.Settings.forDocument(url, null, Proxies.NONE).withOAuth(credentials))) {
      return web.send(url, Map.of(), null).status();
    }
  }

  @Test
  void workersThatRaceUseTheTokenOnce() throws InterruptedException {
    ExecutorService workers = Executors.newFixedThreadPool(8);
    List<Callable<Integer>> calls = Collections.nCopies(8, this::callAsNewWorker);

    assertThat(workers.invokeAll(calls)).map(Future::get).containsOnly(200);

    workers.shutdown();
    assertThat(spent).hasSize(1);
  }

  @Test
  void theClaimOfAWorkerThatDiedEnds() {
    Function<String, RefreshTokens.Tokens> dying =
        token -> {
          throw new OutOfMemoryError();
        };
    assertThatThrownBy(() -> stored(Duration.ofMillis(200)).valid(null, dying))
        .isInstanceOf(OutOfMemoryError.class);

    assertThat(callAsNewWorker()).isEqualTo(200);
  }

  @Test
  void aTokenThatCouldNotBeStoredIsStoredAtTheNextCall() throws IOException {
    Path folder = user.file("tokens");
    Path aside = user.file("aside");
    onExchange =
        () -> {
          try {
            Files.move(folder, aside);
            Files.createFile(folder);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    assertThatThrownBy(this::callAsNewWorker).isInstanceOf(PagekeelException.class);
    onExchange = () -> {};
    Files.delete(folder);
    Files.move(aside, folder);

    assertThat(callAsNewWorker()).isEqualTo(200);
    access = "expired";
    assertThat(callAsNewWorker()).isEqualTo(200);
  }
}
