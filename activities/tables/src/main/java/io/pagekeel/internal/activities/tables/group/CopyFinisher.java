package io.pagekeel.internal.activities.tables.group;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.tables.fullschema.SchemaMigration;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.schema.EnumLabels;
import io.pagekeel.internal.activities.tables.schema.EnumRebuild;
import io.pagekeel.internal.activities.tables.schema.RewrittenTable;
import io.pagekeel.internal.activities.tables.schema.ShortLocks;
import io.pagekeel.internal.activities.tables.schema.StaleStatistics;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Takes the steps that need a copy's new rows: it adds a key that the old ones did not fit, and
 * rebuilds the enums. The rows are equal without these, so a step that cannot be taken now leaves a
 * note, and the next run tries again.
 */
record CopyFinisher(TableGroupJob group, SyncPlan plan) {
  /** How long it waits for readers, and how long a rebuild may keep them waiting. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Takes the copies that were published. Adds to the notes, which are by the name of a copy. */
  void finish(Set<String> published, Map<String, List<String>> notes) {
    if (group.settings().schemaChanges() == GroupSettings.SchemaChanges.STOP) {
      return;
    }
    List<TableSyncPlan> tables =
        plan.tables().stream().filter(table -> published.contains(table.target())).toList();
    BiConsumer<TableSyncPlan, String> noting =
        (table, note) ->
            notes.computeIfAbsent(table.target(), unused -> new ArrayList<>()).add(note);
    for (TableSyncPlan table : tables) {
      if (table.change().awaitsKey()) {
        failureOf(connection -> run(connection, table.change().laterKey()))
            .ifPresent(
                cause ->
                    noting.accept(
                        table, "the next run adds the key, which this one could not: " + cause));
      }
    }
    Set<EnumLabels> enums =
        tables.stream().flatMap(table -> table.change().enums().stream()).collect(toSet());
    if (enums.isEmpty()) {
      return;
    }
    for (EnumLabels wanted :
        group.transact(connection -> EnumRebuild.outdated(connection, enums))) {
      String note = rebuild(wanted, published);
      tables.stream()
          .filter(table -> table.change().enums().contains(wanted))
          .forEach(table -> noting.accept(table, note));
    }
  }

  /** Takes the copies that still have their former rows. */
  SchemaMigration.Outcome replaceStatistics(Set<String> failed) {
    StaleStatistics statistics = group.staleStatistics();
    List<String> marked = statistics.marked();
    if (marked.isEmpty()) {
      return SchemaMigration.Outcome.NOTHING;
    }
    List<String> notes = new ArrayList<>();
    List<String> left = new ArrayList<>();
    for (String empty : statistics.analyze(Sets.difference(Set.copyOf(marked), failed), notes)) {
      if (!statistics.removeByRetyping(empty)) {
        left.add(empty);
      }
    }
    statistics.markOnly(
        Stream.concat(left.stream(), marked.stream().filter(failed::contains)).toList());
    return new SchemaMigration.Outcome(
        left.stream().map(StaleStatistics::difference).toList(), notes);
  }

  /** Returns what came of it. */
  private String rebuild(EnumLabels wanted, Set<String> published) {
    EnumRebuild rebuild = group.transact(connection -> new EnumRebuild(connection, wanted));
    String kept =
        "the enum "
            + wanted.name()
            + " has every label of the source's, but keeps its former labels and their order";
    Set<String> obstacles = group.transact(connection -> rebuild.obstacles(connection, published));
    if (!obstacles.isEmpty()) {
      return kept + " until these no longer depend on it: " + String.join(", ", obstacles);
    }
    List<String> handOver = group.transact(rebuild::handOver);
    if (!handOver.isEmpty()) {
      return kept
          + ", since it is not marked as Pagekeel's. Run: "
          + String.join("; ", handOver)
          + "; then the next run rebuilds it";
    }
    return new ShortLocks(group.database())
        .awaitOpenSnapshots(PATIENCE)
        .map(process -> "process " + process + " has an older snapshot")
        .or(() -> failureOf(connection -> rebuildUnseen(connection, rebuild)))
        .map(
            cause ->
                kept
                    + ", since it could not be rebuilt: "
                    + cause
                    + ". The next run tries again. Or mend that, and run: BEGIN; "
                    + String.join("; ", rebuild.statements())
                    + "; COMMIT")
        .orElse("the enum " + wanted.name() + " is rebuilt with the source's labels");
  }

  /** It commits only if no reader could then find the rewritten tables empty. */
  private static boolean rebuildUnseen(Connection connection, EnumRebuild rebuild)
      throws SQLException {
    Stopwatch held = Stopwatch.createStarted();
    for (String statement : rebuild.statements()) {
      long millisLeft = Math.max(1, PATIENCE.minus(held.elapsed()).toMillis());
      run(connection, List.of("set local statement_timeout = " + millisLeft, statement));
    }
    for (String table : rebuild.tables()) {
      new RewrittenTable(connection, table).keepVisible();
    }
    return true;
  }

  private static boolean run(Connection connection, List<String> statements) throws SQLException {
    Sql.of(String.join("; ", statements)).run(connection);
    return true;
  }

  private Optional<String> failureOf(TableLedger.Work<Boolean> work) {
    try {
      new ShortLocks(group.database()).transact(PATIENCE, work);
      return Optional.empty();
    } catch (PagekeelException e) {
      Cancellation.check();
      return Optional.of(e.getMessage());
    }
  }
}
