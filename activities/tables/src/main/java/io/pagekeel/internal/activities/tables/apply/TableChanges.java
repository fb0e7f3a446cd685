package io.pagekeel.internal.activities.tables.apply;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.tables.write.RefusedRows;
import io.pagekeel.internal.activities.tables.write.RowsByKey;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The change to make to one table. Rows with the keys in one staging table are deleted, and the
 * rows of another are then written. In SQL, the target's rows are {@code t} and the staged ones
 * {@code s}.
 */
public final class TableChanges {
  private static final int ROWS_AT_ONCE = 1000;

  private final Connection connection;
  private final TableMapping target;
  private final WriteMode mode;
  private final String rows;
  private final RefusedRows refused;
  private @Nullable String deletes;
  private boolean deletesAll;

  /** Whether the job has rows with NULL in their identity, which no key to delete can name. */
  private boolean deletesUnkeyed;

  private boolean toleratesDroppedRows;
  private DeleteGuard guard = DeleteGuard.NONE;

  /**
   * How many rows may be deleted.
   *
   * @param who what deletes them, for a message, such as "the repair"
   * @param rowsBefore how many rows the job had in the table before this run; null to count them
   *     now
   * @param jobHasOtherRows whether the source has rows beside these, in other tables or other runs'
   *     windows
   */
  public record DeleteGuard(
      DeleteLimit limit, String who, @Nullable Long rowsBefore, boolean jobHasOtherRows) {
    static final DeleteGuard NONE =
        new DeleteGuard(DeleteLimit.NONE, "the job", null, /* jobHasOtherRows= */ true);
  }

  /**
   * Takes the name of a table that has the source's columns with the target's types. Rows that are
   * refused are removed from it.
   */
  public TableChanges(
      Connection connection,
      TableMapping target,
      WriteMode mode,
      String rows,
      RefusedRows refused) {
    this.connection = connection;
    this.target = target;
    this.mode = mode;
    this.rows = rows;
    this.refused = refused;
  }

  /**
   * Takes the name of a table with the columns that rows are matched by. A key that is staged too
   * is not deleted.
   */
  public TableChanges deleting(String keys, DeleteGuard limit) {
    deletes = keys;
    guard = limit;
    return this;
  }

  /**
   * Deletes the job's rows that are not staged, apart from the older copies of those with these
   * keys.
   */
  public TableChanges deletingTheRest(List<Key> kept, DeleteGuard limit) throws SQLException {
    guard = limit;
    if (!isKeyed() && isEqualToStaged()) {
      Sql.of("truncate " + rows).run(connection);
      return this;
    }
    if (!isKeyed()) {
      deletesAll = true;
      return this;
    }
    Sql.format("analyze %s", rows).run(connection);
    addDeletes(
        Sql.format(
            "select %s from %s t where %s and not %s",
            Sql.identifiers(identity()), target.ownName(), target.inScope(), isStaged("t")));
    deletesUnkeyed =
        Sql.format(
                "select from %s where num_nulls(%s) > 0 limit 1",
                deletes(), Sql.identifiers(identity()))
            .exists(connection);
    return sparing(kept);
  }

  private boolean isEqualToStaged() throws SQLException {
    String query =
        """
        select from (select %s as content, 1 as copies from %s t union all select %s, -1 from %s t where %s) r
        group by content collate "C" having sum(copies) <> 0 limit 1
        """;
    String row = TableMapping.rowText(target.layout().names(), "t");
    return !Sql.format(query, row, rows, row, target.ownName(), target.inScope())
        .exists(connection);
  }

  /** Keeps the rows with these keys from being deleted. */
  public TableChanges sparing(List<Key> kept) throws SQLException {
    if (deletes != null) {
      new RowsByKey(connection, target)
          .run(
              kept,
              found ->
                  Sql.format(
                      "delete from %s d using (%s) k where %s", deletes(), found, same("d", "k")));
    }
    return this;
  }

  /**
   * A row that a trigger drops then counts as altered, and is not refused. A repair reports it as a
   * difference.
   */
  public TableChanges toleratingDroppedRows() {
    toleratesDroppedRows = true;
    return this;
  }

  boolean toleratesDroppedRows() {
    return toleratesDroppedRows;
  }

