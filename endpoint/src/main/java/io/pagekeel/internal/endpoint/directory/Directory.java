package io.pagekeel.internal.endpoint.directory;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Reference;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Database;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Some datasets of one database, as they were a few seconds ago at most. Reading them takes a few
 * statements, however many they are.
 */
public final class Directory {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Database database;
  private final Supplier<List<Wanted>> wanted;
  private @Nullable Contents contents;
  private @Nullable PagekeelException failure;
  private long readAt;

  /** A dataset to look up. That of a group's table depends on the table. */
  public record Wanted(String table, Function<Relation, DatasetSpec> spec) {}

  /** What was found. A dataset that does not fit its table is left out. */
  public record Contents(List<Dataset> datasets, List<Reference> references) {}

  public Directory(Database database, Supplier<List<Wanted>> wanted) {
    this.database = database;
    this.wanted = wanted;
  }

  /** The datasets. While every connection is in use, it returns the last ones that it read. */
  public synchronized Contents contents() {
    boolean known = contents != null || failure != null;
    if (!known || (System.nanoTime() - readAt > FRESH_NANOS && !database.isBusy())) {
      refresh();
    }
    if (contents == null) {
      throw requireNonNull(failure);
    }
    return contents;
  }

  private void refresh() {
    try {
      contents = readWhatCanBe(wanted.get());
    } catch (PagekeelException e) {
      contents = null;
      failure = e;
    }
    readAt = System.nanoTime();
  }

  private Contents read(List<Wanted> all) {
    return database.transact(
        Database.Session.PLAIN,
        tx -> {
          Map<String, Relation> relations =
              Catalogue.readAll(tx.connection(), all.stream().map(Wanted::table).toList());
          List<Dataset> datasets =
              all.stream()
                  .flatMap(one -> resolve(one, relations.get(one.table())).stream())
                  .toList();
          return new Contents(datasets, Reference.from(tx.connection(), relations.values()));
        });
  }

  private static Optional<Dataset> resolve(Wanted one, @Nullable Relation relation) {
    try {
      return Optional.ofNullable(relation)
          .map(found -> Dataset.resolve(one.spec().apply(found), found));
    } catch (PagekeelException doesNotFit) {
      return Optional.empty();
    }
  }

  /**
   * Leaves out a table whose name PostgreSQL refuses to look up, as it does in a schema that the
   * role may not use.
   */
  private Contents readWhatCanBe(List<Wanted> all) {
    try {
      return read(all);
    } catch (PagekeelException e) {
      rethrowIfTransient(e);
      // This throws if the database refuses every query.
      read(List.of());
      return read(withoutRefused(all));
    }
  }

  /** PostgreSQL's error does not say which name it has refused, so the list is halved. */
  private List<Wanted> withoutRefused(List<Wanted> some) {
    try {
      read(some);
      return some;
    } catch (PagekeelException e) {
      rethrowIfTransient(e);
    }
    if (some.size() <= 1) {
      return List.of();
    }
    return Lists.partition(some, (some.size() + 1) / 2).stream()
        .flatMap(half -> withoutRefused(half).stream())
        .toList();
  }

  private static void rethrowIfTransient(PagekeelException failure) {
    if (failure.code().severity() == ErrorCode.Severity.TRANSIENT) {
      throw failure;
    }
  }
}
