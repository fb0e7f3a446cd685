package io.pagekeel.internal.endpoint.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.ProtocolVersions;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.tools.Call;
import io.pagekeel.internal.endpoint.tools.ProgressListener;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.ToolDefinition;
import io.pagekeel.internal.endpoint.tools.ToolResult;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.endpoint.tools.UnknownToolException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * MCP up to 2025-11-25, in the SDK's message types. The SDK's own server holds each reply as a
 * string, three times over; here a page's rows go from their bytes straight to the stream.
 */
final class ClassicProtocol {
  static final List<String> VERSIONS =
      List.of(
          ProtocolVersions.MCP_2024_11_05,
          ProtocolVersions.MCP_2025_03_26,
          ProtocolVersions.MCP_2025_06_18,
          ProtocolVersions.MCP_2025_11_25);
  static final String SERVER_NAME = "pagekeel";
  static final String SERVER_VERSION =
      requireNonNullElse(
          ClassicProtocol.class.getPackage().getImplementationVersion(), "unpackaged");

  private final Tools tools;

  ClassicProtocol(Tools tools) {
    this.tools = tools;
  }

  /**
   * Answers a request: a message that has an id. Progress goes to {@code notifications} meanwhile.
   */
  Object answer(RequestContext context, JsonNode request, MessageSink notifications) {
    JsonNode id = request.path("id");
    JsonNode params = request.path("params");
    try {
      return switch (request.path("method").asText()) {
        case McpSchema.METHOD_TOOLS_CALL -> {
          ProgressListener progress =
              ProgressTokens.of(context, params)
                  .map(token -> progress(token, notifications))
                  .orElse(ProgressListener.UNWANTED);
          yield new Reply(id, new StreamedResult(tools.call(Call.of(context, params, progress))));
        }
        case McpSchema.METHOD_TOOLS_LIST ->
            new Reply(
                id,
                Map.of("tools", tools.list(context).stream().map(ClassicProtocol::tool).toList()));
        case McpSchema.METHOD_INITIALIZE ->
            new Reply(id, initialize(params.path("protocolVersion").asText()));
        case McpSchema.METHOD_PING -> new Reply(id, Map.of());
        default -> Messages.error(id, McpSchema.ErrorCodes.METHOD_NOT_FOUND, "Method not found");
      };
    } catch (UnknownToolException e) {
      return Messages.error(id, McpSchema.ErrorCodes.INVALID_PARAMS, e.getMessage());
    } catch (PagekeelException e) {
      return Messages.error(id, McpSchema.ErrorCodes.INTERNAL_ERROR, e.getMessage());
    }
  }

  private static ProgressListener progress(JsonNode token, MessageSink notifications) {
    return (progress, message) -> {
      try {
        notifications.send(
            new McpSchema.JSONRPCNotification(
                McpSchema.JSONRPC_VERSION,
                McpSchema.METHOD_NOTIFICATION_PROGRESS,
                Map.of("progressToken", token, "progress", progress, "message", message)));
        return true;
      } catch (IOException callerHasGone) {
        return false;
      }
    };
  }

  private McpSchema.InitializeResult initialize(String asked) {
    return new McpSchema.InitializeResult(
        VERSIONS.contains(asked) ? asked : ProtocolVersions.MCP_2025_11_25,
        McpSchema.ServerCapabilities.builder().tools(false).build(),
        new McpSchema.Implementation(SERVER_NAME, null, SERVER_VERSION, null, null, null),
        tools.instructions(),
        null);
  }

  private static McpSchema.Tool tool(ToolDefinition tool) {
    return new McpSchema.Tool(
        tool.name(),
        null,
        tool.description(),
        tool.inputSchema(),
        tool.outputSchema(),
        new McpSchema.ToolAnnotations(
            null, tool.readOnly(), tool.destructive(), tool.readOnly(), false, null),
        null,
        null);
  }

  record Reply(String jsonrpc, JsonNode id, Object result) {
    Reply(JsonNode id, Object result) {
      this(McpSchema.JSONRPC_VERSION, id, result);
    }
  }

  private static final class StreamedResult extends JsonSerializable.Base {
    /**
     * Bytes that are encoded at once. It is a multiple of three, so that encoded slices can be
     * joined, and small, because the JIT uses vector instructions only after many calls.
     */
    private static final int SLICE = 3 << 10;

    private final ToolResult result;

    StreamedResult(ToolResult result) {
      this.result = result;
    }

    @Override
    public void serialize(JsonGenerator out, SerializerProvider provider) throws IOException {
      out.writeStartObject();
      out.writeArrayFieldStart("content");
      writeText(out, ByteBuffer.wrap(result.text().getBytes(UTF_8)), /* base64= */ false);
      if (result.rows().hasRemaining()) {
        writeText(out, result.rows(), result.base64());
      }
      out.writeEndArray();
      out.writeBooleanField("isError", result.isError());
      if (!result.isError()) {
        provider.defaultSerializeField("structuredContent", result.structured(), out);
      }
      out.writeEndObject();
    }

    @Override
    public void serializeWithType(
        JsonGenerator out, SerializerProvider provider, TypeSerializer types) throws IOException {
      serialize(out, provider);
    }

    private static void writeText(JsonGenerator out, ByteBuffer text, boolean base64)
        throws IOException {
      out.writeStartObject();
      out.writeStringField("type", "text");
      out.writeFieldName("text");
      if (base64) {
        writeBase64(out, text);
      } else {
        out.writeUTF8String(text.array(), text.arrayOffset() + text.position(), text.remaining());
      }
      out.writeEndObject();
    }

    /** Writes with the JDK's encoder, since Jackson's does not use vector instructions. */
    private static void writeBase64(JsonGenerator out, ByteBuffer bytes) throws IOException {
      out.writeRawValue("\"");
      out.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM).flush();
      byte[] slice = new byte[SLICE];
      byte[] text = new byte[SLICE / 3 * 4];
      OutputStream stream = (OutputStream) out.getOutputTarget();
      ByteBuffer rest = bytes.duplicate();
      while (rest.hasRemaining()) {
        if (rest.remaining() < SLICE) {
          slice = new byte[rest.remaining()];
        }
        rest.get(slice);
        int length = ToolResult.BASE64.encode(slice, text);
        stream.write(text, 0, length);
      }
      out.writeRaw('"');
    }
  }
}
