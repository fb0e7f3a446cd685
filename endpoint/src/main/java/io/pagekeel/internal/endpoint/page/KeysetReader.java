package io.pagekeel.internal.endpoint.page;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.endpoint.cursor.Cursors;
import io.pagekeel.internal.endpoint.cursor.KeyEncryption;
import io.pagekeel.internal.endpoint.cursor.PageBounds;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Serves {@code live} and {@code bounded} datasets: each page is one query, after a key. */
final class KeysetReader implements PageReader {
  private static final long ORDER_TRUSTED_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final ServedDataset dataset;
  private final Cursors cursors;
  private final KeyRing keys;
  private final TableReader table = new TableReader();
  private final CopyReader copies = new CopyReader(table);

  /** When a foreign table's order was last found right, by scope and fingerprint. */
  private final Map<String, Long> orderCheckedAt = new ConcurrentHashMap<>();

  KeysetReader(ServedDataset dataset, Cursors cursors, KeyRing keys) {
    this.dataset = dataset;
    this.cursors = cursors;
    this.keys = keys;
  }

  @Override
  public Plan plan(PlanRequest request) {
    return dataset.read(
        request.query(), (selection, tx) -> Planner.plan(request, selection, keys, tx));
  }

  @Override
  public Read read(PageRequest request) {
    return OversizedFetch.retrying(
        rowByRow -> read(request, rowByRow), row -> nameRow(request, row));
  }

  private Read read(PageRequest request, boolean rowByRow) {
    return dataset.read(
        request.query(),
        (selection, tx) -> {
          if (request.forJob()) {
            UnreachableRowsCheck.refuseHiddenRows(selection, tx.connection());
          } else if (request.cursor() == null && UnreachableRowsCheck.isForeign(selection)) {
            checkOrderUnlessRecent(selection, tx.connection());
          }
          OpenedRequest opened = locate(request, selection, tx);
          return new Read(
              opened,
              content(request, opened, selection, tx.connection(), rowByRow),
              tx.asOf(),
              selection.instant());
        });
  }

  private Supplier<PageContent> content(
      PageRequest request,
      OpenedRequest opened,
      Selection selection,
      Connection connection,
      boolean rowByRow)
      throws SQLException {
    Optional<EarlierPage> found = EarlierPage.of(request, opened, selection, keys, connection);
    if (found.isPresent()) {
      EarlierPage earlier = found.get();
      boolean linesUp = earlier.beginsAt(opened.bounds());
      if (linesUp
          && earlier.isUnchanged(
              selection, new KeyEncryption(keys, selection.dataset()), connection)) {
        return () -> PageContent.sameAs(earlier.evidence());
      }
      PageBounds upToItsEnd = new PageBounds(opened.bounds().after(), earlier.end(), null, null);
      PageRows rows = rows(request, opened.at(upToItsEnd), selection, connection, rowByRow);
      // Unless the page starts where the earlier one did, only a row proves that the earlier one's
      // end lies ahead.
      if (linesUp || rows.count() > 0) {
        if (!rows.hasMore() && earlier.evidence().hasMore()) {
          rows.continueAfter(requireNonNull(earlier.end()));
        }
        return () -> PageContent.of(rows);
      }
    }
    PageRows rows = rows(request, opened, selection, connection, rowByRow);
    return () -> PageContent.of(rows);
  }

  /**
   * Reads the page's rows. Its keys are in the form that the caller sees, which may be encrypted.
   */
  private PageRows rows(
      PageRequest request,
      OpenedRequest opened,
      Selection selection,
      Connection connection,
      boolean rowByRow)
      throws SQLException {
    KeyEncryption encryption = new KeyEncryption(keys, selection.dataset());
    OpenedRequest inPlainText = opened.at(opened.bounds().withKeys(encryption::reveal));
    PageRows rows = query(request, inPlainText, selection, connection, rowByRow);
    Optional.ofNullable(rows.lastKey()).map(encryption::conceal).ifPresent(rows::endAt);
    return rows;
  }

