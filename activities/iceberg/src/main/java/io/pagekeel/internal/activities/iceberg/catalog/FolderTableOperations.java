package io.pagekeel.internal.activities.iceberg.catalog;

import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/** The commits of a table without a catalogue. */
final class FolderTableOperations implements TableOperations {
  private final TablePlace table;
  private final MetadataVersions versions;
  private final FileIO io;
  private int version;
  private @Nullable TableMetadata current;

  /** At the table's latest version. */
  FolderTableOperations(TablePlace table) {
    this(table, new MetadataVersions(table.metadata()).latest());
  }

  FolderTableOperations(TablePlace table, int version) {
    this.table = table;
    this.versions = new MetadataVersions(table.metadata());
    this.io = new LocationFileIO(table.folder());
    this.version = version;
  }

  @Override
  public @Nullable TableMetadata current() {
    if (current == null && version != MetadataVersions.NONE) {
      current = TableMetadataParser.read(io, versions.file(version).toString());
    }
    return current;
  }

  @Override
  public @Nullable TableMetadata refresh() {
    int latest = versions.latest();
    if (latest != version) {
      version = latest;
      current = null;
    }
    return current();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The library tells a table's versions apart in this way.
  public void commit(@Nullable TableMetadata base, TableMetadata next) {
    // Old versions are deleted in time, and a stalled writer could create one of those anew.
    boolean isOnLatest = base == current && versions.latest() == version;
    if (!isOnLatest || !versions.create(version + 1, TableMetadataParser.toJson(next))) {
      throw new CommitFailedException("%s has another version by now", table);
    }
    version++;
    current = null;
    versions.raiseHint(version);
    CatalogUtil.deleteRemovedMetadataFiles(io, base, next);
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return table.metadata().resolve(name).toString();
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(table.toString(), Map.of());
  }
}
