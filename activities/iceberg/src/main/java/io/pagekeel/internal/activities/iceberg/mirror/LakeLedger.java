package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of one Iceberg table. A receipt lies apart from its page's rows, because it stays once
 * those are in a data file.
 *
 * @param rows has the rows of the pages that are in no data file yet, each under its digest
 */
record LakeLedger(StoreLedger passes, Location rows) {
  private static final String STAGED = "staged";
  private static final String PUBLISHED = "published";
  private static final String OWNER = "owner";

  record Owner(int version, String job) {}

  /** The job that the table belongs to. Empty if {@code sync} has written it. */
  Optional<String> owner() {
    return passes.record(OWNER, Owner.class).map(Owner::job);
  }

  void setOwner(@Nullable String job) {
    if (!owner().equals(Optional.ofNullable(job))) {
      passes.setRecord(OWNER, job == null ? null : new Owner(LedgerRecords.VERSION, job));
    }
  }

  /** Stores the rows, if there are any, and then commits the receipt. */
  Receipt commit(OpenPass pass, Receipt mine, ByteBuffer page) {
    if (page.hasRemaining()) {
      try {
        rows.store().put(mine.evidence().itemsSha256(), Content.of(page));
      } catch (IOException e) {
        throw PagekeelException.storage(rows, e);
      }
    }
    return passes.pages(pass.id()).commit(mine, out -> {});
  }

  /** The digests of the pages whose rows it has. */
  Set<String> storedRows() {
    return Set.copyOf(TablePlace.list(rows));
  }

  Optional<StagedSnapshot> staged(String pass) {
    return passes.record(STAGED, StagedSnapshot.class).filter(staged -> staged.pass().equals(pass));
  }

  void setStaged(@Nullable StagedSnapshot staged) {
    passes.setRecord(STAGED, staged);
  }

  /** What the last complete pass has staged, unless the next must not build on it. */
  Optional<StagedSnapshot> published() {
    return passes
        .record(PUBLISHED, StagedSnapshot.class)
        .filter(
            published ->
                passes.head().flatMap(head -> head.finishedAs(published.pass())).isPresent());
  }

  void setPublished(StagedSnapshot published) {
    passes.setRecord(PUBLISHED, published);
  }

  void forgetPublished() {
    passes.setRecord(PUBLISHED, null);
  }
}
