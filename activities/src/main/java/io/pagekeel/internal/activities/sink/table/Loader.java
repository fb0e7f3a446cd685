package io.pagekeel.internal.activities.sink.table;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** Writes pages of CSV to the target with COPY, inside its caller's transaction. */
public record Loader(Connection connection, Mapping target) {
  /** The rows of one page, with the target's types. */
  public static final String STAGE = "pg_temp.pagekeel_stage";

  /**
   * Adds the rows, or names the first that the target rejects.
   *
   * @param overwrite whether a row replaces the one with its key, rather than being left out
   * @param probablyNew whether to try COPY straight into the table first, which takes half the time
   */
  void load(ByteBuffer rows, boolean overwrite, boolean probablyNew) throws SQLException {
    // Deferred constraints would otherwise fail at the commit, where no row can be named.
    Sql.of("set constraints all immediate").run(connection);
    // COPY cannot skip a column of its input, or write under policies.
    boolean direct =
        probablyNew && written().size() == target.columns().size() && !target.table().rowSecurity();
    if (!direct
        || new Rejections(connection, target)
            .attempt(rows, some -> copy(target.name(), some))
            .isPresent()) {
      new Rejections(connection, target)
          .naming(
              rows,
              some -> {
                stage(some);
                insertStaged(overwrite);
              });
    }
  }

  /** Fills {@link #STAGE}, or names the first row that the target's types reject. */
  public void stageAll(List<ByteBuffer> pages) throws SQLException {
    clearStage();
    for (ByteBuffer rows : pages) {
      new Rejections(connection, target).naming(rows, some -> copy(STAGE, some));
    }
  }

  /** Overwrites or adds the rows that have one of {@code keys}. */
  public void upsertSome(ByteBuffer rows, Sql keys) throws SQLException {
    Sql.of("set constraints all immediate").run(connection);
    new Rejections(connection, target)
        .naming(
            rows,
            some -> {
              stage(some);
              keys.wrap(
                      "delete from " + STAGE + " t where not exists (select from ",
                      " s where " + target.same(target.layout().key()) + ")")
                  .run(connection);
              insertStaged(true);
            });
  }

  private void stage(ByteBuffer rows) throws SQLException {
    clearStage();
    copy(STAGE, rows);
  }

  private void clearStage() throws SQLException {
    Sql.of(
            "drop table if exists "
                + STAGE
                + "; create temporary table "
                + STAGE
                + " on commit drop as select "
                + Sql.identifiers(target.layout().names())
                + " from "
                + target.name()
                + " with no data")
        .run(connection);
  }

  private void copy(String table, ByteBuffer rows) throws SQLException {
    try {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              "copy "
                  + table
                  + " ("
                  + Sql.identifiers(target.layout().names())
                  + ") from stdin csv",
              new ByteArrayInputStream(
                  rows.array(), rows.arrayOffset() + rows.position(), rows.remaining()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void insertStaged(boolean overwrite) throws SQLException {
    String columns = Sql.identifiers(written());
    Sql.of(
            "insert into "
                + target.name()
                + " as t ("
                + columns
                + ") overriding system value select "
                + columns
                + " from "
                + STAGE
                + onConflict(overwrite))
        .run(connection);
    if (!target.uniqueKey().isEmpty() && !fixed().isEmpty()) {
      Optional<List<String>> taken =
          Sql.of(
                  "select "
                      + target.keyText("s")
                      + " from "
                      + STAGE
                      + " s join "
                      + target.name()
                      + " t on "
                      + target.same(target.uniqueKey())
                      + " where "
                      + differs(fixed(), "s")
                      + " limit 1")
              .first(connection, row -> Sql.texts(row, 1));
      if (taken.isPresent()) {
        throw ErrorCode.KEY_TAKEN.error(
            "in "
                + target.name()
                + " the key ("
                + String.join(", ", target.layout().key())
                + ") = "
                + Json.write(taken.get())
                + " is held by a row with another "
                + Sql.identifiers(fixed())
                + ", which this job may not change",
            "If tenants share keys, add their column to the target's unique key. Otherwise remove"
                + " that row. Then run the job again.");
      }
    }
  }

  /**
   * Unchanged rows are not rewritten. They are compared as text, since not every type has an
   * equality.
   */
  private String onConflict(boolean overwrite) {
    if (target.uniqueKey().isEmpty()) {
      return "";
    }
    List<String> updated =
        written().stream().filter(name -> !target.traits().identities().contains(name)).toList();
    return " on conflict ("
        + Sql.identifiers(target.uniqueKey())
        + ") do "
        + (!overwrite || updated.isEmpty()
            ? "nothing"
            : updated.stream()
                    .map(Sql::identifier)
                    .map(name -> name + " = excluded." + name)
                    .collect(joining(", ", "update set ", " where "))
                + differs(updated, "excluded")
                + (fixed().isEmpty() ? "" : " and not " + differs(fixed(), "excluded")));
  }

  private static String differs(List<String> names, String other) {
    return Stream.of("t", other)
        .map(
            alias ->
                names.stream()
                    .map(name -> alias + "." + Sql.identifier(name))
                    .collect(joining(", ", "row(", ")::text")))
        .collect(joining(" <> ", "(", ")"));
  }

  private List<String> written() {
    return target.layout().names().stream()
        .filter(name -> !target.traits().computed().contains(name))
        .toList();
  }

  /** What no overwrite may change: whose row it is, and the identities. */
  private List<String> fixed() {
    return written().stream()
        .filter(
            name ->
                !target.uniqueKey().contains(name)
                    && (target.traits().identities().contains(name)
                        || target.tenancy().stream()
                            .anyMatch(owner -> owner.column().name().equals(name))))
        .toList();
  }
}
