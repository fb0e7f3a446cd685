package io.pagekeel.internal.endpoint.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.Tools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** MCP over a pair of streams, one message on each line, in either protocol. */
public final class StdioServer {
  private final Identity caller;
  private final ClassicProtocol classic;
  private final ModernProtocol modern;

  public StdioServer(Tools tools, Identity caller) {
    this.caller = caller;
    classic = new ClassicProtocol(tools);
    modern = new ModernProtocol(tools);
  }

  public void serve(InputStream in, OutputStream out) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    while (true) {
      int next = in.read();
      if (next < 0) {
        answer(line, out);
        return;
      }
      if (next == '\n') {
        answer(line, out);
        line.reset();
      } else if (line.size() <= Messages.MAX_BYTES) {
        // One byte past the limit is enough to refuse the line, so the rest is dropped.
        line.write(next);
      }
    }
  }

  private void answer(ByteArrayOutputStream line, OutputStream out) throws IOException {
    if (line.toString(UTF_8).isBlank()) {
      return;
    }
    try (RequestContext context = new RequestContext(caller, header -> null)) {
      JsonNode message = Messages.parse(line.toByteArray());
      if (message.has("id")) {
        boolean isModern =
            message.at("/params/_meta").has("io.modelcontextprotocol/protocolVersion");
        MessageSink client = reply -> send(reply, out);
        if (isModern) {
          modern.answer(context, message, client);
        } else {
          client.send(classic.answer(context, message, client));
        }
      }
    } catch (Messages.Malformed e) {
      send(e.reply(), out);
    }
  }

  private static void send(Object reply, OutputStream out) throws IOException {
    Messages.write(reply, out);
    out.write('\n');
    out.flush();
  }
}
