package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.tables.write.StagedTables;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.RowHash;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The statements on what a table's copy would hold if its staged rows and deletes were applied. */
record StagedCopy(Connection connection, SyncedTable table, TableMapping mapping) {
  long count() throws SQLException {
    TableProgress progress = table.progress;
    if (progress.holdsAllRows) {
      return requireNonNull(progress.stagedRows);
    }
    long rows = requireNonNull(requireNonNull(progress.base).contents()).rows();
    if (progress.stagedRows != null) {
      rows +=
          Sql.format("select count(*) from %s s where %s", staged().rows(), isNew("s"))
              .number(connection);
    }
    if (progress.stagedDeletes != null) {
      rows -=
          Sql.format("select count(*) from %s d where not %s", staged().deletes(), isStaged("d"))
              .number(connection);
    }
    return rows;
  }

  /** True of a staged row whose key the copy does not have. */
  Sql isNew(String alias) {
    return Sql.format(
        "not exists (select from (select * from %s t where %s) c where %s)",
        mapping.name(), mapping.inScope(), same("c", alias));
  }

  /** Makes a table for whole rows. */
  void createRowsTable(String name) throws SQLException {
    staged().createEmpty(connection, name, Sql.identifiers(mapping.layout().names()), mapping);
  }

  void createKeysTable(boolean withHashes) throws SQLException {
    staged()
        .createEmpty(
            connection,
            staged().pass(),
            key("") + (withHashes ? ", 0::bigint as " + ReadMode.HASH_COLUMN : ""),
            mapping);
  }

  /** Puts the rows that were just read in the place of any staged ones with their keys. */
  void mergeNewRows() throws SQLException {
    TableProgress progress = table.progress;
    String fresh = staged().pass();
    Sql.of("analyze " + fresh + Sql.columnList(mapping.layout().key())).run(connection);
    if (progress.stagedRows == null) {
      // A run that was cut off just after it published has left its table behind.
      staged().drop(connection, staged().rows());
      Sql.format("alter table %s rename to %s", fresh, NamePattern.namesIn(staged().rows()).get(1))
          .run(connection);
      progress.stagedRows = Sql.of("select count(*) from " + staged().rows()).number(connection);
      return;
    }
    progress.stagedRows -=
        Sql.format("delete from %s t using %s s where %s", staged().rows(), fresh, same("t", "s"))
            .run(connection);
    progress.stagedRows +=
        Sql.format(
                "insert into %s%s table %s",
                staged().rows(), Sql.columnList(mapping.layout().names()), fresh)
            .run(connection);
    staged().drop(connection, fresh);
  }

  /**
   * Compares it with the keys that were just read. The rows that the source lacks are taken out of
   * it. Returns how many rows it lacks, or has with another hash, and those keys are then the
   * wanted ones.
   */
  long compareKeys(boolean withHashes) throws SQLException {
    TableProgress progress = table.progress;
    String keys = staged().pass();
    Sql.of("analyze " + keys + Sql.columnList(mapping.layout().key())).run(connection);
    String hash = withHashes ? RowHash.of(mapping.columns(), Column::expression, "") : "0";
    Sql own =
        progress.holdsAllRows
            ? Sql.of(staged().rows() + " t")
            : Sql.format("%s t where %s", mapping.name(), mapping.inScope());
    String query =
        """
        create temporary table pagekeel_differing on commit drop as
        select %s, k.pagekeel_present is not null as pagekeel_in_source
        from (select *, true as pagekeel_present from %s) k
        full join (select %s, %s as pagekeel_hash from %s) c on %s
        where k.pagekeel_present is null or c.pagekeel_hash is distinct from %s
        """;
    String eitherKey =
        mapping.layout().key().stream()
            .map(Sql::identifier)
            .map(name -> "coalesce(k.%1$s, c.%1$s) as %1$s".formatted(name))
            .collect(joining(", "));
    Sql.format(
            query,
            eitherKey,
            keys,
            key("t."),
            hash,
            own,
            same("k", "c"),
            withHashes ? "k." + ReadMode.HASH_COLUMN : "0")
        .run(connection);
    Sql.of("analyze pagekeel_differing").run(connection);
    Sql isGone =
        Sql.format(
            "exists (select from pagekeel_differing d where %s and not pagekeel_in_source)",
            same("t", "d"));
    if (progress.holdsAllRows) {
      unstage(isGone);
    } else {
      unstage(Sql.format("not exists (select from %s k where %s)", keys, same("k", "t")));
      stageDeletes(isGone);
    }
    String wasJustRead = progress.holdsAllRows ? "false" : isStaged("d");
    return staged()
        .want(
            connection,
            Sql.format(
                "select %s from pagekeel_differing d where pagekeel_in_source and not %s",
                mapping.keyText("d"), wasJustRead));
  }

