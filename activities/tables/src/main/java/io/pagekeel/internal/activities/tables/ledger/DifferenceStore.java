package io.pagekeel.internal.activities.tables.ledger;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Iterables;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.Differences;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pass's differences, in the ledger. Each is recorded once, however often it is found.
 *
 * <p>An index entry for each would be most of the work of a large repair, so that records them in
 * bundles. A bundle is a row whose kind begins with "many". Its {@code key} is its least key, and
 * {@code copies} says how many it has. Its {@code columns} are arrays as text: first the columns
 * that differ, and then each key.
 *
 * <p>A row of the kind "values" belongs to the difference of its key. Its columns are those of
 * {@link Values}.
 */
public record DifferenceStore(Connection connection, String pass) {
  private static final int SHOWN = 5;
  private static final int ROWS_IN_A_FETCH = 1000;
  private static final int SMALLEST_BUNDLE = 100;
  private static final int LARGEST_BUNDLE = 10_000;

  /** Selects the pass's rows, each with the number of differences that it stands for. */
  private static final String STORED =
      """
      (select replace(kind, 'many ', '') as kind, key, repaired, copies, columns as stored,
         kind like 'many %' as bundled,
         case when kind like 'many %' then copies else 1 end as rows,
         case when kind like 'many %' then columns[1]::text[] else columns end as columns
       from pagekeel_ledger.differences where pass = ? and kind <> 'values')
      """;

  /** A step that is tried again may find more extra rows from the same key on. */
  private static final String ADD_BUNDLED =
      """
      with bundles as (
        select kind, min(key) as least, columns, repaired, array_agg(key::text) as keys, count(*) as rows
        from (select *, row_number() over () / %s as turn
              from (%s) d (kind, key, columns, copies, repaired)) d
        group by kind, columns, repaired, turn)
      insert into pagekeel_ledger.differences as d select %s, * from (
        select 'many ' || kind, least, array_prepend(columns::text, keys), rows, repaired
        from bundles where rows >= %s
        union all
        select kind, key::text[], columns, 1, repaired from bundles, unnest(keys) key where rows < %s) b
      on conflict (pass, kind, key) do update
        set columns = d.columns || excluded.columns[2:], copies = d.copies + excluded.copies, repaired = false
        where d.kind = 'many extra'
      """;

  private static final String BUNDLED_EXTRAS = "pg_temp.pagekeel_extras";

  /** How a key differs. */
  public enum Kind {
    MISSING,
    EXTRA,
    CHANGED,
    /** It differs, but is being written. It is counted, and not reported. */
    UNSETTLED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Takes how many rows of the target have the key. */
  public record Difference(Kind kind, Key key, List<String> columns, int copies, boolean repaired) {
    public static Difference extra(Key key, int copies) {
      return new Difference(Kind.EXTRA, key, List.of(), copies, /* repaired= */ false);
    }

    public static Difference unsettled(Key key, int copies) {
      return new Difference(Kind.UNSETTLED, key, List.of(), copies, /* repaired= */ false);
    }

    public Difference unrepaired() {
      return new Difference(kind, key, columns, copies, false);
    }
  }

  /**
   * What is kept of a row that differs, as JSON.
   *
   * @param shown what the report shows
   * @param whole its line in the file beside the report, if that is written
   */
  public record Values(String shown, @Nullable String whole) {}

  /** Takes differences one by one. */
  public interface Reader {
    /** Takes what {@link #keepValues} was given for the row, if anything. */
    void read(Difference difference, @Nullable Values values) throws IOException;
  }

  /** Puts {@code found} in the place of whatever was open about these keys. */
  public void settle(List<Key> keys, List<Difference> found) throws SQLException {
    forget(keys, Kind.values());
    add(
        Sql.of(
            "select * from jsonb_to_recordset(?::jsonb) as d (kind text, key text[], columns"
                + " text[], copies int, repaired boolean)",
            Json.write(found)));
  }

