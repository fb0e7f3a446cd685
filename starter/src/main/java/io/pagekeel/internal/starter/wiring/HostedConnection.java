package io.pagekeel.internal.starter.wiring;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.engine.dataset.EndpointConnection;
import io.pagekeel.internal.activities.engine.dataset.ToolReply;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.Call;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.endpoint.tools.ToolResult;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.web.McpClient;

/**
 * MCP in memory, to the endpoint that this process hosts. A call has the parameters, the admission
 * and the signed result that it would have over HTTP, and meets no port and no proxy.
 */
record HostedConnection(Tools tools, Identity caller) implements EndpointConnection {
  @Override
  public ToolReply call(McpClient.Call call) {
    JsonNode parameters =
        Json.MAPPER.valueToTree(McpClient.parameters(call.tool(), call.arguments(), call.meta()));
    try (RequestContext context = new RequestContext(caller, header -> null)) {
      ToolResult result = tools.call(Call.of(context, parameters));
      context.handRowsOver();
      return new ToolReply(result.text(), result.rows(), result.signature(), result.isError());
    }
  }

  @Override
  public boolean mayAlterRows() {
    return false;
  }
}
