package io.pagekeel.internal.activities.tables.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.activities.tables.ledger.ChangeCounts;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.BadRowFinder;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TableTraits;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Applies staged changes to tables, in its caller's transaction. It counts the deletes against
 * their limit, writes, and reads back what a trigger may have touched. It never calls the source.
 */
public final class ChangeApplier {
  private final Connection connection;
  private final List<TableChanges> tables;
  private final Set<String> copies;
  private final BadRowFinder finder;
  private final boolean isWholeRun;
  private final boolean watchesOtherRows;
  private @Nullable List<ForeignKey> enforcedKeys;
  private Map<String, RowChanges> written = Map.of();
  private Set<String> disturbed = Set.of();

  /**
   * What came of it for one table.
   *
   * @param altered the rows that a trigger or rule kept from being as the source has them
   * @param leftAlone the rows that an append found in the target already
   */
  public record Outcome(RowChanges changes, long altered, long leftAlone) {
    public static final Outcome NOTHING = new Outcome(RowChanges.NONE, 0, 0);
  }

  /**
   * What came of it for all.
   *
   * @param tables by the target's name
   * @param disturbed the copies in which a trigger, a rule or a cascade wrote further rows
   */
  public record Result(Map<String, Outcome> tables, Set<String> disturbed) {}

  private ChangeApplier(
      Connection connection, List<TableChanges> tables, Set<String> copies, boolean isWholeRun) {
    this.connection = connection;
    this.tables = tables;
    this.copies = copies;
    this.isWholeRun = isWholeRun;
    boolean watchesTriggers =
        isWholeRun && tables.stream().anyMatch(table -> table.target().traits().interferes());
    this.watchesOtherRows = watchesTriggers || tables.stream().anyMatch(ChangeApplier::mayCascade);
    this.finder = new BadRowFinder(connection);
  }

  /** Changes a table on its own. */
  public static Outcome apply(Connection connection, TableChanges table) throws SQLException {
    String name = table.target().name();
    try {
      return requireNonNull(
          new ChangeApplier(connection, List.of(table), Set.of(name), /* isWholeRun= */ false)
              .run()
              .tables()
              .get(name));
    } catch (TableFailure e) {
      throw e.error();
    }
  }

  /**
   * Changes several tables together, or throws {@link TableFailure}.
   *
   * @param tables parents first
   * @param copies the names of these, and of any other tables into which no delete may cascade
   */
  public static Result applyAll(
      Connection connection, List<TableChanges> tables, Set<String> copies) throws SQLException {

    return new ChangeApplier(connection, tables, copies, /* isWholeRun= */ true).run();
  }

  private static boolean mayCascade(TableChanges table) {
    TableTraits traits = table.target().traits();
    return traits.updatesCascade() || (traits.referenced() && table.deletesAny());
  }

  private Result run() throws SQLException {
    Cancellation.check();
    Map<String, Long> leftAlone = new HashMap<>();
    for (TableChanges table : tables) {
      TableFailure.about(
          table,
          () ->
              leftAlone.put(
                  table.target().name(), new ChangeChecks(connection, table).beforeWriting()));
    }
    if (tables.stream().anyMatch(TableChanges::deletesAny)) {
      pruner().refuseCascades(copies);
    }
    write();
    writeDisturbedRowsAgain();
    Map<String, Outcome> outcomes = new HashMap<>();
    for (TableChanges table : tables) {
      String name = table.target().name();
      RowChanges changes = netChanges(table);
      ChangeCounts.count(connection, changes);
      TableFailure.about(
          table,
          () ->
              outcomes.put(
                  name,
                  new Outcome(
                      changes,
                      new ReadBack(connection, table, disturbed.contains(name)).run()
                          + cascadedRows(table),
                      requireNonNull(leftAlone.get(name)))));
    }
    return new Result(outcomes, Set.copyOf(Sets.intersection(disturbed, copies)));
  }

  /**
   * The rows of other pages that a foreign key of the table to itself has changed. A whole run
   * compares such a table again instead.
   */
  private long cascadedRows(TableChanges table) throws SQLException {
    TableMapping target = table.target();
    boolean mayHaveAny =
        !isWholeRun
            && table.isKeyed()
            && target.traits().updatesCascade()
            && !target.traits().interferes()
            && disturbed.contains(target.name());
    return mayHaveAny ? new ReadBack(connection, table, true).unstagedWrites() : 0;
  }

  /** A row that was deleted and added again, to free its unique value, was updated. */
  private RowChanges netChanges(TableChanges table) throws SQLException {
    RowChanges changes = written.getOrDefault(table.target().name(), RowChanges.NONE);
    if (!table.isKeyed() || changes.deleted() == 0) {
      return changes;
    }
    long again =
        Sql.format("select count(*) from %s s where %s", table.rows(), table.isDeleted("s"))
            .number(connection);
    return changes.plus(new RowChanges(-again, again, -again));
  }

