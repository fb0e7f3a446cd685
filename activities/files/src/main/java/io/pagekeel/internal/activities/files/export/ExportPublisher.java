package io.pagekeel.internal.activities.files.export;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.PagePlace;
import io.pagekeel.internal.activities.engine.ledger.Publication;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.files.format.RowGroupRule;
import io.pagekeel.internal.activities.files.ledger.PassKeys;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.activities.files.ledger.StoredPages;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.files.proof.Manifest;
import io.pagekeel.internal.activities.files.proof.ProofFile;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Scratch;
import io.pagekeel.internal.workflows.Position;
import io.pagekeel.internal.workflows.Totals;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Builds an export and its proof from a pass's pages, checks them, and only then hands them to the
 * ledger's head.
 */
final class ExportPublisher {
  private final ExportFile file;
  private final StagingArea staging;
  private final StoreLedger ledger;
  private final OpenPass pass;
  private final PassKeys keys;
  private final List<Position> ends;

  /** Relative to the root, with only {@code {part}} left in it. */
  private final String name;

  /** In the order in which they are to appear. */
  private final List<Publication.Staged> staged = new ArrayList<>();

  ExportPublisher(ExportFile file, StagingArea staging, StoreLedger ledger, OpenPass pass) {
    this.file = file;
    this.staging = staging;
    this.ledger = ledger;
    this.pass = pass;
    this.keys = new PassKeys(pass.id());
    this.ends = pass.ends();
    String startedAt = pass.stored().startedAt();
    this.name = startedAt == null ? file.name() : file.nameAt(Instant.parse(startedAt));
  }

  /**
   * Stages the export and its proof, and lists them in the ledger's head.
   *
   * @param mayReplace whether a file of an earlier pass may be replaced
   */
  void stage(SignatureVerifier trust, boolean mayReplace) throws IOException {
    String main = isSplit() ? beside(Manifest.NAME) : name;
    Location location = file.root().resolve(main);
    if (!mayReplace && location.exists()) {
      throw ErrorCode.STORAGE_ERROR.error(
          location + " exists already, and an incremental job replaces no file",
          "Check the clock, then begin again with --restart.");
    }
    Publication publication;
    try {
      Location proof = file.proofOf(location);
      List<String> obsolete = new ArrayList<>(stageFiles(main, beside(proof.name()), trust));
      ProofFile.beside(location)
          .replacedBy(proof)
          .ifPresent(earlier -> obsolete.add(beside(earlier.name())));
      Cancellation.check();
      LedgerHead.Finished finished =
          pass.finished(Totals.of(ends), null).publishedAs(location.toString());
      publication = new Publication(LedgerRecords.VERSION, finished, List.copyOf(staged), obsolete);
    } catch (IOException | RuntimeException e) {
      staging.discard(staged);
      throw e;
    }
    handOver(publication);
  }

  /**
   * Lists the staged files in the ledger's head, or discards them if another attempt has listed its
   * own. If the write fails, it may still have taken effect, so the files stay until the pass is
   * closed.
   */
  private void handOver(Publication mine) throws IOException {
    LedgerHead head =
        ledger.update(now -> pass.id().equals(now.open()) ? now.publishing(mine) : now);
    if (!mine.equals(head.publishing())) {
      staging.discard(staged);
      ledger.pages(pass.id()).requireOpen();
    }
  }

  /**
   * Returns the names of the files that must go. The proof appears before the file that readers
   * look for.
   */
  private List<String> stageFiles(String main, String proofName, SignatureVerifier trust)
      throws IOException {
    try (Scratch proof = new Scratch()) {
      List<FileBody> bodies = writeProof(proof);
      ExportVerifier verifier = new ExportVerifier(proof.read(), trust);
      if (isSplit()) {
        Manifest manifest = stageParts(bodies, verifier);
        stageProof(proofName, proof);
        staged.add(staging.stage(keys, main, 0, Content.json(manifest), StagingArea.Check.NONE));
        return obsoleteParts();
      }

      if (bodies.size() > 1) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            file
                + " would have more than "
                + RowGroupRule.MAX_ROW_GROUPS
                + " row groups, and some readers refuse such a file",
            "Put {part} in its name, as in out/part-{part}.parquet, and it is split. Delete the"
                + " pages that are stored in "
                + ledger
                + ".");
      }

      stageProof(proofName, proof);
      staged.add(
          staging.stageWhole(
              keys,
              main,
              bodies.get(0),
              bytes -> verifier.checkFile(bytes, file.type().codec(), ExportVerifier.ALL_PAGES)));
      verifier.end();
      return List.of();
    }
  }

  /** Writes the proof, and returns how the pages are divided into files. */
  private List<FileBody> writeProof(Scratch proof) throws IOException {
    StoredPages pages = ledger.pages(pass.id());
    boolean sharesRowGroups = RowGroupRule.sharesIn(pass, Totals.of(ends).pages());
    PartSplitter splitter =
        new PartSplitter(
            new FileBody(pass.plan(), file.type().codec(), sharesRowGroups, pages, List.of(), 0),
            file.maxBytes());
    ProofFile.begin(proof, pass, sharesRowGroups);
    pages.readReceipts(
        PagePlace.before(ends),
        (receipt, blob, rows) -> {
          ProofFile.append(proof, receipt.statement());
          splitter.add(receipt, rows.bytes());
        });

    return splitter.files();
  }

  private void stageProof(String proofName, Scratch proof) throws IOException {
    staged.add(
        staging.stage(keys, proofName, proof.size(), proof.content(), StagingArea.Check.NONE));
  }

  private Manifest stageParts(List<FileBody> bodies, ExportVerifier verifier) throws IOException {
    refuseOtherManifest(file.root().resolve(name));
    List<Manifest.Part> parts = new ArrayList<>();
    for (FileBody body : bodies) {
      String part = Manifest.partName(pattern(), parts.size() + 1, pass.id());
      StagingArea.Check check =
          bytes -> parts.add(Manifest.Part.check(verifier, part, body.places().size(), bytes));
      staged.add(staging.stage(keys, beside(part), body.mostBytes(), body, check));
    }
    verifier.end();
    return new Manifest(Manifest.VERSION, pattern(), pass.id(), parts);
  }

  /**
   * The parts in the folder that are not this pass's. All are of earlier passes, because no later
   * pass can publish while this one is open.
   */
  private List<String> obsoleteParts() {
    Set<String> own = staged.stream().map(Publication.Staged::name).collect(toSet());
    return Manifest.partsIn(file.root().resolve(name).folder(), pattern()).stream()
        .map(this::beside)
        .filter(part -> !own.contains(part))
        .toList();
  }

  /**
   * Refuses a folder that has the manifest of another export. {@code parts} is the parts' name,
   * with {@code {part}} in it.
   */
  static void refuseOtherManifest(Location parts) {
    Location manifest = parts.folder().resolve(Manifest.NAME);
    if (manifest.exists()
        && Manifest.read(manifest)
            .filter(found -> found.pattern().equals(parts.name()))
            .isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          manifest + " belongs to another export, and a folder holds one",
          "Give this export a folder of its own, or delete that manifest and its parts.");
    }
  }

  private boolean isSplit() {
    return name.contains(Placeholders.PART);
  }

  private String pattern() {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  private String beside(String sibling) {
    return name.substring(0, name.lastIndexOf('/') + 1) + sibling;
  }
}