  /**
   * Takes the rows {@code t} of which the condition is true out of it, and wants their keys.
   * Returns how many there are.
   */
  long removeAndWant(Sql condition) throws SQLException {
    TableProgress progress = table.progress;
    List<Sql> keys = new ArrayList<>();
    if (progress.stagedRows != null) {
      keys.add(
          Sql.format(
              "select %s from %s t where %s", mapping.keyText("t"), staged().rows(), condition));
    }
    if (!progress.holdsAllRows) {
      stageDeletes(condition);
      keys.add(Sql.format("select %s from %s t", mapping.keyText("t"), staged().deletes()));
    }
    long wanted = staged().want(connection, Sql.join(" union ", keys));
    unstage(condition);
    return wanted;
  }

  private void unstage(Sql condition) throws SQLException {
    TableProgress progress = table.progress;
    if (progress.stagedRows != null) {
      progress.stagedRows -=
          Sql.format("delete from %s t where %s", staged().rows(), condition).run(connection);
    }
  }

  /**
   * It replaces the deletes that were staged. A table's rows may be matched by its tenant too,
   * which the source's key need not have.
   */
  private void stageDeletes(Sql condition) throws SQLException {
    List<String> columns =
        Stream.concat(mapping.matching().columns().stream(), mapping.layout().key().stream())
            .distinct()
            .toList();
    Sql rows =
        Sql.format(
            "select %s from %s t where %s and %s",
            Sql.identifiers(columns), mapping.name(), condition, mapping.inScope());
    table.progress.stagedDeletes = staged().create(connection, staged().deletes(), rows);
  }

  /** Wants the keys of the copy's rows that would be deleted, and returns how many there are. */
  long wantDeletedRows() throws SQLException {
    TableProgress progress = table.progress;
    if (!progress.holdsAllRows && progress.stagedDeletes == null) {
      return 0;
    }
    Sql rows =
        progress.holdsAllRows
            ? Sql.format("%s t where %s", mapping.name(), mapping.inScope())
            : Sql.of(staged().deletes() + " t where true");
    return staged()
        .want(
            connection,
            Sql.format("select %s from %s and not %s", mapping.keyText("t"), rows, isStaged("t")));
  }

  long want(List<Key> keys) throws SQLException {
    return staged()
        .want(
            connection,
            Sql.of(
                "select array(select jsonb_array_elements_text(k)) from"
                    + " jsonb_array_elements(?::jsonb) k",
                Json.write(keys)));
  }

  private String isStaged(String alias) {
    return table.progress.stagedRows == null
        ? "false"
        : "exists (select from %s s where %s)".formatted(staged().rows(), same("s", alias));
  }

  private String same(String one, String other) {
    return mapping.same(mapping.layout().key(), one, other);
  }

  /** The key's columns in the order in which a page has them. */
  private String key(String prefix) {
    return mapping.layout().key().stream()
        .map(name -> prefix + Sql.identifier(name))
        .collect(joining(", "));
  }

  private StagedTables staged() {
    return table.staged;
  }
}
