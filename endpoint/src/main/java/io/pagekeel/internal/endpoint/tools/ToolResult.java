package io.pagekeel.internal.endpoint.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Signed;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * What a tool answers.
 *
 * @param text the first text block
 * @param rows the second text block, as UTF-8; left out when empty
 * @param base64 whether that block holds the rows in base64url, which is far cheaper to write and
 *     read than a JSON string's escapes
 * @param structured absent on errors, because clients check it against the output schema even then
 */
public record ToolResult(
    String text, ByteBuffer rows, boolean base64, @Nullable ObjectNode structured) {
  public static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  public static ToolResult of(Object value) {
    return new ToolResult(
        Json.write(value), ByteBuffer.allocate(0), false, Json.MAPPER.valueToTree(value));
  }

  public static ToolResult error(PagekeelException failure) {
    return new ToolResult(Json.write(ErrorReply.of(failure)), ByteBuffer.allocate(0), false, null);
  }

  /** A signed statement, with any rows only in the second text block. */
  static ToolResult signed(Object statement, Signed signed, ByteBuffer rows) {
    return withSignature(Json.MAPPER.valueToTree(statement), signed, rows);
  }

  /** For an agent, whose structured content has the JSON Lines of {@code rows} too, as items. */
  static ToolResult signedWithItems(Object statement, Signed signed, ByteBuffer rows) {
    ObjectNode structured = Json.MAPPER.valueToTree(statement);
    // Embedded as text, so that no number passes through a parser.
    String lines =
        new String(rows.array(), rows.arrayOffset(), Math.max(0, rows.limit() - 1), UTF_8);
    structured.putRawValue("items", new RawValue("[" + lines.replace('\n', ',') + "]"));
    return withSignature(structured, signed, rows);
  }

  private static ToolResult withSignature(ObjectNode structured, Signed signed, ByteBuffer rows) {
    structured.put("signature", signed.signature());
    return new ToolResult(signed.text(), rows, /* base64= */ false, structured);
  }

  ToolResult inBase64() {
    return new ToolResult(text, rows, true, structured);
  }

  public boolean isError() {
    return structured == null;
  }

  /** Of {@link #text}. Empty unless that is a signed statement. */
  public String signature() {
    return structured == null ? "" : structured.path("signature").asText();
  }
}
