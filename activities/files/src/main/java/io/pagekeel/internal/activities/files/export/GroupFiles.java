package io.pagekeel.internal.activities.files.export;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A file for each table of a group.
 *
 * @param file has {@code {table}} in its name
 * @param home Pagekeel's home folder
 */
public record GroupFiles(ExportFile file, Path home, boolean incremental) implements GroupTarget {
  @Override
  public Ledger ledger() {
    return new FileSink(file, home).ledger();
  }

  @Override
  public void check() {
    new FileSink(file, home).check();
  }

  @Override
  public Map<String, String> types() {
    return file.pages().types();
  }

  @Override
  public List<TableStatus> plan(List<SourceTables.Table> tables) {
    return tables.stream().map(this::planned).toList();
  }

  private TableStatus planned(SourceTables.Table table) {
    TableStatus.Member member =
        new TableStatus.Member(
            table.qualifiedName(), table.dataset(), file.ofTable(table.qualifiedName()).toString());
    List<String> notes =
        incremental && !table.stamped()
            ? List.of("it has no key or no stamp, so each run exports all its rows")
            : List.of();
    TableMethod method =
        incremental && table.stamped() ? TableMethod.INCREMENTAL : TableMethod.EXPORT;
    return TableStatus.planned(member, List.of(method), null, notes);
  }

  @Override
  public Sink sinkOf(TableStatus.Member member, DatasetSource dataset) {
    return new FileSink(file.ofTable(member.table()), home);
  }

  /**
   * The files of an incremental job are a log, of which a manifest for one run would show only a
   * part.
   */
  @Override
  public PassResult complete(JobId job, List<TableStatus> tables, PassResult result) {
    if (incremental) {
      return result;
    }

    GroupManifestWriter writer =
        new GroupManifestWriter(
            job, file, table -> new FileSink(file.ofTable(table.table()), home).ledger());
    return result.publishedAs(writer.write(tables, result.asOf()).toString());
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