  private PageRows query(
      PageRequest request,
      OpenedRequest opened,
      Selection selection,
      Connection connection,
      boolean rowByRow)
      throws SQLException {
    boolean bounded = selection.scope().consistency() == Consistency.BOUNDED;
    if (bounded && opened.bounds().until() == null) {
      // There was no row to take as the bound.
      return new PageRows(
          PageBody.of(selection.dataset(), request.format(), List.of(), 0), opened.limits());
    }
    if (request.format().rows() == RowFormat.CHECKSUMS) {
      String seed = requireNonNullElse(request.requestKey(), "");
      return ChecksumReader.read(connection, selection, opened.bounds(), opened.limits(), seed);
    }
    PageQuery query = new PageQuery(selection, opened.bounds(), request.format(), opened.limits());
    ReadMode.WrittenSince written = request.query().reading().writtenSince();
    if (written != null && written.few()) {
      // A scan in the order of the key would visit every row, and at random if keys are UUIDs.
      Sql.of("set local enable_indexscan = off; set local work_mem = '32MB'").run(connection);
      return table.read(connection, query, rowByRow);
    }
    if (request.forJob() && !rowByRow) {
      return copies.read(connection, query);
    }
    return table.read(connection, query, rowByRow);
  }

  /**
   * Checks a foreign table's order, unless that was done recently. The check reads every key, and
   * an agent's listing has no plan with which to do it once.
   */
  private void checkOrderUnlessRecent(Selection selection, Connection connection)
      throws SQLException {
    long now = System.nanoTime();
    orderCheckedAt.values().removeIf(at -> now - at > ORDER_TRUSTED_NANOS);
    String listing = selection.scope().hash() + selection.pin().digest();
    if (!orderCheckedAt.containsKey(listing)) {
      UnreachableRowsCheck.checkForeignKeyset(selection, connection);
      orderCheckedAt.put(listing, now);
    }
  }

  private PagekeelException nameRow(PageRequest request, long n) {
    return dataset.read(
        request.query(),
        (selection, tx) -> {
          KeyEncryption encryption = new KeyEncryption(keys, selection.dataset());
          PageBounds bounds = locate(request, selection, tx).bounds().withKeys(encryption::reveal);
          Optional<Key> key =
              selection.key(
                  tx.connection(), selection.sql().nthKey(bounds.after(), bounds.until(), n));
          return KeyedPage.tooLarge(
              selection.dataset(), key.map(selection.dataset()::quote).orElse("(since deleted)"));
        });
  }

  /** Checks the keys that a caller gave, and takes a bound if it gave none. */
  private OpenedRequest locate(PageRequest request, Selection selection, Database.Transaction tx)
      throws SQLException {
    OpenedRequest opened = OpenedRequest.of(request, selection, cursors);
    if (request.cursor() != null) {
      return opened;
    }
    PageBounds given = opened.bounds();
    if (given.snapshot() != null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"snapshot\" is only for a materialized dataset", "Leave it out.");
    }
    KeyEncryption encryption = new KeyEncryption(keys, selection.dataset());
    if (!request.forJob()) {
      // A job's stored pass may hold keys that are not encrypted.
      encryption.refuseChosenValues(given.after());
      encryption.refuseChosenValues(given.until());
    }
    if (given.after() != null) {
      selection.checkKey(tx.connection(), "after", encryption.reveal(given.after()));
    }
    if (given.until() != null) {
      selection.checkKey(tx.connection(), "until", encryption.reveal(given.until()));
    } else if (selection.scope().consistency() == Consistency.BOUNDED) {
      return opened.at(
          new PageBounds(
              given.after(),
              selection
                  .key(tx.connection(), selection.sql().lastKey())
                  .map(encryption::conceal)
                  .orElse(null),
              null,
              tx.asOf()));
    }
    return opened;
  }
}
