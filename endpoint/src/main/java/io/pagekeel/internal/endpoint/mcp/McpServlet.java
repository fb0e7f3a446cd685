package io.pagekeel.internal.endpoint.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.endpoint.http.DocumentServlet;
import io.pagekeel.internal.endpoint.http.RequestFilter;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.Tools;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Streamable HTTP, without sessions: each POST is admitted and answered by itself, in its own
 * protocol.
 */
public final class McpServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final String path;
  private final transient Tools tools;
  private final transient RequestFilter requestFilter;
  private transient @Nullable HttpServlet modern;

  public McpServlet(String path, Tools tools, RequestFilter requestFilter) {
    this.path = path;
    this.tools = tools;
    this.requestFilter = requestFilter;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Optional<Identity> caller = requestFilter.admit(request, response);
    if (caller.isEmpty()) {
      return;
    }
    if (!request.getMethod().equals("POST")) {
      response.setHeader("Allow", "POST");
      response.setStatus(405);
      return;
    }
    requestFilter.inTurn(
        caller.get(), request, response, () -> answer(caller.get(), request, response));
  }

  private void answer(Identity caller, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try (RequestContext context = new RequestContext(caller, request::getHeader)) {
      String version = request.getHeader("MCP-Protocol-Version");
      if (version == null || ClassicProtocol.VERSIONS.contains(version)) {
        answerClassic(context, request, response);
      } else {
        request.setAttribute(ModernProtocol.CONTEXT_ATTRIBUTE, context);
        modern().service(request, response);
      }
    }
  }

  private void answerClassic(
      RequestContext context, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      JsonNode message =
          Messages.parse(request.getInputStream().readNBytes(Messages.MAX_BYTES + 1));
      if (message.has("id")) {
        HttpReply reply = new HttpReply(response);
        reply.finish(new ClassicProtocol(tools).answer(context, message, reply::sendEvent));
      } else {
        response.setStatus(202);
      }
    } catch (Messages.Malformed e) {
      DocumentServlet.reply(response, e.status, e.reply());
    }
  }

  /**
   * The servlet for the newer protocol. It is loaded on first use, so that an export does not pay
   * for that.
   */
  private synchronized HttpServlet modern() {
    if (modern == null) {
      modern = new ModernProtocol(tools).servlet(path);
    }
    return modern;
  }
}
