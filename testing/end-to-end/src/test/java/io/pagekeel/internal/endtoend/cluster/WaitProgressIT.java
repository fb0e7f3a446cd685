package io.pagekeel.internal.endtoend.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import io.modelcontextprotocol.modern.client.transport.McpHttpRequestCustomizer;
import io.modelcontextprotocol.modern.client.transport.StdioMcpClientTransport;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.jobtools.JobTools;
import io.pagekeel.internal.testing.Program;
import io.pagekeel.internal.testing.Project;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the official clients are told while they wait for a job. */
class WaitProgressIT extends TenantRunsScenario {
  private static final String STATE = "[a-z]+( \\(\\w+\\))?";

  private final List<Notification> told = new CopyOnWriteArrayList<>();

  private record Notification(double progress, String message) {}

  enum Client {
    CLASSIC_HTTP,
    MODERN_HTTP,
    CLASSIC_STDIO,
    MODERN_STDIO
  }

  @ParameterizedTest
  @EnumSource
  void aWaitingCallReportsUntilTheRunEnds(Client client) throws Exception {
    JsonNode result = runOnceToldTwice(client, "export", EARLY);

    assertThat(result.path("rows").asInt()).isEqualTo(5);
    assertThat(told).extracting(Notification::progress).isSorted().doesNotHaveDuplicates();
    assertThat(told)
        .extracting(Notification::message)
        .allMatch(text -> text.matches(STATE + ", rows: [0-5]"));
  }

  @Test
  void aCallerWhoMayNotSeeTheCountsIsToldOnlyTheState() throws Exception {
    JsonNode result = runOnceToldTwice(Client.CLASSIC_HTTP, "full-export", Map.of());

    assertThat(result.has("rows")).isFalse();
    assertThat(told).extracting(Notification::message).allMatch(text -> text.matches(STATE));
  }

  /** The worker starts only after two notifications, so they must have come during the call. */
  private JsonNode runOnceToldTwice(Client client, String job, Map<String, ?> arguments)
      throws Exception {
    givenTenants("", "");
    serveHere();
    Map<String, Object> start = Map.of("job", job, "arguments", arguments, "wait_seconds", 100);
    CompletableFuture<Object> call =
        CompletableFuture.supplyAsync(() -> startJob(client, start), Program.OWN_THREAD);
    Program.until(() -> told.size() >= 2 || call.isDone());
    workHere();

    JsonNode result = Json.MAPPER.valueToTree(call.get());
    assertThat(result.path("state").asText()).isEqualTo("completed");
    assertThat(told).hasSizeGreaterThanOrEqualTo(2);
    return result;
  }

  private Object startJob(Client client, Map<String, Object> arguments) {
    return switch (client) {
      case CLASSIC_HTTP ->
          classic(
              HttpClientStreamableHttpTransport.builder(served.resolve("/").toString())
                  .endpoint(JobTools.PATH)
                  .requestBuilder(HttpRequest.newBuilder().header("Authorization", "Bearer acme"))
                  .build(),
              arguments);
      case MODERN_HTTP ->
          modern(
              HttpClientMcpTransport.builder(served.resolve(JobTools.PATH))
                  .requestCustomizer(
                      McpHttpRequestCustomizer.fromSync(
                          (request, headers, context) ->
                              headers.set("Authorization", "Bearer acme")))
                  .build(),
              arguments);
      case CLASSIC_STDIO ->
          classic(
              new StdioClientTransport(stdioServer(), new JacksonMcpJsonMapper(new ObjectMapper())),
              arguments);
      case MODERN_STDIO -> {
        try (StdioMcpClientTransport transport =
            StdioMcpClientTransport.builder(stdioServer()).start()) {
          yield modern(transport, arguments);
        }
      }
    };
  }

  private ServerParameters stdioServer() {
    return ServerParameters.builder(Project.file("pagekeel").toString())
        .args(
            "serve",
            "--stdio",
            "--jobs",
            "--client",
            "acme",
            "--config",
            user.file("pagekeel.yaml").toString())
        .env(user.environment)
        .addEnvVar("JAVA_HOME", System.getProperty("java.home"))
        .addEnvVar("TEMPORAL_CONFIG_FILE", user.file("none.toml").toString())
        .addEnvVar("AWS_EC2_METADATA_DISABLED", "true")
        .build();
  }

  private Object classic(McpClientTransport transport, Map<String, Object> arguments) {
    try (McpSyncClient client =
        McpClient.sync(transport)
            .requestTimeout(Program.PATIENCE)
            .initializationTimeout(Program.PATIENCE)
            .progressConsumer(sent -> told.add(new Notification(sent.progress(), sent.message())))
            .build()) {
      client.initialize();
      return client
          .callTool(
              new McpSchema.CallToolRequest(
                  "start_job", arguments, Map.of("progressToken", "mine")))
          .structuredContent();
    }
  }

  private Object modern(
      io.modelcontextprotocol.modern.client.transport.McpClientTransport transport,
      Map<String, Object> arguments) {
    return io.modelcontextprotocol.modern.client.McpClient.sync(transport)
        .roundTimeout(Program.PATIENCE)
        .build()
        .tool("start_job")
        .arguments(arguments)
        .progress(sent -> told.add(new Notification(sent.progress(), sent.message())))
        .call()
        .structuredContent();
  }
}
