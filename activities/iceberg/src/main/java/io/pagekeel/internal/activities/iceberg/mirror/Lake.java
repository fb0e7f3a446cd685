package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.group.LargeObjects;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.rules.Protections;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.files.export.GroupTarget;
import io.pagekeel.internal.activities.iceberg.catalog.LakeCatalog;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An Iceberg table for each table of a dataset. */
public record Lake(LakeSettings settings, LakeCatalog catalog, DatasetSource group)
    implements GroupTarget {
  @Override
  public Ledger ledger() {
    return settings.ledger(settings.ledgerName());
  }

  /** All jobs share it, since a {@code sync} of other tables is another group. */
  @Override
  public Ledger ledgerOfProtections() {
    return settings.ledger(Protections.KIND + " " + requireNonNullElse(settings.schema(), ""));
  }

  @Override
  public void check() {
    settings.root().resolve(".any-file").checkPlace();
  }

  @Override
  public Map<String, String> types() {
    return settings.types();
  }

  @Override
  public List<TableStatus> plan(List<SourceTables.Table> tables) {
    settings
        .maxDelete()
        .refuseUnknownTables(tables.stream().map(SourceTables.Table::qualifiedName).toList());
    Map<TablePlace, List<String>> sources =
        tables.stream()
            .collect(
                groupingBy(this::placeOf, mapping(SourceTables.Table::qualifiedName, toList())));
    return tables.stream()
        .map(table -> planned(table, requireNonNull(sources.get(placeOf(table)))))
        .toList();
  }

  private TablePlace placeOf(SourceTables.Table table) {
    return new TablePlace(
        settings.root(), requireNonNullElse(settings.schema(), table.schema()), table.name());
  }

  /** Takes the names of all the tables that have the same place. */
  private TableStatus planned(SourceTables.Table table, List<String> rivals) {
    TableStatus.Member member =
        new TableStatus.Member(table.qualifiedName(), table.dataset(), placeOf(table).toString());
    TableStatus planned = TableStatus.planned(member, List.of(TableMethod.EXPORT), null, List.of());
    try {
      LargeObjects.refuse(table);
      if (rivals.size() > 1) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            String.join(" and ", rivals) + " would both be written to " + member.target(),
            "Leave one out, or let each table keep its own schema.");
      }
      return planned;
    } catch (PagekeelException e) {
      return planned.stoppedBy(JobError.of(e));
    }
  }

  @Override
  public Sink sinkOf(TableStatus.Member member, DatasetSource dataset) {
    DeleteGuard guard =
        new DeleteGuard(
            settings.maxDelete().of(List.of(member.table())), () -> hasRowsBeside(member));
    return new IcebergSink(tableOf(member), dataset, guard);
  }

  private boolean hasRowsBeside(TableStatus.Member member) {
    return group.tables().tables().stream()
        .filter(other -> other.problem() == null && !other.dataset().equals(member.dataset()))
        .anyMatch(other -> group.member(other.dataset()).hasMoreRowsThan(0));
  }

  private LakeTable tableOf(TableStatus.Member member) {
    return new LakeTable(
        TablePlace.at(Location.parse(member.target(), Path.of(""))), catalog, settings);
  }

  @Override
  public boolean showsLatestInstant() {
    return true;
  }

  @Override
  public void rewrite(TableStatus.Member member) {
    tableOf(member).ledger().forgetPublished();
  }

  @Override
  public Optional<TableStatus> ifUnchanged(
      TableStatus table, DatasetSource dataset, SourceSnapshot snapshot) {
    LakeTable copy = tableOf(table.member());
    copy.run(copy::forgetIfResized);
    return copy.call(() -> new UnchangedTable(copy, dataset, snapshot).status(table));
  }

  @Override
  public void afterPublishing(TableStatus.Member member) {
    LakeTable table = tableOf(member);
    table.run(() -> new TableCleaner(table).clean(Instant.now()));
  }

  @Override
  public String toString() {
    return settings.root().toString();
  }
}
