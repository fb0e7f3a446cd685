package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.iceberg.catalog.LocationFileIO;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** An Iceberg table as it was when it was loaded. */
record TableVersion(TablePlace place, TableOperations operations, TableMetadata metadata) {
  private static final String CHANGED = "has been changed by another writer";

  /** Differs once the table has other rows or columns, but not once old snapshots have expired. */
  static String idOf(Optional<TableVersion> table) {
    return table
        .map(TableVersion::metadata)
        .map(
            now ->
                Digests.id(
                    now.uuid(),
                    now.currentSnapshot() == null ? 0 : now.currentSnapshot().snapshotId(),
                    now.currentSchemaId(),
                    now.defaultSpecId()))
        .orElse("");
  }

  /** Empty unless Pagekeel has made its current snapshot. */
  Optional<String> fileListName() {
    return Optional.ofNullable(metadata.currentSnapshot()).flatMap(FileList::nameIn);
  }

  /** Likewise, and empty if that list has been deleted. */
  Optional<FileList> files() {
    return fileListName().flatMap(name -> FileList.find(place, name));
  }

  Optional<String> whyNotOwn() {
    String last = metadata.properties().get(FileList.NAME_KEY);
    if (last == null) {
      return Optional.of("was not created by Pagekeel");
    }
    if (!place.toString().equals(metadata.properties().get(FileList.LOCATION_KEY))) {
      return Optional.of(
          "was written to "
              + metadata.properties().get(FileList.LOCATION_KEY)
              + ", and has been moved or copied");
    }
    boolean isAsLeft =
        fileListName().equals(Optional.of(last))
            && Objects.equals(metadata.currentSnapshot().schemaId(), metadata.currentSchemaId())
            && metadata.spec().isUnpartitioned();
    if (!isAsLeft) {
      return Optional.of(CHANGED);
    }
    Optional<FileList> files = files();
    if (files.isEmpty()) {
      return Optional.of("has lost the list of its files, " + last);
    }
    return files.get().hasColumnsOf(metadata.schema()) ? Optional.empty() : Optional.of(CHANGED);
  }

  /** Refuses a table that readers cannot read, and that no commit can build on. */
  void requireManifests() {
    Snapshot snapshot = metadata.currentSnapshot();
    Set<Location> listed =
        TablePlace.list(place.metadata()).stream().map(place.metadata()::resolve).collect(toSet());
    Predicate<String> exists =
        path ->
            listed.contains(LocationFileIO.locate(path)) || LocationFileIO.locate(path).exists();
    if (exists.test(snapshot.manifestListLocation())
        && snapshot.allManifests(operations.io()).stream()
            .map(ManifestFile::path)
            .allMatch(exists)) {
      return;
    }
    throw ErrorCode.STORAGE_ERROR.error(
        "the Iceberg table "
            + place
            + " has lost a manifest, as to a rule that deletes old objects",
        "Delete its folder, drop it from any catalogue, and run the same command again.");
  }
}
