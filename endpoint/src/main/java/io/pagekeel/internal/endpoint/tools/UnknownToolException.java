package io.pagekeel.internal.endpoint.tools;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Json;

/**
 * A call names no tool that its caller has. MCP makes that an error of the protocol, and no result.
 */
public final class UnknownToolException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnknownToolException(String tool, String nextStep) {
    super("Unknown tool " + Json.write(tool) + ". " + nextStep);
  }

  public UnknownToolException(String tool) {
    this(tool, "Use a tool that tools/list shows.");
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
