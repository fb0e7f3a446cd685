package io.pagekeel.internal.activities.tables.apply;

import io.pagekeel.internal.activities.tables.write.KeyCollisions;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetSampler;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows from the target after they were written, in the same transaction. A plain table holds
 * whatever its statements accept, and is not read.
 */
public final class ReadBack {
  /**
   * A row's xmin has 32 bits, so one from long ago may seem to lie ahead. No change takes this many
   * transactions.
   */
  private static final int MAX_TRANSACTIONS_AHEAD = 10_000_000;

  /** True of a row {@code t} that was written since this transaction began to write. */
  public static final String IS_JUST_WRITTEN =
      "age(t.xmin) between -" + MAX_TRANSACTIONS_AHEAD + " and 0";

  private final Connection connection;
  private final TableChanges changes;
  private final TableMapping target;
  private final boolean isDisturbed;

  /** Takes whether something else than the change is known to have written to the table. */
  ReadBack(Connection connection, TableChanges changes, boolean isDisturbed) {
    this.isDisturbed = isDisturbed;
    this.connection = connection;
    this.changes = changes;
    this.target = changes.target();
  }

  /**
   * Refuses a row that is missing or doubled. Returns how many have other values than were staged,
   * or were not deleted.
   */
  long run() throws SQLException {
    if (changes.isKeyed()) {
      refuseDoubledNulls();
      return holdsWhatWasSent() ? 0 : byKey();
    }
    return holdsWhatWasSent() ? 0 : withoutKey();
  }

  /** How many rows that are not staged were written since the transaction began to write. */
  long unstagedWrites() throws SQLException {
    return Sql.format(
            "select count(*) from %s t where %s and %s and not %s",
            target.name(), IS_JUST_WRITTEN, target.inScope(), changes.isStaged("t"))
        .number(connection);
  }

  /** A generated column has what the target computes, which need not be what the source has. */
  private boolean holdsWhatWasSent() {
    return target.isPlain()
        && !isDisturbed
        && target.traits().computed().stream().noneMatch(target.layout().names()::contains);
  }

  private long byKey() throws SQLException {
    String join =
        "%s s join %s t on %s".formatted(changes.rows(), target.name(), changes.same("t", "s"));
    refuseDoubles(join);
    Sql isMissing =
        Sql.format("not exists (select from %s t where %s)", target.name(), changes.same("t", "s"));
    String differs = TableMapping.differs(target.written(), "s");
    if (changes.toleratesDroppedRows()) {
      return Sql.format("select count(*) from %s s where %s", changes.rows(), isMissing)
          .number(connection);
    }
    changes.refuse(isMissing, this::notKept, /* conflicts= */ false);
    if (!target.traits().interferes() && !isDisturbed) {
      // Only a policy or a concurrent write can have done that.
      changes.refuse(
          Sql.format(
              "exists (select from %s t where %s and %s)",
              target.name(), changes.same("t", "s"), differs),
          this::notKept,
          /* conflicts= */ false);
    }
    long altered =
        Sql.format(
                "select count(*) from %s where %s",
                join, TableMapping.differs(target.layout().names(), "s"))
            .number(connection);
    if (!changes.deletesAny()) {
      return altered;
    }
    return altered
        + Sql.format(
                "select count(*) from %s and not %s", changes.deletedRows(), changes.isStaged("t"))
            .number(connection);
  }

  private void refuseDoubles(String join) throws SQLException {
    record Doubled(List<String> key, long copies) {}
    Optional<Doubled> doubled =
        Sql.format(
                "select min(%s), count(*) from %s group by s.ctid having count(*) > 1 limit 1",
                target.keyText("s"), join)
            .first(connection, row -> new Doubled(Sql.texts(row, 1), row.getLong(2)));
    if (doubled.isEmpty()) {
      return;
    }
    if (target.traits().heirs()) {
      throw KeyCollisions.heldByHeir(connection, target, doubled.get().key());
    }
    throw ErrorCode.KEY_TAKEN.error(
        target.name()
            + " holds "
            + target.describeRow(doubled.get().key())
            + " "
            + doubled.get().copies()
            + " times",
        "Delete the other copies, and mend any trigger or rule that makes them. Then run the job"
            + " again.");
  }