  /** Each further attempt does more to find out what stands in the way. */
  private void write() throws SQLException {
    if (writeJointly(/* makesRoom= */ false)) {
      return;
    }
    pruneConflicts();
    if (writeJointly(/* makesRoom= */ true) || writePastExclusions()) {
      return;
    }
    // Some row is refused for its own sake, as by a CHECK, or a table has rules.
    if (writeSeparately(/* skipsConflicts= */ true)) {
      return;
    }
    pruneConflicts();
    if (!writeJointly(/* makesRoom= */ true)) {
      writeSeparately(/* skipsConflicts= */ false);
    }
  }

  /**
   * A foreign key's action follows the whole statement, and so may undo a staged row, as when its
   * parent's value has gone to another row.
   */
  private void writeDisturbedRowsAgain() throws SQLException {
    List<TableChanges> undone =
        tables.stream()
            .filter(table -> table.isKeyed() && disturbed.contains(table.target().name()))
            .map(TableChanges::withoutDeletes)
            .toList();
    JointWrite again = new JointWrite(connection, undone);
    if (!undone.isEmpty() && again.isPossible()) {
      finder.attempt(unused -> again.run());
    }
  }

  private void pruneConflicts() throws SQLException {
    for (TableChanges table : tables) {
      TableFailure.about(table, () -> new ChangeChecks(connection, table).refuseTakenKeys());
    }
    pruner().prune();
    pruner().refuseCascades(copies);
  }

  private boolean writeJointly(boolean makesRoom) throws SQLException {
    return attemptJointly(unused -> runJointWrite(makesRoom));
  }

  /** It builds indexes anew, which a job that writes page by page cannot afford. */
  private boolean writePastExclusions() throws SQLException {
    if (!isWholeRun) {
      return false;
    }
    ExclusionConstraints exclusions = new ExclusionConstraints(connection, tables);
    return exclusions.exist()
        && attemptJointly(
            unused -> exclusions.checkOnlyAfter(own -> runJointWrite(/* makesRoom= */ true)));
  }

  private void runJointWrite(boolean makesRoom) throws SQLException {
    watching(makesRoom, unused -> new JointWrite(connection, tables).run());
  }

  private boolean attemptJointly(TableLedger.Action write) throws SQLException {
    if (!new JointWrite(connection, tables).isPossible()) {
      return false;
    }
    List<Optional<String>> checkpoints = checkpoints();
    boolean succeeded = finder.attempt(write).isEmpty();
    if (!succeeded) {
      restore(checkpoints);
    }
    return succeeded;
  }

  private boolean writeSeparately(boolean skipsConflicts) throws SQLException {
    List<Optional<String>> checkpoints = checkpoints();
    Savepoint before = connection.setSavepoint();
    SeparateWrites writes = new SeparateWrites(connection, tables, skipsConflicts);
    AtomicBoolean succeeded = new AtomicBoolean();
    watching(
        /* makesRoom= */ true,
        unused -> {
          succeeded.set(writes.run());
          return writes.written();
        });
    if (!succeeded.get()) {
      connection.rollback(before);
      restore(checkpoints);
    }
    connection.releaseSavepoint(before);
    writes.giveUpRefusedRows();
    return succeeded.get();
  }

  /** Making room is watched too, since a passing value can cascade as any other. */
  private void watching(boolean makesRoom, TableLedger.Work<Map<String, RowChanges>> write)
      throws SQLException {
    WriteCounters before = watchesOtherRows ? WriteCounters.read(connection) : null;
    Map<String, Long> ownWrites = makesRoom ? makeRoom() : new HashMap<>();
    written = write.run(connection);
    written.forEach((name, changes) -> ownWrites.merge(name, changes.total(), Long::sum));
    disturbed =
        before == null ? Set.of() : WriteCounters.read(connection).beyond(before, ownWrites);
  }

  /** Returns how many rows of each table it has updated. */
  private Map<String, Long> makeRoom() throws SQLException {
    Map<String, Long> updated = new HashMap<>();
    for (TableChanges table : tables) {
      updated.put(
          table.target().name(),
          new UniqueValueSwaps(connection, table, enforcedKeys()).makeRoom());
    }
    return updated;
  }

  private List<Optional<String>> checkpoints() {
    return tables.stream().map(TableChanges::checkpoint).toList();
  }

  private void restore(List<Optional<String>> checkpoints) {
    for (int i = 0; i < tables.size(); i++) {
      tables.get(i).restore(checkpoints.get(i));
    }
  }

  private ConstraintPruner pruner() throws SQLException {
    return new ConstraintPruner(
        connection, tables, enforcedKeys().stream().filter(ForeignKey::readable).toList());
  }

  private List<ForeignKey> enforcedKeys() throws SQLException {
    if (enforcedKeys == null) {
      boolean skipsTriggers =
          Sql.of("show session_replication_role").text(connection).equals("replica");
      enforcedKeys =
          skipsTriggers
              ? List.of()
              : ForeignKey.around(
                  connection, tables.stream().map(table -> table.target().name()).collect(toSet()));
    }
    return enforcedKeys;
  }
}
