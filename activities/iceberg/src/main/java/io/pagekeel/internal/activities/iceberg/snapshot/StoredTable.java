package io.pagekeel.internal.activities.iceberg.snapshot;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.io.CountingInputStream;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.format.FileType;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.iceberg.catalog.IcebergErrors;
import io.pagekeel.internal.activities.iceberg.catalog.LocationFileIO;
import io.pagekeel.internal.activities.iceberg.catalog.MetadataVersions;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignatureVerifier;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table as its readers find it, which can be checked against the proof of its current
 * snapshot.
 *
 * @param versions the metadata files that readers take for its current version, the latest last
 */
public record StoredTable(List<Location> versions) {
  private static final String WRITE_ANEW =
      "Do not rely on this table. To write it anew, run its job with --full. If another writer"
          + " has changed it, also add --adopt to sync, or \"adopt: true\" to the job.";

  /** Takes a table's folder, or a file of its metadata. Empty if that is neither. */
  public static Optional<StoredTable> at(Location named) {
    if (named.name().endsWith(MetadataVersions.ENDING)) {
      return Optional.of(new StoredTable(List.of(named)));
    }
    return Optional.of(new MetadataVersions(named.resolve(TablePlace.METADATA)).current())
        .filter(versions -> !versions.isEmpty())
        .map(StoredTable::new);
  }

  public ExportVerifier.Verified verify(SignatureVerifier trust) {
    List<ExportVerifier.Verified> all =
        versions.stream().map(metadata -> verify(metadata, trust)).toList();
    return all.get(all.size() - 1);
  }

  private static ExportVerifier.Verified verify(Location metadata, SignatureVerifier trust) {
    try {
      return IcebergErrors.translating(metadata, List.of(), () -> check(metadata, trust));
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.STORAGE_ERROR) {
        throw e;
      }
      throw invalid(e.getMessage()).causedBy(e);
    }
  }

  private static ExportVerifier.Verified check(Location metadata, SignatureVerifier trust)
      throws IOException {
    TablePlace table = TablePlace.at(metadata.folder().folder());
    TableOperations operations =
        new StaticTableOperations(metadata.toString(), new LocationFileIO(table.folder()));
    Snapshot snapshot = operations.current().currentSnapshot();
    String name =
        Optional.ofNullable(snapshot)
            .flatMap(FileList::nameIn)
            .orElseThrow(
                () -> invalid("its current snapshot is not Pagekeel's, so it has no proof"));
    String home = operations.current().property(FileList.LOCATION_KEY, "");
    if (!isSameFolder(table.folder(), LocationFileIO.locate(home))) {
      throw invalid("it was written to " + home + ", where readers still look for its files");
    }
    FileList list = FileList.read(table, name);

    ExportVerifier.Verified verified =
        FileList.proofOf(table, list.pass())
            .read(proof -> checkFiles(table, list, new ExportVerifier(proof, trust)));
    if (!Lists.transform(list.columns(), LakeColumn::parquet).equals(verified.plan().parquet())
        || !list.hasColumnsOf(operations.current().schema())
        || !Objects.equals(snapshot.schemaId(), operations.current().currentSchemaId())) {
      throw invalid("its columns are not those that were signed");
    }
    if (!Objects.equals(snapshot.summary().get(FileList.AS_OF_KEY), verified.asOf())) {
      throw invalid("its snapshot claims another instant than the proof");
    }

    checkManifests(
        DataFileEntries.scan(operations),
        DataFileEntries.of(TablePlace.at(LocationFileIO.locate(home)), list, location -> true));
    if (!Long.toString(verified.rows())
        .equals(snapshot.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP))) {
      throw invalid("its snapshot claims another number of rows than the proof");
    }
    return verified;
  }

  private static boolean isSameFolder(Location one, Location other) throws IOException {
    if (one instanceof Location.OnDisk here && other instanceof Location.OnDisk there) {
      return Files.exists(there.path()) && Files.isSameFile(here.path(), there.path());
    }
    return one.equals(other);
  }

  private static ExportVerifier.Verified checkFiles(
      TablePlace table, FileList list, ExportVerifier verifier) {
    for (FileList.Entry file : list.files()) {
      try {
        long bytes =
            table
                .data()
                .resolve(file.name())
                .read(
                    in -> {
                      CountingInputStream counted = new CountingInputStream(in);
                      verifier.checkFile(
                          counted,
                          FileType.codecOf(file.name()),
                          file.pages(),
                          plan -> LakeColumn.footerOf(list.columns()));
                      return counted.getCount();
                    });
        if (bytes != file.bytes()) {
          throw invalid("it has another size than is listed");
        }
      } catch (PagekeelException e) {
        throw e.code()
            .error(
                "the data file " + file.name() + ", " + e.getMessage(),
                e.code() == ErrorCode.PROOF_INVALID ? WRITE_ANEW : e.nextStep())
            .causedBy(e);
      }
    }
    verifier.checkRestIsEmpty();
    return verifier.end();
  }

  /** Readers skip a file by its metrics, so a wrong one would hide rows. */
  private static void checkManifests(List<FileScanTask> found, Map<String, DataFile> expected) {
    for (FileScanTask task : found) {
      DataFile signed = expected.remove(task.file().location());
      if (signed == null) {
        throw invalid(
            "it has the data file " + task.file().location() + ", which the proof does not cover");
      }
      if (!task.deletes().isEmpty()
          || task.spec().isPartitioned()
          || !factsOf(task.file()).equals(factsOf(signed))) {
        throw invalid("its manifests hide or misstate rows of " + task.file().location());
      }
    }
    if (!expected.isEmpty()) {
      throw invalid("its manifests lack the data file " + expected.keySet().iterator().next());
    }
  }

  private static List<Object> factsOf(DataFile file) {
    return List.of(
        file.format(),
        file.recordCount(),
        file.fileSizeInBytes(),
        requireNonNullElse(file.splitOffsets(), List.of()),
        copyOf(file.valueCounts()),
        copyOf(file.nullValueCounts()),
        copyOf(file.nanValueCounts()),
        copyOf(file.lowerBounds()),
        copyOf(file.upperBounds()));
  }

  private static Map<Integer, ?> copyOf(@Nullable Map<Integer, ?> byField) {
    return byField == null ? Map.of() : Map.copyOf(byField);
  }

  private static PagekeelException invalid(String reason) {
    return ErrorCode.PROOF_INVALID.error("the table: " + reason, WRITE_ANEW);
  }
}
