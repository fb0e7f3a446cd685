package io.pagekeel.internal.activities.iceberg.catalog;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Lets a transaction commit onto one version of a table, and onto no other. The library would
 * otherwise apply it again to whatever a racing attempt has committed.
 *
 * @param evolved that version with the changes that the transaction begins with
 * @param filePrefix comes before the name of each metadata file that it writes
 */
public record PinnedOperations(
    TableOperations table, TableMetadata base, TableMetadata evolved, String filePrefix, FileIO io)
    implements TableOperations {
  @Override
  public TableMetadata current() {
    return evolved;
  }

  @Override
  public TableMetadata refresh() {
    return evolved;
  }

  @Override
  public void commit(TableMetadata from, TableMetadata next) {
    table.commit(base, next);
  }

  @Override
  public String metadataFileLocation(String name) {
    return filePrefix + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return table.locationProvider();
  }
}
