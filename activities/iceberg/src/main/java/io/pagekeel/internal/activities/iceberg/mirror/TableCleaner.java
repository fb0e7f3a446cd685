package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.iceberg.catalog.LocationFileIO;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/**
 * Expires a table's old snapshots, and deletes the files of Pagekeel's that no snapshot and no pass
 * needs.
 */
record TableCleaner(LakeTable table) {
  void clean(Instant now) throws IOException {
    table.load().ifPresent(version -> expire(version, now.minus(table.settings().keepSnapshots())));

    // Listed first. A file that is listed now is of a pass that is open below, or whose commit
    // shows after that.
    Set<String> rows = table.ledger().storedRows();
    List<Location> files =
        Stream.of(table.place().data(), table.place().metadata())
            .flatMap(folder -> TablePlace.list(folder).stream().map(folder::resolve))
            .toList();
    if (table.ledger().passes().head().map(LedgerHead::open).isPresent()) {
      return;
    }
    Optional<TableVersion> current = table.load();
    if (current.isEmpty()) {
      return;
    }

    for (Location file : unneeded(files, current.get())) {
      file.folder().store().delete(file.name());
    }
    for (String page : rows) {
      table.ledger().rows().store().delete(page);
    }
    for (Location folder :
        List.of(table.place().data(), table.place().metadata(), table.ledger().rows())) {
      if (folder instanceof Location.OnDisk disk) {
        disk.store().abortWrites("");
      }
    }
  }

  /**
   * Keeps the snapshot that was current at that time, which a reader may have begun with, and all
   * later ones.
   */
  private void expire(TableVersion version, Instant limit) {
    LongSummaryStatistics old =
        version.metadata().snapshots().stream()
            .mapToLong(Snapshot::timestampMillis)
            .filter(at -> at <= limit.toEpochMilli())
            .summaryStatistics();
    if (old.getCount() > 1) {
      new BaseTable(version.operations(), table.toString(), report -> {})
          .expireSnapshots()
          .expireOlderThan(old.getMax())
          .retainLast(1)
          .commit();
    }
    table.catalog().announce(table.place());
  }

  /**
   * The library deletes the files of the snapshots that it expires, but not those that a crash has
   * left.
   */
  private List<Location> unneeded(List<Location> files, TableVersion current) throws IOException {
    Set<String> passes =
        current.metadata().snapshots().stream()
            .flatMap(snapshot -> FileList.nameIn(snapshot).flatMap(FileList::passOf).stream())
            .collect(toSet());
    List<Location> ofOtherPasses =
        files.stream()
            .filter(
                file ->
                    FileList.passOf(file.name()).filter(pass -> !passes.contains(pass)).isPresent())
            .toList();
    if (ofOtherPasses.isEmpty()) {
      return List.of();
    }
    Set<String> inherited = inheritedFiles(current);
    return ofOtherPasses.stream().filter(file -> !inherited.contains(file.name())).toList();
  }

  /**
   * A snapshot of Pagekeel's has only its parent's files and its own pass's, so only the other
   * snapshots are read.
   */
  private static Set<String> inheritedFiles(TableVersion table) throws IOException {
    TableMetadata metadata = table.metadata();
    FileIO io = table.operations().io();
    Set<String> names = new HashSet<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      boolean hasParent =
          snapshot.parentId() != null && metadata.snapshot(snapshot.parentId()) != null;
      if (hasParent && FileList.nameIn(snapshot).isPresent()) {
        continue;
      }
      for (ManifestFile manifest : snapshot.dataManifests(io)) {
        names.add(LocationFileIO.locate(manifest.path()).name());
        try (CloseableIterable<String> paths =
            ManifestFiles.readPaths(manifest, io, metadata.specsById())) {
          paths.forEach(path -> names.add(LocationFileIO.locate(path).name()));
        }
      }
    }
    return names;
  }
}
