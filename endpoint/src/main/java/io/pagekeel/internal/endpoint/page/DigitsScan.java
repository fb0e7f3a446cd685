package io.pagekeel.internal.endpoint.page;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.parquet.DecimalDigits;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Has PostgreSQL count the digits of some numeric columns, in the rows of one plan. It goes along
 * the pass's order as the pages will, with a short transaction for each batch of rows. So the
 * statement timeout applies to a batch, and not to the table.
 */
final class DigitsScan {
  private static final String QUERY_CANCELED = "57014";

  /**
   * Pages can be read in smaller pieces than their size says, so a batch that times out shrinks.
   */
  private static final int SHRINK_FACTOR = 8;

  private static final int SMALLEST_BATCH = 100;

  private final ServedDataset dataset;
  private final PlanRequest request;
  private final Plan plan;
  private final List<String> names;
  private final Map<String, DecimalDigits> needed = new HashMap<>();
  private int batchRows;

  /** The digits of each column in some rows, and the key at which those end. */
  private record Batch(Key end, List<DecimalDigits> digits) {}

  DigitsScan(ServedDataset dataset, PlanRequest request, Plan plan, List<String> names) {
    this.dataset = dataset;
    this.request = request;
    this.plan = plan;
    this.names = names;
    this.batchRows = Math.max(SMALLEST_BATCH, request.pageSize());
  }

  /** Returns the digits by column. It is empty if there are no rows. */
  Map<String, DecimalDigits> run() {
    Optional<Key> last = lastKey();
    Key after = null;
    while (last.isPresent() && !last.get().equals(after)) {
      Cancellation.check();
      Batch batch = next(after, last.get());
      for (int i = 0; i < names.size(); i++) {
        needed.merge(names.get(i), batch.digits().get(i), DecimalDigits::and);
      }
      after = batch.end();
    }
    return needed;
  }

  /** A live pass has no bound, and this scan needs one. */
  private Optional<Key> lastKey() {
    if (plan.ranges().isEmpty()) {
      return Optional.empty();
    }
    Key bound = plan.ranges().get(plan.ranges().size() - 1).until();
    if (bound != null) {
      return Optional.of(bound);
    }
    return dataset.read(
        request.query(),
        (selection, tx) -> selection.key(tx.connection(), selection.sql().lastKey()));
  }

  private Batch next(@Nullable Key after, Key last) {
    while (true) {
      try {
        return dataset.read(
            request.query(), (selection, tx) -> read(selection, tx.connection(), after, last));
      } catch (PagekeelException e) {
        if (!SqlErrors.hasState(e, QUERY_CANCELED) || batchRows == SMALLEST_BATCH) {
          throw e;
        }
        batchRows = Math.max(SMALLEST_BATCH, batchRows / SHRINK_FACTOR);
      }
    }
  }

  private Batch read(Selection selection, Connection connection, @Nullable Key after, Key last)
      throws SQLException {
    if (!selection.scope().hash().equals(plan.scope())) {
      throw ErrorCode.UNAVAILABLE.error(
          plan.definition().table() + " was altered while the pass was being opened",
          "Run the same command again.");
    }
    Key end =
        selection.key(connection, selection.sql().nthKey(after, last, batchRows)).orElse(last);

    List<Column> columns =
        names.stream().map(name -> selection.dataset().served(name).orElseThrow()).toList();
    String aggregates =
        IntStream.range(0, columns.size())
            .mapToObj(i -> aggregates(columns.get(i), KeysetSql.alias(i)))
            .collect(joining(", "));
    Sql rows = selection.sql().page(columns, after, end, batchRows, /* ranked= */ false);
    return Sql.format("select %s from (%s) batch", aggregates, rows)
        .list(connection, row -> new Batch(end, digits(row)))
        .get(0);
  }

  /** The greatest magnitude, which is NaN if any value is, and the greatest scale. */
  private static String aggregates(Column column, String alias) {
    if (column.valueType().array()) {
      return ("max((select max(abs(e)) from unnest(%1$s) e)),"
              + " max((select max(min_scale(e)) from unnest(%1$s) e))")
          .formatted(alias);
    }
    return "max(abs(%1$s)), max(min_scale(%1$s))".formatted(alias);
  }

  private List<DecimalDigits> digits(ResultSet row) throws SQLException {
    List<DecimalDigits> digits = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      DecimalDigits ofGreatest =
          DecimalDigits.of(requireNonNullElse(row.getString(2 * i + 1), "0"));
      digits.add(ofGreatest.and(new DecimalDigits(0, row.getInt(2 * i + 2), true)));
    }
    return digits;
  }
}
