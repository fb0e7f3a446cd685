package io.pagekeel.internal.starter.jobtools;

import com.google.common.collect.Lists;
import io.pagekeel.internal.endpoint.tools.Schemas;
import io.pagekeel.internal.endpoint.tools.ToolDefinition;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The definitions of the job tools. */
final class JobSchemas {
  static final int MAX_WAIT_SECONDS = 300;
  static final int MAX_KEYS = 10_000;
  static final List<String> KINDS = List.of("missing", "extra", "changed");

  static final String INSTRUCTIONS =
      """
      Jobs copy, export or compare rows in the background. list_jobs says which you may run, and \
      their parameters. A job and its arguments name one run, so give every job tool the same \
      arguments. Use wait_seconds, and do not poll. Only the state "completed" means that every row \
      was read; a completed reconciliation may still have found differences.\
      """;

  static final String EARLIER_RESULT =
      "this pass had completed already, so nothing was started or delivered; to begin a further"
          + " pass, give start_job this pass as after_pass";

  private static final Map<String, Object> AFTER_PASS =
      Schemas.described(
          Schemas.STRING,
          "The id of the completed pass that a further one is to follow. It delivers every row"
              + " again. Repeating the call starts no third.");

  private static final Map<String, Object> WAIT =
      Map.of(
          "type",
          "integer",
          "minimum",
          0,
          "maximum",
          MAX_WAIT_SECONDS,
          "description",
          "Answer when the run has ended and no repair waits, or after so many seconds.");

  private static final Map<String, Object> KEYS =
      Map.of(
          "type",
          "array",
          "minItems",
          1,
          "maxItems",
          MAX_KEYS,
          "items",
          Map.of("type", "array", "items", Schemas.STRING),
          "description",
          "The lines to repair, each by its key as the report has it. Default: every line.");

  private JobSchemas() {}

  /** Takes whether the caller has a job that writes. */
  static List<ToolDefinition> all(boolean writes) {
    return List.of(
        new ToolDefinition(
            "list_jobs",
            "The jobs that you may run: what each does, its parameters, whether it writes, and the"
                + " status of each that has no parameters.",
            Schemas.input(Map.of(), List.of()),
            null,
            ToolDefinition.Effect.READS),
        ofRun(
            "start_job",
            "Starts a job, or joins it if it is running with these arguments. A job that stopped"
                + " goes on from its last page, and one that completed runs anew. But a completed"
                + " job with needs_after_pass only answers with its result, unless you give"
                + " after_pass.",
            Map.of("wait_seconds", WAIT, "after_pass", AFTER_PASS),
            writes ? ToolDefinition.Effect.OVERWRITES : ToolDefinition.Effect.ACTS),
        ofRun(
            "job_status",
            "A job's state. Only \"completed\" means that every row arrived. While it is"
                + " \"running\" or \"waiting\", ask again with wait_seconds. \"paused\" and"
                + " \"blocked\" need a person.",
            Map.of("wait_seconds", WAIT),
            ToolDefinition.Effect.READS),
        ofRun(
            "cancel_job",
            "Stops a job. Its committed pages are kept.",
            Map.of(),
            ToolDefinition.Effect.ACTS),
        ofRun(
            "read_job_report",
            "ONE page of the differences that a reconciliation found, with its pass, time and"
                + " totals. Unless current is true, it is not the result of the job's latest run."
                + " While has_more is true, call again with cursor=next_cursor.",
            Map.of(
                "cursor",
                Schemas.STRING,
                "kind",
                Schemas.described(Schemas.oneOf(KINDS), "Only differences of this kind.")),
            ToolDefinition.Effect.READS),
        ofRun(
            "request_repair",
            "Asks a person to approve the repair of a report's lines, for a job with"
                + " needs_approval. It changes no row. Follow it in job_status, under repair. No"
                + " tool approves, and starting the job again voids the request.",
            Map.of(
                "pass",
                Schemas.described(Schemas.STRING, "The pass of the report that you have read."),
                "keys",
                KEYS),
            ToolDefinition.Effect.ACTS,
            "pass"),
        ofRun(
            "get_job_output",
            "Short-lived links to the files of a completed export, and to the proof that \"pagekeel"
                + " verify\" checks them against.",
            Map.of(),
            ToolDefinition.Effect.READS));
  }

  private static ToolDefinition ofRun(
      String name,
      String description,
      Map<String, Object> own,
      ToolDefinition.Effect effect,
      String... required) {
    Map<String, Object> arguments = new TreeMap<>(own);
    arguments.put("job", Schemas.STRING);
    arguments.put(
        "arguments",
        Schemas.described(Schemas.OBJECT, "A value for each of the job's parameters."));
    return new ToolDefinition(
        name, description, Schemas.input(arguments, Lists.asList("job", required)), null, effect);
  }
}
