package io.pagekeel.internal.endpoint.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.http.RequestFilter;
import io.pagekeel.internal.endpoint.http.WebServer;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.Call;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.ToolDefinition;
import io.pagekeel.internal.endpoint.tools.ToolResult;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Exports;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Progress on the wire, from a tool that reports twice, or with the name "endless" until its caller
 * has gone.
 */
class ProgressNotificationsTest {
  private static final String CLASSIC = "2025-11-25";
  private static final String MODERN = "2026-07-28";
  private static final String BOTH = "application/json, text/event-stream";
  private static final Identity AGENT = new Identity("agent", null, null, false);

  private final CountDownLatch noticedThatCallerLeft = new CountDownLatch(1);

  private final Tools tools =
      new Tools() {
        @Override
        public String instructions() {
          return "Wait.";
        }

        @Override
        public List<ToolDefinition> list(RequestContext context) {
          return List.of();
        }

        @Override
        public ToolResult call(Call call) {
          long last = call.tool().equals("endless") ? Long.MAX_VALUE : 2;
          for (long step = 1; step <= last; step++) {
            if (!call.progress().report(step, "step\n" + step)) {
              noticedThatCallerLeft.countDown();
              break;
            }
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
          }
          return ToolResult.of(Map.of("done", "y\u00e9s\n"));
        }
      };

  @AutoClose
  private final WebServer server =
      new WebServer(
          ListenerSettings.ANY_LOOPBACK_PORT,
          Map.of(
              "/mcp",
              new McpServlet(
                  "/mcp",
                  tools,
                  new RequestFilter(
                      ListenerSettings.ANY_LOOPBACK_PORT,
                      token -> Optional.of(AGENT),
                      (code, trace) -> {}))));

  /** Takes the token as JSON, or null for none. */
  private static String request(String version, String tool, String token) {
    Map<String, Object> meta = new HashMap<>();
    if (token != null) {
      meta.put("progressToken", Exports.json(token));
    }
    if (version.equals(MODERN)) {
      meta.put("io.modelcontextprotocol/protocolVersion", MODERN);
      meta.put("io.modelcontextprotocol/clientCapabilities", Map.of());
    }
    return Caller.request("tools/call", Map.of("name", tool, "_meta", meta));
  }

  private HttpRequest post(String version, String tool, String token, String accept) {
    return HttpRequest.newBuilder(server.address().resolve("/mcp"))
        .headers(
            "Authorization", "Bearer any", "Content-Type", "application/json", "Accept", accept)
        .headers("MCP-Protocol-Version", version, "Mcp-Method", "tools/call", "Mcp-Name", tool)
        .POST(HttpRequest.BodyPublishers.ofString(request(version, tool, token)))
        .build();
  }

  private HttpResponse<String> overHttp(String version, String token, String accept)
      throws Exception {
    return HttpClient.newHttpClient()
        .send(post(version, "twice", token, accept), HttpResponse.BodyHandlers.ofString());
  }

  private List<JsonNode> overStdio(String version, String token) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new StdioServer(tools, AGENT)
        .serve(new ByteArrayInputStream(request(version, "twice", token).getBytes(UTF_8)), out);
    return out.toString(UTF_8).lines().map(Exports::json).toList();
  }

  private static void assertIsResult(JsonNode message) {
    assertThat(message.at("/result/structuredContent/done").asText()).isEqualTo("y\u00e9s\n");
  }

  static Stream<Arguments> validTokens() {
    return Stream.of(CLASSIC, MODERN)
        .flatMap(
            version ->
                Stream.of("\"7\"", "0", "9007199254740993")
                    .map(token -> arguments(version, token)));
  }

  @ParameterizedTest
  @MethodSource("validTokens")
  void notificationsHaveTheTokenAndComeBeforeTheResult(String version, String token)
      throws Exception {
    HttpResponse<String> reply = overHttp(version, token, BOTH);
    List<JsonNode> events =
        reply
            .body()
            .lines()
            .filter(line -> line.startsWith("data:"))
            .map(line -> Exports.json(line.substring("data:".length())))
            .toList();

    assertThat(reply.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("text/event-stream");
    for (List<JsonNode> messages : List.of(events, overStdio(version, token))) {
      assertThat(messages).hasSize(3);
      for (int step = 1; step <= 2; step++) {
        JsonNode notification = messages.get(step - 1);
        assertThat(notification.has("id")).isFalse();
        assertThat(notification.path("method").asText()).isEqualTo("notifications/progress");
        assertThat(notification.at("/params/progressToken")).hasToString(token);
        assertThat(notification.at("/params/progress").asInt()).isEqualTo(step);
        assertThat(notification.at("/params/message").asText()).isEqualTo("step\n" + step);
      }
      assertIsResult(messages.get(2));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {CLASSIC, MODERN})
  void withoutAValidTokenThereIsOnlyTheResult(String version) throws Exception {
    for (String token : Arrays.asList(null, "null", "true", "1.5", "{}")) {
      assertIsResult(Exports.json(overHttp(version, token, BOTH).body()));
      assertThat(overStdio(version, token))
          .singleElement()
          .satisfies(ProgressNotificationsTest::assertIsResult);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {CLASSIC, MODERN})
  void aClientThatAcceptsOnlyJsonGetsNoStream(String version) throws Exception {
    assertIsResult(Exports.json(overHttp(version, "1", "application/json").body()));
  }

  @ParameterizedTest
  @ValueSource(strings = {CLASSIC, MODERN})
  @Timeout(60)
  void eventsArriveDuringTheCallAndClosingTheStreamEndsIt(String version) throws Exception {
    try (Stream<String> lines =
        HttpClient.newHttpClient()
            .send(post(version, "endless", "1", BOTH), HttpResponse.BodyHandlers.ofLines())
            .body()) {
      assertThat(lines.anyMatch(line -> line.contains("notifications/progress"))).isTrue();
    }
    noticedThatCallerLeft.await();
  }
}
