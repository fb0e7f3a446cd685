package io.pagekeel.internal.activities.tables.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.google.common.collect.Lists;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.RejectedRow;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one job has read, and that one table does not hold yet. They are set aside, or wait
 * for the end of their pass, which tries them again. They outlive their pass.
 */
public record PendingRows(Connection connection, String job, String table) {
  private static final int ROWS_AT_ONCE = 1000;
  private static final ObjectWriter ASCII =
      Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  /** Rows without a key all have the same empty one. */
  private static final String ROWS =
      "count(distinct key) filter (where key <> '[]') + count(*) filter (where key = '[]')";

  /**
   * One row.
   *
   * @param key empty if it has none
   * @param values PostgreSQL's text of each, by the column's name
   * @param waits false if it is set aside
   */
  public record Row(Key key, Map<String, @Nullable String> values, String cause, boolean waits) {}

  private record Stored(String key, String row, String cause, boolean waits) {}

  /** Reads the rows that {@code job} has set aside, by table and key. */
  public static void forEachRejected(
      Connection connection, String job, Consumer<RejectedRow> reader) throws SQLException {
    String query =
        """
        select distinct on (target, length(key), key, case when key = '[]' then ctid end)
          target, key, cause
        from pagekeel_ledger.held where job = ? and not waits
        order by target, length(key), key, case when key = '[]' then ctid end
        """;
    Sql.of(query, job)
        .forEach(
            connection,
            row ->
                reader.accept(
                    new RejectedRow(
                        row.getString(1),
                        parse(row.getString(2), Key.class),
                        parse(row.getString(3), String.class),
                        null)));
  }

  public boolean any() throws SQLException {
    return Sql.format("select from %s limit 1", own()).exists(connection);
  }

  public void add(String pass, List<Row> rows) throws SQLException {

    for (List<Row> some : Lists.partition(rows, ROWS_AT_ONCE)) {
      List<Stored> stored =
          some.stream()
              .map(
                  row ->
                      new Stored(
                          ascii(row.key()), ascii(row.values()), ascii(row.cause()), row.waits()))
              .toList();
      Sql.of(
              "insert into pagekeel_ledger.held select ?, ?, ?, * from json_to_recordset(?::json)"
                  + " as r (key text, \"row\" text, cause text, waits boolean)",
              job,
              table,
              pass,
              Json.write(stored))
          .run(connection);
    }
  }

  public void release(List<Key> keys) throws SQLException {
    String texts = Json.write(keys.stream().map(PendingRows::ascii).toList());
    Sql.format(
            "delete from %s and key in (%s)",
            own(), Sql.of("select json_array_elements_text(?::json)", texts))
        .run(connection);
  }

  /** Removes what other passes than this one have left. */
  public void keepOnly(String pass) throws SQLException {
    Sql.format("delete from %s and pass <> %s", own(), Sql.of("?", pass)).run(connection);
  }

  /** How many rows are set aside. */
  public long rejected() throws SQLException {
    return count(Sql.of("not waits"));
  }

  public long rejectedBy(String pass) throws SQLException {
    return count(Sql.of("not waits and pass = ?", pass));
  }

  /** How many rows of a pass wait or are set aside. */
  public long heldBy(String pass) throws SQLException {
    return count(Sql.of("\"row\" is not null and pass = ?", pass));
  }

  private long count(Sql condition) throws SQLException {
    return Sql.format("select %s from %s and %s", ROWS, own(), condition).number(connection);
  }

  private Sql own() {
    return Sql.of("pagekeel_ledger.held where job = ? and target = ?", job, table);
  }

  private static String ascii(Object value) {
    try {
      return ASCII.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("texts are always writable as JSON", e);
    }
  }

  private static <T> T parse(String text, Class<T> type) {
    try {
      return Json.read(text, type);
    } catch (IOException e) {
      throw LedgerRecords.damaged("a row of pagekeel_ledger.held is malformed").causedBy(e);
    }
  }

  /** The keys of the rows that this pass has set aside. */
  public List<Key> keysOf(String pass) throws SQLException {
    return keys(Sql.of("pass = ?", pass));
  }

  /** The keys of all the rows. */
  public List<Key> keys() throws SQLException {
    return keys(Sql.of("true"));
  }

  private List<Key> keys(Sql condition) throws SQLException {
    return Sql.format("select distinct key from %s and %s", own(), condition)
        .list(connection, row -> parse(row.getString(1), Key.class));
  }

  /** Removes every row, and hands over the values of each, by their columns' names. */
  public void takeValues(Sql.BatchConsumer<JsonNode> consumer) throws SQLException {
    Sql.format(
            "with taken as (delete from %s returning \"row\") select * from taken where \"row\" is"
                + " not null",
            own())
        .inBatches(
            connection, ROWS_AT_ONCE, row -> parse(row.getString(1), JsonNode.class), consumer);
  }

  /** The tables for which {@code job} holds anything. */
  public static Set<String> tables(Connection connection, String job) throws SQLException {
    return Set.copyOf(
        Sql.of("select distinct target from pagekeel_ledger.held where job = ?", job)
            .list(connection, row -> row.getString(1)));
  }
}
