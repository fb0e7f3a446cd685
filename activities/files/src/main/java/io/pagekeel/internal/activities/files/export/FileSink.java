package io.pagekeel.internal.activities.files.export;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Publication;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.activities.files.proof.Manifest;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.parquet.ValueDoesNotFitException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One export, as a file or as parts. It changes only when a pass is complete. */
public final class FileSink implements Sink {
  private final ExportFile file;
  private final StoreLedger ledger;
  private final StagingArea staging;
  private final StoredScales scales;

  /** Touches no file. {@code home} is Pagekeel's home folder. */
  public FileSink(ExportFile file, Path home) {
    this.file = file;
    this.ledger = StoreLedger.at(file.ledgerFolder(), file.written(), home);
    this.staging = StagingArea.of(file.root(), file.ledgerFolder());
    this.scales = new StoredScales(file, ledger);
  }

  @Override
  public Traits traits() {
    return new Traits(file.pages(), ReadMode.AS_ORDERED, Discarding.LEAVES_NO_TRACE);
  }

  @Override
  public PageFormat formatOfNewPass() {
    return file.type().format().typed()
        ? file.pages().preferring(scales.preferred())
        : file.pages();
  }

  @Override
  public void checkPlan(Plan plan) {
    scales.check(plan);
  }

  @Override
  public boolean makesRoomFor(OpenPass pass, PagekeelException failure) {
    return ValueDoesNotFitException.tooManyDigits(failure)
        .map(value -> scales.makeRoomFor(pass.plan(), value))
        .orElse(false);
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  @Override
  public boolean takesUnsteadyRows() {
    return true;
  }

  @Override
  public boolean writesFiles() {
    return true;
  }

  /** Folders below the root are made when a file goes into them. */
  @Override
  public void check() {
    Location first = file.root().resolve(file.name().contains("/") ? Manifest.NAME : file.name());
    first.checkPlace();
    file.proofOf(first).checkPlace();
  }

  @Override
  public void checkFit(Scope scope) {
    if (file.has(Placeholders.PART) && !file.has(Placeholders.TIME)) {
      ExportPublisher.refuseOtherManifest(file.root().resolve(file.nameAt(Instant.now())));
    }
  }

  @Override
  public Target prepare(Scope scope) {
    checkFit(scope);
    ledger.checkStore();

    // An incremental job's files would otherwise disagree on their types.
    Map<String, String> types = new TreeMap<>(file.pages().types());
    return new Target(types.isEmpty() ? "file" : "file " + Digests.id(types), false, List.of());
  }

  /**
   * Refuses to resume on a later day a pass whose file is named after its date. An incremental pass
   * may resume, because its rows are those that changed before it began.
   */
  @Override
  public void checkDelivered(OpenPass pass) {
    String startedAt = pass.stored().startedAt();
    if (startedAt == null || pass.plan().reading().changedBefore() != null) {
      return;
    }
    Optional<LocalDate> day = file.dayAt(Instant.parse(startedAt));
    if (!day.equals(file.dayAt(Instant.now()))) {
      throw ErrorCode.TARGET_CHANGED.error(
          "the export for "
              + day.orElseThrow()
              + " was not finished on that day, and today's rows do not belong under its date",
          "Run the same command again.");
    }
  }

  /** Each page is compressed once, by its own lane. */
  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    return ledger.pages(pass.id()).commit(mine, file.type().codec().encode(rows));
  }

  @Override
  public SnapshotUse snapshotUse() {
    return SnapshotUse.WITH_CLOSING_PASS;
  }

  @Override
  public Receipt commitStored(OpenPass pass, Receipt mine, OpenPass earlier, Receipt stored) {
    return ledger.pages(pass.id()).commitCopy(mine, ledger.pages(earlier.id()), stored);
  }

  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    boolean isIncremental = pass.plan().reading().changedBefore() != null;
    if (isIncremental && pass.totals().rows() == 0) {
      pass.verify(trust);
      ledger.finish(pass.finished(pass.totals(), null));
      return;
    }
    try {
      if (ledger.headOrCreate().publishing() == null) {
        scales.keep(pass.plan());
        new ExportPublisher(file, staging, ledger, pass).stage(trust, !isIncremental);
      }
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
    finishPublishing();
    if (ledger.headOrCreate().finishedAs(pass.id()).isEmpty()) {
      throw ErrorCode.UNAVAILABLE.error(
          "the files that were written for "
              + file
              + " were lost or refused before they got their names",
          "Run the same command again. Committed pages are kept.");
    }
  }

  /**
   * Gives the staged files their names. Each step can be repeated, and none can undo what a later
   * pass has done.
   */
  @Override
  public void finishPublishing() {
    Publication files = ledger.headOrCreate().publishing();
    if (files == null) {
      return;
    }
    try {
      withdrawManifest(files);

      for (Publication.Staged staged : files.files()) {
        if (!staging.publish(staged)) {
          staging.discard(files.files());
          ledger.update(head -> head.withdrawing(files));
          return;
        }
      }
      for (String name : files.obsolete()) {
        file.root().store().delete(name);
      }
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
    ledger.update(head -> head.published(files));
  }

  /** Deletes a group's manifest that lists the export which is about to be replaced. */
  private void withdrawManifest(Publication files) throws IOException {
    String export = files.files().get(files.files().size() - 1).name();
    Optional<Location> manifest = ListedIn.find(file.root(), export);

    // Once another attempt has published these files, the manifest may be a later one.
    if (manifest.isPresent() && files.equals(ledger.headOrCreate().publishing())) {
      manifest.get().delete();
    }
  }

  /**
   * Deletes the ledger if it has an unfinished pass. Files that are whole get their names first.
   */
  @Override
  public void discardUnfinished() {
    if (ledger.head().map(LedgerHead::publishing).isPresent()) {
      finishPublishing();
    }
    if (ledger.head().map(LedgerHead::open).isPresent()) {
      ledger.erase();
    }
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
