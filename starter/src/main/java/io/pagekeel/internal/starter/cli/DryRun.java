package io.pagekeel.internal.starter.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.tables.group.SyncPlan;
import io.pagekeel.internal.activities.tables.group.TableGroupJob;
import io.pagekeel.internal.activities.tables.group.TableSyncPlan;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.cluster.StatusJson;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Shows what a run of a job on a group would do. */
final class DryRun {
  private DryRun() {}

  /** Returns the exit status, which is 1 if a table would fail. */
  static int show(Job job, StartRequest start, boolean json) {
    if (!(job.bare() instanceof TableGroupJob group)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--dry-run is for mirrors, and for jobs that copy a group of tables to a database",
          "Use \"pagekeel check\" for this job.");
    }
    group.check();
    SyncPlan plan = group.outline(start);
    List<String> statements = group.statements(plan);
    List<TableStatus> tables = plan.tables().stream().map(TableSyncPlan::status).toList();
    Terminal.OUT.println(
        json
            ? json(job.id(), plan, statements, tables).toString()
            : text(plan, statements, tables));
    return tables.stream().allMatch(table -> table.error() == null)
        ? ExitStatus.OK
        : ExitStatus.FAILED;
  }

  private static ObjectNode json(
      JobId job, SyncPlan plan, List<String> statements, List<TableStatus> tables) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("dry_run", true);
    ArrayNode listed = json.putArray("tables");
    for (TableStatus table : tables) {
      listed.add(
          StatusJson.of(table, job)
              .retain("table", "target", "method", "methods", "compared_at", "notes", "error"));
    }
    return json.putPOJO("statements", statements).putPOJO("notes", plan.notes());
  }

  private static String text(SyncPlan plan, List<String> statements, List<TableStatus> tables) {
    List<List<String>> rows = new ArrayList<>(List.of(List.of("TABLE", "COPY", "METHOD")));
    tables.forEach(
        table ->
            rows.add(List.of(table.table(), table.member().target(), TablesText.methods(table))));
    StringJoiner lines = new StringJoiner("\n").add(Terminal.table(rows)).add("");
    statements.forEach(statement -> lines.add(Terminal.printable(statement) + ";"));
    plan.notes().forEach(note -> lines.add(Terminal.printable("note: " + note + ".")));
    TablesText.notes(tables).forEach(lines::add);
    TablesText.failures(tables).forEach(lines::add);
    return lines.add("Nothing was changed.").toString();
  }
}
