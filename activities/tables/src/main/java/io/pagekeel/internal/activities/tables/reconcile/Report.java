package io.pagekeel.internal.activities.tables.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Sidecar;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.activities.tables.ledger.DifferenceStore;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.ValueType;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.Totals;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The file of a pass's differences, as JSON Lines, with its summary beside it.
 *
 * @param findings by the name of their table, which is empty unless the job is on a group
 */
public record Report(
    ReconcileSettings settings, String job, String pass, Map<String, DifferenceStore> findings) {
  Location file() {
    return settings.report();
  }

  /** Takes whether the pass is complete, or stops after this. */
  public void write(Totals totals, Differences found, String at, boolean complete)
      throws SQLException {
    write(
        file(),
        out -> {
          for (Map.Entry<String, DifferenceStore> table : findings.entrySet()) {
            table
                .getValue()
                .forEach(
                    (difference, values) ->
                        out.append(line(table.getKey(), difference, values)).append('\n'));
          }
        });
    ReportSummary.of(this, at, complete, totals.rows(), found)
        .writeBeside(file(), settings.reportHasPlaceholders());
  }

  /**
   * Writes the report of one table, and before it the file of its whole rows, if the job keeps
   * those.
   */
  void write(TableMapping target, Totals totals, Differences found, String at, boolean complete)
      throws SQLException {
    if (settings.keepsRows()) {
      writeRows(header(target.table(), target.layout(), complete), difference -> true);
    } else {
      ReportSummary.delete(ReportRows.beside(file()).file());
    }
    write(totals, found, at, complete);
  }

  /**
   * Writes only the file of whole rows, with the lines that a pass has repaired before it was given
   * up.
   */
  void writeRepairedRows(Relation target, TableLayout layout) throws SQLException {
    writeRows(header(target, layout, /* complete= */ true), DifferenceStore.Difference::repaired);
  }

  private ReportRows.Header header(Relation target, TableLayout layout, boolean complete) {
    List<ReportRows.Field> columns =
        layout.names().stream().map(name -> field(target, name)).toList();
    return new ReportRows.Header(ReportRows.VERSION, job, pass, complete, columns, layout.key());
  }

  /** A column that the target has lost since the pass began is text. */
  private static ReportRows.Field field(Relation target, String name) {
    return target
        .exactColumn(name)
        .map(
            column ->
                new ReportRows.Field(
                    name,
                    column.base().spelling(),
                    column.valueType().kind().name(),
                    column.valueType().array()))
        .orElse(new ReportRows.Field(name, "text", ValueType.Kind.TEXT.name(), false));
  }

  private void writeRows(ReportRows.Header header, Predicate<DifferenceStore.Difference> chosen)
      throws SQLException {
    write(
        Sidecar.of(file(), ReportRows.ENDING).toWrite(settings.reportHasPlaceholders()),
        out -> {
          out.append(Json.write(header)).append('\n');
          requireNonNull(Iterables.getOnlyElement(findings.values()))
              .forEach(
                  (difference, values) -> {
                    if (values != null && values.whole() != null && chosen.test(difference)) {
                      out.append(values.whole()).append('\n');
                    }
                  });
        });
  }

  /** Writes lines that come from the database. */
  interface Lines {
    void writeTo(Writer out) throws IOException, SQLException;
  }

  /** The file appears whole or not at all. */
  static void write(Location file, Lines lines) throws SQLException {
    try {
      file.write(
          channel -> {
            Writer out = Channels.newWriter(channel, UTF_8);
            try {
              lines.writeTo(out);
            } catch (SQLException e) {
              throw new IOException(e);
            }
            out.flush();
          });
    } catch (IOException e) {
      if (e.getCause() instanceof SQLException cause) {
        throw cause;
      }
      throw PagekeelException.storage(file, e);
    }
  }

  private static String line(
      String table, DifferenceStore.Difference difference, DifferenceStore.@Nullable Values values)
      throws IOException {
    ObjectNode line = Json.MAPPER.createObjectNode();
    if (!table.isEmpty()) {
      line.put("table", table);
    }
    line.put("kind", difference.kind().toString())
        .putPOJO("key", difference.key())
        .putPOJO("columns", difference.columns());
    if (values != null) {
      ObjectNode shown = Json.read(values.shown(), ObjectNode.class);
      line.set(
          "values",
          difference.kind() == DifferenceStore.Kind.CHANGED
              ? shown.retain(difference.columns())
              : shown);
    }
    if (difference.copies() > 1) {
      line.put("copies", difference.copies());
    }
    if (difference.repaired()) {
      line.put("repaired", true);
    }
    return Json.write(line);
  }
}
