package io.pagekeel.internal.endpoint.page;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.endpoint.cursor.Cursors;
import io.pagekeel.internal.endpoint.cursor.PageBounds;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.spool.Spool;
import io.pagekeel.internal.endpoint.spool.SpoolWriter;
import io.pagekeel.internal.endpoint.spool.Spools;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.value.Row;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code materialized} datasets: one statement fills a spool, and keys are its row numbers.
 */
final class SpoolReader implements PageReader {
  private static final int FIRST_WIDTH_GUESS = 4096;

  private final ServedDataset dataset;
  private final Cursors cursors;
  private final KeyRing keys;
  private final Spools spools;

  SpoolReader(ServedDataset dataset, Cursors cursors, KeyRing keys, Spools spools) {
    this.dataset = dataset;
    this.cursors = cursors;
    this.keys = keys;
    this.spools = spools;
  }

  private record Taken(Selection selection, Spool spool, @Nullable SourceBaseline baseline) {}

  @Override
  public Plan plan(PlanRequest request) {
    refuseChecksums(request.format().rows());
    Taken taken = take(request.query(), request);
    long rows = taken.spool().header().rows();
    long stride = request.lanes() == 1 ? rows : request.stride(rows);
    List<@Nullable Key> ends = new ArrayList<>();
    for (long end = stride; end < rows && ends.size() < PlanRequest.MAX_RANGES - 1; end += stride) {
      ends.add(key(end));
    }
    if (rows > 0) {
      ends.add(key(rows));
    }
    return request.answer(
        taken.selection(),
        ends,
        taken.spool().id(),
        taken.spool().header().at(),
        rows,
        taken.baseline());
  }

  @Override
  public Read read(PageRequest request) {
    refuseChecksums(request.format().rows());
    if (request.cursor() == null && request.bounds().equals(PageBounds.START)) {
      Taken taken = take(request.query(), null);
      return read(
          request,
          taken.selection(),
          OpenedRequest.of(request, taken.selection(), cursors),
          taken.spool());
    }
    Selection selection = dataset.select(request.query());
    OpenedRequest opened = OpenedRequest.of(request, selection, cursors);
    String id = opened.bounds().snapshot();
    if (id == null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the keys of a materialized dataset are row numbers, which mean nothing without their"
              + " snapshot",
          "Pass \"snapshot\" from the page before as well.");
    }
    return read(request, selection, opened, spools.open(id, opened.scopeHash()));
  }

  private Read read(PageRequest request, Selection selection, OpenedRequest opened, Spool spool) {
    Spool.Header header = spool.header();
    long after = number("after", opened.bounds().after(), 0, header.rows());
    long until = number("until", opened.bounds().until(), header.rows(), header.rows());
    Dataset served = selection.dataset();
    PageRows rows =
        new PageRows(
            PageBody.of(served, request.format(), served.columns(), 16 << 10), opened.limits());
    spool.read(after, until, cells -> rows.offer(Row.of(cells)));
    if (rows.metOversizedRow()) {
      throw tooLarge(after + 1);
    }
    if (rows.count() > 0) {
      rows.endAt(key(after + rows.count()));
    }
    return new Read(
        opened.at(
            new PageBounds(
                opened.bounds().after(),
                header.rows() == 0 ? null : key(until),
                spool.id(),
                header.at())),
        () -> PageContent.of(rows),
        header.at(),
        null);
  }

  private void refuseChecksums(RowFormat format) {
    if (format == RowFormat.CHECKSUMS) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "dataset \""
              + dataset.spec().name()
              + "\" is materialized, and a reconciliation must read rows again by their key",
          "Reconcile a dataset that is bounded or live.");
    }
  }

  /** Fills a spool. {@code plan} is null if it is for an agent. */
  private Taken take(Query query, @Nullable PlanRequest plan) {
    // A stale description would be noticed only after the whole table had been read.
    dataset.refresh();
    return OversizedFetch.retrying(
        rowByRow ->
            dataset.read(
                query,
                (selection, tx) -> {
                  SourceBaseline baseline =
                      plan == null ? null : plan.admit(selection, keys, tx.connection());
                  try (SpoolWriter spool = spools.begin(query.caller())) {
                    fill(spool, selection, tx.connection(), query.reading().byKey(), rowByRow);
                    return new Taken(
                        selection,
                        spool.finish(selection.scope(), query.caller(), tx.asOf()),
                        baseline);
                  } catch (IOException e) {
                    throw PagekeelException.storage(spools.folder(), e);
                  }
                }),
        this::tooLarge);
  }

  /**
   * Writes the rows to the spool. If they are read by key, no two may share one, since the sink
   * matches rows by it.
   */
  private static void fill(
      SpoolWriter spool,
      Selection selection,
      Connection connection,
      boolean byKey,
      boolean rowByRow)
      throws SQLException, IOException {
    Dataset dataset = selection.dataset();
    List<Column> columns = dataset.columns();
    boolean ranked = byKey && !dataset.key().isEmpty() && !dataset.provenUnique();
    List<Column> selected = ranked ? selection.sql().selected(columns) : columns;
    Sql sql =
        ranked
            ? selection.sql().page(columns, null, null, Long.MAX_VALUE, /* ranked= */ true)
            : selection.sql().whole(columns);
    try (RowCursor rows =
        new RowCursor(
            connection, sql, selected, rowByRow ? Database.MAX_FETCH_BYTES : FIRST_WIDTH_GUESS)) {
      while (rows.next()) {
        byte[] @Nullable [] cells = rows.cells();
        if (ranked && rows.rank() != spool.count() + 1) {
          throw KeyedPage.notUnique(dataset, KeyedPage.key(dataset, selected, Row.of(cells)));
        }
        spool.add(Arrays.copyOf(cells, columns.size()));
      }
    } catch (SQLException e) {
      OversizedFetch.throwIf(e, spool.count());
      throw e;
    }
  }

  private PagekeelException tooLarge(long row) {
    return ErrorCode.ROW_TOO_LARGE.error(
        "row "
            + row
            + " of dataset \""
            + dataset.spec().name()
            + "\" is larger than the limit of "
            + PageLimits.MAX_ROW_SIZE,
        "Make that row smaller, or leave its large column out with \"columns\" (--columns), then"
            + " begin again with --restart.");
  }

  private static Key key(long row) {
    return new Key(List.of(Long.toString(row)));
  }

  private static long number(String argument, @Nullable Key key, long otherwise, long rows) {
    if (key == null) {
      return otherwise;
    }
    String text = key.values().size() == 1 ? key.values().get(0) : null;
    if (text == null || !text.matches("0|[1-9]\\d{0,17}") || Long.parseLong(text) > rows) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"" + argument + "\" is not the number of a row in this snapshot",
          "Pass last_key or until from an earlier page, unchanged.");
    }
    return Long.parseLong(text);
  }
}