  /**
   * A replace is compared with all the job's rows. Rows that were added are found among those that
   * are as young as the staged ones.
   */
  private long withoutKey() throws SQLException {
    if (changes.mode() == WriteMode.REPLACE) {
      return altered(compareWith(Sql.format("%s t where %s", target.ownName(), target.inScope())));
    }
    String isYoung =
        "age(t.xmin) between %s and (select age(xmin) from %s limit 1)"
            .formatted(-MAX_TRANSACTIONS_AHEAD, changes.rows());
    // New rows nearly always go to the end of the table.
    long stagedBlocks =
        Sql.of(
                "select pg_relation_size(?::regclass) / current_setting('block_size')::int",
                changes.rows())
            .number(connection);
    long firstBlock =
        Math.max(0, TargetSampler.lastBlock(connection, target) - 4 * (stagedBlocks + 16));
    Compared atTheEnd =
        compareWith(
            Sql.format("%s t where %s and t.ctid >= '(%s,0)'", target.name(), isYoung, firstBlock));
    boolean isConclusive =
        firstBlock == 0 || (atTheEnd.missing() == null && atTheEnd.altered() == 0);
    return altered(
        isConclusive ? atTheEnd : compareWith(Sql.format("%s t where %s", target.name(), isYoung)));
  }

  private record Compared(@Nullable List<String> missing, long altered) {}

  /** Without a key, every row has the same empty one, and so they are only counted. */
  private Compared compareWith(Sql heldRows) throws SQLException {
    String columns =
        "%s as key, md5(%s) as digest"
            .formatted(target.keyText("t"), TableMapping.rowText(target.layout().names(), "t"));
    String query =
        """
        with sent as (select %s from %s t), held as (select %s from %s)
        select (select key from sent except all select key from held limit 1),
               (select count(*) from (select digest from sent except all select digest from held) d)
        """;
    return Sql.format(query, columns, changes.rows(), columns, heldRows)
        .list(
            connection,
            row ->
                new Compared(row.getString(1) == null ? null : Sql.texts(row, 1), row.getLong(2)))
        .get(0);
  }

  private long altered(Compared result) {
    if (result.missing() != null) {
      throw notKept(target.describeRow(result.missing()));
    }
    return result.altered();
  }

  /** NULL equals nothing, so a unique index lets such a row in again with each pass. */
  private void refuseDoubledNulls() throws SQLException {
    List<String> columns = target.matching().columns();
    if (!target.hasNullableKey()) {
      return;
    }
    String query =
        """
        select %s from %s s where not (%s) is not null
          and (select count(*) from %s t where not (%s) is not null and not %s) > 1
        limit 1
        """;
    String key = Sql.identifiers(columns);
    Optional<List<String>> doubled =
        Sql.format(
                query,
                target.keyText("s"),
                changes.rows(),
                key,
                target.name(),
                key,
                TableMapping.differs(columns, "s"))
            .first(connection, row -> Sql.texts(row, 1));
    if (doubled.isPresent()) {
      throw ErrorCode.KEY_NOT_UNIQUE.error(
          target.describeRow(doubled.get())
              + " has NULL in its key, so "
              + target.name()
              + " would hold it twice",
          "Give that row a key, and delete it from the target. Or use \"write: replace\" and"
              + " --restart.");
    }
  }

  private PagekeelException notKept(String row) {
    return ErrorCode.ROW_REJECTED.error(
        target.name()
            + " does not hold "
            + row
            + " after it was written: a trigger, a rule or a policy dropped it, hid it or changed"
            + " its key",
        "Mend or disable that, or leave such rows out of the dataset. Then run the job again. It"
            + " goes on at this page.");
  }
}
