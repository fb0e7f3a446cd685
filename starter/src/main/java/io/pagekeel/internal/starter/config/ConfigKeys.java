package io.pagekeel.internal.starter.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import io.pagekeel.internal.starter.config.sink.Sinks;
import io.pagekeel.internal.starter.config.source.Sources;
import java.util.Locale;

/** Every key of the configuration. Each kind of source and sink adds its own. */
public final class ConfigKeys {
  /** Begins a top-level key that is the user's own, such as one that holds YAML anchors. */
  private static final String OWN_KEY = "x-";

  private static final Section ENDPOINT =
      Section.of(
              "listen",
              "public_url",
              "allowed_hosts",
              "allowed_origins",
              "audit_log",
              "rate_limit",
              "cursor_ttl",
              "snapshot_ttl",
              "spool_ttl",
              "spool_quota",
              "statement_timeout",
              "pool_size",
              "job_tools",
              "max_open_runs",
              "link_ttl",
              "metrics_listen")
          .with("tools", ValueShape.choice(DatasetTools.ToolSet.class))
          .with("tls", Section.of("certificate", "key"))
          .with(
              "oidc",
              Section.of(
                  "issuer",
                  "audience",
                  "jwks",
                  "tenant_claim",
                  "environment_claim",
                  "ca",
                  "proxy"));

  private static final Section DATASET =
      Section.of(
              "database",
              "table",
              "tables",
              "except",
              "description",
              "columns",
              "exclude",
              "full_schema",
              "where",
              "order",
              "orders",
              "key",
              "tenant_column",
              "environment_column",
              "tenant_setting",
              "environment_setting",
              "shared",
              "changed_at",
              "changed_at_zone",
              "changed_at_margin",
              "max_page_size",
              "max_page_bytes",
              "clients")
          .with("consistency", ValueShape.choice(Consistency.class))
          .with("row_security", ValueShape.choice(DatasetSpec.RowSecurity.class))
          .with(
              "filters",
              new ValueShape.Named(Section.of("column", "op", "description", "required")))
          .with("mask", new ValueShape.Named(new ValueShape.ValueOr(Section.of("value"))))
          .with("max_span", Section.of("from", "to", "limit"))
          .with("group_by", new ValueShape.Named(Section.of("column", "by")))
          .with(
              "measures",
              new ValueShape.Named(Section.of("sum", "min", "max", "avg", "count_distinct")));

  private static final Section NOTIFY =
      Section.of("webhook", "events", "secret", "headers", "timeout", "ca", "proxy");

  private static final Section JOB =
      Section.of(
              "description",
              "page_size",
              "lanes",
              "max_rows_per_second",
              "retry_for",
              "schedule",
              "time_zone",
              "max_age",
              "clients",
              "report",
              "repair",
              "settled",
              "max_delete",
              "compare_every",
              "adopt",
              "parameters",
              "scope",
              "keep_runs",
              "after")
          .with("from", Sources.KINDS)
          .with("to", Sinks.KINDS)
          .with("mode", ValueShape.choice(GroupSettings.Mode.class))
          .with("rejects", Section.of("max"))
          .with("notify", NOTIFY);

  private static final Section ROOT =
      Section.of("databases", "storage")
          .with("endpoint", ENDPOINT)
          .with(
              "clients",
              new ValueShape.Named(Section.of("token", "subject", "tenant", "environment", "bulk")))
          .with("datasets", new ValueShape.Named(DATASET))
          .with("jobs", new ValueShape.Named(JOB))
          .with("notify", NOTIFY)
          .with("temporal", Section.of("task_queue", "encryption_key"))
          .with("worker", Section.of("listen", "drain"))
          .with("check", Section.of("accept"));

  private ConfigKeys() {}

  public static void check(Setting root) {
    String[] own =
        root.entries().keySet().stream()
            .map(key -> key.toLowerCase(Locale.ROOT))
            .filter(key -> key.startsWith(OWN_KEY))
            .toArray(String[]::new);
    ROOT.and(own).check(root);
  }

  /** The JSON Schema, as the text of a file. */
  public static String schema() {
    ObjectNode schema =
        Json.MAPPER
            .createObjectNode()
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "Pagekeel configuration");
    schema.putObject("patternProperties").putObject("^" + OWN_KEY);
    return schema.<ObjectNode>setAll(ROOT.schema()).toPrettyString() + "\n";
  }
}