  public void keepValues(Map<Key, Values> values) throws SQLException {
    String keeping =
        """
        insert into pagekeel_ledger.differences
        select ?, 'values', key, array[value ->> 'shown', value ->> 'whole'], 1, false
        from jsonb_to_recordset(?::jsonb) as d (key text[], value jsonb)
        on conflict (pass, kind, key) do update set columns = excluded.columns
        """;
    List<Map<String, Object>> rows =
        values.entrySet().stream()
            .map(row -> Map.<String, Object>of("key", row.getKey(), "value", row.getValue()))
            .toList();
    Sql.of(keeping, pass, Json.write(rows)).run(connection);
  }

  private void add(Sql differences) throws SQLException {
    Sql.format(
            "insert into pagekeel_ledger.differences select %s, * from (%s) d on conflict do"
                + " nothing",
            Sql.of("?", pass), differences)
        .run(connection);
  }

  /**
   * Takes a query that selects the members of a {@link Difference}, in their order. Each is either
   * repaired, or an extra row that {@link #judgeExtras} will look at.
   */
  public void addInBulk(Sql differences) throws SQLException {
    Sql.format(
            ADD_BUNDLED,
            LARGEST_BUNDLE,
            differences,
            Sql.of("?", pass),
            SMALLEST_BUNDLE,
            SMALLEST_BUNDLE)
        .run(connection);
  }

  /** Takes back what is open about these keys, unless it is in a bundle. */
  public void forget(List<Key> keys, Kind... kinds) throws SQLException {
    for (Kind kind : kinds) {
      KeyedRecords.delete(
          connection,
          "differences",
          Sql.of("pass = ? and kind = ? and not repaired", pass, kind.toString()),
          keys);
    }
  }

  /**
   * Likewise for the extra rows of which {@code condition} is true. In it, the difference is {@code
   * d}.
   */
  public void forgetExtras(Sql condition) throws SQLException {
    Sql.format(
            "delete from pagekeel_ledger.differences d where %s and %s", open("extra"), condition)
        .run(connection);
  }

  /** In {@code condition}, the difference is {@code d}. */
  public void markRepaired(Kind kind, Sql condition) throws SQLException {
    Sql.format(
            "update pagekeel_ledger.differences d set repaired = true where %s and %s",
            open(kind.toString()), condition)
        .run(connection);
  }

  /**
   * Marks the extra rows that are gone as repaired, and takes the others out of their bundles. In
   * {@code isGone}, the key is {@code d.key}.
   */
  public void judgeExtras(Sql isGone) throws SQLException {
    markRepaired(Kind.EXTRA, isGone);
    Sql bundles = Sql.format("pagekeel_ledger.differences d where %s", open("many extra"));
    if (!bundles.wrap("select from ", " limit 1").exists(connection)) {
      return;
    }
    String judging =
        """
        create temporary table %s as select key, %s as gone from (
          select key::text[] from (
            select unnest(columns[2:]) collate "C" as key from %s
            except select key::text from pagekeel_ledger.differences where pass = %s and kind = 'extra') k) d
        """;
    Sql.format(judging, BUNDLED_EXTRAS, isGone, bundles, Sql.of("?", pass)).run(connection);
    bundles.wrap("delete from ", "").run(connection);
    String extras = "select 'extra', key, '{}'::text[], 1, gone from " + BUNDLED_EXTRAS;
    addInBulk(Sql.of(extras + " where gone"));
    add(Sql.of(extras + " where not gone"));
    Sql.of("drop table " + BUNDLED_EXTRAS).run(connection);
  }

  /** Selects the keys of the extra rows that are still there. */
  private Sql extraKeys() {
    return Sql.format(
        "select key from pagekeel_ledger.differences d where %s union all select"
            + " unnest(columns[2:])::text[] from pagekeel_ledger.differences d where %s",
        open("extra"), open("many extra"));
  }

  private Sql open(String kind) {
    return Sql.of("d.pass = ? and d.kind = ? and not d.repaired", pass, kind);
  }

  public boolean hasAny() throws SQLException {
    return Sql.of("select from pagekeel_ledger.differences where pass = ? limit 1", pass)
        .exists(connection);
  }

  public void clear() throws SQLException {
    Sql.of("delete from pagekeel_ledger.differences where pass = ?", pass).run(connection);
  }

