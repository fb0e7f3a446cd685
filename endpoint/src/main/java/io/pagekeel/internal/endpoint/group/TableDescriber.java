package io.pagekeel.internal.endpoint.group;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RuleCoverage;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.Servers;
import io.pagekeel.internal.postgres.database.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Collects datasets, and describes them as {@link SourceTables}. */
public final class TableDescriber {
  private final Database database;
  private final List<Function<TypeReader, SourceTables.Table>> tables = new ArrayList<>();
  private final List<Long> relations = new ArrayList<>();

  TableDescriber(Database database) {
    this.database = database;
  }

  /** A dataset that is no group stands for its one table. */
  public static SourceTables describe(ServedDataset dataset) {
    TableDescriber describer = new TableDescriber(dataset.database());
    describer.add(dataset, List.of());
    return describer.describe(RuleCoverage.ofTable(describer.relations.get(0)), List.of());
  }

  void add(ServedDataset dataset, List<String> notes) {
    add(dataset.refresh(), dataset.hasUnsteadyWhere(), notes);
  }

  /** A stamp would not show the rows that an unsteady {@code where} takes in or leaves out. */
  void add(Dataset dataset, boolean hasUnsteadyWhere, List<String> notes) {
    relations.add(dataset.relation().oid());
    boolean stamped = dataset.spec().changes() != null && !hasUnsteadyWhere;
    List<String> largeObjects = LargeObjectColumns.of(database, dataset);
    tables.add(types -> table(dataset, stamped, largeObjects, notes, types));
  }

  void addUnreadable(String dataset, MatchedTable table, PagekeelException problem) {
    tables.add(
        types ->
            new SourceTables.Table(
                dataset,
                table.schema(),
                table.name(),
                table.qualifiedName(),
                0,
                List.of(),
                Map.of(),
                List.of(),
                /* sliced= */ false,
                /* stamped= */ false,
                /* materialized= */ false,
                /* hasHeirs= */ false,
                List.of(),
                List.of(),
                List.of(),
                ErrorReply.of(problem).error()));
  }

  SourceTables describe(RuleCoverage coverage, List<String> notes) {
    return database.transact(
        Database.Session.PLAIN,
        tx -> {
          SourceFingerprint.Server server = Servers.identify(tx.connection());
          TypeReader types = new TypeReader(tx.connection(), relations);
          List<SourceTables.Table> described =
              tables.stream().map(table -> table.apply(types)).toList();
          Map<String, SourceTables.OtherType> others = types.otherTypes(tx.connection());
          return new SourceTables(
              server,
              described,
              types.used(),
              others,
              types.collations(tx.connection()),
              coverage,
              notes);
        });
  }

  private static SourceTables.Table table(
      Dataset dataset,
      boolean stamped,
      List<String> largeObjects,
      List<String> notes,
      TypeReader types) {
    Relation relation = dataset.relation();
    Map<String, Mask> masks = dataset.masks();
    List<SourceTables.Field> columns =
        dataset.columns().stream()
            .map(
                column ->
                    new SourceTables.Field(
                        column.number(),
                        column.name(),
                        types.of(relation, column),
                        !column.nullable(),
                        column.collation(),
                        masks.get(column.name())))
            .toList();
    List<String> name = types.schemaAndName(relation);
    boolean servesKey = dataset.columns().containsAll(dataset.key());
    return new SourceTables.Table(
        dataset.spec().name(),
        name.get(0),
        name.get(1),
        relation.name(),
        relation.view() ? 0 : relation.oid(),
        columns,
        dataset.unserved().stream()
            .filter(column -> !masks.containsKey(column.name()))
            .collect(Collectors.toMap(Column::name, Column::number)),
        servesKey ? dataset.key().stream().map(Column::name).toList() : List.of(),
        dataset.spec().subset().where() != null,
        stamped,
        dataset.spec().consistency() == Consistency.MATERIALIZED,
        relation.kind() == 'r' && relation.hasChildren(),
        types.parentsOf(relation),
        largeObjects,
        notes,
        null);
  }
}
