package io.pagekeel.internal.endpoint.tools;

import java.util.List;

/** A set of tools, as each caller sees it. */
public interface Tools {
  /** What a model is told once about all of them. */
  String instructions();

  List<ToolDefinition> list(RequestContext context);

  /** Throws {@link UnknownToolException} for a name that is no tool. */
  ToolResult call(Call call);
}
