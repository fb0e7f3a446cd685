package io.pagekeel.internal.activities.tables.ledger;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The records of all the tables of one group, read and written in one statement each. They go by
 * the name of a table's copy.
 */
public final class TableRecords {
  private static final String READ =
      """
      select j.target, m.mark from pagekeel_ledger.jobs j join pagekeel_ledger.marks m on m.job = j.id
      where j.job = ? and m.kind = ?
      """;

  /**
   * It makes any ledger that is missing. A record that names the text it expects is stored only
   * over that.
   */
  private static final String WRITE =
      """
      with given as (select * from json_to_recordset(?::json) as g (id text, target text, head text, mark text, expected text)),
      ledgers as (insert into pagekeel_ledger.jobs select id, ?, target, head from given on conflict do nothing)
      insert into pagekeel_ledger.marks as m select id, ?, mark from given
      on conflict (job, kind) do update set mark = excluded.mark
      where (select expected is null or strpos(m.mark, expected) > 0 from given where id = m.job)
      """;

  private final Connection connection;
  private final String job;
  private final RecordParser parser;

  /**
   * A record to store.
   *
   * @param expected text that the stored record must hold, if there is one; null to replace any
   */
  public record Entry(String table, Object record, @Nullable String expected) {}

  private record Row(
      String id, String target, String head, String mark, @Nullable String expected) {}

  TableRecords(Connection connection, String job, RecordParser parser) {
    this.connection = connection;
    this.job = job;
    this.parser = parser;
  }

  public <T> Map<String, T> read(String kind, Class<T> type) throws SQLException {
    Map<String, T> records = new HashMap<>();
    if (LedgerMigrations.version(connection) > 0) {
      Sql.of(READ, job, kind)
          .forEach(
              connection,
              row -> records.put(row.getString(1), parser.parse(row.getString(2), type)));
    }
    return records;
  }

  /** Returns false if some record was not as expected. */
  public boolean write(String kind, List<Entry> entries) throws SQLException {
    if (entries.isEmpty()) {
      return true;
    }
    List<Row> rows =
        entries.stream()
            .map(
                entry ->
                    new Row(
                        new LedgerKey(job, entry::table, /* forComparisons= */ false).id(),
                        entry.table(),
                        Json.write(LedgerHead.empty()),
                        Json.write(entry.record()),
                        entry.expected()))
            .toList();
    return Sql.of(WRITE, Json.write(rows), job, kind).run(connection) == entries.size();
  }

  public void delete(String kind, List<String> tables) throws SQLException {
    List<String> ids =
        tables.stream()
            .map(table -> new LedgerKey(job, () -> table, /* forComparisons= */ false).id())
            .toList();
    Sql.of(
            "delete from pagekeel_ledger.marks where kind = ? and job in (select"
                + " json_array_elements_text(?::json))",
            kind,
            Json.write(ids))
        .run(connection);
  }

  /** How many pages these open passes have. */
  public long pagesOf(List<String> passes) throws SQLException {
    return Sql.of(
            "select count(*) from pagekeel_ledger.pages where pass in (select"
                + " json_array_elements_text(?::json))",
            Json.write(passes))
        .number(connection);
  }
}
