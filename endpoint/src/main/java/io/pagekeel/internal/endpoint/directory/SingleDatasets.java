package io.pagekeel.internal.endpoint.directory;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The datasets of one database that belong to no group. */
public final class SingleDatasets {
  private final List<ServedDataset> datasets;

  private final Database database;
  private final Directory directory;

  public SingleDatasets(Database database, List<ServedDataset> datasets) {

    this.database = database;
    this.datasets = datasets;
    List<Directory.Wanted> wanted =
        datasets.stream()
            .map(ServedDataset::spec)
            .map(spec -> new Directory.Wanted(spec.table(), relation -> spec))
            .toList();
    this.directory = new Directory(database, () -> wanted);
  }

  /**
   * The datasets that the caller may read, without those that do not fit their tables. The database
   * is not asked if there are none.
   */
  public List<DatasetEntry> readableBy(Identity caller) {
    if (datasets.stream().noneMatch(dataset -> dataset.spec().access().allows(caller))) {
      return List.of();
    }
    Directory.Contents contents = directory.contents();
    List<Dataset> readable =
        contents.datasets().stream()
            .filter(dataset -> dataset.spec().access().allows(caller))
            .toList();
    return DatasetEntry.linking(readable, contents.references());
  }

  public Optional<Dataset> named(String name) {
    if (datasets.stream().noneMatch(dataset -> dataset.spec().name().equals(name))) {
      return Optional.empty();
    }
    return directory.contents().datasets().stream()
        .filter(dataset -> dataset.spec().name().equals(name))
        .findAny();
  }

  /**
   * Why each dataset that cannot be served cannot, by its name. It throws if the database fails.
   */
  public Map<String, PagekeelException> faults() {
    List<Dataset> found = directory.contents().datasets();
    Set<String> fitting = found.stream().map(dataset -> dataset.spec().name()).collect(toSet());
    Map<String, PagekeelException> faults = forbidden(found);
    for (ServedDataset dataset : datasets) {
      // Only PostgreSQL can tell whether a condition still fits.
      if (fitting.contains(dataset.spec().name()) && dataset.spec().subset().where() == null) {
        continue;
      }
      try {
        dataset.refresh();
      } catch (PagekeelException e) {
        faults.put(dataset.spec().name(), e);
      }
    }
    return faults;
  }

  public List<String> names() {
    return datasets.stream().map(dataset -> dataset.spec().name()).toList();
  }

  /** A table's description can be read without any right to its rows. */
  private Map<String, PagekeelException> forbidden(List<Dataset> found) {
    Sql withoutRights =
        Sql.of(
            "select id from unnest(?::oid[]) id where not has_any_column_privilege(id, 'select')",
            Sql.array(found.stream().map(dataset -> dataset.relation().oid()).toList()));
    List<Long> tables =
        database.transact(
            Database.Session.PLAIN,
            tx -> withoutRights.list(tx.connection(), row -> row.getLong(1)));
    Map<String, PagekeelException> faults = new LinkedHashMap<>();
    for (Dataset dataset : found) {
      if (tables.contains(dataset.relation().oid())) {
        faults.put(
            dataset.spec().name(),
            ErrorCode.INVALID_CONFIGURATION.error(
                "the role may not read " + dataset.relation().name(),
                "Grant the role SELECT on it."));
      }
    }
    return faults;
  }
}
