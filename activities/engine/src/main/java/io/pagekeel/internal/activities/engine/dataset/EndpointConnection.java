package io.pagekeel.internal.activities.engine.dataset;

import io.pagekeel.internal.web.McpClient;

/** Calls the tools of a Pagekeel endpoint, as one client. */
public interface EndpointConnection {
  /** Returns the tool's result, which may be an error. Throws if there is no result. */
  ToolReply call(McpClient.Call call);

  /** False if a page's rows arrive in the very array that the endpoint has hashed. */
  default boolean mayAlterRows() {
    return true;
  }
}
