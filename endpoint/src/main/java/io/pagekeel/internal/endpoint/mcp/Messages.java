package io.pagekeel.internal.endpoint.mcp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.modelcontextprotocol.spec.McpSchema;
import io.pagekeel.internal.contract.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Reads one JSON-RPC request or notification. */
final class Messages {
  static final int MAX_BYTES = 1 << 20;

  private Messages() {}

  /** Input that gets an error with no id, and over HTTP this status. */
  static final class Malformed extends Exception {
    private static final long serialVersionUID = 1;

    final int status;
    private final int code;

    Malformed(int status, int code, String message) {
      super(message);
      this.status = status;
      this.code = code;
    }

    Object reply() {
      return error(NullNode.instance, code, requireNonNull(getMessage()));
    }
  }

  static JsonNode parse(byte[] bytes) throws Malformed {
    if (bytes.length > MAX_BYTES) {
      throw new Malformed(
          413, McpSchema.ErrorCodes.INVALID_REQUEST, "A request may be at most 1 MiB");
    }
    JsonNode message;
    try {
      message = Json.MAPPER.readTree(bytes);
    } catch (IOException e) {
      throw new Malformed(
          400,
          McpSchema.ErrorCodes.PARSE_ERROR,
          "The request is not JSON, or nests more than 1,000 deep");
    }
    JsonNode id = message.path("id");
    boolean isJsonRpc = message.path("jsonrpc").asText().equals(McpSchema.JSONRPC_VERSION);
    boolean idIsValid =
        id.isMissingNode() || id.isTextual() || (id.isIntegralNumber() && id.canConvertToLong());
    if (!isJsonRpc || !message.path("method").isTextual() || !idIsValid) {
      throw new Malformed(
          400, McpSchema.ErrorCodes.INVALID_REQUEST, "Send one JSON-RPC request or notification");
    }
    return message;
  }

  /** Writes it without a line break, and leaves the stream open. */
  static void write(Object message, OutputStream out) throws IOException {
    Json.MAPPER.writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET).writeValue(out, message);
  }

  static Object error(JsonNode id, int code, String message) {
    return Map.of(
        "jsonrpc",
        McpSchema.JSONRPC_VERSION,
        "id",
        id,
        "error",
        Map.of("code", code, "message", message));
  }
}
