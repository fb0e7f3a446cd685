package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.ForcedRowSecurity;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The planner's statistics quote values. So a table is marked in the ledger from when a rule hides
 * more of it until its statistics are replaced.
 */
public record StaleStatistics(Database database, TableLedger ledger) {
  private static final String KIND = "tables to analyze";

  /** A parent has statistics of its children's rows. */
  private static final String WITH_PARENTS =
      """
      with recursive tree (oid) as (
        select to_regclass(name)::oid from jsonb_array_elements_text(?::jsonb) name
        union select inhparent from pg_inherits join tree on inhrelid = tree.oid)
      select oid from tree where oid is not null
      """;

  private static final String WITH_STATISTICS =
      """
      with recursive tree (oid) as (
        select to_regclass(?)::oid
        union select inhrelid from pg_inherits join tree on inhparent = tree.oid)
      select distinct format('%I.%I', nspname, relname), inherited, relispopulated
      from tree join pg_class using (oid) join pg_namespace n on n.oid = relnamespace
      join pg_stats on schemaname = nspname and tablename = relname
      """;

  private static final String MAY_ANALYZE =
      """
      select from pg_class, pg_database
      where pg_class.oid = to_regclass(?) and datname = current_database()
        and (pg_has_role(relowner, 'usage') or pg_has_role(datdba, 'usage'))
      """;

  /** A column that is given its own type again loses its statistics, and is not rewritten. */
  private static final String RETYPING =
      """
      select format('ALTER TABLE %s ', attrelid::regclass) || string_agg(
               format('ALTER %I TYPE %s', attname, format_type(atttypid, atttypmod))
               || case attcollation when 0 then '' else ' COLLATE ' || attcollation::regcollation end, ', ')
      from pg_attribute where attrelid = ?::regclass and attnum > 0 and not attisdropped group by attrelid
      """;

  /** Has the oids of tables of the target. */
  private record Stored(int version, Set<Long> tables) {}

  /** One set of statistics, which is of the rows of children too if it is inherited. */
  private record Statistics(String relation, boolean inherited, boolean populated) {}

  /** Takes the names of tables, which need not exist. */
  public void mark(Connection connection, Collection<String> tables) throws SQLException {
    if (tables.isEmpty()) {
      return;
    }
    Set<Long> oids = new TreeSet<>(oidsOf(connection, tables));
    ledger
        .records(connection)
        .read(KIND, Stored.class)
        .ifPresent(stored -> oids.addAll(stored.tables()));
    store(connection, oids);
  }

  /** Takes the mark off all other tables. */
  public void markOnly(Collection<String> tables) {
    transact(
        connection -> {
          store(connection, oidsOf(connection, tables));
          return true;
        });
  }

  private static Set<Long> oidsOf(Connection connection, Collection<String> tables)
      throws SQLException {
    return Set.copyOf(
        Sql.of(WITH_PARENTS, Json.write(tables)).list(connection, row -> row.getLong(1)));
  }

  private void store(Connection connection, Set<Long> oids) throws SQLException {
    ledger
        .records(connection)
        .set(KIND, oids.isEmpty() ? null : new Stored(LedgerRecords.VERSION, oids));
  }

  /** The names that the marked tables have now. */
  public List<String> marked() {
    Optional<Stored> stored = ledger.record(KIND, Stored.class);
    if (stored.isEmpty()) {
      return List.of();
    }
    Sql names =
        Sql.of(
            "select format('%s.%I', relnamespace::regnamespace, relname) from pg_class where oid ="
                + " any(?::oid[]) order by 1",
            Sql.array(stored.get().tables()));
    return transact(connection -> names.list(connection, row -> row.getString(1)));
  }

  /**
   * ANALYZE leaves the statistics of an empty table as they are. So it returns those among these
   * relations and their partitions that are empty, and still have some. It adds a note for each
   * that the role may not analyze.
   */
  public Set<String> analyze(Collection<String> relations, List<String> notes) {
    Set<String> left = new TreeSet<>();
    for (String relation : relations) {
      if (transact(Sql.of(MAY_ANALYZE, relation)::exists)) {
        transact(Sql.of("analyze " + relation)::run);
        // A policy hides the statistics too.
        left.addAll(
            transact(
                connection ->
                    new ForcedRowSecurity(connection, List.of(relation))
                        .liftedFor(own -> emptyWithStatistics(own, relation))));
      } else {
        notes.add(
            "the statistics of "
                + relation
                + " may quote values that a rule now hides. As its owner, run: ANALYZE "
                + relation
                + ";");
      }
    }
    return left;
  }

  private static List<String> emptyWithStatistics(Connection connection, String relation)
      throws SQLException {
    List<String> empty = new ArrayList<>();
    for (Statistics found :
        Sql.of(WITH_STATISTICS, relation)
            .list(
                connection,
                row -> new Statistics(row.getString(1), row.getBoolean(2), row.getBoolean(3)))) {
      Sql anyRow =
          Sql.format(
              "select from %s %s limit 1", found.inherited() ? "" : "only", found.relation());
      if (!found.populated() || !anyRow.exists(connection)) {
        empty.add(found.relation());
      }
    }
    return empty;
  }

  /** Returns false if PostgreSQL refuses that, as it does for a table that a view reads. */
  public boolean removeByRetyping(String table) {
    try {
      return new ShortLocks(database)
          .transact(
              ShortLocks.LONGEST_WAIT,
              connection -> {
                Sql.runScript(connection, Sql.of(RETYPING, table).text(connection));
                return true;
              });
    } catch (PagekeelException e) {
      if (SqlErrors.hasState(e, "(0A|2B|42).*")) {
        return false;
      }
      throw e;
    }
  }

  /** The sentence for an empty relation that keeps its statistics. */
  public static String difference(String relation) {
    return relation
        + " is empty, and its statistics still quote its former values. As a superuser, run: DELETE"
        + " FROM pg_statistic WHERE starelid = "
        + Sql.literal(relation)
        + "::regclass; or drop it from the target";
  }

  private <T> T transact(TableLedger.Work<T> work) {
    return database.transact(TableLedger.UNHURRIED, tx -> work.run(tx.connection()));
  }
}