  TableChanges withoutDeletes() {
    return new TableChanges(connection, target, mode, rows, refused);
  }

  public TableMapping target() {
    return target;
  }

  WriteMode mode() {
    return mode;
  }

  String rows() {
    return rows;
  }

  RefusedRows refused() {
    return refused;
  }

  DeleteGuard guard() {
    return guard;
  }

  /** The columns by which a staged row finds the target's. Empty if rows are not matched. */
  List<String> identity() {
    return target.matching().columns();
  }

  boolean isKeyed() {
    return target.matching().exists();
  }

  boolean overwrites() {
    return isKeyed() && mode != WriteMode.APPEND && !target.updated().isEmpty();
  }

  boolean has(List<String> columns) {
    return target.layout().names().containsAll(columns);
  }

  boolean deletesAny() {
    return deletesAll || deletes != null;
  }

  boolean deletesAll() {
    return deletesAll;
  }

  String deletes() {
    return requireNonNull(deletes);
  }

  /** Takes a query for the columns that rows are matched by. */
  void addDeletes(Sql keys) throws SQLException {
    if (deletes == null) {
      deletes = "pg_temp.pagekeel_deletes_" + target.table().oid();
      Sql.format(
              "drop table if exists %s; create temporary table %s on commit drop as select %s from"
                  + " %s with no data",
              deletes, deletes, Sql.identifiers(identity()), target.name())
          .run(connection);
    }
    Sql.format("insert into %s %s; analyze %s", deletes, keys, deletes).run(connection);
  }

  void deleteNothing() {
    deletes = null;
    deletesAll = false;
  }

  /** True where the two rows have one identity. */
  String same(String one, String other) {
    return isKeyed() ? target.same(identity(), one, other) : "false";
  }

  String isStaged(String alias) {
    return "exists (select from %s staged where %s)".formatted(rows, same("staged", alias));
  }

  /** True of a row of the target that is deleted, if only to be added again. */
  Sql isDeleted(String alias) {
    if (deletesAll) {
      return Sql.format("(select (%s) is true from (select %s.*) t)", target.inScope(), alias);
    }
    if (deletes == null) {
      return Sql.of("false");
    }
    Sql isListed =
        Sql.format("exists (select from %s deleted where %s)", deletes, same("deleted", alias));
    return deletesUnkeyed
        ? Sql.format(
            "(%s or (select num_nulls(%s) > 0 and (%s) is true from (select %s.*) t))",
            isListed, target.matchedColumns(), target.inScope(), alias)
        : isListed;
  }

  /** True of a row of the target that stays as it is. */
  Sql stays(String alias) {
    return Sql.format("not %s and not %s", isDeleted(alias), isStaged(alias));
  }

  /** The target's rows that are deleted, as what follows FROM. */
  Sql deletedRows() {
    return Sql.format(
        "%s t where %s and %s",
        target.ownName(), deletesAll ? Sql.of("true") : isDeleted("t"), target.inScope());
  }

  /**
   * Gives up the staged rows of which the condition is true. Returns whether there were any.
   *
   * @param cause makes the error from a row's name
   * @param conflicts whether other rows are the cause
   */
  boolean refuse(Sql condition, Function<String, PagekeelException> cause, boolean conflicts)
      throws SQLException {
    AtomicBoolean any = new AtomicBoolean();
    Sql.format("delete from %s s where %s returning %s", rows, condition, target.values("s"))
        .<List<@Nullable String>>inBatches(
            connection,
            ROWS_AT_ONCE,
            row -> new ArrayList<>(Sql.texts(row, 1)),
            batch -> {
              any.set(true);
              refused.add(
                  batch.stream()
                      .map(
                          values ->
                              new RefusedRows.Row(values, cause.apply(describe(values)), conflicts))
                      .toList());
            });
    return any.get();
  }

  private String describe(List<@Nullable String> values) {
    return target.describeRow(
        target.keyOf(values).values().stream()
            .map(value -> requireNonNullElse(value, ""))
            .toList());
  }

  /**
   * What {@link #restore} needs after a rollback, which takes back any table of deletes that was
   * made meanwhile.
   */
  Optional<String> checkpoint() {
    return Optional.ofNullable(deletes);
  }

  void restore(Optional<String> checkpoint) {
    deletes = checkpoint.orElse(null);
  }
}
