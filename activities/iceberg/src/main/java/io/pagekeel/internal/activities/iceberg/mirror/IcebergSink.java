package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Publication;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.parquet.ValueDoesNotFitException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One Iceberg table. A pass builds on the last one, so only the pages that have changed are sent.
 * It stages its files, lists them in the ledger's head, and commits at most one snapshot.
 */
record IcebergSink(LakeTable table, DatasetSource dataset, DeleteGuard deletes) implements Sink {
  @Override
  public Traits traits() {
    return new Traits(
        new PageFormat(RowFormat.PARQUET, table.settings().types(), PageFormat.USUAL_MAX_BYTES),
        ReadMode.AS_ORDERED,
        Discarding.LEAVES_NO_TRACE);
  }

  @Override
  public StoreLedger ledger() {
    return table.ledger().passes();
  }

  /** The lake has checked its folder. */
  @Override
  public void check() {}

  @Override
  public SnapshotUse snapshotUse() {
    return SnapshotUse.WITH_CLOSING_PASS;
  }

  @Override
  public boolean takesUnsteadyRows() {
    return true;
  }

  /** A decimal keeps its scale for as long as its values fit. */
  @Override
  public PageFormat formatOfNewPass() {
    Map<String, Integer> scales =
        table.call(table::ownFiles).stream()
            .flatMap(files -> files.columns().stream())
            .filter(column -> column.type().isDecimal())
            .collect(toMap(column -> column.parquet().name(), column -> column.type().scale()));
    return traits().format().preferring(scales);
  }

  /**
   * A new pass looks at every value before it chooses a scale, unless the job has chosen the type.
   */
  @Override
  public boolean makesRoomFor(OpenPass pass, PagekeelException failure) {
    Set<String> chosen = table.settings().types().keySet();
    return ValueDoesNotFitException.tooManyDigits(failure)
        .map(ValueDoesNotFitException.TooManyDigits::column)
        .filter(
            column ->
                chosen.stream()
                    .noneMatch(
                        name ->
                            name.equalsIgnoreCase(column)
                                || name.equals(NamePattern.exactly(column))))
        .filter(
            column ->
                requireNonNull(pass.plan().parquet()).stream()
                    .anyMatch(
                        own ->
                            own.name().equals(column)
                                && ColumnType.parse(own.type()).isWidestDecimal()))
        .isPresent();
  }

  @Override
  public Optional<OpenPass> lastPublished() {
    return table
        .call(table::intact)
        .filter(published -> !published.fragmented())
        .flatMap(published -> OpenPass.find(ledger(), published.pass()))
        .filter(pass -> new PageEnds(pass, dataset).mayBeTakenOver());
  }

  @Override
  public void checkPlan(Plan plan) {
    table.run(() -> table.requireOwn(table.load(), plan));
    table.ledger().setOwner(table.settings().job());
  }

  @Override
  public Target prepare(Scope scope) {
    ledger().checkStore();
    return new Target("iceberg", false, List.of());
  }

  @Override
  public void checkDelivered(OpenPass pass) {
    // It was refused, or has waited. Without a snapshot, nothing brings it up to date.
    if (pass.plan().instant() == null && pass.isComplete()) {
      throw ErrorCode.TARGET_CHANGED.error(
          "the pages that an earlier run has read may be out of date",
          "Run the same command again.");
    }
    if (!new PageEnds(pass, dataset).haveTheirMeaning()) {
      throw ErrorCode.TARGET_CHANGED.error(
          "the type of the key may have changed since an earlier run read its pages",
          "Run the same command again.");
    }
    // The pages that were unchanged have no rows in the ledger.
    if (pass.stored().earlier() == null || table.call(table::intact).isPresent()) {
      return;
    }
    PageStore store =
        new PageStore(
            table, table.call(table::ownFiles).filter(list -> list.hasAllFiles(table.place())));
    pass.forEachReceipt(receipt -> store.require(receipt.evidence()));
  }

  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    return table.ledger().commit(pass, mine, rows);
  }

  @Override
  public Receipt commitStored(OpenPass pass, Receipt mine, OpenPass earlier, Receipt stored) {
    return commit(pass, mine, ByteBuffer.allocate(0));
  }

  @Override
  public void stage(OpenPass pass, SignatureVerifier trust) {
    if (ledger().headOrCreate().publishing() == null) {
      var unused = staged(pass, trust);
    }
  }

  private StagedSnapshot staged(OpenPass pass, SignatureVerifier trust) {
    return table.call(() -> new SnapshotStager(table, pass, dataset, deletes).stage(trust));
  }

  /**
   * Only a pass that the head lists may commit, and no other begins before it has. So no stalled
   * attempt commits late.
   */
  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    if (ledger().headOrCreate().publishing() == null) {
      Publication.Staged list =
          new Publication.Staged(staged(pass, trust).fileList(), "", "", List.of());
      LedgerHead.Finished finished =
          pass.finished(pass.totals(), null).publishedAs(table.toString());
      Publication mine = new Publication(LedgerRecords.VERSION, finished, List.of(list), List.of());
      ledger().update(head -> pass.id().equals(head.open()) ? head.publishing(mine) : head);
    }
    finishPublishing();

    LedgerHead head = ledger().headOrCreate();
    if (head.finishedAs(pass.id()).isEmpty()) {
      head.requireOpen(pass.id());
      throw ErrorCode.UNAVAILABLE.error(
          table + " was changed, or lost a file, just before its commit",
          "Run the same command again.");
    }
  }

  @Override
  public void finishPublishing() {
    Publication publication = ledger().headOrCreate().publishing();
    if (publication == null) {
      return;
    }
    String fileList = publication.files().get(0).name();
    if (!table.call(() -> new SnapshotCommitter(table).commit(fileList))) {
      table.ledger().setStaged(null);
      ledger().update(head -> head.withdrawing(publication));
      return;
    }
    table.ledger().staged(publication.pass().pass()).ifPresent(table.ledger()::setPublished);
    ledger().update(head -> head.published(publication));
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
