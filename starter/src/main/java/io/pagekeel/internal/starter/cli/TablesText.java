package io.pagekeel.internal.starter.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The tables of a job on a group, for people. */
record TablesText(JobStatus status) {
  /**
   * A line for each table, the causes of those that failed, and the sum of a run that completed.
   */
  String result(Optional<Location> report) {
    List<TableStatus> tables = requireNonNull(status.tables());
    StringJoiner lines = new StringJoiner("\n").add(table());
    failures(tables).forEach(lines::add);
    if (status.state() == JobState.COMPLETED) {
      lines.add(summary(tables.size()));
      StatusText.instant(requireNonNull(status.last()))
          .ifPresent(text -> lines.add("As of: " + text));
      report.ifPresent(file -> lines.add("Report: " + file));
      manifest(tables).ifPresent(file -> lines.add("Manifest: " + file));
    }
    return lines.toString();
  }

  /** The run's own file, unless a line of the table shows it. */
  private Optional<String> manifest(List<TableStatus> tables) {
    return Optional.ofNullable(requireNonNull(status.last()).file())
        .filter(
            file ->
                tables.stream()
                    .noneMatch(
                        table -> table.result() != null && file.equals(table.result().file())));
  }

  String table() {
    List<TableStatus> members = requireNonNull(status.tables());
    boolean writesFiles = members.stream().anyMatch(TablesText::isWrittenToFiles);
    List<List<String>> rows = writesFiles || isByDate() ? ofFiles(members) : ofCopies(members);
    boolean showsInstants = members.stream().map(TableStatus::asOf).distinct().count() > 1;
    return Terminal.table(showsInstants ? withInstants(rows, members) : rows);
  }

  /**
   * A copy in a database can be incremental too. An incremental export is told from it by the
   * {@code {time}} that its file's name must have.
   */
  private static boolean isWrittenToFiles(TableStatus table) {
    if (table.methods().contains(TableMethod.INCREMENTAL)) {
      return table.member().target().contains(Placeholders.TIME);
    }
    return table.methods().contains(TableMethod.EXPORT);
  }

  /** Takes the headings, and then a row for each member. */
  private static List<List<String>> withInstants(
      List<List<String>> rows, List<TableStatus> members) {
    Stream<String> column =
        Stream.concat(
            Stream.of("AS OF"),
            members.stream().map(member -> StatusText.time(Optional.ofNullable(member.asOf()))));
    return Streams.zip(
            rows.stream(),
            column,
            (row, cell) -> Stream.concat(row.stream(), Stream.of(cell)).toList())
        .toList();
  }

  private boolean isByDate() {
    return status.lastDate().isPresent();
  }

  private List<List<String>> ofFiles(List<TableStatus> members) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of(isByDate() ? "DATE" : "TABLE", "ROWS", "RESULT", "FILE")));
    for (TableStatus member : members) {
      String file = member.result() == null ? null : member.result().file();
      rows.add(
          List.of(
              member.table(),
              Terminal.number(member.totals().rows()),
              outcome(member),
              requireNonNullElse(file, "-")));
    }
    return rows;
  }

  private static List<List<String>> ofCopies(List<TableStatus> members) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("TABLE", "METHOD", "ROWS", "RESULT", "LAST COMPARED")));
    for (TableStatus table : members) {
      rows.add(
          List.of(
              table.table(),
              methods(table),
              Terminal.number(table.totals().rows()),
              outcome(table),
              StatusText.time(Optional.ofNullable(table.comparedAt()))));
    }
    return rows;
  }

  static String methods(TableStatus table) {
    return table.methods().isEmpty()
        ? "-"
        : table.methods().stream().map(TableMethod::toString).collect(joining(", "));
  }

  private static String outcome(TableStatus table) {
    PassResult result = table.result();
    if (table.state() != JobState.COMPLETED || result == null) {
      return table.state().toString();
    }
    List<String> parts = exceptions(result);
    if (!parts.isEmpty()) {
      return String.join("; ", parts);
    }
    boolean wasFoundUnchanged =
        table.totals().pages() == 0
            && (table.method() == TableMethod.REPLACE
                || (table.method() == TableMethod.EXPORT && table.totals().rows() > 0));
    boolean compared =
        wasFoundUnchanged
            || table.method() == TableMethod.COMPARE
            || table.method() == TableMethod.CHANGES
            || (table.isDate() && result.differences() != null);
    return compared ? "equal" : "written";
  }

  private String summary(int tables) {
    List<String> parts = exceptions(requireNonNull(status.last()));
    String read =
        "Completed "
            + (isByDate()
                ? Terminal.count(tables, "date", "dates")
                : Terminal.count(tables, "table", "tables"))
            + ", "
            + Terminal.count(status.totals().rows(), "row", "rows");
    return parts.isEmpty() ? read + "." : read + ": " + String.join("; ", parts) + ".";
  }

  private static List<String> exceptions(PassResult result) {
    List<String> parts = new ArrayList<>();
    Differences found = result.differences();
    if (found != null
        && found.missing() + found.extra() + found.changed() + found.unsettled() > 0) {
      parts.add(StatusText.differences(found));
    }
    StatusText.exceptions(result).ifPresent(parts::add);
    if (result.schemaDifferences() > 0) {
      parts.add(
          Terminal.count(result.schemaDifferences(), "definition differs", "definitions differ")
              + " from the source's");
    }
    return parts;
  }

  static List<String> notes(List<TableStatus> tables) {
    return tables.stream()
        .flatMap(
            table ->
                table.notes().stream()
                    .map(note -> Terminal.printable("note: " + table.table() + ": " + note + ".")))
        .toList();
  }

  static List<String> failures(List<TableStatus> tables) {
    List<String> lines = new ArrayList<>();
    for (TableStatus table : tables) {
      JobError cause = table.error();
      if (cause != null) {
        lines.add(
            Terminal.printable(table.table() + ": " + cause.message() + ". " + cause.nextStep()));
      }
    }
    return lines;
  }
}
