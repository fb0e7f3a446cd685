package io.pagekeel.internal.endpoint.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.endpoint.http.DocumentServlet;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;

/**
 * The reply to one POST: plain JSON, or server-sent events if a notification comes before the
 * result.
 */
final class HttpReply {
  private final HttpServletResponse response;
  private boolean streaming;

  HttpReply(HttpServletResponse response) {
    this.response = response;
  }

  void sendEvent(Object message) throws IOException {
    if (!streaming) {
      streaming = true;
      response.setStatus(200);
      response.setContentType("text/event-stream");
      response.setHeader("Cache-Control", "no-cache, no-transform");
      // nginx would otherwise hold the events back.
      response.setHeader("X-Accel-Buffering", "no");
    }
    OutputStream out = response.getOutputStream();
    out.write("event: message\ndata: ".getBytes(UTF_8));
    Messages.write(message, out);
    out.write("\n\n".getBytes(UTF_8));
    out.flush();
  }

  void finish(Object result) throws IOException {
    if (streaming) {
      sendEvent(result);
    } else {
      DocumentServlet.reply(response, 200, result);
    }
  }
}
