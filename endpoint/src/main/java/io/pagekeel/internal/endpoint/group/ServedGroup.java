package io.pagekeel.internal.endpoint.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Iterables;
import io.pagekeel.internal.contract.BrokenKeys;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.endpoint.dataset.CommitBarrier;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.directory.DatasetEntry;
import io.pagekeel.internal.endpoint.directory.Directory;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.page.Pager;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshot;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Database;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A group and its database. Each of its tables is served as a dataset of its own. */
public final class ServedGroup {
  /**
   * A member's key and stamp are chosen again after this long. Its pages notice any change at once.
   */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final int TABLES_AT_ONCE = 100;

  private final GroupSpec spec;
  private final Database database;
  private final Function<ServedDataset, Pager> paging;
  private final Map<String, Member> members = new ConcurrentHashMap<>();
  private final Directory directory;
  private volatile Map<String, MatchedTable> matched = Map.of();

  private record Member(Pager pager, long chosenAt) {}

  public ServedGroup(GroupSpec spec, Database database, Function<ServedDataset, Pager> paging) {
    this.spec = spec;
    this.database = database;
    this.paging = paging;
    this.directory = new Directory(database, this::wanted);
  }

  /** Its tables, without those that cannot be read. It has none while its patterns are refused. */
  public List<DatasetEntry> entries() {
    try {
      return DatasetEntry.linking(directory.contents().datasets(), List.of());
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.INVALID_CONFIGURATION) {
        throw e;
      }
      return List.of();
    }
  }

  /** Throws if the database cannot be reached, or the patterns are refused. */
  public void checkFit() {
    directory.contents();
  }

  private List<Directory.Wanted> wanted() {
    match();
    return matched.entrySet().stream()
        .filter(table -> table.getValue().readable())
        .map(
            table ->
                new Directory.Wanted(
                    table.getValue().from(), relation -> spec.member(table.getKey(), relation)))
        .toList();
  }

  public GroupSpec spec() {
    return spec;
  }

  public Database database() {
    return database;
  }

  public CommitBarrier barrier() {
    return new ServedDataset(spec.shared(), database).barrier();
  }

  /** The names of its members now. */
  public List<String> memberNames() {
    match();
    return List.copyOf(matched.keySet());
  }

  public Optional<Pager> member(String name) {
    Member known = members.get(name);
    if (known != null && System.nanoTime() - known.chosenAt() < FRESH_NANOS) {
      return Optional.of(known.pager());
    }
    if (!matched.containsKey(name)) {
      match();
    }
    return Optional.ofNullable(matched.get(name)).map(table -> choose(name, read(table)));
  }

  /**
   * A table that cannot be read is listed with the reason, so that it is not missed in silence. The
   * argument is the caller whose job will read them, if there is one.
   */
  public SourceTables describe(@Nullable Identity job) {
    TableSelection selection = match();
    TableDescriber describer = new TableDescriber(database);
    for (List<Map.Entry<String, MatchedTable>> some :
        Iterables.partition(matched.entrySet(), TABLES_AT_ONCE)) {
      describe(some, job, describer);
    }
    return describer.describe(selection.coverage(), selection.notes());
  }

  private void describe(
      List<Map.Entry<String, MatchedTable>> tables,
      @Nullable Identity job,
      TableDescriber describer) {
    List<String> names =
        tables.stream()
            .map(Map.Entry::getValue)
            .filter(MatchedTable::readable)
            .map(MatchedTable::from)
            .toList();
    Map<String, Relation> relations =
        database.transact(Database.Session.PLAIN, tx -> Catalogue.readAll(tx.connection(), names));
    Map<ServedDataset, Relation> described = new HashMap<>();
    for (Map.Entry<String, MatchedTable> entry : tables) {
      MatchedTable table = entry.getValue();
      boolean hasRules = false;
      try {
        Relation relation = requireNonNullElseGet(relations.get(table.from()), () -> read(table));
        Pager pager = choose(entry.getKey(), relation);
        if (job != null && relation.rowSecurity()) {
          pager.refuseHiddenRows(job);
        }
        DatasetSpec member = pager.dataset().spec();
        hasRules = member.subset().hidesValues() || member.subset().where() != null;
        if (hasRules) {
          describer.add(pager.dataset(), stampNotes(member, relation));
        } else {
          describer.add(
              Dataset.resolve(member, relation),
              /* hasUnsteadyWhere= */ false,
              stampNotes(member, relation));
          described.put(pager.dataset(), relation);
        }
      } catch (PagekeelException e) {
        // A rule that cannot be applied refuses the whole job, before it writes anything.
        boolean isRefusedRule = hasRules && e.code() == ErrorCode.INVALID_CONFIGURATION;
        if (isRefusedRule || e.code().severity() == ErrorCode.Severity.TRANSIENT) {
          throw e;
        }
        describer.addUnreadable(entry.getKey(), table, e);
      }
    }
    if (job != null && !described.isEmpty()) {
      refreshTogether(described);
    }
  }

  /**
   * The foreign keys that its rules break.
   *
   * @param snapshot null to look at the present rows
   * @param withTablesLeftOut whether to look at the keys that point to tables outside the group
   */
  public BrokenKeys brokenKeys(
      Identity caller, @Nullable HeldSnapshot snapshot, boolean withTablesLeftOut) {
    // Other tenants' rows are not the caller's to learn of.
    if (caller.tenant() != null || caller.environment() != null) {
      return new BrokenKeys(List.of());
    }
    match();
    Database.Work<BrokenKeys> find =
        tx ->
            new ForeignKeyChecks(spec.rules(), matched.values(), tx.connection())
                .findBroken(withTablesLeftOut);
    return snapshot == null
        ? database.transact(Database.Session.PLAIN, find)
        : snapshot.transact(Database.Session.PLAIN, /* readsClock= */ true, find);
  }

  private void refreshTogether(Map<ServedDataset, Relation> datasets) {
    try {
      ServedDataset.refreshAll(database, datasets);
    } catch (PagekeelException e) {
      // Each is then described when it is first read, and only the one at fault fails.
      if (e.code().severity() == ErrorCode.Severity.TRANSIENT) {
        throw e;
      }
    }
  }

  private List<String> stampNotes(DatasetSpec member, Relation relation) {
    Optional<DatasetSpec.Changes> stamp = spec.stamp(relation);
    if (stamp.isEmpty()
        || member.changes() != null
        || member.consistency() == Consistency.MATERIALIZED) {
      return List.of();
    }
    String column = stamp.get().column();
    return List.of(
        column
            + " is a "
            + relation.column(column).declaredType()
            + ", so it is not used as a stamp; for a timestamp, set \"changed_at_zone\""
            + " (--changed-at-zone)");
  }

  private Relation read(MatchedTable table) {
    if (!table.readable()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the role may not read " + table.qualifiedName(),
          "Grant it SELECT on the table and USAGE on its schema, or leave the table out with"
              + " \"except\" (--except).");
    }
    return database.transact(
        Database.Session.PLAIN, tx -> Catalogue.read(tx.connection(), table.from()));
  }

  private Pager choose(String name, Relation relation) {
    DatasetSpec wanted = spec.member(name, relation);
    Member known = members.get(name);
    boolean unchanged = known != null && known.pager().dataset().spec().equals(wanted);
    Pager pager =
        unchanged
            ? requireNonNull(known).pager()
            : paging.apply(new ServedDataset(wanted, database));
    members.put(name, new Member(pager, System.nanoTime()));
    return pager;
  }

  /** Finds its tables again. */
  private TableSelection match() {
    List<MatchedTable> all =
        database.transact(Database.Session.PLAIN, tx -> MatchedTable.all(tx.connection()));
    // If the patterns are refused, no table may be served from an earlier match.
    Map<String, MatchedTable> found = new LinkedHashMap<>();
    try {
      TableSelection selection = TableSelection.of(spec, all);
      if (!spec.rules().masks().isEmpty()) {
        database.transact(
            Database.Session.PLAIN,
            tx -> {
              new ForeignKeyChecks(spec.rules(), selection.tables(), tx.connection())
                  .refuseOneSidedMasks();
              return true;
            });
      }
      selection
          .tables()
          .forEach(table -> found.put(spec.memberName(table.schema(), table.name()), table));
      return selection;
    } finally {
      matched = found;
      members.keySet().retainAll(found.keySet());
    }
  }
}
