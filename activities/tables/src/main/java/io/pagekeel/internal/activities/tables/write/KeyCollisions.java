package io.pagekeel.internal.activities.tables.write;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.tables.ledger.PassClaims;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Finds, before staged rows are written, the rows that could not each have a place of their own.
 */
public record KeyCollisions(Connection connection, TableMapping target, String staged) {

  /**
   * Refuses two keys of one pass that the target takes for one, as {@code citext} does. The ledger
   * remembers each key as the target spelled it, so that they may come in different pages.
   */
  public void refuseMerged(OpenPass pass) throws SQLException {
    target.takeTurn(connection);
    List<String> columns = target.matching().columns();

    String spellings =
        """
        select distinct %s as key, 'key ' || md5(v.spelling::text) as name
        from %s s left join %s t on %s, lateral (values (%s), (%s)) v (spelling)
        where array_position(v.spelling, null) is null
        """
            .formatted(
                target.keyText("s"),
                staged,
                target.name(),
                target.same(columns),
                TableMapping.texts(columns, "s"),
                TableMapping.texts(columns, "t"));
    PassClaims claims = new PassClaims(connection, pass.id());
    refuse(claims.firstClaimed(Sql.of(spellings)));
    claims.claimAll(Sql.of(spellings));

    if (pass.buildsOnWatermark()) {
      refuseRespelled();
    }
  }

  /** Refuses two staged rows that the target takes for one. */
  public void refuseMergedAmongStaged() throws SQLException {
    String grouping =
        target.matching().columns().stream()
            .map(name -> target.table().exactColumn(name).orElseThrow().expression("s"))
            .collect(joining(", "));
    refuse(
        Sql.format(
            "select min(%s) from %s s group by %s having count(*) > 1 limit 1",
            target.keyText("s"), staged, grouping));
  }

  private void refuse(Sql mergedKeys) throws SQLException {
    Optional<List<String>> key = mergedKeys.first(connection, row -> Sql.texts(row, 1));
    if (key.isPresent()) {
      throw target.merged(key.get());
    }
  }

  /** Only a pass over every row can tell whether the source still has the other spelling too. */
  private void refuseRespelled() throws SQLException {
    List<String> columns = target.matching().columns();
    Optional<List<String>> key = firstHeld(TableMapping.differs(columns, "s"), columns);
    if (key.isPresent()) {
      throw ErrorCode.SOURCE_CHANGED.error(
          "the target holds "
              + target.describeRow(key.get())
              + " under another spelling of its key",
          "Read every row again, with --full.");
    }
  }

  /**
   * A row of a child by inheritance shows in the table, and is not the job's to change.
   *
   * @param evenIfEqual whether the table itself must get the row, whatever the child's holds
   */
  public void refuseHeldByHeirs(boolean evenIfEqual) throws SQLException {
    List<String> columns =
        target.matching().exists() ? target.matching().columns() : target.naming();
    String inHeir = "t.tableoid <> " + target.table().oid() + "::oid";
    if (columns.isEmpty()) {
      // Without a key, any row there may be one that an earlier run wrote.
      if (Sql.format(
              "select from %s t where %s and %s limit 1", target.name(), inHeir, target.inScope())
          .exists(connection)) {
        throw heldByHeir(connection, target, List.of());
      }
      return;
    }
    String condition =
        evenIfEqual ? inHeir : inHeir + " and " + TableMapping.differs(target.written(), "s");
    Optional<List<String>> key = firstHeld(condition, columns);
    if (key.isPresent()) {
      throw heldByHeir(connection, target, key.get());
    }
  }

  public static PagekeelException heldByHeir(
      Connection connection, TableMapping target, List<String> key) throws SQLException {
    String heirs =
        Sql.of(
                "select string_agg(inhrelid::regclass::text, ', ') from pg_inherits where inhparent"
                    + " = ?::oid",
                Long.toString(target.table().oid()))
            .text(connection);
    return ErrorCode.KEY_TAKEN.error(
        "a child that inherits from "
            + target.name()
            + " ("
            + heirs
            + ") holds "
            + target.describeRow(key)
            + ", and the job may change only the table itself",
        "Delete that row from the child, or detach the child with ALTER TABLE ... NO INHERIT "
            + target.name()
            + ". Then run the job again.");
  }

  private Optional<List<String>> firstHeld(String condition, List<String> columns)
      throws SQLException {
    return Sql.format(
            "select %s from %s s join %s t on %s where %s limit 1",
            target.keyText("s"), staged, target.name(), target.same(columns), condition)
        .first(connection, row -> Sql.texts(row, 1));
  }

  /** A comparison by key would neither match such rows of the target nor delete them. */
  public static void refuseNullKeys(Connection connection, TableMapping target)
      throws SQLException {
    String key = Sql.identifiers(target.layout().key());
    Sql unkeyed =
        Sql.format(
            "select from %s t where not (%s) is not null and %s limit 1",
            target.name(), key, target.inScope());
    if (target.key().stream().anyMatch(Column::nullable) && unkeyed.exists(connection)) {
      throw ErrorCode.TARGET_MISMATCH.error(
          "the target "
              + target.name()
              + " has rows with NULL in the key ("
              + key
              + "), which no row of the source can match",
          "Give them a key, or run: DELETE FROM "
              + target.name()
              + " WHERE num_nulls("
              + key
              + ") > 0; then run the job again.");
    }
  }
}
