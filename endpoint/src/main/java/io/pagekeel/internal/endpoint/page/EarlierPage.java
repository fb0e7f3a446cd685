package io.pagekeel.internal.endpoint.page;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.endpoint.cursor.KeyEncryption;
import io.pagekeel.internal.endpoint.cursor.PageBounds;
import io.pagekeel.internal.endpoint.dataset.ChangeCounter;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A page that this endpoint signed under another snapshot, and that a job has stored. A page that
 * takes its place ends at the same key, so that the pages after it line up too.
 */
record EarlierPage(Evidence evidence, SnapshotFacts snapshot) {

  /** Empty unless the request names one, which is of the same range of the same listing. */
  static Optional<EarlierPage> of(
      PageRequest request,
      OpenedRequest opened,
      Selection selection,
      KeyRing keys,
      Connection connection)
      throws SQLException {
    if (request.earlier() == null) {
      return Optional.empty();
    }
    Evidence evidence = keys.verifier().page(request.earlier());
    SnapshotFacts snapshot = evidence.instant();
    boolean isComparable =
        evidence.scope().equals(opened.scopeHash())
            && opened.sourcePin().equals(evidence.sourcePin())
            && evidence.format() == request.format().rows();
    if (snapshot == null || !isComparable) {
      return Optional.empty();
    }
    EarlierPage page = new EarlierPage(evidence, snapshot);
    KeyEncryption encryption = new KeyEncryption(keys, selection.dataset());
    return page.endsWithin(opened.bounds().until(), selection, encryption, connection)
        ? Optional.of(page)
        : Optional.empty();
  }

  /** The last page of a range that has grown does not count, so that the new rows fill it up. */
  private boolean endsWithin(
      @Nullable Key until, Selection selection, KeyEncryption encryption, Connection connection)
      throws SQLException {
    if (Objects.equals(evidence.until(), until)) {
      return true;
    }
    if (until == null || !evidence.hasMore()) {
      return false;
    }
    Sql firstPastTheRange =
        selection
            .sql()
            .nthKey(encryption.reveal(until), encryption.reveal(requireNonNull(end())), 1);
    return selection.key(connection, firstPastTheRange).isEmpty();
  }

  boolean beginsAt(PageBounds bounds) {
    return Objects.equals(evidence.after(), bounds.after());
  }

  /** The last key that it stands for, which need not be that of a row. */
  @Nullable Key end() {
    return evidence.hasMore() ? evidence.lastKey() : evidence.until();
  }

  /** Whether its keys hold the same rows now. */
  boolean isUnchanged(Selection selection, KeyEncryption encryption, Connection connection)
      throws SQLException {
    PageBounds keys =
        new PageBounds(evidence.after(), end(), null, null).withKeys(encryption::reveal);
    return ChangeCounter.isUnchanged(
        selection, snapshot, keys.after(), keys.until(), evidence.count(), connection);
  }
}
