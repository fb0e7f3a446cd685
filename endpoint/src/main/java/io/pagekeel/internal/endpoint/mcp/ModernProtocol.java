package io.pagekeel.internal.endpoint.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpAsyncNotifier;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpFeature;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.tools.Call;
import io.pagekeel.internal.endpoint.tools.ProgressListener;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.ToolResult;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.endpoint.tools.UnknownToolException;
import jakarta.servlet.http.HttpServlet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** MCP from 2026-07-28 on, through the SDK's server. */
final class ModernProtocol {
  /** The request attribute that holds the {@link RequestContext}. */
  static final String CONTEXT_ATTRIBUTE = RequestContext.class.getName();

  private static final McpJsonMapper MAPPER = new JacksonMcpJsonMapper(Json.MAPPER);

  private final McpServer server;

  ModernProtocol(Tools tools) {
    server =
        McpServer.builder()
            .serverInfo(
                McpSchema.Implementation.builder(
                        ClassicProtocol.SERVER_NAME, ClassicProtocol.SERVER_VERSION)
                    .build())
            .jsonMapper(MAPPER)
            .instructions(tools.instructions())
            .feature(new Feature(tools))
            .build();
  }

  HttpServlet servlet(String path) {
    return HttpServletMcpTransport.builder(server)
        .jsonMapper(MAPPER)
        .endpoint(path)
        .maxRequestSize(Messages.MAX_BYTES)
        .contextExtractor(request -> transportContext(request.getAttribute(CONTEXT_ATTRIBUTE)))
        .build();
  }

  /** Answers a request that did not come over HTTP, with any notifications and then the result. */
  void answer(RequestContext context, JsonNode request, MessageSink client) throws IOException {
    McpTransportResponse response =
        server
            .handleBlocking(
                transportContext(context),
                MAPPER.convertValue(request, JsonRpc.JSONRPCRequest.class))
            .block();
    if (response instanceof McpTransportResponse.Streaming stream) {
      sendEach(stream, client);
    } else if (response instanceof McpTransportResponse.Result result) {
      client.send(result.response());
    } else {
      client.send(((McpTransportResponse.Error) requireNonNull(response)).response());
    }
  }

  private static void sendEach(McpTransportResponse.Streaming stream, MessageSink client)
      throws IOException {
    try {
      stream
          .messages()
          .doOnNext(
              message -> {
                try {
                  client.send(message);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              })
          .blockLast();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static McpTransportContext transportContext(Object context) {
    return McpTransportContext.create(Map.of(CONTEXT_ATTRIBUTE, context));
  }

  /** In place of the SDK's own feature, whose errors about arguments have no code or next step. */
  private record Feature(Tools tools) implements McpFeature {
    @Override
    public Set<String> methods() {
      return Set.of("tools/list", "tools/call");
    }

    @Override
    public void capabilities(McpSchema.ServerCapabilities.Builder builder) {
      builder.tools(false);
    }

    @Override
    public Mono<McpAsyncResponse<McpSchema.Result>> handle(
        McpRequestContext sdkContext, Object params) {
      RequestContext context =
          (RequestContext) sdkContext.transportContext().get(CONTEXT_ATTRIBUTE);
      try {
        if (sdkContext.method().equals("tools/list")) {
          return Mono.just(McpAsyncResponse.result(list(context)));
        }
        JsonNode call = Json.MAPPER.valueToTree(params);
        if (ProgressTokens.of(context, call).isPresent()) {
          return Mono.just(
              McpAsyncResponse.streaming(notifier -> withProgress(context, call, notifier)));
        }
        return Mono.just(McpAsyncResponse.result(result(tools.call(Call.of(context, call)))));
      } catch (UnknownToolException e) {
        return Mono.error(invalidParams(e));
      } catch (PagekeelException e) {
        return Mono.error(internalError(e));
      }
    }

    /**
     * The tool runs on the request's own thread, so it cannot outlast the request. The SDK cancels
     * when it cannot write.
     */
    private Mono<McpSchema.Result> withProgress(
        RequestContext context, JsonNode call, McpAsyncNotifier notifier) {
      AtomicBoolean callerHasGone = new AtomicBoolean();
      ProgressListener toCaller =
          (progress, message) -> {
            notifier.progress((double) progress, null, message).block();
            return !callerHasGone.get();
          };
      return Mono.fromCallable(() -> result(tools.call(Call.of(context, call, toCaller))))
          .doOnCancel(() -> callerHasGone.set(true))
          .onErrorMap(UnknownToolException.class, Feature::invalidParams)
          .onErrorMap(PagekeelException.class, Feature::internalError);
    }

    private static McpException invalidParams(UnknownToolException e) {
      return new McpException(McpSchema.ErrorCodes.INVALID_PARAMS, e.getMessage());
    }

    private static McpException internalError(PagekeelException e) {
      return new McpException(McpSchema.ErrorCodes.INTERNAL_ERROR, e.getMessage());
    }

    private McpSchema.Result list(RequestContext context) {
      return McpSchema.ListToolsResult.builder(
              tools.list(context).stream()
                  .map(
                      tool ->
                          new McpSchema.Tool(
                              tool.name(),
                              null,
                              tool.description(),
                              tool.inputSchema(),
                              tool.outputSchema(),
                              new McpSchema.ToolAnnotations(
                                  null,
                                  tool.readOnly(),
                                  tool.destructive(),
                                  tool.readOnly(),
                                  false),
                              null,
                              null))
                  .toList())
          .ttlMs(0L)
          .cacheScope(McpSchema.CacheScope.PRIVATE)
          .build();
    }

    private static McpSchema.Result result(ToolResult result) {
      ByteBuffer rows = result.rows().duplicate();
      String rowsText =
          UTF_8.decode(result.base64() ? ToolResult.BASE64.encode(rows) : rows).toString();
      List<McpSchema.Content> content =
          Stream.of(result.text(), rowsText)
              .filter(text -> !text.isEmpty())
              .<McpSchema.Content>map(text -> McpSchema.TextContent.builder(text).build())
              .toList();
      return new McpSchema.CallToolResult(
          content, result.structured(), result.isError(), null, null);
    }
  }
}
