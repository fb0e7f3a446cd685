package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.files.proof.ProofFile;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.activities.iceberg.snapshot.LakeColumn;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.ReadAhead;
import io.pagekeel.internal.storage.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes the data files, the proof and the list of a complete pass, which no reader sees until they
 * are committed. Each name follows from the pass and the content, so an attempt goes on from the
 * files that an earlier one has written.
 */
final class SnapshotStager {
  private static final int FILES_AT_ONCE = 3;

  private final LakeTable table;
  private final OpenPass pass;
  private final DatasetSource dataset;
  private final DeleteGuard deletes;
  private final Optional<TableVersion> current;
  private final PassPages pages;

  SnapshotStager(LakeTable table, OpenPass pass, DatasetSource dataset, DeleteGuard deletes) {
    this.table = table;
    this.pass = pass;
    this.dataset = dataset;
    this.deletes = deletes;
    this.current = table.load();
    this.pages = new PassPages(pass);
  }

  StagedSnapshot stage(SignatureVerifier trust) throws IOException {
    table.requireOwn(current, pass.plan());
    Optional<StagedSnapshot> earlier = table.ledger().staged(pass.id()).filter(this::fitsTheTable);
    if (earlier.isPresent()) {
      return earlier.get();
    }

    try (Scratch proof = new Scratch()) {
      OpenPass concluded = pass.concluded(pass.conclusion().ofInstant(pass.asOf().orElse(null), 0));
      ProofFile.begin(proof, concluded, /* sharesRowGroups= */ false);
      concluded.verify(
          trust,
          receipt -> {
            pages.add(receipt);
            append(proof, receipt);
          });

      String fileList = stageFiles(concluded.conclusion().asOf(), proof);
      StagedSnapshot staged =
          new StagedSnapshot(LedgerRecords.VERSION, pass.id(), fileList, pages.areFragmented());
      table.ledger().setStaged(staged);
      return staged;
    }
  }

  private static void append(Scratch proof, Receipt receipt) {
    try {
      ProofFile.append(proof, receipt.statement());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean fitsTheTable(StagedSnapshot staged) {
    return current.flatMap(TableVersion::fileListName).equals(Optional.of(staged.fileList()))
        || FileList.find(table.place(), staged.fileList())
            .filter(list -> list.base().equals(TableVersion.idOf(current)))
            .isPresent();
  }

  /**
   * Returns the name of the list, which is the current snapshot's if that has the same rows and
   * columns.
   */
  private String stageFiles(@Nullable String asOf, Scratch proof) throws IOException {
    SourceTables.Table source = requireNonNull(Iterables.getOnlyElement(dataset.tables().tables()));
    List<LakeColumn> columns =
        FieldIds.assign(requireNonNull(pass.plan().parquet()), current, source);
    Optional<FileList> before =
        current
            .filter(version -> version.whyNotOwn().isEmpty())
            .flatMap(TableVersion::files)
            .filter(list -> list.hasAllFiles(table.place()));
    PageStore store = new PageStore(table, before);

    boolean mayKeep =
        before
                .filter(
                    list ->
                        LakeColumn.shareFiles(list.columns(), columns)
                            && list.source().equals(LakeTable.sourceOf(pass.plan())))
                .isPresent()
            && table.intact().isPresent()
            && before.orElseThrow().hasRightSizes(table.place());
    List<FilePlanner.Planned> planned =
        FilePlanner.plan(pages.list(), mayKeep ? store.files() : List.of());
    if (mayKeep
        && planned.size() == store.files().size()
        && planned.stream().allMatch(file -> file.kept() != null)) {
      return before.orElseThrow().name();
    }

    deletes.check(
        table,
        current,
        before.map(
            list -> new DeletedRows(table, list, store, columns, pass.layout().key(), pages)),
        pages.rows());
    List<FileList.Entry> files = write(planned, columns, store);
    FileList list =
        new FileList(
            FileList.VERSION,
            pass.id(),
            TableVersion.idOf(current),
            asOf,
            LakeTable.sourceOf(pass.plan()),
            source.oid(),
            columns,
            files);
    FileList.proofOf(table.place(), pass.id()).write(proof.content());
    table.place().metadata().resolve(list.name()).write(Content.json(list));
    return list.name();
  }

  private List<FileList.Entry> write(
      List<FilePlanner.Planned> planned, List<LakeColumn> columns, PageStore store) {
    DataFileWriter writer =
        new DataFileWriter(table.place().data(), pass.id(), columns, pages, store);
    List<FileList.Entry> files = new ArrayList<>();
    try (ReadAhead<FilePlanner.Planned, FileList.Entry> written =
        new ReadAhead<>(planned.iterator(), FILES_AT_ONCE, writer::entryOf)) {
      while (written.hasNext()) {
        Cancellation.check();
        files.add(written.next());
      }
    }
    return files;
  }
}