  /** How many missing rows have been written. */
  public long added() throws SQLException {
    return Sql.format("select sum(rows) from %s d where kind = 'missing' and repaired", stored())
        .number(connection);
  }

  /**
   * Records rows as changed in these columns, even if they were repaired before. Takes a query of
   * their keys, and returns how many there are.
   */
  public long reopen(Sql keys, List<String> columns) throws SQLException {
    String reopening =
        """
        insert into pagekeel_ledger.differences
        select distinct %s, 'changed', key, array(select jsonb_array_elements_text(%s)), 1, false
        from (%s) k (key)
        on conflict (pass, kind, key) do update set repaired = false
        """;
    return Sql.format(reopening, Sql.of("?", pass), Sql.of("?::jsonb", Json.write(columns)), keys)
        .run(connection);
  }

  /** Takes how many rows the pages left out as too recent. */
  public Differences summary(long recentInSource) throws SQLException {
    String counting =
        """
        select sum(rows) filter (where kind = 'missing'), sum(rows) filter (where kind = 'extra'),
          sum(rows) filter (where kind = 'changed'), sum(rows) filter (where repaired),
          sum(rows) filter (where kind = 'unsettled')
        from %s d
        """;
    Map<String, Long> columns = mostChangedColumns();
    List<String> examples = examples();
    return Sql.format(counting, stored())
        .list(
            connection,
            row ->
                new Differences(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5) + recentInSource,
                    columns,
                    examples))
        .get(0);
  }

  private Map<String, Long> mostChangedColumns() throws SQLException {
    Map<String, Long> columns = new LinkedHashMap<>();
    Sql.format(
            "select c, sum(rows) from %s d, unnest(columns) c group by 1 order by 2 desc, 1 limit"
                + " %s",
            stored(), SHOWN)
        .forEach(connection, row -> columns.put(row.getString(1), row.getLong(2)));
    return columns;
  }

  private List<String> examples() throws SQLException {
    List<String> examples = new ArrayList<>();
    for (Kind kind : List.of(Kind.MISSING, Kind.EXTRA, Kind.CHANGED)) {
      Sql.of(
              "select key from pagekeel_ledger.differences where pass = ? and kind in (?, ?) order"
                  + " by key limit 2",
              pass,
              kind.toString(),
              "many " + kind)
          .forEach(connection, row -> examples.add(kind + " " + Json.write(Sql.texts(row, 1))));
    }
    return examples;
  }

  /** Reads those that a report shows, by kind, without holding them all. */
  public void forEach(Reader reader) throws SQLException, IOException {
    String query =
        """
        select kind, coalesce(one::text[], key), columns,
          case when bundled then (kind <> 'missing')::int else copies end, repaired,
          case when (kind = 'changed' or copies <= 1) and not bundled then (select v.columns from pagekeel_ledger.differences v
            where v.pass = %s and v.kind = 'values' and v.key = d.key) end
        from (select * from %s d where kind <> 'unsettled' order by kind, key) d
        left join lateral unnest(case when bundled then stored[2:] end) one on true
        """;
    try (PreparedStatement statement =
        Sql.format(query, Sql.of("?", pass), stored()).prepare(connection)) {
      statement.setFetchSize(ROWS_IN_A_FETCH);
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        Kind kind = Kind.valueOf(rows.getString(1).toUpperCase(Locale.ROOT));
        reader.read(
            new Difference(
                kind,
                new Key(Sql.texts(rows, 2)),
                Sql.texts(rows, 3),
                rows.getInt(4),
                rows.getBoolean(5)),
            valuesOf(Sql.texts(rows, 6)));
      }
    }
  }

  private static @Nullable Values valuesOf(List<String> stored) {
    return stored.isEmpty() ? null : new Values(stored.get(0), Iterables.get(stored, 1, null));
  }

  private Sql stored() {
    return Sql.of(STORED, pass);
  }

  /** Selects the keys of all the rows that still differ. */
  public Sql openKeys() {
    return Sql.format(
        "%s union select key from pagekeel_ledger.differences d where (%s) or (%s)",
        extraKeys(), open("missing"), open("changed"));
  }
}
