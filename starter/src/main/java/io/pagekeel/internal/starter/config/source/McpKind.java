package io.pagekeel.internal.starter.config.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.apis.listing.ApiConventions;
import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.apis.listing.McpLister;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.web.Web;

/** {@code from: {mcp: URL}}: a paged tool of any MCP server. */
final class McpKind extends ListingKind {
  record Tool(Web.Settings server, String name, ObjectNode arguments, ApiConventions conventions)
      implements ListerSpec {
    @Override
    public Lister open(Resources resources) {
      return new McpLister(resources.web(server), name, arguments, conventions);
    }
  }

  @Override
  public String key() {
    return "mcp";
  }

  @Override
  Section ownKeys() {
    return ApiConventionsConfig.KEYS
        .and("tool", "arguments")
        .with("changed_at", ApiConventionsConfig.CHANGED_AT)
        .with("next", Section.of("cursor", "param", "offset", "page", "first"));
  }

  @Override
  ListerSpec lister(Setting from, RequestArguments arguments) {
    ApiConventions conventions = ApiConventionsConfig.read(from, arguments);
    return new Tool(
        arguments.server(from, arguments.url(from.get("mcp"))),
        from.get("tool").as(Parsers::token),
        arguments.body(from.get("arguments")),
        conventions);
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    defineBy(job, definition, "tool", "arguments");
    definition.addUrl("the address of its source", job.from().get("mcp"));
  }
}
